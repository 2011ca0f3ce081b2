#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/weight.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/convert/manifest.hpp"
#include "mesh/convert/pipelines.hpp"
#include "mesh/formats/gltf/writer.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith {
namespace {

/// Gives what `read_model` made of a rigged mesh its size and its skin.
void put_on(Model& model, const slmesh::Asset& asset, rig::Wearer& wearer) {
    const rig::WornMesh mesh = wearer.wear(asset);
    for (Surface& surface : model.groups.front().levels.front()) {
        const Index material = surface.material;
        surface = rig::worn_face(slmesh::highest_level(asset)[model.materials[material].sources.front()], mesh);
        surface.material = material;
    }
    model.box = mesh.box;
    model.skin = wearer.skin();
}

}  // namespace

Result<Derived> to_gltf(const slmesh::Asset& asset, const Options& options, const CollisionLimits& limits) {
    Model model = slmesh::read_model(asset);
    model.proxies = proxies_of(asset);
    const auto made = collision::make_collision(model, options, limits, collision::Overhang::kept);
    if (!made) return std::unexpected(made.error());
    if (options.rig != Rig::rest_pose && rig::is_rigged(asset)) {
        rig::Wearer wearer(std::array{&asset.skin});
        put_on(model, asset, wearer);
    }
    Conversion conversion{
        .renditions = {make_rendition("gltf", "model.glb", gltf::write_glb(model, asset.skin.lock_scale))},
        .box = model.box,
        .scale = wrapper_scale(model.box, options.size),
        .parts = 1,
        .faces = model.materials.size()};
    Json lods;
    for (std::size_t level = 0; level < level_count; ++level) {
        const LevelReport& report = conversion.levels[level] = {
            .triangles = triangle_count(asset.levels[level]), .bytes = asset.level_bytes[level], .authored = true};
        lods[level_names[level]] =
            Json::object({{"triangles", report.triangles}, {"bytes", report.bytes}, {"authored", true}});
    }
    const double physics = collision::physics_weight(made->source, conversion.scale);
    conversion.land_impact = land_impact_of(slmesh::streaming_cost(asset.level_bytes, conversion.scale), physics, 1);

    const Json collision = add_collision(conversion, *made, options);
    const Rendition& glb = conversion.renditions.front();
    Json::object_t details{{"model", Json::object({{"id", glb.id}, {"file", glb.file}})},
                           {"lods", lods},
                           {"collision", collision},
                           {"landImpact", json_of(conversion.land_impact)}};
    return Derived{.conversion = std::move(conversion), .details = std::move(details)};
}

Derived to_gltf(const slmaterial::Asset& asset) {
    Bytes document;
    append(document, bytes_of(slmaterial::gltf_document(asset, ".png").pretty()));
    Rendition gltf = make_rendition("gltf-material", "material.gltf", std::move(document));
    Json::object_t details{
        {"material", Json::object({{"id", gltf.id}, {"file", gltf.file}, {"textures", asset.texture_ids}})}};
    return {.conversion = {.renditions = {std::move(gltf)}}, .details = std::move(details)};
}

Result<Picture> decode_texture(ByteView file) {
    image::Decoded picture = image::decode_j2c(file);
    if (!picture) return refused(image::damaged_image(concat("the decoder says ", in_quotes(picture.error())), ""));
    return std::move(*picture);
}

Result<Derived> to_png(ByteView file) {
    return decode_texture(file).transform([](const Picture& picture) {
        Rendition png = make_rendition("png-texture", "texture.png", image::encode_png(picture));
        const Json entry = Json::object(
            {{"id", png.id}, {"file", png.file}, {"width", picture.size.width}, {"height", picture.size.height}});
        return Derived{.conversion = {.renditions = {std::move(png)}}, .details = {{"textures", Json::array({entry})}}};
    });
}

}  // namespace meshsmith
