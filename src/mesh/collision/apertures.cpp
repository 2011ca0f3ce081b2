#include "mesh/collision/apertures.hpp"

#include <algorithm>

#include "mesh/collision/steps.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {
namespace {

constexpr float thickest_wall = 1.6F;
constexpr float widest_aperture = 12;
constexpr float least_arch = 0.05F;  ///< How far the middle of a curved lintel is above its ends.

/// The sets of neighbouring gaps that have a ceiling, and nearly the same heights. A hole in a wall is one such set.
std::vector<std::vector<Spot>> patches_of(const FloorPlan& plan) {
    const float smooth = std::max(0.12F, 1.5F * plan.cell);
    DisjointSets sets(plan.gaps.size());
    std::vector<Spot> covered;
    for (int column = 0, y = 0; y < plan.size.y; ++y)
        for (int x = 0; x < plan.size.x; ++x, ++column)
            for (Index gap = plan.starts[column]; gap + 1 < plan.starts[column + 1]; ++gap)
                covered.push_back({{x, y}, gap});
    for (const auto& [column, index] : covered) {
        const Gap& gap = plan.gaps[index];
        const float middle = (gap.floor + gap.ceiling) / 2;
        for (std::size_t way = 0; way < 2; ++way) {
            const Index next = plan.gap_holding(column + sideways[way], middle, middle);
            if (next != no_index && std::abs(plan.gaps[next].floor - gap.floor) < smooth &&
                std::abs(plan.gaps[next].ceiling - gap.ceiling) < smooth)
                sets.join(index, next);
        }
    }
    std::vector<Index> patch_of(plan.gaps.size(), no_index);
    std::vector<std::vector<Spot>> patches;
    for (const Spot& spot : covered) {
        Index& patch = patch_of[sets.find(spot.gap)];
        if (patch == no_index) {
            patch = static_cast<Index>(patches.size());
            patches.emplace_back();
        }
        patches[patch].push_back(spot);
    }
    return patches;
}

bool ball_fits(const FloorPlan& plan, const Vec3& center) {
    constexpr float radius = aperture_ball_radius + 0.005F;
    const glm::ivec2 first = plan.column_at(Vec2(center) - radius);
    const glm::ivec2 last = plan.column_at(Vec2(center) + radius);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            const Vec2 away = glm::max(glm::abs(plan.center_of({x, y}) - Vec2(center)) - plan.cell / 2, 0.0F);
            if (length_squared(away) >= radius * radius) continue;
            const float half = std::sqrt(radius * radius - length_squared(away));
            if (plan.gap_holding({x, y}, center.z - half, center.z + half) == no_index) return false;
        }
    }
    return true;
}

/// Where a ball that fits at `from` is stopped on its way along a unit vector, or nothing if it gets past `reach`.
std::optional<Vec3> ball_stop(const FloorPlan& plan, Vec3 from, const Vec3& direction, float reach) {
    constexpr int halvings = 5;
    float step = aperture_ball_radius;
    for (int steps = 1; ball_fits(plan, from + direction * step); ++steps) {
        if (static_cast<float>(steps) * step > reach) return std::nullopt;
        from += direction * step;
    }
    for (int i = 0; i < halvings; ++i) {
        step /= 2;
        if (ball_fits(plan, from + direction * step)) from += direction * step;
    }
    return from;
}

/// A patch as a rectangle in plan.
struct Footprint {
    Vec3 middle{0};
    float top = 0;
    float height = 0;
    std::array<Vec2, 2> axes{};
    Vec2 half{0};  ///< Half its length along each axis.
};

Footprint footprint_of(const FloorPlan& plan, const std::vector<Spot>& patch) {
    Vec2 mean(0);
    for (const Spot& spot : patch) mean += plan.center_of(spot.column) / static_cast<float>(patch.size());
    Vec2 doubled(0);  // Squaring as complex numbers makes opposite offsets agree.
    for (const Spot& spot : patch) {
        const Vec2 away = plan.center_of(spot.column) - mean;
        doubled += Vec2(away.x * away.x - away.y * away.y, 2 * away.x * away.y);
    }
    const Vec2 along = unit_or(unit_or(doubled, Vec2(1, 0)) + Vec2(1, 0), Vec2(0, 1));
    Footprint footprint{.axes = {along, Vec2(-along.y, along.x)}};
    for (const Spot& spot : patch) {
        const Vec2 away = plan.center_of(spot.column) - mean;
        footprint.half = glm::max(
            footprint.half, glm::abs(Vec2(glm::dot(away, along), glm::dot(away, footprint.axes[1]))) + plan.cell / 2);
    }
    const Spot& central = *std::ranges::min_element(
        patch, {}, [&](const Spot& spot) { return length_squared(plan.center_of(spot.column) - mean); });
    const Gap& gap = plan.gaps[central.gap];
    footprint.middle = Vec3(mean, (gap.floor + gap.ceiling) / 2);
    footprint.top = gap.ceiling;
    footprint.height = gap.ceiling - gap.floor;
    return footprint;
}

/// Whether there is standing room on both sides of a hole, and it is in a wall and not in a shelf or a railing.
bool is_through_a_wall(const FloorPlan& plan, const std::vector<bool>& is_walked, const Footprint& footprint,
                       std::size_t along) {
    constexpr float lowest_top = 1.3F;
    constexpr float highest_sill = 5;
    constexpr float narrowest_pier = 0.2F;
    const auto gap_beyond = [&](std::size_t axis, float side, float distance) {
        const Vec2 at =
            Vec2(footprint.middle) + footprint.axes[axis] * side * (footprint.half[static_cast<int>(axis)] + distance);
        return plan.gap_holding(plan.column_at(at), footprint.middle.z, footprint.middle.z);
    };
    bool has_room = false;
    bool is_in_reach = false;
    bool has_piers = true;
    for (const float side : {-1.0F, 1.0F}) {
        for (const float distance : {plan.cell, plan.cell + avatar_radius}) {
            const Index index = gap_beyond(1 - along, side, distance);
            if (index == no_index || plan.gaps[index].seems_solid) return false;
        }
        const Index beside = gap_beyond(1 - along, side, plan.cell + avatar_radius);
        const Gap& gap = plan.gaps[beside];
        if (gap.ceiling < gap.floor + avatar_height || footprint.top < gap.floor + lowest_top) return false;
        has_room |= is_walked[beside] && gap.ceiling < FloorPlan::open_sky;
        is_in_reach |= is_walked[beside] && footprint.top - footprint.height < gap.floor + highest_sill;
        const Index pier = gap_beyond(along, side, narrowest_pier + plan.cell);
        has_piers &= pier == no_index || plan.gaps[pier].seems_solid;
    }
    return has_room || (is_in_reach && has_piers);
}

std::optional<Aperture> aperture_in(const FloorPlan& plan, const std::vector<bool>& is_walked,
                                    const Footprint& footprint, int along) {
    constexpr float sill_slack = 0.02F;
    constexpr float share_of_an_arch = 0.7F;
    const Vec3 up(0, 0, 1);
    const Vec3 across(footprint.axes[along], 0);
    if (2 * footprint.half[along] > widest_aperture || 2 * footprint.half[1 - along] > thickest_wall ||
        2 * footprint.half[along] + plan.cell < least_gap || !ball_fits(plan, footprint.middle) ||
        !is_through_a_wall(plan, is_walked, footprint, along))
        return std::nullopt;
    const std::optional<Vec3> left = ball_stop(plan, footprint.middle, -across, footprint.half[along]);
    const std::optional<Vec3> right = ball_stop(plan, footprint.middle, across, footprint.half[along]);
    if (!left || !right) return std::nullopt;

    Aperture aperture{.middle = footprint.middle, .rim = {*left, *right}, .height = footprint.height};
    for (const Vec3& direction : {up, -up}) {
        const auto end_from = [&](const Vec3& start) {
            return ball_stop(plan, start, direction, footprint.height).value_or(start) +
                   (direction.z < 0 ? sill_slack * up : Vec3(0));
        };
        const Vec3 apex = end_from(footprint.middle);
        std::array ends{end_from(*left), apex, end_from(*right)};
        // To follow a curve closely would take many hulls, so an arch is kept clear a little way within it.
        if (std::abs(2 * apex.z - ends[0].z - ends[2].z) > 2 * least_arch)
            for (Vec3& end : ends) end = glm::mix(footprint.middle, end, share_of_an_arch);
        aperture.rim.append_range(ends);
    }
    return aperture;
}

/// A doorway that has no lintel to find it by, or nothing if its sides are lower than an avatar.
std::optional<Aperture> aperture_between_jambs(const FloorPlan& plan, const Opening& opening) {
    constexpr float widest_door = 4;
    constexpr float ankle = 0.35F;
    const float half_width = glm::length(opening.to_one_side);
    if (2 * half_width > widest_door) return std::nullopt;
    const Vec3 up(0, 0, 1);
    const Vec3& foot = opening.path[1].foot;
    Aperture aperture{.middle = foot + up * (avatar_height / 2), .height = avatar_height};
    for (const float height : {ankle, avatar_height / 2, avatar_height - avatar_radius / 2}) {
        if (!ball_fits(plan, foot + up * height)) return std::nullopt;
        for (const float side : {-1.0F, 1.0F}) {
            const Vec3 across(opening.to_one_side * (side / half_width), 0);
            const std::optional<Vec3> jamb = ball_stop(plan, foot + up * height, across, half_width + avatar_radius);
            if (!jamb) return std::nullopt;
            aperture.rim.push_back(*jamb);
        }
    }
    // The upper corners are kept too, if they are square.
    const std::optional<Vec3> apex = ball_stop(plan, aperture.middle, up, 2 * avatar_height);
    for (const Vec3& highest : {aperture.rim.back(), aperture.rim[aperture.rim.size() - 2]})
        if (const std::optional<Vec3> corner = ball_stop(plan, highest, up, avatar_height);
            corner && apex && corner->z > apex->z - least_arch)
            aperture.rim.push_back(*corner);
    return aperture;
}

}  // namespace

std::vector<Aperture> find_apertures(const FloorPlan& plan, const Walkways& walkways) {
    constexpr std::size_t most = 500;
    std::vector<Aperture> apertures;
    if (plan.top < plan.ground + avatar_height) return apertures;
    for (const std::vector<Spot>& patch : patches_of(plan)) {
        if (static_cast<float>(patch.size() + 1) * plan.cell < least_gap) continue;
        const Footprint footprint = footprint_of(plan, patch);
        std::optional<Aperture> aperture = aperture_in(plan, walkways.is_walked, footprint, 0);
        if (!aperture) aperture = aperture_in(plan, walkways.is_walked, footprint, 1);
        if (aperture) apertures.push_back(std::move(*aperture));
    }
    for (const Opening& opening : walkways.openings) {
        const Vec3 head = opening.path[1].foot + Vec3(0, 0, avatar_height - avatar_radius);
        const auto is_known = [&](const Aperture& known) {
            return glm::distance(Vec2(known.middle), Vec2(head)) < glm::length(opening.to_one_side) &&
                   std::abs(known.middle.z - head.z) < known.height / 2;
        };
        if (!opening.is_doorway || std::ranges::any_of(apertures, is_known)) continue;
        if (std::optional<Aperture> aperture = aperture_between_jambs(plan, opening))
            apertures.push_back(std::move(*aperture));
    }
    std::ranges::stable_sort(apertures, std::greater(), &Aperture::height);
    apertures.resize(std::min(apertures.size(), most));
    return apertures;
}

}  // namespace meshsmith::collision
