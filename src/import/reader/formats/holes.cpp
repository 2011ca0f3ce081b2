#include "import/reader/formats/holes.hpp"

#include <algorithm>

namespace meshsmith::import {
namespace {

struct Plane {
    const std::vector<DVec3>& positions;
    DVec3 normal{0};

    /// Positive where `c` is to the left of the way from `a` to `b`.
    [[nodiscard]] double side(std::size_t a, std::size_t b, std::size_t c) const {
        return glm::dot(normal, glm::cross(positions[b] - positions[a], positions[c] - positions[a]));
    }
};

DVec3 normal_of(const Loop& loop, const std::vector<DVec3>& positions) {
    DVec3 sum(0);
    for (std::size_t i = 2; i < loop.size(); ++i)
        sum += glm::cross(positions[loop[i - 1]] - positions[loop[0]], positions[loop[i]] - positions[loop[0]]);
    return sum;
}

bool crosses(const Plane& plane, std::size_t from, std::size_t to, const Loop& loop) {
    for (std::size_t i = 0; i < loop.size(); ++i) {
        const std::size_t a = loop[i];
        const std::size_t b = loop[(i + 1) % loop.size()];
        if (plane.side(from, to, a) * plane.side(from, to, b) <= 0 && plane.side(a, b, from) * plane.side(a, b, to) < 0)
            return true;
    }
    return false;
}

/// An earlier cut's end is in the loop twice, and only one of the two faces the new hole.
bool opens_towards(const Plane& plane, const Loop& loop, std::size_t at, std::size_t target) {
    const std::size_t before = loop[(at + loop.size() - 1) % loop.size()];
    const std::size_t after = loop[(at + 1) % loop.size()];
    const bool left_of_in = plane.side(before, loop[at], target) > 0;
    const bool left_of_out = plane.side(loop[at], after, target) > 0;
    return plane.side(before, loop[at], after) > 0 ? left_of_in && left_of_out : left_of_in || left_of_out;
}

struct Cut {
    std::size_t from = 0;
    std::size_t hole = 0;
    std::size_t to = 0;
};

Cut shortest_cut(const Plane& plane, const Loop& outline, const std::vector<Loop>& holes) {
    Cut best;
    double shortest = std::numeric_limits<double>::infinity();
    for (std::size_t hole = 0; hole < holes.size(); ++hole) {
        for (std::size_t to = 0; to < holes[hole].size(); ++to) {
            for (std::size_t from = 0; from < outline.size(); ++from) {
                const std::size_t end = holes[hole][to];
                const double length = length_squared(plane.positions[outline[from]] - plane.positions[end]);
                const auto blocks = [&](const Loop& loop) { return crosses(plane, outline[from], end, loop); };
                if (length >= shortest || !opens_towards(plane, outline, from, end) || blocks(outline) ||
                    std::ranges::any_of(holes, blocks))
                    continue;
                shortest = length;
                best = {from, hole, to};
            }
        }
    }
    return best;
}

}  // namespace

Loop join_holes(Loop outline, std::vector<Loop> holes, const std::vector<DVec3>& positions) {
    const Plane plane{positions, normal_of(outline, positions)};
    std::erase_if(holes, [](const Loop& hole) { return hole.size() < 3; });
    for (Loop& hole : holes)
        if (glm::dot(normal_of(hole, positions), plane.normal) > 0) std::ranges::reverse(hole);
    while (!holes.empty() && !outline.empty()) {
        const Cut cut = shortest_cut(plane, outline, holes);
        Loop detour = std::move(holes[cut.hole]);
        holes.erase(holes.begin() + static_cast<std::ptrdiff_t>(cut.hole));
        std::ranges::rotate(detour, detour.begin() + static_cast<std::ptrdiff_t>(cut.to));
        detour.insert(detour.end(), {detour.front(), outline[cut.from]});
        outline.insert_range(outline.begin() + static_cast<std::ptrdiff_t>(cut.from) + 1, detour);
    }
    return outline;
}

}  // namespace meshsmith::import
