// The viewer's own figures for prims of every kind, where MESHSMITH_CORPUS names a folder that has them.

#include <map>
#include <numbers>
#include <sstream>

#include "mesh/formats/image/codecs.hpp"
#include "mesh/prim/description.hpp"
#include "mesh/prim/fixtures.hpp"
#include "mesh/prim/sweep.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    std::istringstream stream{std::string(text)};
    for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
    return pieces;
}

std::vector<Row> corpus_rows() {
    std::vector<Row> rows;
    for (const std::string& file : corpus_files("prims", ".tsv")) {
        std::vector<std::string> names;
        for (const std::string& line : split(text_of(read_bytes(file)), '\n')) {
            if (line.starts_with('#')) continue;
            const std::vector<std::string> cells = split(line, '\t');
            if (names.empty()) {
                names = cells;
                continue;
            }
            Row& row = rows.emplace_back();
            for (std::size_t i = 0; i < names.size(); ++i) row[names[i]] = cells.at(i);
        }
    }
    return rows;
}

/// The table names its maps KIND_WxH, and gives a formula for each kind.
Picture named_map(const std::string& name) {
    using std::numbers::pi;
    const std::vector<std::string> sides = split(split(name, '_').at(1), 'x');
    const double width = std::stod(sides.at(0));
    const double height = std::stod(sides.at(1));
    return sculpt_map({static_cast<Index>(width), static_cast<Index>(height)}, [&](double column, double row) -> DVec3 {
        const double a = 2 * pi * column / width;
        if (name.starts_with("egg")) {
            const double f = pi * row / (height - 1);
            const double q = 0.36 + 0.08 * std::sin(a + 0.7) * std::sin(f) + 0.05 * std::cos(f);
            return {q * std::sin(f) * std::cos(a), 0.9 * q * std::sin(f) * std::sin(a), q * std::cos(f)};
        }
        if (name.starts_with("donut")) {
            const double f = 2 * pi * row / height;
            const double q = 0.12 + 0.05 * std::sin(a + 0.7);
            const double reach = 0.3 + q * std::cos(f);
            return {reach * std::cos(a), reach * std::sin(a), 0.1 - 2 * q * std::sin(f)};
        }
        const double x = column / (width - 1) - 0.5;
        const double y = 0.5 - row / (height - 1);
        return {x, y, 0.3 * std::sin(3 * x + 1) * std::cos(2 * y + 0.4)};
    });
}

prim::Description described(const Row& row) {
    Json json;
    for (const auto& [name, cell] : row) json[name] = cell;
    prim::Description prim = prim::read_description(parse_json(json.compact()).value().root).value();
    if (!prim.map_name.empty()) prim.shape.sculpt_map = image::encode_j2c(named_map(prim.map_name), {});
    return prim;
}

Vec3 centroid(const Surface& surface) {
    DVec3 moment(0);
    double volume = 0;
    for (const Triangle& triangle : surface.triangles) {
        const auto [a, b, c] = at_corners(surface.positions, triangle);
        const double share = glm::dot(DVec3(a), glm::cross(DVec3(b), DVec3(c)));
        moment += share * DVec3(a + b + c) / 4.0;
        volume += share;
    }
    return moment / volume;
}

/// As the table writes them, without the numbers of the outer sides.
std::string roles_of(const PrimShape& shape) {
    if (shape.sculpt_type != 0) return "O";
    constexpr std::array names{"T", "O", "I", "B", "C0", "C1"};
    Findings warnings;
    std::string roles;
    for (const prim::Face& face : prim::sweep(prim::unpack(shape, warnings).value(), prim::details[high]))
        roles += names.at(static_cast<std::size_t>(face.role));
    return roles;
}

TEST(PrimCorpus, EveryRowIsWhatTheViewerDraws) {
    const std::vector<Row> rows = corpus_rows();
    if (rows.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    const std::vector<Vec3> probes{{0.61, 0.23, 0.37},   {-0.43, 0.57, 0.11}, {0.17, -0.53, -0.59},
                                   {-0.29, -0.31, 0.67}, {0.13, 0.21, -0.09}, {-0.37, 0.07, -0.33}};
    for (const Row& row : rows) {
        SCOPED_TRACE(row.at("name"));
        const prim::Description prim = described(row);
        EXPECT_EQ(prim.warnings.size(), 1);
        EXPECT_THAT(codes(prim_mesh(prim.shape).value().warnings), IsEmpty());
        if (row.at("v_mesh") == "-") continue;

        const auto number = [&](std::string_view name) { return std::stof(row.at(concat("v_", name))); };
        const auto vector = [&](std::string_view name) {
            return Vec3(number(concat(name, "_x")), number(concat(name, "_y")), number(concat(name, "_z")));
        };
        const Vec3 scale = prim.scale;
        const float slack = 0.001F * largest(scale);
        const Surface surface = whole_prim(prim.shape, scale);
        EXPECT_TRUE(has_bounds(surface, vector("min"), vector("max"), slack));
        EXPECT_NEAR(area(surface) / number("area"), 1, 0.01);
        for (std::size_t i = 0; i < probes.size(); ++i)
            EXPECT_NEAR(distance_to(surface, probes[i] * scale), number(concat("d", i + 1)), slack);
        std::string roles;
        for (const std::string& face : split(row.at("v_faces"), ',')) roles += face.starts_with('O') ? "O" : face;
        EXPECT_EQ(roles_of(prim.shape), roles);
        if (row.at("v_mesh") == "open") continue;

        EXPECT_NEAR(signed_volume(surface) / number("volume"), 1, 0.01);
        EXPECT_TRUE(near(centroid(surface), vector("centroid"), slack));
        EXPECT_EQ(open_edges(surface), 0);
    }
}

TEST(PrimCorpus, CollisionIsHalcyonsChoiceUnlessThatIsNotTheShapeSeen) {
    const std::vector<Row> rows = corpus_rows();
    if (rows.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (Row row : rows) {
        SCOPED_TRACE(row["name"]);
        // Halcyon overlooks a sphere's skew, and takes any static prim under 5 cm for its box.
        if (row["name"] == "sphere_skew") row["dynamic"] = "hulls";
        if (row["name"] == "sphere_skew" || row["name"] == "box_tiny_cut") row["static"] = "trimesh";
        const prim::Description prim = described(row);
        const auto source = prim_collision(prim.shape).value().source;
        EXPECT_EQ(to_string(static_kind(*source, prim.scale)), row["static"]);
        // It also decomposes prims that are convex already.
        const bool convex = row["dynamic"] == "hulls" && source->convex.hulls.size() == 1;
        EXPECT_EQ(to_string(dynamic_kind(source->convex, prim.scale)), convex ? "hull" : row["dynamic"]);
    }
}

}  // namespace
}  // namespace meshsmith::testing
