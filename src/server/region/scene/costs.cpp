#include <algorithm>

#include "mesh/convert/land_impact.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "server/region/scene/appearance.hpp"

namespace meshsmith::scene {

std::map<std::string, PrimCosts> costs_of(const Entry& entry) {
    const Object& object = entry.record.object;
    std::vector<std::pair<ViewerPrim, LandImpact>> shares;
    struct Total {
        LandImpact impact;
        std::size_t prims = 0;
    };
    std::map<std::string, Total> linksets;  // By their roots' ids.
    for (std::size_t index = 0; index < object.prims.size(); ++index) {
        const std::vector<ViewerPrim> parts = viewer_prims_of(entry, index);
        if (parts.empty()) return {};
        for (const ViewerPrim& viewed : parts) {
            const double streaming = slmesh::streaming_cost(viewed.level_bytes, viewed.pose.scale);
            const double physics = collision_of(entry, viewed).weight;
            shares.emplace_back(viewed, land_impact_of(streaming, physics, 1));
            auto& [sum, prims] = linksets[viewed.root_id];
            sum = land_impact_of(sum.streaming + streaming, sum.physics + physics, ++prims);
        }
    }
    // Linksets without a mesh keep Second Life's older rule, by which each prim counts one.
    const bool counts_prims =
        std::ranges::all_of(object.prims, [](const Prim& prim) { return prim.shape.has_value(); });
    std::map<std::string, PrimCosts> costs;
    for (const auto& [viewed, share] : shares) {
        const auto& [sum, prims] = linksets.at(viewed.root_id);
        const LandImpactWeight charged = heaviest_weight(sum);
        costs[viewed.id] = {.shape_type = viewed.shape_type,
                            .material = object.material,
                            .resource_cost = counts_prims ? 1 : share.*charged,
                            .physics_cost = share.physics,
                            .linkset_resource_cost = counts_prims ? static_cast<double>(prims) : sum.*charged,
                            .linkset_physics_cost = sum.physics};
    }
    return costs;
}

}  // namespace meshsmith::scene
