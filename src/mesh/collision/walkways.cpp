#include <algorithm>
#include <queue>

#include "mesh/collision/floor_plan.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {
namespace {

constexpr std::array<glm::ivec2, 4> sideways{glm::ivec2(1, 0), glm::ivec2(0, 1), glm::ivec2(-1, 0), glm::ivec2(0, -1)};

/// A gap that is tall enough to stand in.
struct Spot {
    glm::ivec2 column;
    Index gap;
};

/// The gap of a column that an avatar on this floor would move into, or `no_index` at a wall.
Index gap_from(const FloorPlan& plan, const glm::ivec2& column, float floor) {
    return plan.gap_holding(column, floor + avatar_step, floor + avatar_height - avatar_radius / 2);
}

/// Where a step each way leads from a gap. It is worked out once, since the searches below ask many times over.
struct Ways {
    std::array<Index, sideways.size()> to;
    std::array<bool, sideways.size()> is_level;  ///< The step meets neither a wall nor a drop.
};

using Steps = std::vector<Ways>;

Ways ways_from(const FloorPlan& plan, const glm::ivec2& column, float floor) {
    Ways ways{};
    for (std::size_t way = 0; way < sideways.size(); ++way) {
        const Index next = gap_from(plan, column + sideways[way], floor);
        ways.to[way] = next;
        ways.is_level[way] = next != no_index && plan.gaps[next].floor >= floor - avatar_step;
    }
    return ways;
}

Steps steps_in(const FloorPlan& plan) {
    Steps steps;
    steps.reserve(plan.gaps.size());
    for (int column = 0, y = 0; y < plan.size.y; ++y)
        for (int x = 0; x < plan.size.x; ++x, ++column)
            for (Index gap = plan.starts[column]; gap < plan.starts[column + 1]; ++gap)
                steps.push_back(ways_from(plan, {x, y}, plan.gaps[gap].floor));
    return steps;
}

/// The spots that are in real air. A sealed space whose gaps mostly seem solid is taken to be solid.
std::vector<Spot> spots_in_air(const FloorPlan& plan, const Steps& steps) {
    std::vector<Spot> spots;
    spots.reserve(plan.gaps.size());
    DisjointSets spaces(plan.gaps.size());
    for (int y = 1; y < plan.size.y - 1; ++y) {
        for (int x = 1; x < plan.size.x - 1; ++x) {
            const std::size_t column = x + plan.size.x * y;
            for (Index gap = plan.starts[column]; gap < plan.starts[column + 1]; ++gap) {
                if (plan.gaps[gap].ceiling < plan.gaps[gap].floor + avatar_height) continue;
                spots.push_back({{x, y}, gap});
                for (const Index next : steps[gap].to)
                    if (next != no_index) spaces.join(gap, next);
            }
        }
    }
    constexpr std::int64_t outdoors = 1 << 28;
    std::vector<std::int64_t> votes_for_air(plan.gaps.size());
    for (const Spot& spot : spots) {
        const Gap& gap = plan.gaps[spot.gap];
        votes_for_air[spaces.find(spot.gap)] += gap.ceiling == FloorPlan::open_sky ? outdoors
                                                : gap.seems_solid                  ? -1
                                                                                   : 1;
    }
    std::erase_if(spots, [&](const Spot& spot) { return votes_for_air[spaces.find(spot.gap)] <= 0; });
    return spots;
}

using Walls = std::vector<std::optional<Vec2>>;

/// For each gap, the nearest point of a wall on its own floor, if there is one.
Walls nearest_walls(const FloorPlan& plan, const Steps& steps, const std::vector<Spot>& spots) {
    Walls walls(plan.gaps.size());
    std::queue<Spot> pending;
    const auto offer = [&](const Spot& spot, const Vec2& wall) {
        const Vec2 center = plan.center_of(spot.column);
        if (walls[spot.gap] && length_squared(wall - center) >= 0.95F * length_squared(*walls[spot.gap] - center))
            return;
        walls[spot.gap] = wall;
        pending.push(spot);
    };
    for (const Spot& spot : spots)
        for (std::size_t way = 0; way < sideways.size(); ++way)
            if (steps[spot.gap].to[way] == no_index)
                offer(spot, plan.center_of(spot.column) + Vec2(sideways[way]) * (plan.cell / 2));
    for (; !pending.empty(); pending.pop()) {
        const Spot spot = pending.front();
        for (std::size_t way = 0; way < sideways.size(); ++way)
            if (const Index next = steps[spot.gap].to[way]; steps[spot.gap].is_level[way])
                offer({spot.column + sideways[way], next}, *walls[spot.gap]);
    }
    return walls;
}

struct Chokepoint {
    Vec3 middle;
    Vec2 to_one_side;
};

/// The places where neighbouring spots' nearest walls lie in opposite directions, narrowest first.
std::vector<Chokepoint> find_chokepoints(const FloorPlan& plan, const Steps& steps, const std::vector<Spot>& spots,
                                         const Walls& walls) {
    constexpr float opposite = -0.9F;
    std::vector<Chokepoint> chokepoints;
    for (const Spot& spot : spots) {
        if (!walls[spot.gap]) continue;
        for (std::size_t way = 0; way < 2; ++way) {
            const Index next = steps[spot.gap].to[way];
            if (!steps[spot.gap].is_level[way] || !walls[next]) continue;
            const Vec2 one = *walls[spot.gap] - plan.center_of(spot.column);
            const Vec2 other = *walls[next] - plan.center_of(spot.column + sideways[way]);
            const Vec2 half = (*walls[spot.gap] - *walls[next]) / 2.0F;
            if (glm::dot(one, other) < 0 && glm::length(half) >= avatar_radius &&
                glm::dot(one, other) < opposite * glm::length(one) * glm::length(other))
                chokepoints.push_back({Vec3(*walls[next] + half, plan.gaps[spot.gap].floor), half});
        }
    }
    std::ranges::stable_sort(chokepoints, {},
                             [](const Chokepoint& chokepoint) { return length_squared(chokepoint.to_one_side); });
    return chokepoints;
}

/// A wall that is nearest along a slope can lie wholly above or below an avatar, and hem nothing in.
bool is_obstacle_at(const FloorPlan& plan, const Vec2& wall, float floor) {
    const glm::ivec2 column((wall - plan.origin) / plan.cell);
    return std::ranges::any_of(
        std::array{glm::ivec2(0), sideways[0], sideways[1], sideways[2], sideways[3]},
        [&](const glm::ivec2& step) { return gap_from(plan, column + step, floor) == no_index; });
}

/// An avatar must be able to go on both ways, or the chokepoint is only a niche.
std::optional<Opening> opening_at(const FloorPlan& plan, const Chokepoint& chokepoint) {
    constexpr float stride = 0.45F;
    for (const Vec2& side : {chokepoint.to_one_side, -chokepoint.to_one_side})
        if (!is_obstacle_at(plan, Vec2(chokepoint.middle) + side, chokepoint.middle.z)) return std::nullopt;
    const std::optional<Stance> middle = stance_at(plan, chokepoint.middle);
    if (!middle) return std::nullopt;
    const Vec3 onward = glm::normalize(Vec3(-chokepoint.to_one_side.y, chokepoint.to_one_side.x, 0)) * stride;
    const std::optional<Stance> before = stance_at(plan, middle->foot - onward);
    const std::optional<Stance> after = before ? stance_at(plan, middle->foot + onward) : std::nullopt;
    if (!after) return std::nullopt;
    Opening opening{.path = {*before, *middle, *after}, .to_one_side = chokepoint.to_one_side};
    const float half_width = glm::length(chokepoint.to_one_side);
    const Vec3 aside(chokepoint.to_one_side * (0.75F * (half_width - avatar_radius) / half_width), 0);
    for (const Vec3& foot : {middle->foot + aside, middle->foot - aside})
        if (const auto stance = stance_at(plan, foot)) opening.sides.push_back(*stance);
    return opening;
}

std::vector<Opening> openings_of(const FloorPlan& plan, const std::vector<Chokepoint>& chokepoints) {
    constexpr std::size_t most_openings = 1000;
    constexpr std::size_t most_tried = 50'000;
    std::vector<Opening> openings;
    for (std::size_t i = 0; i < chokepoints.size() && i < most_tried && openings.size() < most_openings; ++i) {
        const float spacing = std::max(1.0F, glm::length(chokepoints[i].to_one_side));
        const auto is_near = [&](const Opening& other) {
            return length_squared(other.path[1].foot - chokepoints[i].middle) < spacing * spacing;
        };
        if (std::ranges::any_of(openings, is_near)) continue;
        if (const auto opening = opening_at(plan, chokepoints[i])) openings.push_back(*opening);
    }
    return openings;
}

}  // namespace

Walkways find_walkways(const TriangleMesh& mesh, const Frame& frame) {
    constexpr float most_footings = 1500;
    constexpr float closest_footings = 0.5F;
    constexpr float elbow_room = 0.75F;
    const Vec3 size = frame.bounds.extent() / frame.metre;
    if (glm::length(Vec2(size)) <= 2 * avatar_radius || size.z <= avatar_step / 4) return {};
    const FloorPlan plan = floor_plan_of(mesh, frame);
    const Steps steps = steps_in(plan);
    const std::vector<Spot> spots = spots_in_air(plan, steps);

    const auto stride = static_cast<int>(
        std::max({closest_footings / plan.cell, std::sqrt(static_cast<float>(spots.size()) / most_footings), 1.0F}));
    const float pitch = static_cast<float>(stride) * plan.cell;
    const Walls walls = nearest_walls(plan, steps, spots);
    Walkways walkways{.openings = openings_of(plan, find_chokepoints(plan, steps, spots, walls)),
                      .area_of_a_footing = pitch * pitch};
    for (const Spot& spot : spots) {
        if (spot.column.x % stride != 0 || spot.column.y % stride != 0) continue;
        const Gap& gap = plan.gaps[spot.gap];
        const std::optional<Stance> stance = stance_at(plan, Vec3(plan.center_of(spot.column), gap.floor));
        if (!stance) continue;
        if (gap.floor > plan.ground || gap.ceiling < FloorPlan::open_sky) walkways.footings.push_back(stance->foot);
        if (walls[spot.gap] && glm::distance(*walls[spot.gap], Vec2(stance->foot)) >= elbow_room)
            walkways.open_floor.push_back(*stance);
        if (gap.ceiling < FloorPlan::open_sky)
            walkways.rooms.push_back(stance->foot + Vec3(0, 0, (avatar_height + stance->headroom) / 2));
    }
    return walkways;
}

}  // namespace meshsmith::collision
