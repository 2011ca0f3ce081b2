#include "collision/bounding_hull.hpp"
#include "convert/manifest.hpp"
#include "convert/pipelines.hpp"
#include "formats/gltf/writer.hpp"
#include "formats/slmesh/cost.hpp"
#include "formats/slmesh/read_model.hpp"

namespace meshsmith {

Derived to_gltf(const slmesh::Asset& asset, const Options& options) {
    const Model model = slmesh::read_model(asset);
    Conversion conversion{.renditions = {make_rendition("gltf", "model.glb", gltf::write_glb(model))},
                          .scale = wrapper_scale(model.box, options.size),
                          .parts = 1,
                          .faces = model.materials.size()};
    for (std::size_t level = 0; level < level_count; ++level)
        conversion.levels[level] = {
            .triangles = triangle_count(asset.levels[level]), .bytes = asset.level_bytes[level], .authored = true};
    const double physics = asset.bounding_hull.empty() ? 0 : collision::physics_weight(1, asset.bounding_hull.size());
    conversion.land_impact = land_impact_of(slmesh::streaming_cost(asset.level_bytes, conversion.scale), physics, 1);

    const Rendition& glb = conversion.renditions.front();
    Json::Object details{{"model", Json::object({{"id", glb.id}, {"file", glb.file}})},
                         {"landImpact", json_of(conversion.land_impact)}};
    return {.conversion = std::move(conversion), .details = std::move(details)};
}

}  // namespace meshsmith
