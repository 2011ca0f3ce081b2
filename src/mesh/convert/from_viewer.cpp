#include "mesh/collision/weight.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/convert/land_impact.hpp"
#include "mesh/convert/pipelines.hpp"
#include "mesh/formats/gltf/writer.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith {
namespace {

/// Gives the model that `read_model` made of a rigged mesh its true size and its skin.
void apply_skin(Model& model, const slmesh::Asset& asset, rig::SharedSkeleton& skeleton) {
    const rig::WornMesh mesh = skeleton.add_mesh(asset);
    for (Surface& surface : model.groups.front().levels.front()) {
        const Index material = surface.material;
        surface = rig::worn_face(slmesh::highest_level(asset)[model.materials[material].sources.front()], mesh);
        surface.material = material;
    }
    model.box = mesh.box;
    model.skin = skeleton.skin();
}

}  // namespace

Result<Converted> to_gltf(const slmesh::Asset& asset, const Options& options, const CollisionLimits& limits) {
    Model model = slmesh::read_model(asset);
    add_proxies(asset, model);
    const auto made = collision::make_collision(model, wrapper_scale(model.box, options.size), options, limits,
                                                collision::Overhang::kept);
    if (!made) return std::unexpected(made.error());
    if (options.rig != Rig::rest_pose && rig::is_rigged(asset)) {
        rig::SharedSkeleton skeleton(std::array{&asset.skin});
        apply_skin(model, asset, skeleton);
    }
    const DVec3 scale = wrapper_scale(model.box, options.size);
    Converted converted{.manifest = {.size = ModelSize{model.box, scale}}, .faces = model.materials.size()};
    Manifest& manifest = converted.manifest;
    manifest.model = converted.add("gltf", "model", gltf::write_glb(model));
    manifest.levels.emplace();
    for (std::size_t level = 0; level < level_count; ++level)
        (*manifest.levels)[level] = {
            .triangles = triangle_count(asset.levels[level]), .bytes = asset.level_bytes[level], .authored = true};
    manifest.land_impact = land_impact_of(slmesh::streaming_cost(asset.level_bytes, scale),
                                          collision::physics_weight(made->source, scale), 1);
    add_collision(converted, *made, options);
    return converted;
}

Converted to_gltf(const slmaterial::Asset& asset) {
    const std::string document = slmaterial::gltf_document(asset, ".png").pretty();
    Converted converted;
    converted.manifest.material = {
        .asset = converted.add("gltf-material", "material", Bytes(std::from_range, document)),
        .texture_ids = asset.texture_ids};
    return converted;
}

Result<Converted> to_png(ByteView file) {
    return image::decode_texture(file).transform([](const Picture& picture) {
        Converted converted;
        converted.manifest.textures = {{.asset = converted.add("png-texture", "texture", image::encode_png(picture)),
                                        .width = picture.size.width,
                                        .height = picture.size.height}};
        return converted;
    });
}

}  // namespace meshsmith
