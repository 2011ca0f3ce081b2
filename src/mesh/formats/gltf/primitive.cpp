#include "mesh/formats/gltf/primitive.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/fields.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::gltf {
namespace {

/// Renumbers `corners` in order of first use, and returns each new vertex's old number.
std::vector<Index> compact(std::vector<Index>& corners, std::size_t vertex_count) {
    // Primitives may each use a little of one huge accessor: a table of its size would cost too much.
    if (vertex_count > corners.size() * 4) {
        Numbering<Index> numbering(corners.size());
        for (Index& corner : corners) corner = numbering.number(corner);
        return numbering.keys();
    }
    std::vector<Index> renumbered(vertex_count, no_index);
    std::vector<Index> used;
    used.reserve(vertex_count);
    for (Index& corner : corners) {
        if (renumbered[corner] == no_index) {
            renumbered[corner] = static_cast<Index>(used.size());
            used.push_back(corner);
        }
        corner = renumbered[corner];
    }
    return used;
}

std::vector<Triangle> assemble(const Primitive& primitive, const std::vector<Index>& corners) {
    std::vector<Triangle> triangles(primitive.triangles);
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        switch (primitive.mode) {
            case Mode::strip: triangles[i] = {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]}; break;
            case Mode::fan: triangles[i] = {corners[i + 1], corners[i + 2], corners[0]}; break;
            default: triangles[i] = {corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]};
        }
    }
    return triangles;
}

template <typename Vector>
std::optional<Finding> check_values(const std::vector<Vector>& values, const std::vector<Index>& vertices,
                                    std::string_view what) {
    const auto bad = std::ranges::find_if_not(values, [](const Vector& value) {
        return glm::all(glm::lessThanEqual(glm::abs(value), Vector(static_cast<float>(max_coordinate))));
    });
    if (bad == values.end()) return std::nullopt;
    return Finding{.code = Code::non_finite_value,
                   .message = concat("The ", what, " of vertex ", vertices[bad - values.begin()],
                                     " is not a number, or is absurdly large."),
                   .limit = max_coordinate,
                   .remedy = "Find and delete the broken vertices in your modelling tool, then export again."};
}

bool bounds_are_inexact(const DBox& declared, const DBox& measured, bool every_vertex_measured) {
    // JSON rounds, so a difference in the last digits of a float is no flaw.
    const double slack = 1e-5 * std::max(largest(glm::abs(measured.low)), largest(glm::abs(measured.high)));
    const double outside = largest(glm::max(declared.low - measured.low, measured.high - declared.high));
    const double unfilled = largest(glm::max(measured.low - declared.low, declared.high - measured.high));
    return outside > slack || (every_vertex_measured && unfilled > slack);
}

}  // namespace

std::expected<DecodedPrimitive, Finding> decode_primitive(const Document& document, const Primitive& primitive,
                                                          bool with_weights, const MorphWeights& morphs) {
    const Accessor& positions = document.accessors[primitive.positions];
    std::vector<Index> corners;
    if (primitive.indices == no_index) {
        corners.resize(positions.count);
        std::iota(corners.begin(), corners.end(), 0);
    } else {
        corners = read_indices(document.accessors[primitive.indices]);
    }
    if (const Index highest = std::ranges::max(corners); highest >= positions.count) {
        return std::unexpected(Finding{
            .code = Code::index_out_of_range,
            .message = concat("A triangle uses vertex ", highest, ", but there are only ", positions.count, "."),
            .found = figure(highest),
            .limit = figure(positions.count),
            .remedy = std::string(export_again)});
    }
    if (primitive.mode == Mode::triangles) corners.resize(primitive.triangles * 3);
    const std::vector<Index> vertices = compact(corners, positions.count);

    DecodedPrimitive decoded;
    Surface& surface = decoded.surface;
    surface.triangles = assemble(primitive, corners);
    surface.positions = read_vectors<Vec3>(positions, vertices);
    if (primitive.normals != no_index)
        surface.normals = read_vectors<Vec3>(document.accessors[primitive.normals], vertices);
    if (primitive.uvs != no_index) surface.uvs = read_vectors<Vec2>(document.accessors[primitive.uvs], vertices);
    // Wide enough for normals quantised to bytes.
    decoded.unnormalised_normals =
        std::ranges::any_of(surface.normals, [](const Vec3& n) { return std::abs(length_squared(n) - 1) > 0.04F; });
    decoded.morphed = apply_morphs(document, primitive, morphs, vertices, surface);
    if (auto fault = check_values(surface.positions, vertices, "position")) return std::unexpected(std::move(*fault));
    if (auto fault = check_values(surface.normals, vertices, "normal")) return std::unexpected(std::move(*fault));
    if (auto fault = check_values(surface.uvs, vertices, "UV")) return std::unexpected(std::move(*fault));

    if (primitive.second_uvs != no_index)
        surface.second_uvs = read_vectors<Vec2>(document.accessors[primitive.second_uvs], vertices);
    if (auto fault = check_values(surface.second_uvs, vertices, "UV")) return std::unexpected(std::move(*fault));
    if (primitive.colours != no_index)
        surface.colours = read_vectors<Vec4>(document.accessors[primitive.colours], vertices);
    if (auto fault = check_values(surface.colours, vertices, "colour")) return std::unexpected(std::move(*fault));
    if (with_weights && !primitive.skinning.empty()) decoded.weights = decode_weights(document, primitive, vertices);
    for (const Vec3& position : surface.positions) decoded.bounds.add(DVec3(position));
    decoded.inexact_bounds = !decoded.morphed && positions.bounds &&
                             bounds_are_inexact(*positions.bounds, decoded.bounds, vertices.size() == positions.count);
    return decoded;
}

}  // namespace meshsmith::gltf
