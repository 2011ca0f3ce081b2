#include "mesh/collision/floor_plan.hpp"

#include <algorithm>

namespace meshsmith::collision {
namespace {

/// For each column, a sorted list of the heights that the model fills.
class Columns {
public:
    struct Solid {
        float low;
        float high;
        int tops;  ///< The faces over the middle of the column that look up, less those that look down.
        Index next = no_index;
    };

    explicit Columns(std::size_t count) : heads_(count, no_index) {}

    void add(std::size_t column, Solid added) {
        Index before = no_index;
        Index at = heads_[column];
        while (at != no_index && solids_[at].high + least_gap < added.low) before = std::exchange(at, solids_[at].next);
        if (at == no_index || added.high + least_gap < solids_[at].low) {
            added.next = at;
            (before == no_index ? heads_[column] : solids_[before].next) = static_cast<Index>(solids_.size());
            solids_.push_back(added);
            return;
        }
        Solid& solid = solids_[at];
        solid.tops += added.tops;
        solid.low = std::min(solid.low, added.low);
        solid.high = std::max(solid.high, added.high);
        for (; solid.next != no_index && solids_[solid.next].low <= solid.high + least_gap;
             solid.next = solids_[solid.next].next) {
            solid.high = std::max(solid.high, solids_[solid.next].high);
            solid.tops += solids_[solid.next].tops;
        }
    }

    void list_gaps(FloorPlan& plan) const {
        for (const Index head : heads_) {
            plan.starts.push_back(static_cast<Index>(plan.gaps.size()));
            float floor = plan.ground;
            int tops_above = 0;
            for (Index at = head; at != no_index; at = solids_[at].next) tops_above += solids_[at].tops;
            for (Index at = head; at != no_index; at = solids_[at].next) {
                if (solids_[at].low >= floor + least_gap) plan.gaps.push_back({floor, solids_[at].low, tops_above > 0});
                tops_above -= solids_[at].tops;
                floor = solids_[at].high;
            }
            plan.gaps.push_back({floor, FloorPlan::open_sky});
        }
        plan.starts.push_back(static_cast<Index>(plan.gaps.size()));
    }

private:
    std::vector<Index> heads_;
    std::vector<Solid> solids_;
};

/// Visits the corners of the part of a convex polygon that lies between two values on an axis.
template <typename Visit>
void for_each_corner_between(std::span<const Vec3> polygon, int axis, float low, float high, const Visit& visit) {
    const Vec3* from = &polygon.back();
    for (const Vec3& to : polygon) {
        const float a = (*from)[axis];
        const float b = to[axis];
        for (const float side : {a < b ? low : high, a < b ? high : low})
            if ((a < side && side < b) || (b < side && side < a)) visit(glm::mix(*from, to, (side - a) / (b - a)));
        if (b >= low && b <= high) visit(to);
        from = &to;
    }
}

/// 1 or -1 if a triangle that looks up or down is over a point near a column's middle, which no regular edge meets.
int top_over(const Corners& corners, int x, int y) {
    const Vec2 point = Vec2(x, y) + Vec2(0.4637F, 0.5281F);
    int turns = 0;
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec2 from = Vec2(corners[k]) - point;
        const Vec2 to = Vec2(corners[(k + 1) % 3]) - point;
        const float turn = from.x * to.y - from.y * to.x;
        turns += turn > 0 ? 1 : turn < 0 ? -1 : 0;
    }
    return turns / 3;
}

/// X and Y are in columns, and Z in metres.
void rasterise(Columns& columns, int width, const Corners& corners) {
    const Box box = bounds_of(corners);
    const glm::ivec2 first(box.low);
    const glm::ivec2 last(box.high);
    if (first == last)
        return columns.add(first.x + width * first.y, {box.low.z, box.high.z, top_over(corners, first.x, first.y)});
    for (int y = first.y; y <= last.y; ++y) {
        std::array<Vec3, 9> strip;
        std::size_t count = 0;
        Box row;
        for_each_corner_between(corners, 1, static_cast<float>(y), static_cast<float>(y + 1), [&](const Vec3& corner) {
            strip[count++] = corner;
            row.add(corner);
        });
        if (count == 0) continue;
        for (int x = static_cast<int>(row.low.x); x <= static_cast<int>(row.high.x); ++x) {
            Columns::Solid solid{row.high.z, row.low.z, top_over(corners, x, y)};
            if (row.low.z < row.high.z)
                for_each_corner_between(std::span(strip).first(count), 0, static_cast<float>(x),
                                        static_cast<float>(x + 1), [&](const Vec3& corner) {
                                            solid.low = std::min(solid.low, corner.z);
                                            solid.high = std::max(solid.high, corner.z);
                                        });
            if (solid.low <= solid.high) columns.add(x + width * y, solid);
        }
    }
}

/// As fine as a narrow door needs, unless the model is too large or lies in too many layers.
float cell_for(const TriangleMesh& mesh, const Frame& frame) {
    constexpr double finest = 0.05;
    constexpr double most_columns = 400'000;
    constexpr double most_visits = 2e6;
    double area = 0;
    double length = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const Corners corners = at_corners(mesh.positions, triangle);
        area += std::abs(area_vector(corners).z);
        const Vec3 reach = glm::max(glm::abs(corners[1] - corners[0]), glm::abs(corners[2] - corners[0]));
        length += reach.x + reach.y;
    }
    const Vec3 extent = frame.bounds.extent();
    return static_cast<float>(std::max({finest * frame.metre, std::sqrt(extent.x * extent.y / most_columns),
                                        std::sqrt(area / most_visits), length / most_visits}) /
                              frame.metre);
}

}  // namespace

FloorPlan floor_plan_of(const TriangleMesh& mesh, const Frame& frame) {
    constexpr float apron = 1;
    const float cell = cell_for(mesh, frame);
    FloorPlan plan{.origin = Vec2(frame.bounds.low) / frame.metre - apron - cell / 2,
                   .cell = cell,
                   .size = glm::ivec2((Vec2(frame.bounds.extent()) / frame.metre + 2 * apron) / cell) + 2,
                   .ground = frame.bounds.low.z / frame.metre,
                   .top = frame.bounds.high.z / frame.metre,
                   .length = largest(Vec2(frame.bounds.extent())) / frame.metre,
                   .metre = frame.metre};
    std::vector<Vec3> positions = mesh.positions;
    for (Vec3& position : positions)
        position = Vec3((Vec2(position) / frame.metre - plan.origin) / cell, position.z / frame.metre);
    Columns columns(static_cast<std::size_t>(plan.size.x) * plan.size.y);
    for (const Triangle& triangle : mesh.triangles) rasterise(columns, plan.size.x, at_corners(positions, triangle));
    columns.list_gaps(plan);
    return plan;
}

std::optional<Stance> stance_at(const FloorPlan& plan, const Vec3& near) {
    const float waist = near.z + avatar_height / 2;
    const glm::ivec2 first(glm::floor((Vec2(near) - avatar_radius - plan.origin) / plan.cell));
    const glm::ivec2 last(glm::floor((Vec2(near) + avatar_radius - plan.origin) / plan.cell));
    float foot = near.z - avatar_step;
    float head = FloorPlan::open_sky;
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            const Vec2 away = glm::max(glm::abs(plan.center_of({x, y}) - Vec2(near)) - plan.cell / 2, 0.0F);
            if (length_squared(away) >= avatar_radius * avatar_radius) continue;
            const Index gap = plan.gap_holding({x, y}, waist, waist);
            if (gap == no_index) return std::nullopt;
            const float rounded_off = avatar_radius - std::sqrt(avatar_radius * avatar_radius - length_squared(away));
            foot = std::max(foot, plan.gaps[gap].floor - rounded_off);
            head = std::min(head, plan.gaps[gap].ceiling + rounded_off);
        }
    }
    if (foot > near.z + avatar_step || head < foot + avatar_height) return std::nullopt;
    return Stance{.foot = {near.x, near.y, foot}, .headroom = head - foot - avatar_height};
}

}  // namespace meshsmith::collision
