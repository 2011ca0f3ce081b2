#include "server/region/scene/change.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "server/protocol/parts.hpp"
#include "server/region/scene/border.hpp"

namespace meshsmith::scene {
namespace {

// The next functions say what a wrong scale must be instead, in words that follow "must be".

std::string without_shear_of(std::string_view turned) {
    return concat("the same multiple of the present one on each axis, since ", turned,
                  " is turned and would be sheared");
}

std::string leaving_in_range(std::string_view what, double least, double most) {
    return concat("one that leaves ", what, " from ", rounded(least), " to ", rounded(most), " m on a side");
}

std::optional<std::string> fault_in_parts(const Manifest& manifest, const DVec3& scale) {
    const DVec3 factor = protocol::resize_factor(manifest, scale);
    for (const LinksetPart& part : manifest.linkset.parts) {
        const std::string name = part.name.empty() ? "the model" : concat("the part ", in_quotes(part.name));
        if (!protocol::stretch_of(part.pose.rotation, factor))
            return concat("in the proportions that the model was made in, since ", name,
                          " is turned and would be sheared");
        if (largest(protocol::resized_part(part.pose, factor).scale) > protocol::max_linkset_scale * (1 + 1e-6))
            return concat("one that leaves ", name, " at most ", rounded(protocol::max_linkset_scale), " m long");
    }
    return std::nullopt;
}

std::optional<std::string> fault_in_size(const Prim& prim, std::size_t index, const DVec3& scale,
                                         const FindParts& find_parts) {
    const DVec3& before = prim.placed.prim.pose.scale;
    if (scale == before) return std::nullopt;
    const std::string name = concat("prim ", index + 1);
    if (const auto manifest = find_parts(prim))
        return is_model_scale(scale) ? fault_in_parts(*manifest, scale) : leaving_in_range(name, 0, max_model_size);
    // A model whose parts are not known yet may be outside a prim's range, but may go no further from it.
    const double least = index == 0 ? min_prim_scale : protocol::min_linkset_scale;
    if (glm::all(glm::greaterThanEqual(scale, glm::min(before, least) * 0.9999) &&
                 glm::lessThanEqual(scale, glm::max(before, protocol::max_linkset_scale))))
        return std::nullopt;
    return leaving_in_range(name, least, protocol::max_linkset_scale);
}

std::expected<std::vector<Prim>, std::string> resized(std::vector<Prim> prims, const DVec3& scale,
                                                      const FindParts& find_parts) {
    const DVec3 factor = scale / prims.front().placed.prim.pose.scale;
    for (std::size_t index = 0; index < prims.size(); ++index) {
        Pose& pose = prims[index].placed.prim.pose;
        const std::optional<DVec3> stretch = protocol::stretch_of(pose.rotation, factor);
        if (!stretch) return std::unexpected(without_shear_of(concat("prim ", index + 1)));
        const DVec3 own = index == 0 ? scale : pose.scale * *stretch;
        if (auto fault = fault_in_size(prims[index], index, own, find_parts)) return std::unexpected(std::move(*fault));
        pose.position *= factor;
        pose.scale = own;
        if (glm::length(pose.position) > longest_link)
            return std::unexpected(
                concat("one that leaves prim ", index + 1, " within ", std::lround(longest_link), " m of the root"));
    }
    return prims;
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
    // The last three are what an object reports for some prims' own collision.
    if (!object.mode && name != "default" && name != "authored" && name != "mixed" && name != "prim")
        fields.refuse("collision.mode", "auto, hulls, hull, mesh, box, none or default");
}

}  // namespace

physics::BodyState moved(physics::BodyState state, const Move& move) {
    return {.position = move.position.value_or(state.position),
            .rotation = move.rotation.value_or(state.rotation),
            .linear_velocity = move.linear_velocity.value_or(state.linear_velocity),
            .angular_velocity = move.angular_velocity.value_or(state.angular_velocity)};
}

void apply_scale(Fields& fields, std::vector<Prim>& prims, const FindParts& find_parts) {
    const JsonView given = fields.any("scale");
    if (!given.exists()) return;
    const std::optional<DVec3> scale = given.vector<DVec3>();
    if (!scale || !is_model_scale(*scale)) {
        fields.refuse("scale", concat("three numbers, each over 0 and at most ", std::lround(max_model_size)));
    } else if (auto changed = resized(prims, *scale, find_parts)) {
        prims = std::move(*changed);
    } else {
        fields.refuse("scale", changed.error());
    }
}

Move apply_change(Fields& fields, Object& object, const FindParts& find_parts) {
    object.name = fields.text("name").value_or(object.name);
    object.description = fields.text("description").value_or(object.description);
    Move move{.position = fields.vector("position", region_low, region_high),
              .rotation = fields.rotation("rotation"),
              .linear_velocity = fields.vector_within("linearVelocity", physics::max_speed),
              .angular_velocity = fields.vector_within("angularVelocity", physics::max_spin)};
    apply_scale(fields, object.prims, find_parts);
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
