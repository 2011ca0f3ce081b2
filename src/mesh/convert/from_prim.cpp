#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/formats/gltf/writer.hpp"
#include "mesh/prim/description.hpp"
#include "mesh/prim/parameters.hpp"

namespace meshsmith {
namespace {

Result<prim::Description> read_prim(ByteView json, const ReadSculptMap& read_map, const Policy& policy) {
    constexpr std::size_t largest_description = 1 << 20;
    const auto malformed = [](std::string_view reason) {
        return refused({.code = Code::malformed_json,
                        .message = concat("The file is not a prim's description. ", reason),
                        .remedy = R"(Give one JSON object in UTF-8, such as {"profile_curve": 0, "scale_z": 2}.)"});
    };
    if (json.size() > largest_description) return malformed("It is far too large.");
    const auto document = parse_json(text_of(json), policy.max_json_depth);
    if (!document) return malformed(document.error().reason);
    Result<prim::Description> description = prim::read_description(document->root);
    if (!description || description->map_name.empty()) return description;

    auto map = read_map ? read_map(description->map_name) : std::unexpected("No images can be read here.");
    if (!map)
        return prim::invalid_prim("sculpt_map", concat("The sculpt map is missing. ", map.error()),
                                  "Give the image's path from the folder that the description is in.");
    if (map->empty())
        return prim::invalid_prim("sculpt_map", "The sculpt map is an empty file.", "Copy the image again.");
    description->shape.sculpt_map = std::move(*map);
    return description;
}

Model model_of(std::vector<PrimFace> faces, const DVec3& scale) {
    Model model{.box = {.extent = scale}, .groups = {LodGroup{}}};
    for (Index number = 0; number < faces.size(); ++number) {
        PrimFace& face = faces[number];
        if (face.triangles.empty()) continue;
        for (Vec3& position : face.positions) position = DVec3(position) * scale;
        for (Vec3& normal : face.normals) normal = glm::normalize(DVec3(normal) / scale);
        model.groups.front().levels.front().push_back({.material = static_cast<Index>(model.materials.size()),
                                                       .positions = std::move(face.positions),
                                                       .normals = std::move(face.normals),
                                                       .uvs = std::move(face.uvs),
                                                       .triangles = std::move(face.triangles)});
        model.materials.push_back({.name = concat("Face ", number), .sources = {number}, .metallic = 0});
    }
    return model;
}

}  // namespace

Result<ConvertedPrim> convert_prim_description(ByteView json, const ReadSculptMap& read_map, const Policy& policy) {
    const Result<prim::Description> description = read_prim(json, read_map, policy);
    if (!description) return std::unexpected(description.error());
    const PrimShape& shape = description->shape;
    Result<PrimMesh> mesh = prim_mesh(shape, policy);
    if (!mesh) return std::unexpected(std::move(mesh.error()));
    const Result<PrimCollision> collision = prim_collision(shape, policy);
    if (!collision) return std::unexpected(collision.error());

    // The collision's warnings include the mesh's.
    const DVec3& scale = description->scale;
    ConvertedPrim prim{
        .converted = {.manifest = {.size = ModelSize{{.extent = scale}, scale}, .warnings = description->warnings},
                      .faces = mesh->levels.front().size()}};
    Converted& converted = prim.converted;
    converted.manifest.warnings.append_range(collision->warnings);
    for (std::size_t level = 0; level < level_count; ++level)
        for (const PrimFace& face : mesh->levels[level]) prim.triangles[level] += face.triangles.size();
    if (prim.triangles.front() == 0)
        return prim::invalid_prim("path_scale_x", "The profile is scaled to nothing, so the prim has no surface.",
                                  "Give path_scale_x and path_scale_y values under 200. A plain sphere has 100.");

    converted.manifest.model =
        converted.add("gltf", "model", gltf::write_glb(model_of(std::move(mesh->levels.front()), scale)));
    if (!shape.sculpt_map.empty())
        converted.manifest.sculpt_map = {.sha256 = sha256(shape.sculpt_map), .bytes = shape.sculpt_map.size()};
    add_collision(converted, *collision->source, "prim", "prim");
    converted.set_source("prim", json);
    return prim;
}

Result<Conversion> convert_prim(ByteView json, const ReadSculptMap& read_map, const Policy& policy) {
    return convert_prim_description(json, read_map, policy).transform([](ConvertedPrim prim) {
        Conversion conversion = to_conversion(std::move(prim.converted));
        for (std::size_t level = 0; level < level_count; ++level)
            conversion.levels[level].triangles = prim.triangles[level];
        return conversion;
    });
}

}  // namespace meshsmith
