#include <algorithm>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include "mesh/model/posing.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {

std::size_t bind_loose_vertices(Model& model, const SourceRig& rig, const BoneMap& map, const StickFigure& figure) {
    // Loose vertices stand beside the body as it rests, which may be far from where it was bound.
    const DMat4 to_bind = glm::inverse(rig.to_rest);
    const glm::dmat3 normal_to_bind = glm::transpose(glm::dmat3(rig.to_rest));
    std::size_t count = 0;
    for_each_surface(model, [&](Surface& surface) {
        surface.influences.resize(surface.positions.size());
        for (std::size_t vertex = 0; vertex < surface.positions.size(); ++vertex) {
            if (!surface.influences[vertex].empty()) continue;
            const DVec3 position = transformed(to_bind, DVec3(surface.positions[vertex]) + model.box.center);
            surface.positions[vertex] = position - model.box.center;
            if (!surface.normals.empty())
                surface.normals[vertex] = unit_or(normal_to_bind * DVec3(surface.normals[vertex]), DVec3(0, 0, 1));
            // A creature may have none of the stick figure's bones, and then its first joint stands in.
            const Index bone = figure.nearest(position).bone;
            surface.influences[vertex].slots[0] = {.joint = map.has(bone) ? map.source(bone) : 0, .weight = 1};
            ++count;
        }
    });
    return count;
}

TrimReport move_weights(Model& model, const BoneMap& map, std::size_t most_influences) {
    TrimReport trimmed;
    for_each_surface(model, [&](Surface& surface) {
        for (Influences& influences : surface.influences) {
            const std::span used = std::span(influences.slots).first(influences.size());
            for (Influence& influence : used) influence.joint = map.targets[influence.joint];
            const Heaviest result = heaviest(used, most_influences);
            influences = result.kept;
            if (result.found <= most_influences) continue;
            ++trimmed.vertices;
            trimmed.most_weight = std::max(trimmed.most_weight, result.lost);
        }
    });
    return trimmed;
}

}  // namespace meshsmith::rig
