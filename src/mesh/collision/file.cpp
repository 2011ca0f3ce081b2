#include "mesh/collision/file.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/formats/gltf/scene.hpp"
#include "mesh/formats/gltf/writer.hpp"

namespace meshsmith {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::string_view extras_key = "meshsmithCollision";
constexpr std::string_view hull_prefix = "hull-";
constexpr std::string_view mesh_name = "triangles";

std::string_view analytic_name(Analytic analytic) {
    return enum_name(analytic, {{Analytic::none, "none"}, {Analytic::box, "box"}, {Analytic::sphere, "sphere"}});
}

std::unexpected<Verdict> invalid(std::string message, std::string where = {}) {
    return refused({.code = Code::invalid_collision,
                    .message = std::move(message),
                    .where = std::move(where),
                    .remedy = "Give the collision.glb that meshsmith wrote, or convert the model again."});
}

/// The metadata in the file's `extras`.
struct Header {
    ReferenceBox box;
    Analytic analytic{};
};

Result<Header> read_header(ByteView glb) {
    const JsonDocument json = parse_json(gltf::split_glb(glb).value().json).value();
    const JsonView extras = json.root["extras"][extras_key];
    const std::string where = concat("/extras/", extras_key);
    if (!extras.exists()) return invalid("The file is a GLB, but not a collision source.");
    if (extras["version"].whole_number() != format_version)
        return invalid("The collision source is in a version of the format that this release does not know.", where);
    const auto center = extras["referenceCenter"].vector<DVec3>();
    const auto extent = extras["referenceExtent"].vector<DVec3>();
    for (const Analytic analytic : {Analytic::none, Analytic::box, Analytic::sphere})
        if (center && extent && largest(-*extent) < 0 && extras["analytic"].text() == analytic_name(analytic))
            return Header{.box = {.center = *center, .extent = *extent}, .analytic = analytic};
    return invalid("The reference box or the analytic shape is missing or wrong.", where);
}

/// Reads a shape into the unit box. A point that is too far away is left for `check_collision` to refuse.
Result<TriangleMesh> read_shape(const gltf::Document& document, const gltf::Placement& placement,
                                const ReferenceBox& box) {
    constexpr double too_far = 1e6;
    const std::vector<gltf::Primitive>& primitives = document.meshes[placement.mesh].primitives;
    if (primitives.size() != 1 || !primitives[0].readable || primitives[0].triangles == 0)
        return invalid("A shape must be one primitive of triangles.", place_of_node(document, placement.node));
    auto decoded = gltf::decode_primitive(document, primitives[0]);
    if (!decoded) return invalid(decoded.error().message, place_of_node(document, placement.node));
    TriangleMesh shape{.positions = std::move(decoded->surface.positions),
                       .triangles = std::move(decoded->surface.triangles)};
    for (Vec3& position : shape.positions) {
        const DVec3 in_box = (DVec3(placement.to_region * glm::dvec4(position, 1)) - box.center) / box.extent;
        position = is_finite(in_box) ? glm::clamp(in_box, -too_far, too_far) : DVec3(too_far);
    }
    return shape;
}

/// Whether triangles enclose the hull of their points. Volumes are compared, as a sliver has no exact plane.
bool is_convex(const TriangleMesh& shape) {
    constexpr double slack = 1e-3;
    const auto volume_and_area = [](const TriangleMesh& mesh) {
        glm::dvec2 sums(0);
        for (const Triangle& triangle : mesh.triangles) {
            const Corners corners = at_corners(mesh.positions, triangle);
            const DVec3 area = area_vector(corners);
            sums += glm::dvec2(glm::dot(area, DVec3(corners[0] - mesh.positions[0])) / 3, glm::length(area));
        }
        return sums;
    };
    const glm::dvec2 own = volume_and_area(shape);
    const glm::dvec2 hull = volume_and_area(collision::surface_of(shape.positions));
    return own.x >= hull.x * (1 - slack) - 4 * collision::lattice_step * hull.y;
}

}  // namespace

TriangleMesh collision::surface_of(const Hull& hull) {
    const Box bounds = bounds_of(hull);
    std::vector<Vec3> spread;
    for (const Vec3& point : hull)
        spread.push_back(on_lattice((point - bounds.center()) / glm::max(bounds.extent(), 1e-9F)));
    const Polytope shape = convex_hull(spread);
    std::vector<Index> numbers;
    for (const Vec3& vertex : shape.vertices) {
        const auto nearest =
            std::ranges::min_element(spread, {}, [&](const Vec3& p) { return length_squared(p - vertex); });
        numbers.push_back(static_cast<Index>(nearest - spread.begin()));
    }
    TriangleMesh surface{.positions = hull};
    for (const Triangle& face : shape.faces)
        if (const auto [a, b, c] = at_corners(numbers, face); a != b && b != c && c != a)
            surface.triangles.push_back({a, b, c});
    return surface;
}

Bytes collision::write_collision(const CollisionSource& source, const ReferenceBox& box) {
    // Far from the origin a float cannot hold a thin shape, so there the nodes carry the distance.
    constexpr double farthest_baked = 8;
    const DVec3 origin =
        glm::mix(DVec3(0), box.center, glm::greaterThan(glm::abs(box.center), farthest_baked * box.extent));
    std::vector<gltf::BareShape> shapes;
    const auto add = [&](std::string name, TriangleMesh mesh) {
        for (Vec3& position : mesh.positions) position = DVec3(position) * box.extent + (box.center - origin);
        shapes.push_back({std::move(name), std::move(mesh.positions), std::move(mesh.triangles)});
    };
    for (const Hull& hull : source.convex.hulls) add(concat(hull_prefix, shapes.size()), surface_of(hull));
    if (!source.mesh.triangles.empty()) add(std::string(mesh_name), source.mesh);

    Json extras;
    extras[extras_key] = Json::object({{"version", format_version},
                                       {"referenceCenter", box.center},
                                       {"referenceExtent", box.extent},
                                       {"analytic", analytic_name(source.convex.analytic)}});
    return gltf::write_glb(shapes, origin, extras);
}

Result<CollisionSource> read_collision(ByteView glb, const CollisionLimits& limits) {
    constexpr std::uint64_t most_nodes = 4096;
    if (!gltf::is_glb(glb)) return invalid("The file is not a GLB.");
    Verdict verdict;
    const auto document =
        gltf::read_document(glb, {.bytes = 4 << 20, .depth = 16, .list_length = 4 * most_nodes}, verdict);
    const auto placements =
        document ? gltf::place_meshes(*document, {}, {.nodes = most_nodes, .depth = 8}, verdict) : std::nullopt;
    if (!placements || !verdict.accepted()) return std::unexpected(std::move(verdict));
    const Result<Header> header = read_header(glb);
    if (!header) return std::unexpected(header.error());

    CollisionSource source{.convex = {.analytic = header->analytic}};
    std::vector<std::pair<TriangleMesh, Index>> hull_surfaces;
    for (const gltf::Placement& placement : *placements) {
        const std::string& name = name_of(*document, placement);
        const bool is_hull = name.starts_with(hull_prefix);
        const std::string where = place_of_node(*document, placement.node);
        if (!is_hull && (name != mesh_name || !source.mesh.triangles.empty()))
            return invalid("The node is neither a hull nor the one triangle mesh.", where);
        const std::uint64_t triangles = document->meshes[placement.mesh].triangles;
        const std::uint64_t limit = is_hull ? 2 * limits.hull_vertices : limits.triangles;
        if (triangles > limit)
            return refused(over_limit(Code::collision_too_large,
                                      concat("The shape has ", counted(triangles, "triangle")), triangles, limit, where,
                                      "Convert the model again under these limits."));
        Result<TriangleMesh> shape = read_shape(*document, placement, header->box);
        if (!shape) return std::unexpected(std::move(shape.error()));
        if (is_hull) {
            source.convex.hulls.push_back(shape->positions);
            hull_surfaces.emplace_back(std::move(*shape), placement.node);
        } else {
            source.mesh = std::move(*shape);
        }
    }
    verdict.refusals = check_collision(source, limits);
    if (!verdict.accepted()) return std::unexpected(std::move(verdict));
    if (hull_surfaces.empty()) return invalid("The file holds no shape.");
    for (const auto& [surface, node] : hull_surfaces)
        if (!is_convex(surface)) return invalid("The hull is not convex.", place_of_node(*document, node));
    return source;
}

}  // namespace meshsmith
