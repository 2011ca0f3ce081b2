#include "server/region/fee.hpp"

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/weight.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/convert/land_impact.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/gate/gate.hpp"
#include "server/region/problems.hpp"

namespace meshsmith::region {
namespace {

/// What a mesh weighs under each choice of shape.
struct Shapes {
    double hull = 0;
    double decomposition = 0;
    CollisionSource triangles;
};

Shapes shapes_of(const slmesh::Asset& asset) {
    const std::size_t corners = asset.bounding_hull.empty() ? collision::box_vertices : asset.bounding_hull.size();
    Shapes shapes{.hull = collision::physics_weight({Hull(corners)})};
    std::vector<Hull> hulls;
    hulls.reserve(asset.hulls.size());
    for (const slmesh::Hull& hull : asset.hulls) hulls.emplace_back(hull.begin(), hull.end());
    shapes.decomposition = collision::physics_weight(hulls);
    Model model;
    add_proxies(asset, model);
    for (Proxy& proxy : model.proxies)
        if (proxy.kind == ProxyKind::triangles) shapes.triangles.mesh = std::move(proxy.mesh);
    return shapes;
}

/// Each weight is summed over the prims.
struct Weights {
    double streaming = 0;
    double physics = 0;  ///< Of the shapes that were chosen.
    double hull = 0;
    double decomposition = 0;
    double mesh = 0;
};

void add_prim(Weights& sum, const protocol::ObjectPrim& prim, const slmesh::Asset& asset, const Shapes& shapes) {
    const DVec3& scale = prim.prim.pose.scale;
    sum.streaming += slmesh::streaming_cost(asset.level_bytes, scale);
    if (prim.shape_type == "none") return;
    const double mesh = collision::physics_weight(shapes.triangles, scale);
    const double own_shape = mesh > 0 ? mesh : shapes.decomposition;
    sum.physics += prim.shape_type == "prim" && own_shape > 0 ? own_shape : shapes.hull;
    sum.hull += shapes.hull;
    sum.decomposition += shapes.decomposition;
    sum.mesh += mesh;
}

llsd::Map data_of(const Weights& sum, std::size_t prims) {
    const LandImpact impact = land_impact_of(sum.streaming, sum.physics, prims);
    llsd::Map prices;
    for (const char* part : {"mesh_streaming", "mesh_physics", "mesh_instance", "texture", "model"})
        prices.emplace_back(part, llsd::Value{0});
    const llsd::Map by_shape{{"hull", {sum.hull}}, {"mesh", {sum.mesh}}, {"decomposition", {sum.decomposition}}};
    return {{"resource_cost", {static_cast<double>(impact.total)}},
            {"model_streaming_cost", {impact.streaming}},
            {"simulation_cost", {impact.server}},
            {"physics_cost", {impact.physics}},
            {"model_physics_cost", {by_shape}},
            {"upload_price_breakdown", {prices}}};
}

}  // namespace

std::expected<llsd::Map, UploadRefusal> quote_fee(const ViewerModel& model, const Policy& policy,
                                                  const std::function<bool()>& is_abandoned) {
    Weights sum;
    // A mesh at a time, since each may inflate to many times its size.
    for (std::size_t file = 0; file < model.mesh_count; ++file) {
        if (file > 0 && is_abandoned())
            return std::unexpected(UploadRefusal{"region_busy", "The region is stopping. Try again shortly."});
        Verdict verdict;
        if (auto too_large = gate::check_file_size(model.files[file].size(), policy))
            verdict.refusals.push_back(std::move(*too_large));
        const slmesh::Asset asset =
            verdict.accepted() ? gate::admit_sl_mesh(model.files[file], policy, verdict) : slmesh::Asset{};
        if (!verdict.accepted()) return std::unexpected(upload_refusal(problem_of(verdict), name_of_file(model, file)));
        const Shapes shapes = shapes_of(asset);
        for (const protocol::ObjectPrim& prim : model.object.prims)
            if (prim.prim.mesh == protocol::file_reference(file)) add_prim(sum, prim, asset, shapes);
    }
    return data_of(sum, model.object.prims.size());
}

}  // namespace meshsmith::region
