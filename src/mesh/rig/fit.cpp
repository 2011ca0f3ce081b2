#include "mesh/rig/fit.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace meshsmith::rig {
namespace {

/// A joint seen from above, in the file and in Bento.
struct TopView {
    DVec2 found;
    DVec2 standard;
};

DVec2 seen(DVec2 point, const Facing& facing) {
    for (int turn = 0; turn < facing.quarter_turns; ++turn) point = {-point.y, point.x};
    return facing.mirrored ? DVec2(point.x, -point.y) : point;
}

bool fits_exactly(std::span<const TopView> views, const Facing& facing) {
    return std::ranges::all_of(views, [&](const TopView& view) {
        return glm::distance(seen(view.found, facing), view.standard) <= joint_tolerance;
    });
}

std::optional<Facing> exact_facing(std::span<const TopView> views) {
    for (const bool mirrored : {false, true})
        for (int turns = 0; turns < 4; ++turns)
            if (const Facing facing{turns, mirrored}; fits_exactly(views, facing)) return facing;
    return std::nullopt;
}

/// The least distance that is evidence of a facing. Any less is within the differences between bodies.
constexpr double telling_distance = 0.05;

bool stands_off_axis(std::span<const TopView> views) {
    return std::ranges::any_of(views,
                               [](const TopView& view) { return glm::length(view.standard) >= telling_distance; });
}

DVec2 standard_spread(std::span<const TopView> views) {
    BoxOf<DVec2> bounds;
    for (const TopView& view : views) bounds.add(view.standard);
    return bounds.extent();
}

std::vector<TopView> centred(std::vector<TopView> views) {
    TopView mean{DVec2(0), DVec2(0)};
    for (const TopView& view : views) mean = {mean.found + view.found, mean.standard + view.standard};
    const auto count = static_cast<double>(views.size());
    for (TopView& view : views) view = {view.found - mean.found / count, view.standard - mean.standard / count};
    return views;
}

/// The least-squares turn, which does not depend on the rig's size.
Facing likeliest_facing(std::vector<TopView> views) {
    const DVec2 spread = standard_spread(views);
    if (largest(spread) >= telling_distance) views = centred(std::move(views));
    const auto agreement = [&](int turns) {
        DVec2 sum(0);
        for (const TopView& view : views) sum += seen(view.found, {turns}) * view.standard;
        return sum;
    };
    const int turns =
        std::ranges::max({0, 1, 2, 3}, {}, [&](int turn) { return agreement(turn).x + agreement(turn).y; });

    // No turn undoes a mirror: one axis still runs against Bento's.
    DVec2 found(0);
    DVec2 standard(0);
    for (const TopView& view : views) {
        found += seen(view.found, {turns}) * seen(view.found, {turns});
        standard += view.standard * view.standard;
    }
    const auto runs_backwards = [&](int axis) {
        return spread[axis] >= 2 * telling_distance &&
               agreement(turns)[axis] < -0.6 * std::sqrt(found[axis] * standard[axis]);
    };
    if (runs_backwards(0)) return {.quarter_turns = (turns + 2) % 4, .mirrored = true};
    return {.quarter_turns = turns, .mirrored = runs_backwards(1)};
}

/// Whether the body is lying down. Seen from above, such a body could be mistaken for a mirrored one.
bool lies_down(std::span<const NamedJoint> joints) {
    const auto height = [](const NamedJoint& joint) { return bento()[joint.joint].position.z; };
    const auto [lowest, highest] = std::ranges::minmax(joints, {}, height);
    const DVec3 rise = highest.position - lowest.position;
    return height(highest) - height(lowest) > 0.5 && rise.z < 0.3 * glm::length(rise);
}

}  // namespace

Facing find_facing(std::span<const NamedJoint> joints) {
    std::vector<TopView> used;
    std::vector<TopView> all;
    for (const NamedJoint& joint : joints) {
        const TopView view{.found = joint.position, .standard = bento()[joint.joint].position};
        if (joint.used) used.push_back(view);
        // A foreign name, such as "Spine", can be an attachment point's by accident.
        if (joint.used || bento()[joint.joint].kind != Kind::attachment) all.push_back(view);
    }
    // A skirt on the pelvis alone still faces the way that its unused legs do.
    const std::optional<Facing> by_used = exact_facing(used);
    const std::optional<Facing> by_all = exact_facing(all);
    if (by_all) return *by_all;
    if (by_used && stands_off_axis(used)) return *by_used;
    const Facing likeliest = stands_off_axis(all) && !lies_down(joints) ? likeliest_facing(all) : Facing();
    return by_used && !fits_exactly(used, likeliest) ? *by_used : likeliest;
}

DMat4 turned_by(int quarter_turns) {
    DMat4 turn(1);
    for (int axis = 0; axis < 2; ++axis) turn[axis] = {seen(turn[axis], {(quarter_turns + 4) % 4}), 0, 0};
    return turn;
}

std::string_view to_string(Agreement agreement) {
    using enum Agreement;
    return enum_name(agreement, {{agrees, "agrees"}, {disagrees, "disagrees"}, {unproven, "unproven"}});
}

Agreement agreement_of(Index joint, const DVec3& position) {
    const BentoJoint& own = bento()[joint];
    if (!(glm::distance(position, own.position) <= joint_tolerance)) return Agreement::disagrees;
    const bool has_twin = std::ranges::any_of(bento(), [&](const BentoJoint& other) {
        // Many attachment points sit on their bones, and few rigs use one, so they cast no doubt on a bone.
        return &other != &own && (other.kind != Kind::attachment || own.kind == Kind::attachment) &&
               glm::distance(other.position, own.position) < least_override;
    });
    return has_twin ? Agreement::unproven : Agreement::agrees;
}

Agreement agreement_of(std::span<const Agreement> joints) {
    if (std::ranges::contains(joints, Agreement::disagrees)) return Agreement::disagrees;
    return std::ranges::contains(joints, Agreement::agrees) ? Agreement::agrees : Agreement::unproven;
}

}  // namespace meshsmith::rig
