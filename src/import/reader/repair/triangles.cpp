#include <numeric>

#include "import/reader/repair/steps.hpp"
#include "mesh/formats/gltf/primitive.hpp"
#include "mesh/reduce/reduce.hpp"

namespace meshsmith::import::repairs {
namespace {

/// The largest share of a file that geometry may take, since its textures need some room too.
constexpr double fullest_file = 0.95;

/// One primitive of a mesh that is drawn in the high level.
struct DrawnPrimitive {
    Index mesh = 0;
    std::size_t number = 0;
    Surface surface;  ///< It has all the accessors' vertices, in their order, where the mesh is first placed.
};

template <typename Vector>
std::vector<Vector> read_attribute(const gltf::Document& document, Index accessor) {
    if (accessor == no_index) return {};
    std::vector<Vector> values;
    for (const Vec4& value : read_all(document.accessors[accessor]).value_or(std::vector<Vec4>()))
        values.emplace_back(is_finite(value) ? Vector(value) : Vector(0));
    return values;
}

/// Nothing for a primitive that the gate will refuse, or that is not a list of triangles.
std::optional<Surface> surface_of(const gltf::Document& document, const gltf::Primitive& primitive,
                                  const DMat4& to_world) {
    if (!primitive.readable || primitive.mode != gltf::Mode::triangles || primitive.triangles == 0) return std::nullopt;
    for (const Index accessor : {primitive.positions, primitive.indices})
        if (accessor != no_index && document.accessors[accessor].data.empty()) return std::nullopt;
    Surface surface{.positions = read_attribute<Vec3>(document, primitive.positions),
                    .normals = read_attribute<Vec3>(document, primitive.normals),
                    .uvs = read_attribute<Vec2>(document, primitive.uvs),
                    .colours = read_attribute<Vec4>(document, primitive.colours)};
    std::vector<Index> corners(surface.positions.size());
    std::iota(corners.begin(), corners.end(), 0);
    if (primitive.indices != no_index) corners = gltf::read_indices(document.accessors[primitive.indices]);
    if (std::ranges::max(corners) >= surface.positions.size()) return std::nullopt;
    for (std::size_t i = 0; i + 2 < corners.size(); i += 3)
        surface.triangles.push_back({corners[i], corners[i + 1], corners[i + 2]});
    for (Vec3& position : surface.positions) position = transformed(to_world, position);
    if (!std::ranges::all_of(surface.positions, meshsmith::is_finite<Vec3>)) return std::nullopt;
    return surface;
}

template <typename Value>
std::size_t add_accessor(Asset& asset, const std::vector<Value>& values, gltf::Target target, Json accessor) {
    const ByteView bytes = bytes_of(values);
    accessor["bufferView"] = add_view(asset, keep(asset, {bytes.begin(), bytes.end()}), target);
    return append(asset.json["accessors"], std::move(accessor));
}

/// A new accessor with some of another's elements, as floats, or as whole numbers for joints.
std::size_t add_subset(Asset& asset, std::string_view name, const gltf::Accessor& accessor,
                       std::span<const Index> elements) {
    std::vector<float> values;
    Box bounds;
    for (const Vec4& element : gltf::read_vectors<Vec4>(accessor, elements)) {
        values.append_range(std::span(&element.x, accessor.width));
        bounds.add(Vec3(element));
    }
    const bool is_joints = name.starts_with("JOINTS_");
    Json json =
        Json::object({{"componentType", static_cast<int>(is_joints ? gltf::Component::u16 : gltf::Component::f32)},
                      {"count", elements.size()},
                      {"type", accessor.width == 1 ? "SCALAR" : concat("VEC", accessor.width)}});
    if (name == "POSITION") json.update(Json::object({{"min", bounds.low}, {"max", bounds.high}}));
    if (!is_joints) return add_accessor(asset, values, gltf::Target::vertices, std::move(json));
    std::vector<std::uint16_t> joints;
    joints.reserve(values.size());
    for (const float value : values)
        joints.push_back(value >= 0 && value <= 65535 ? static_cast<std::uint16_t>(value) : 0);
    return add_accessor(asset, joints, gltf::Target::vertices, std::move(json));
}

/// Gives a primitive these triangles, and only the vertices that they use.
void replace_triangles(Asset& asset, const gltf::Document& document, const DrawnPrimitive& drawn,
                       std::vector<Triangle> triangles) {
    // A primitive cannot be empty, so one that has lost everything keeps a triangle with no area.
    if (triangles.empty()) triangles = {Triangle{}};
    std::vector<Index> used;
    std::vector<Index> numbers(drawn.surface.positions.size(), no_index);
    for (Index& vertex : triangles | std::views::join) {
        if (numbers[vertex] == no_index) {
            numbers[vertex] = static_cast<Index>(used.size());
            used.push_back(vertex);
        }
        vertex = numbers[vertex];
    }
    const auto subsets_of = [&](JsonView attributes) {
        Json subsets = Json::object();
        for (const auto& [name, value] : attributes.members()) {
            const auto index = index_in(value, document.accessors.size());
            const gltf::Accessor accessor = index ? document.accessors[*index] : gltf::Accessor();
            if (accessor.readable && accessor.width <= 4 && accessor.count == numbers.size())
                subsets[name] = add_subset(asset, name, accessor, used);
        }
        return subsets;
    };
    const JsonView primitive = asset.root()["meshes"].items()[drawn.mesh]["primitives"].items()[drawn.number];
    Json edited = primitive.copy();
    edited["attributes"] = subsets_of(primitive["attributes"]);
    for (std::size_t i = 0; const JsonView& target : primitive["targets"].items())
        edited["targets"][i++] = subsets_of(target);
    edited["indices"] = add_accessor(asset, triangles, gltf::Target::indices,
                                     Json::object({{"componentType", static_cast<int>(gltf::Component::u32)},
                                                   {"count", 3 * triangles.size()},
                                                   {"type", "SCALAR"}}));
    asset.json["meshes"].at(drawn.mesh)["primitives"].at(drawn.number) = std::move(edited);
}

/// The bytes of the accessors that the meshes draw with.
double geometry_bytes(const Asset& asset, const gltf::Document& document) {
    Indices accessors;
    for (const JsonView& mesh : asset.root()["meshes"].items()) {
        for (const JsonView& primitive : mesh["primitives"].items()) {
            accessors.insert(index_in(primitive["indices"], document.accessors.size()).value_or(no_index));
            for (const auto& [name, value] : primitive["attributes"].members())
                accessors.insert(index_in(value, document.accessors.size()).value_or(no_index));
        }
    }
    accessors.erase(no_index);
    double bytes = 0;
    for (const std::size_t index : accessors) {
        const gltf::Accessor& accessor = document.accessors[index];
        bytes += static_cast<double>(accessor.count * accessor.width * size_of(accessor.component));
    }
    return bytes;
}

}  // namespace

bool could_exceed_limits(const Asset& asset, const gltf::Document& document, const Policy& policy) {
    std::uint64_t triangles = 0;
    for (const JsonView& node : asset.root()["nodes"].items())
        if (const auto mesh = index_in(node["mesh"], document.meshes.size()))
            triangles += document.meshes[*mesh].triangles;
    return triangles > policy.max_triangles ||
           geometry_bytes(asset, document) > fullest_file * static_cast<double>(policy.max_file_bytes);
}

void reduce_triangles(Asset& asset, const gltf::Document& document, const Policy& policy) {
    Verdict ignored;
    const auto placements = gltf::place_meshes(document, policy.naming,
                                               {.nodes = policy.max_nodes, .depth = policy.max_node_depth}, ignored);
    if (!placements) return;
    double all = 0;
    double high = 0;
    double decoded = 0;
    std::map<Index, std::vector<const gltf::Placement*>> uses;
    for (const gltf::Placement& placement : *placements) {
        const auto triangles = static_cast<double>(document.meshes[placement.mesh].triangles);
        if (placement.role != gltf::Role::hidden) all += triangles;
        if (placement.role != gltf::Role::drawn || placement.level > 0) continue;
        high += triangles;
        if (uses[placement.mesh].empty())
            for (const gltf::Primitive& primitive : document.meshes[placement.mesh].primitives)
                if (primitive.readable && primitive.triangles > 0)
                    decoded += static_cast<double>(document.accessors[primitive.positions].count + primitive.triangles);
        uses[placement.mesh].push_back(&placement);
    }
    const auto most_triangles = static_cast<double>(policy.max_triangles);
    const double crowding = geometry_bytes(asset, document) / static_cast<double>(policy.max_file_bytes);
    if (high == 0 || (all <= most_triangles && crowding <= fullest_file)) return;
    const double share = std::min({0.98 * (most_triangles - (all - high)) / high, 0.5 / crowding, 1.0});
    // Keeping less than this would wreck the model, and reading more would take too long, so the gate refuses it.
    constexpr double least_share = 0.02;
    constexpr double most_vertices_and_triangles = 40e6;
    if (share < least_share || decoded > most_vertices_and_triangles) return;

    // Meshes that are placed equally often are reduced together, so that the pieces of a scan stay joined.
    std::map<std::size_t, std::vector<DrawnPrimitive>> by_uses;
    for (const auto& [mesh, placed] : uses)
        for (std::size_t number = 0; number < document.meshes[mesh].primitives.size(); ++number)
            if (auto surface = surface_of(document, document.meshes[mesh].primitives[number], placed[0]->to_region))
                by_uses[placed.size()].push_back({.mesh = mesh, .number = number, .surface = std::move(*surface)});
    auto left = static_cast<std::size_t>(high);
    for (const auto& [copies, primitives] : by_uses) {
        SurfaceRefs surfaces;
        for (const DrawnPrimitive& primitive : primitives) surfaces.push_back(&primitive.surface);
        auto kept = reduce::fewer_triangles(
            surfaces, static_cast<std::size_t>(share * static_cast<double>(triangle_count(surfaces))));
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            left -= copies * (surfaces[i]->triangles.size() - std::max<std::size_t>(kept[i].size(), 1));
            replace_triangles(asset, document, primitives[i], std::move(kept[i]));
        }
    }
    if (by_uses.empty()) return;
    note_change(asset,
                {.code = Code::triangles_reduced,
                 .message = concat("The model was reduced from ", counted(static_cast<std::size_t>(high), "triangle"),
                                   " to ", grouped(left), ", to be within the limits on an upload."),
                 .found = high,
                 .limit = most_triangles,
                 .remedy = "To choose what is kept, decimate it before you export it."});
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
