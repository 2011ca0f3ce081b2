#include "mesh/prim/sculpt.hpp"

#include <numbers>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/header.hpp"
#include "mesh/gate/gate.hpp"
#include "mesh/prim/grid.hpp"

namespace meshsmith::prim {
namespace {

constexpr std::string_view map_place = "/sculpt_map";
constexpr Index least_quads_a_side = 4;
constexpr Index pixels_a_quad = 4;

struct Quads {
    Index across = 0;
    Index up = 0;
};

/// The grid of as many quads as the level and the map allow, in the map's proportions.
Quads quads_for(PixelSize size, std::size_t level) {
    constexpr PerLevel<std::size_t> sides{32, 16, 8, 6};
    const auto total = static_cast<Index>(std::min(sides.at(level) * sides.at(level), size.area() / pixels_a_quad));
    const auto up = static_cast<Index>(std::sqrt(static_cast<double>(total) * size.height / size.width));
    const Index across = std::max(least_quads_a_side, total / std::max(least_quads_a_side, up));
    return {.across = across, .up = total / across};
}

/// `x` and `y` may be one past the map's edges, and `y` counts from the bottom.
Vec3 point_at(const Picture& map, Stitching stitching, Index x, Index y) {
    const auto [width, height] = map.size;
    if (stitching == Stitching::sphere && (y == 0 || y == height)) x = width / 2;
    if (x == width) x = stitching == Stitching::plane ? width - 1 : 0;
    if (y == height) y = stitching == Stitching::torus ? 0 : height - 1;
    const Texel& texel = map.texels[std::size_t{height - 1 - y} * width + x];
    return Vec3(texel[0], texel[1], texel[2]) / 255.0F - 0.5F;
}

Surface sculpted(const Parameters& parameters, const Picture& map, Quads quads) {
    Grid grid{.columns = quads.across + 1, .has_poles = parameters.stitching == Stitching::sphere};
    for (Index row = 0; row <= quads.up; ++row) {
        for (Index step = 0; step <= quads.across; ++step) {
            const Index column = parameters.inverted != parameters.mirrored ? quads.across - step : step;
            const Vec3 point = point_at(map, parameters.stitching, map.size.width * column / quads.across,
                                        map.size.height * row / quads.up);
            grid.positions.emplace_back(parameters.mirrored ? -point.x : point.x, point.y, point.z);
            grid.uvs.push_back(Vec2(column, quads.up - row) / Vec2(quads.across, quads.up));
        }
    }
    return surface_of(std::move(grid));
}

Surface placeholder(Quads quads) {
    constexpr double radius = 0.3;
    quads.up = std::max(quads.up, least_quads_a_side);
    Grid grid{.columns = quads.across + 1, .has_poles = true};
    for (Index row = 0; row <= quads.up; ++row) {
        const double from_south = std::numbers::pi * row / quads.up;
        const double ring = row == quads.up ? 0 : std::sin(from_south);
        for (Index column = 0; column <= quads.across; ++column) {
            const double east = 2 * std::numbers::pi * (column % quads.across) / quads.across;
            grid.positions.emplace_back(radius *
                                        DVec3(ring * std::cos(east), ring * std::sin(east), -std::cos(from_south)));
            grid.uvs.push_back(Vec2(column, quads.up - row) / Vec2(quads.across, quads.up));
        }
    }
    return surface_of(std::move(grid));
}

Result<Picture> decode_map(ByteView file, const Policy& policy) {
    const std::string_view type = image::media_type(file);
    Verdict verdict;
    if (type == image::j2c_type) {
        if (gate::admit_texture(file, policy, verdict)) return image::decode_texture(file);
    } else if (type == image::png_type || type == image::jpeg_type) {
        if (const auto size = gate::admit_image(file, "", policy, verdict.refusals)) {
            auto picture = image::decode({.size = *size, .file = file});
            if (picture) return std::move(*picture);
            return refused(std::move(picture.error()));
        }
    } else {
        return refused({.code = Code::unsupported_image,
                        .message = "The sculpt map is not a PNG, JPEG or JPEG 2000 image.",
                        .found = std::string(type),
                        .remedy = "Save it as a PNG."});
    }
    return std::unexpected(Verdict{.refusals = std::move(verdict.refusals)});
}

}  // namespace

Result<Picture> read_sculpt_map(ByteView file, const Policy& policy) {
    auto too_large = gate::check_file_size(file.size(), policy);
    Result<Picture> map = too_large ? refused(std::move(*too_large)) : decode_map(file, policy);
    if (!map) {
        for (Finding& refusal : map.error().refusals) refusal.where = map_place;
    } else if (map->size.area() < least_quads_a_side * pixels_a_quad) {
        return invalid_prim(
            "sculpt_map",
            concat("The sculpt map is ", map->size.width, " x ", map->size.height, ", too small for one row of quads."),
            "Give a larger one. 64 x 64 has all the detail that a viewer draws.");
    }
    return map;
}

Surface sculpt(const Parameters& parameters, const Picture& map, std::size_t level, Findings& warnings) {
    constexpr double least_area = 0.002;
    constexpr double most_area = 384;
    const Quads quads = quads_for(map.size, level);
    Surface surface = sculpted(parameters, map, quads);
    double area = 0;
    for (const Triangle& triangle : surface.triangles)
        area += glm::length(area_vector(at_corners(surface.positions, triangle)));
    if (level == level_count - 1 || (area >= least_area && area <= most_area)) return surface;

    if (level == 0)
        warnings.push_back(
            {.code = Code::prim_adjusted,
             .message = concat("The sculpt map gives ", area < least_area ? "almost no" : "far too much",
                               " surface, so a sphere stands in for it, as in a viewer."),
             .where = std::string(map_place),
             .found = area,
             .limit = area < least_area ? least_area : most_area,
             .remedy = "Check that the image is a sculpt map, whose red, green and blue are X, Y and Z."});
    return placeholder(quads);
}

}  // namespace meshsmith::prim
