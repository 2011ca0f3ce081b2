#include "mesh/formats/gltf/document.hpp"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/materials.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

constexpr std::string_view make_it_simpler =
    "Join objects that belong together, and export without custom properties, unused data or animations.";

std::optional<JsonDocument> parse_chunk(std::string_view json, const JsonLimits& limits, Findings& refusals) {
    if (json.size() > limits.bytes) {
        report(refusals, over_limit(Code::json_too_large, concat("The file's JSON is ", counted(json.size(), "byte")),
                                    json.size(), limits.bytes, "", make_it_simpler));
        return std::nullopt;
    }
    auto parsed = parse_json(json, limits.depth);
    if (parsed) return std::move(*parsed);
    if (parsed.error().too_deep) {
        report(refusals, {.code = Code::nesting_too_deep,
                          .message = concat("The file's JSON nests more than ", limits.depth, " deep."),
                          .limit = figure(limits.depth),
                          .remedy = "Export without custom properties."});
    } else {
        report(refusals, {.code = Code::malformed_json,
                          .message = concat("The file's JSON is not valid. ", parsed.error().reason),
                          .remedy = std::string(export_again)});
    }
    return std::nullopt;
}

bool check_version(const Fields& root) {
    const Fields asset = root.object("asset");
    if (!root.require({"asset"}) || !asset.require({"version"})) return false;
    const std::string_view version = asset.text("minVersion").value_or(asset.text("version").value_or("unknown"));
    if (version == "2.0" || (version.starts_with("2.") && !asset.has("minVersion"))) return true;
    asset.refuse({.code = Code::unsupported_version,
                  .message = concat("The file needs glTF ", in_quotes(version), ", and only 2.0 is read."),
                  .found = valid_utf8(version.substr(0, 20)),
                  .limit = "2.0",
                  .remedy = "Export it again as glTF 2.0 Binary (.glb)."});
    return false;
}

/// Three bytes of JSON can stand for hundreds of memory, so lists are counted before they are read.
bool check_list_lengths(const Fields& root, std::uint64_t limit) {
    bool within = true;
    const auto check = [&](std::string_view key, std::string_view what, std::size_t length) {
        if (length <= limit) return;
        within = false;
        root.refuse({.code = key == "nodes" ? Code::too_many_nodes : Code::json_too_large,
                     .message = concat("The file lists ", grouped(length), " ", what, "; at most ", grouped(limit),
                                       " of any kind are read."),
                     .found = figure(length),
                     .limit = figure(limit),
                     .remedy = std::string(make_it_simpler)},
                    key);
    };
    for (const std::string_view key : {"accessors", "buffers", "bufferViews", "images", "materials", "meshes", "nodes",
                                       "samplers", "scenes", "skins", "textures"})
        check(key, key, root.json()[key].items().size());
    std::size_t primitives = 0;
    for (const JsonView& mesh : root.json()["meshes"].items()) primitives += mesh["primitives"].items().size();
    check("meshes", "primitives", primitives);
    return within;
}

std::uint64_t triangles_in(Mode mode, std::size_t corners) {
    if (mode == Mode::triangles) return corners / 3;
    return draws_triangles(mode) && corners > 2 ? corners - 2 : 0;
}

/// The attributes of the first two UV sets that a material's maps use. The first set stands in for a missing one.
std::vector<std::string> uv_keys_for(const Document& document, Index material, const Fields& attributes) {
    std::vector<Index> sets;
    if (material != no_index)
        for (const std::optional<Map>& map : document.materials[material].material.maps)
            if (map && sets.size() < 2 && !std::ranges::contains(sets, map->uv_set)) sets.push_back(map->uv_set);
    if (sets.empty()) sets.push_back(0);
    std::vector<std::string> keys;
    keys.reserve(sets.size());
    for (const Index set : sets)
        keys.push_back(concat("TEXCOORD_", attributes.has(concat("TEXCOORD_", set)) ? set : 0));
    return keys;
}

Primitive read_primitive(const Fields& fields, const Document& document) {
    const std::vector<Accessor>& accessors = document.accessors;
    const Fields attributes = fields.object("attributes");
    // Compressed data is in the extension, which is what gets refused; the accessors would read as zeros.
    Primitive primitive{
        .readable = fields.require({"attributes"}) && !fields.extension("KHR_draco_mesh_compression").exists(),
        .material = fields.index("material", document.materials.size()),
        .skinning = read_skinning(attributes.json(), accessors.size())};

    const auto read_accessor = [&](const Fields& owner, std::string_view key, std::string_view expected, auto&& fits) {
        const Index index = owner.index(key, accessors.size());
        const bool readable = index != no_index && accessors[index].readable;
        if (readable && !fits(accessors[index]))
            owner.refuse({.code = Code::invalid_accessor, .message = concat(key, " must be ", expected, ".")}, key);
        if (owner.has(key)) primitive.readable &= readable && fits(accessors[index]);
        return index;
    };
    const auto read_attribute = [&](std::string_view key, std::size_t narrowest, std::size_t widest) {
        const std::size_t vertices = primitive.positions == no_index ? 0 : accessors[primitive.positions].count;
        return read_accessor(
            attributes, key, concat(narrowest, " numbers for each vertex"), [&](const Accessor& accessor) {
                return accessor.width >= narrowest && accessor.width <= widest &&
                       accessor.component != Component::u32 && (vertices == 0 || accessor.count == vertices);
            });
    };
    primitive.positions = read_attribute("POSITION", 3, 3);
    primitive.normals = read_attribute("NORMAL", 3, 3);
    const std::vector<std::string> uv_keys = uv_keys_for(document, primitive.material, attributes);
    primitive.uvs = read_attribute(uv_keys.front(), 2, 2);
    if (uv_keys.size() > 1) primitive.second_uvs = read_attribute(uv_keys.back(), 2, 2);
    for (const auto& [name, accessor] : attributes.json().members()) {
        primitive.has_other_uv_sets |= name.starts_with("TEXCOORD_") && !std::ranges::contains(uv_keys, name);
        primitive.has_other_colour_sets |= name.starts_with("COLOR_") && name != "COLOR_0";
    }
    if (primitive.positions != no_index)
        primitive.targets = read_morph_targets(fields.list("targets"), accessors, accessors[primitive.positions].count);
    primitive.colours = read_attribute("COLOR_0", 3, 4);
    primitive.indices = read_accessor(fields, "indices", "unsigned whole numbers", [](const Accessor& accessor) {
        return accessor.width == 1 && is_unsigned(accessor.component);
    });

    if (const auto mode = fields.whole_number("mode").value_or(4); mode <= 6) {
        primitive.mode = static_cast<Mode>(mode);
    } else {
        fields.refuse_value("mode", "from 0 to 6");
    }
    if (primitive.positions != no_index)
        primitive.triangles = triangles_in(
            primitive.mode, accessors[primitive.indices == no_index ? primitive.positions : primitive.indices].count);
    return primitive;
}

Mesh read_mesh(const Fields& fields, const Document& document) {
    Mesh mesh{.name = fields.name(), .primitives = fields.read_each("primitives", [&](const Fields& primitive) {
                  return read_primitive(primitive, document);
              })};
    mesh.weights = read_morph_weights(fields.json()).value_or(MorphWeights());
    for (const Primitive& primitive : mesh.primitives)
        mesh.triangles = std::min(mesh.triangles + primitive.triangles, std::uint64_t{1} << 40);
    return mesh;
}

glm::dmat4 read_transform(const Fields& node) {
    glm::dmat4 transform(1);
    if (const std::vector<double> matrix = node.numbers("matrix", 16); !matrix.empty()) {
        if (std::abs(matrix[3]) + std::abs(matrix[7]) + std::abs(matrix[11]) + std::abs(matrix[15] - 1) > 1e-3)
            node.refuse_value("matrix", "affine, with its translation in elements 12 to 14");
        for (int column = 0; column < 4; ++column)
            for (int row = 0; row < 3; ++row) transform[column][row] = matrix[column * 4 + row];
        return transform;
    }
    if (const auto q = node.numbers("rotation", 4); !q.empty())
        transform = glm::mat4_cast(glm::dquat(q[3], q[0], q[1], q[2]));
    if (const auto scale = node.numbers("scale", 3); !scale.empty())
        for (int axis = 0; axis < 3; ++axis) transform[axis] *= scale[axis];
    if (const auto offset = node.numbers("translation", 3); !offset.empty())
        transform[3] = {offset[0], offset[1], offset[2], 1};
    return transform;
}

void read_scene_graph(const Fields& root, Document& document) {
    const std::size_t node_count = root.json()["nodes"].items().size();
    document.skins = root.read_each(
        "skins", [&](const Fields& skin) { return read_skin(skin.json(), document.accessors, node_count); });
    document.humanoid = read_humanoid(root.json(), node_count);
    document.nodes = root.read_each("nodes", [&](const Fields& node) {
        return Node{.name = node.name(),
                    .transform = read_transform(node),
                    .mesh = node.index("mesh", document.meshes.size()),
                    .skin = node.index("skin", document.skins.size()),
                    .children = node.indices("children", node_count),
                    .lower_levels = node.extension("MSFT_lod").indices("ids", node_count),
                    .weights = read_morph_weights(node.json()),
                    .hidden = node.extension("KHR_node_visibility").boolean("visible") == false};
    });
    document.scenes = root.read_each("scenes", [&](const Fields& scene) { return scene.indices("nodes", node_count); });
    document.scene = root.has("scene") || document.scenes.empty() ? root.index("scene", document.scenes.size()) : 0;
}

}  // namespace

std::optional<Document> read_document(ByteView file, const JsonLimits& limits, Verdict& verdict) {
    const auto container = split_glb(file);
    if (!container) {
        verdict.refusals.append_range(container.error().refusals);
        return std::nullopt;
    }
    if (container->trailing_bytes > 0) {
        report(verdict.warnings, {.code = Code::trailing_bytes,
                                  .message = concat("The file goes on for ", counted(container->trailing_bytes, "byte"),
                                                    " past its declared end, which are not read."),
                                  .found = figure(container->trailing_bytes)});
    }
    const auto json = parse_chunk(container->json, limits, verdict.refusals);
    if (!json) return std::nullopt;
    const Fields root(json->root, "", "", verdict.refusals);
    if (!check_version(root) || !check_list_lengths(root, limits.list_length)) return std::nullopt;

    Document document{.generator = std::string(json->root["asset"]["generator"].text().value_or("")),
                      .extensions = find_extensions(root),
                      .animations = json->root["animations"].items().size()};
    AnimationData animations = find_animation_data(json->root);
    read_binary_data(root, file, container->binary, animations, document);
    report_animation_flaws(json->root, std::move(animations), verdict.warnings);
    document.materials = read_materials(root, document.images.size());
    document.meshes = root.read_each("meshes", [&](const Fields& mesh) { return read_mesh(mesh, document); });
    read_scene_graph(root, document);
    mark_animated_nodes(json->root, document);
    return document;
}

std::string place_of_node(const Document& document, Index node) {
    return place(document.nodes[node].name, concat("/nodes/", node));
}

std::string place_of_primitive(const Document& document, Index mesh, std::size_t primitive) {
    return place(document.meshes[mesh].name, concat("/meshes/", mesh, "/primitives/", primitive));
}

}  // namespace meshsmith::gltf
