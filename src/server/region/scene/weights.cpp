#include "server/region/scene/weights.hpp"

#include <algorithm>

#include "mesh/formats/slmesh/cost.hpp"
#include "server/region/scene/appearance.hpp"

namespace meshsmith::scene {
namespace {

constexpr double server_weight = 0.5;

/// Land impact is the largest of a linkset's three sums.
enum Weight { streaming, physics, server };

std::map<std::string, PrimFacts> facts_of(Scene& scene, const Entry& entry) {
    const Object& object = entry.record.object;
    // Linksets without a mesh keep Second Life's older rule, by which each prim counts one.
    const bool counts_prims =
        std::ranges::all_of(object.prims, [](const Prim& prim) { return prim.shape.has_value(); });
    std::vector<std::pair<ViewerPrim, DVec3>> weighed;
    DVec3 sums(0);
    for (std::size_t index = 0; index < object.prims.size(); ++index) {
        const std::vector<ViewerPrim> parts = viewer_prims_of(scene, entry, index);
        if (parts.empty()) return {};
        const DVec3& scale = object.prims[index].placed.prim.pose.scale;
        for (const ViewerPrim& viewed : parts) {
            const bool weighs = viewed.collides && index < entry.build.weights.size();
            sums += weighed
                        .emplace_back(viewed, DVec3(slmesh::streaming_cost(viewed.part.level_bytes, scale),
                                                    weighs ? entry.build.weights[index] : 0, server_weight))
                        .second;
        }
    }
    const Weight charged =
        std::ranges::max({streaming, physics, server}, {}, [&](Weight weight) { return sums[weight]; });
    std::map<std::string, PrimFacts> facts;
    for (const auto& [viewed, weights] : weighed)
        facts[viewed.id] = {.shape_type = std::string(shape_type_of(scene, entry, viewed)),
                            .material = object.material,
                            .resource_cost = counts_prims ? 1 : weights[charged],
                            .physics_cost = weights[physics],
                            .linkset_resource_cost = counts_prims ? static_cast<double>(weighed.size()) : sums[charged],
                            .linkset_physics_cost = sums[physics]};
    return facts;
}

}  // namespace

std::map<std::string, PrimFacts> facts_of_prims(Scene& scene, const std::set<std::string>& ids) {
    std::set<std::string> objects;
    for (const std::string& id : ids) objects.insert(object_id_of(id));
    std::map<std::string, PrimFacts> wanted;
    for (const std::string& object : objects) {
        const std::scoped_lock lock(scene.mutex);
        const auto entry = scene.entries.find(object);
        if (entry == scene.entries.end() || entry->second.record.whereabouts != Whereabouts::here) continue;
        for (auto& [id, facts] : facts_of(scene, entry->second))
            if (ids.contains(id)) wanted[id] = std::move(facts);
    }
    return wanted;
}

}  // namespace meshsmith::scene
