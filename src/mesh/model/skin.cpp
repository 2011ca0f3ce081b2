#include "mesh/model/skin.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

namespace meshsmith {

Heaviest heaviest(std::span<Influence> weights, std::size_t most) {
    std::ranges::sort(weights, {}, [](const Influence& one) { return std::pair(one.joint, one.weight); });
    std::size_t found = 0;
    double total = 0;
    for (const Influence one : weights) {
        if (!(one.weight > 0)) continue;
        total += one.weight;
        if (found > 0 && weights[found - 1].joint == one.joint) {
            weights[found - 1].weight += one.weight;
        } else {
            weights[found++] = one;
        }
    }
    weights = weights.first(found);
    std::ranges::sort(weights, {}, [](const Influence& one) { return std::pair(-one.weight, one.joint); });

    Heaviest result{.found = found};
    weights = weights.first(std::min({found, most, result.kept.slots.size()}));
    double kept = 0;
    for (const Influence& one : weights) kept += one.weight;
    for (std::size_t i = 0; i < weights.size(); ++i)
        if (const auto weight = static_cast<float>(weights[i].weight / kept); weight > 0)
            result.kept.slots[i] = {.joint = weights[i].joint, .weight = weight};
    if (found > weights.size()) result.lost = static_cast<float>(1 - kept / total);
    return result;
}

DMat4 translation(const DVec3& offset) {
    DMat4 transform(1);
    transform[3] = {offset, 1};
    return transform;
}

DVec3 offset_from_parent(const Skin& skin, const Joint& joint) {
    return origin_of(joint.rest) - (joint.parent == no_index ? DVec3(0) : origin_of(skin.joints[joint.parent].rest));
}

DVec3 bind_position(const Joint& joint) {
    return origin_of(glm::inverse(joint.inverse_bind));
}

}  // namespace meshsmith
