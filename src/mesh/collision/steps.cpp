#include "mesh/collision/steps.hpp"

#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {
namespace {

Ways ways_from(const FloorPlan& plan, const glm::ivec2& column, float floor) {
    Ways ways{};
    for (std::size_t way = 0; way < sideways.size(); ++way) {
        const Index next = gap_from(plan, column + sideways[way], floor);
        ways.to[way] = next;
        ways.is_level[way] = next != no_index && plan.gaps[next].floor >= floor - avatar_step;
    }
    return ways;
}

/// Whether the floor climbs, in some direction, faster than any stair does.
bool is_steep(const FloorPlan& plan, const Steps& steps, Index gap) {
    constexpr float run = 0.3F;
    constexpr float most_rise = 0.62F;
    for (std::size_t way = 0; way < sideways.size(); ++way) {
        Index at = gap;
        for (float gone = plan.cell / 2; gone < run && steps[at].is_level[way]; gone += plan.cell)
            at = steps[at].to[way];
        if (plan.gaps[at].floor > plan.gaps[gap].floor + most_rise) return true;
    }
    return false;
}

bool is_flat_at(const FloorPlan& plan, const Steps& steps, Index gap) {
    constexpr float most_slope = 0.2F;
    for (std::size_t way = 0; way < sideways.size(); ++way)
        if (!steps[gap].is_level[way] ||
            std::abs(plan.gaps[steps[gap].to[way]].floor - plan.gaps[gap].floor) > most_slope * plan.cell)
            return false;
    return true;
}

/// The height of the first riser within a tread's length, which is negative if it leads down, or zero if there is none.
float riser_along(const FloorPlan& plan, const Steps& steps, Index gap, std::size_t way) {
    constexpr float longest_tread = 0.55F;
    constexpr float lowest_riser = 0.08F;
    for (float gone = 0; gone < longest_tread && steps[gap].is_level[way]; gone += plan.cell) {
        const Index next = steps[gap].to[way];
        const float rise = plan.gaps[next].floor - plan.gaps[gap].floor;
        if (std::abs(rise) >= lowest_riser) {
            // A slope goes on rising, but a tread follows a riser.
            const bool levels_out = steps[next].is_level[way] && std::abs(plan.gaps[steps[next].to[way]].floor -
                                                                          plan.gaps[next].floor) < std::abs(rise) / 4;
            return levels_out ? rise : 0;
        }
        gap = next;
    }
    return 0;
}

/// The spot just past the next tall riser that leads up (1) or down (-1), if the floor is nearly flat as far as that.
std::optional<Spot> past_tall_riser(const FloorPlan& plan, Spot spot, const glm::ivec2& step, float up) {
    constexpr float longest_tread = 1;
    constexpr float tallest_riser = 0.7F;
    const float floor = plan.gaps[spot.gap].floor;
    for (float gone = 0; gone < longest_tread; gone += plan.cell) {
        spot.column += step;
        spot.gap = plan.gap_holding(spot.column, floor + tallest_riser, floor + avatar_height);
        if (spot.gap == no_index) return std::nullopt;
        const float rise = (plan.gaps[spot.gap].floor - floor) * up;
        if (rise > tallest_riser || rise < -avatar_step / 2) return std::nullopt;
        if (rise > avatar_step) return spot;
    }
    return std::nullopt;
}

/// What is known of a stretch of floor that can be walked over. Areas are in square metres.
struct Stretch {
    float area = 0;
    float roofed = 0;
    float deck = 0;  ///< The area that is flat, and too low to be a roof.
    bool is_ground = false;

    [[nodiscard]] bool is_visited() const {
        constexpr float smallest_room = 2;
        constexpr float smallest_deck = 1.5F;
        return is_ground || deck >= smallest_deck || (roofed >= smallest_room && roofed > area / 2);
    }
};

}  // namespace

Steps steps_in(const FloorPlan& plan) {
    Steps steps;
    steps.reserve(plan.gaps.size());
    for (int column = 0, y = 0; y < plan.size.y; ++y)
        for (int x = 0; x < plan.size.x; ++x, ++column)
            for (Index gap = plan.starts[column]; gap < plan.starts[column + 1]; ++gap)
                steps.push_back(ways_from(plan, {x, y}, plan.gaps[gap].floor));
    return steps;
}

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

std::vector<Spot> visited_spots(const FloorPlan& plan, const Steps& steps, std::vector<Spot> spots) {
    constexpr float highest_truck_bed = 2.2F;
    std::erase_if(spots, [&](const Spot& spot) { return is_steep(plan, steps, spot.gap); });
    const std::vector<bool> is_walkable = gaps_of(plan, spots);
    DisjointSets sets(plan.gaps.size());
    for (const Spot& spot : spots)
        for (std::size_t way = 0; way < sideways.size(); ++way)
            if (const Index next = steps[spot.gap].to[way]; steps[spot.gap].is_level[way] && is_walkable[next])
                sets.join(spot.gap, next);

    const float highest_deck = plan.ground + std::max(highest_truck_bed, 0.6F * (plan.top - plan.ground));
    const float area = plan.cell * plan.cell;
    std::vector<Stretch> stretches(plan.gaps.size());
    for (const Spot& spot : spots) {
        const Gap& gap = plan.gaps[spot.gap];
        Stretch& stretch = stretches[sets.find(spot.gap)];
        stretch.area += area;
        if (gap.ceiling < FloorPlan::open_sky) stretch.roofed += area;
        if (gap.floor <= highest_deck && is_flat_at(plan, steps, spot.gap)) stretch.deck += area;
        stretch.is_ground |= gap.floor == plan.ground && gap.ceiling == FloorPlan::open_sky;
    }
    std::erase_if(spots, [&](const Spot& spot) { return !stretches[sets.find(spot.gap)].is_visited(); });
    return spots;
}

std::vector<bool> gaps_of(const FloorPlan& plan, const std::vector<Spot>& spots) {
    std::vector<bool> is_among(plan.gaps.size());
    for (const Spot& spot : spots) is_among[spot.gap] = true;
    return is_among;
}

std::vector<Spot> nosings_of_tall_steps(const FloorPlan& plan, const Steps& steps, const std::vector<Spot>& spots,
                                        const std::vector<bool>& is_visited) {
    constexpr int fewest_risers = 4;
    constexpr int most_risers = 40;
    std::vector<Spot> nosings;
    for (const Spot& spot : spots) {
        for (std::size_t way = 0; way < sideways.size(); ++way) {
            const Ways& ways = steps[spot.gap];
            const std::size_t back = (way + 2) % sideways.size();
            if (ways.to[way] == no_index || ways.is_level[way] || !ways.is_level[back]) continue;
            int risers = 0;
            Spot at = spot;
            for (; const auto next = risers < most_risers ? past_tall_riser(plan, at, sideways[way], -1) : std::nullopt;
                 ++risers)
                at = *next;
            if (risers == 0 || !is_visited[at.gap]) continue;
            for (at = spot;
                 const auto next = risers < fewest_risers ? past_tall_riser(plan, at, sideways[back], 1) : std::nullopt;
                 ++risers)
                at = *next;
            if (risers >= fewest_risers) nosings.push_back(spot);
        }
    }
    return nosings;
}

bool is_on_a_tread(const FloorPlan& plan, const Steps& steps, const Spot& spot) {
    for (std::size_t way = 0; way < 2; ++way)
        if (riser_along(plan, steps, spot.gap, way) * riser_along(plan, steps, spot.gap, way + 2) < 0) return true;
    return false;
}

}  // namespace meshsmith::collision
