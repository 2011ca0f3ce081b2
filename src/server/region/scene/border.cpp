#include "server/region/scene/border.hpp"

#include <glm/gtc/quaternion.hpp>

namespace meshsmith::scene {

DVec3 overshoot_of(const physics::BodyState& state, const DVec3& center_of_mass) {
    const DVec3 center = state.position + state.rotation * center_of_mass;
    return glm::max(glm::min(state.position, center) - region_high, 0.0) +
           glm::min(glm::max(state.position, center) - region_low, 0.0);
}

Side side_of(const DVec3& overshoot) {
    const glm::ivec3 signs(glm::sign(overshoot));
    return {signs.x, signs.y};
}

DVec3 barred_part(const DVec3& overshoot, const std::set<Side>& open) {
    for (const DVec3& free : {DVec3(1, 1, 0), DVec3(1, 0, 0), DVec3(0, 1, 0)})
        if (open.contains(side_of(overshoot * free))) return overshoot * (1.0 - free);
    return overshoot;
}

physics::BodyState fenced(physics::BodyState state, const DVec3& overshoot) {
    // Enough that floats cannot leave it outside.
    constexpr double margin = 0.001;
    state.position -= overshoot + glm::sign(overshoot) * margin;
    for (int axis = 0; axis < 3; ++axis)
        if (state.linear_velocity[axis] * overshoot[axis] > 0) state.linear_velocity[axis] = 0;
    return state;
}

DVec3 seen_from(Side side, const DVec3& position) {
    return position - DVec3(side.x, side.y, 0) * region_side;
}

}  // namespace meshsmith::scene
