#include "server/region/scene/change.hpp"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "base/text.hpp"
#include "server/region/scene/border.hpp"

namespace meshsmith::scene {
namespace {

/// What a stretch along the root's axes does along a prim's own. Nothing if it would shear the prim.
std::optional<DVec3> stretch_of(const glm::dquat& rotation, const DVec3& factor) {
    constexpr double unseen_shear = 2e-3;
    const glm::dmat3 axes = glm::mat3_cast(rotation);
    DVec3 stretch;
    for (int axis = 0; axis < 3; ++axis) {
        const DVec3 stretched = axes[axis] * factor;
        stretch[axis] = glm::length(stretched);
        if (glm::distance(stretched / stretch[axis], axes[axis]) > unseen_shear) return std::nullopt;
    }
    return stretch;
}

void read_motion(Fields& fields, Object& object) {
    const std::optional<bool> dynamic = fields.flag("dynamic");
    const std::optional<bool> phantom = fields.flag("phantom");
    if (dynamic == true && phantom == true)
        fields.refuse("phantom", "false for a dynamic object, which would fall through everything");
    for (const auto& [given, motion] : {std::pair{dynamic, Motion::dynamic}, {phantom, Motion::phantom}}) {
        if (given == true) object.motion = motion;
        if (given == false && object.motion == motion) object.motion = Motion::fixed;
    }
    if (dynamic || phantom) object.is_halted = false;
}

void read_mode(Fields& fields, Object& object) {
    JsonView given = fields.any("collision");
    if (given.is_object()) {
        Fields nested(given, "collision.");
        given = nested.any("mode");
        // So that what was read may be sent back.
        for (const char* reported : {"state", "error", "builds"}) std::ignore = nested.any(reported);
        fields.include(nested);
    }
    if (!given.exists()) return;
    const std::string_view name = given.text().value_or("");
    object.mode = parse_collision(name);
    // The last two are what an object reports for some prims' own collision.
    if (!object.mode && name != "default" && name != "authored" && name != "prim")
        fields.refuse("collision.mode", "hulls, hull, mesh, box, none or default");
}

}  // namespace

physics::BodyState moved(physics::BodyState state, const Move& move) {
    return {.position = move.position.value_or(state.position),
            .rotation = move.rotation.value_or(state.rotation),
            .linear_velocity = move.linear_velocity.value_or(state.linear_velocity),
            .angular_velocity = move.angular_velocity.value_or(state.angular_velocity)};
}

std::optional<DVec3> read_scale(Fields& fields) {
    return fields.vector("scale", DVec3(min_prim_scale), DVec3(physics::max_scale));
}

void resize(std::vector<Prim>& prims, const DVec3& scale, Fields& faults) {
    const DVec3 factor = scale / prims.front().placed.prim.pose.scale;
    std::vector<Prim> resized = prims;
    resized.front().placed.prim.pose.scale = scale;
    for (std::size_t index = 1; index < resized.size(); ++index) {
        Pose& pose = resized[index].placed.prim.pose;
        const std::optional<DVec3> stretch = stretch_of(pose.rotation, factor);
        if (!stretch) {
            faults.refuse("scale", concat("the same multiple of the present one on each axis, since prim ", index + 1,
                                          " is turned and would be sheared"));
            return;
        }
        pose.position *= factor;
        pose.scale *= *stretch;
        if (-largest(-pose.scale) < protocol::min_linkset_scale * 0.9999 || largest(pose.scale) > physics::max_scale ||
            glm::length(pose.position) > longest_link) {
            faults.refuse("scale", concat("one that leaves prim ", index + 1, " from ",
                                          rounded(protocol::min_linkset_scale), " to ", rounded(physics::max_scale),
                                          " m on a side, and within ", std::lround(longest_link), " m of the root"));
            return;
        }
    }
    prims = std::move(resized);
}

Move apply_change(Fields& fields, Object& object) {
    object.name = fields.text("name").value_or(object.name);
    object.description = fields.text("description").value_or(object.description);
    Move move{.position = fields.vector("position", region_low, region_high),
              .rotation = fields.rotation("rotation"),
              .linear_velocity = fields.vector_within("linearVelocity", physics::max_speed),
              .angular_velocity = fields.vector_within("angularVelocity", physics::max_spin)};
    if (const auto scale = read_scale(fields)) resize(object.prims, *scale, fields);
    read_motion(fields, object);
    read_mode(fields, object);
    read_material(fields, object.material);

    if (object.motion != Motion::dynamic) {
        for (const auto& [key, velocity] :
             {std::pair{"linearVelocity", move.linear_velocity}, {"angularVelocity", move.angular_velocity}})
            if (velocity.value_or(DVec3(0)) != DVec3(0)) fields.refuse(key, "zero unless the object is dynamic");
        move.linear_velocity = move.angular_velocity = DVec3(0);
    }
    object.state = moved(object.state, move);
    return move;
}

bool have_same_shape(const Object& one, const Object& other) {
    const auto scale = [](const Prim& prim) { return prim.placed.prim.pose.scale; };
    const auto matter = [](const physics::BodyOptions& of) { return DVec3(of.density, of.friction, of.restitution); };
    return one.motion == other.motion && one.mode == other.mode && matter(one.material) == matter(other.material) &&
           std::ranges::equal(one.prims, other.prims, {}, scale, scale);
}

}  // namespace meshsmith::scene
