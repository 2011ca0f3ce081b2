#include "mesh/collision/block_search.hpp"

#include <algorithm>

#include "mesh/collision/fragment.hpp"
#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {
namespace {

constexpr float on_a_plane = 8 * lattice_step;

/// The places along an axis where most of the area faces along it, such as a seat's height, with the largest first.
std::vector<float> face_levels(const TriangleMesh& mesh, int axis, float low, float high) {
    constexpr std::size_t bins = 48;
    constexpr float least_share = 0.03F;
    struct Level {
        float area = 0;
        float largest_face = 0;
        float place = 0;
    };
    std::array<Level, bins + 1> levels{};
    float total = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const Corners corners = at_corners(mesh.positions, triangle);
        const Vec3 area = area_vector(corners);
        const float facing = std::abs(area[axis]);
        if (facing * facing <= 0.8F * length_squared(area)) continue;
        // A cut just outside a face leaves it whole.
        const auto [least, most] = std::minmax({corners[0][axis], corners[1][axis], corners[2][axis]});
        const float place = area[axis] > 0 ? most : least;
        Level& level = levels[static_cast<std::size_t>((place - low) / std::max(high - low, lattice_step) * bins)];
        level.area += facing;
        total += facing;
        if (facing > level.largest_face) std::tie(level.largest_face, level.place) = std::pair(facing, place);
    }
    std::ranges::stable_sort(levels, std::greater(), &Level::area);
    std::vector<float> places;
    for (const Level& level : levels)
        if (level.area > least_share * total) places.push_back(level.place);
    return places;
}

}  // namespace

std::uint32_t BlockSearch::Range::key() const {
    return low.x | low.y << 4 | low.z << 8 | high.x << 12 | high.y << 16 | high.z << 20;
}

std::array<BlockSearch::Range, 2> BlockSearch::Range::divided(int axis, int plane) const {
    std::array halves{*this, *this};
    halves[0].high[axis] = halves[1].low[axis] = plane;
    return halves;
}

int BlockSearch::Range::longest_axis() const {
    return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return high[axis] - low[axis]; });
}

BlockSearch::BlockSearch(const TriangleMesh& mesh, const Heading& heading)
    : heading_(heading), cells_(std::size_t{cells_along_a_side} * cells_along_a_side * cells_along_a_side) {
    TriangleMesh own = mesh;
    for (Vec3& position : own.positions) position = heading.to_own(position);
    choose_planes(own);

    // Most of a dense mesh's triangles lie well inside one cell, and need no cutting.
    std::vector<glm::ivec3> cell_of;
    for (const Vec3& position : own.positions) {
        glm::ivec3& cell = cell_of.emplace_back(-1);
        for (int axis = 0; axis < 3; ++axis) {
            const auto next = std::ranges::lower_bound(planes_[axis], position[axis] - on_a_plane);
            if (next != planes_[axis].end() && *next > position[axis] + on_a_plane)
                cell[axis] = static_cast<int>(next - planes_[axis].begin()) - 1;
        }
        if (largest(-cell) <= 0) points_in(cell).push_back(position);
    }
    TriangleMesh crossing;
    std::vector<Index> numbers(own.positions.size(), no_index);
    for (const Triangle& triangle : own.triangles)
        if (const auto [a, b, c] = at_corners(cell_of, triangle); a != b || a != c || largest(-a) > 0)
            add_triangle(crossing, triangle, own.positions, numbers);
    share_out(crossing, {});
}

std::vector<std::vector<Vec3>> BlockSearch::blocks(std::size_t count) {
    std::vector<std::vector<Vec3>> found;
    collect({}, count, found);
    return found;
}

void BlockSearch::choose_planes(const TriangleMesh& mesh) {
    constexpr std::size_t planes_left_for_gaps = 2;
    const Box bounds = bounds_of(mesh.positions);
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<float>& planes = planes_[axis];
        planes = {bounds.low[axis], bounds.high[axis]};
        const float closest = 0.015F * bounds.extent()[axis] + on_a_plane;
        for (const float place : face_levels(mesh, axis, planes.front(), planes.back()))
            if (planes.size() + planes_left_for_gaps <= cells_along_a_side &&
                std::ranges::none_of(planes, [&](float known) { return std::abs(known - place) < closest; }))
                planes.push_back(place);
        std::ranges::sort(planes);
        while (planes.size() <= cells_along_a_side) {
            std::size_t widest = 1;
            for (std::size_t i = 2; i < planes.size(); ++i)
                if (planes[i] - planes[i - 1] > planes[widest] - planes[widest - 1]) widest = i;
            planes.insert(planes.begin() + static_cast<std::ptrdiff_t>(widest),
                          (planes[widest - 1] + planes[widest]) / 2);
        }
    }
}

void BlockSearch::share_out(const TriangleMesh& mesh, const Range& range) {
    if (mesh.triangles.empty()) return;
    const int axis = range.longest_axis();
    if (range.high[axis] - range.low[axis] == 1) return points_in(range.low).append_range(mesh.positions);
    const int plane = (range.low[axis] + range.high[axis]) / 2;
    Cut cut{.plane = {.offset = planes_[axis][plane]}, .slack = on_a_plane};
    cut.plane.normal[axis] = 1;
    const std::array<TriangleMesh, 2> halves = split(mesh, cut);
    for (std::size_t half = 0; half < 2; ++half) share_out(halves[half], range.divided(axis, plane)[half]);
}

std::vector<Vec3>& BlockSearch::points_in(const glm::ivec3& cell) {
    return cells_[cell.x + cells_along_a_side * (cell.y + cells_along_a_side * cell.z)];
}

Box BlockSearch::bounds_in(const Range& range) {
    if (const auto known = bounds_.find(range.key()); known != bounds_.end()) return known->second;
    const int axis = range.longest_axis();
    Box bounds;
    if (range.high[axis] - range.low[axis] == 1) {
        bounds = bounds_of(points_in(range.low));
    } else {
        for (const Range& half : range.divided(axis, (range.low[axis] + range.high[axis]) / 2))
            bounds.add(bounds_in(half));
    }
    return bounds_[range.key()] = bounds;
}

BlockSearch::Choice BlockSearch::best_choice(const Range& range, std::size_t count) {
    constexpr float padding = 0.01F;  // It gives a sheet some volume, so that no cut is made for nothing.
    const Box bounds = bounds_in(range);
    if (bounds.empty()) return {};
    const Vec3 sides = bounds.extent() + padding;
    Choice best{.volume = sides.x * sides.y * sides.z};
    if (count == 1) return best;
    const std::uint32_t key = range.key() | static_cast<std::uint32_t>(count) << 24;
    if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
    for (int axis = 0; axis < 3; ++axis) {
        for (int plane = range.low[axis] + 1; plane < range.high[axis]; ++plane) {
            const auto [first, second] = range.divided(axis, plane);
            for (std::size_t first_count = 1; first_count < count; ++first_count) {
                const float volume =
                    best_choice(first, first_count).volume + best_choice(second, count - first_count).volume;
                if (volume < 0.999F * best.volume) best = {volume, axis, plane, first_count};
            }
        }
    }
    return choices_[key] = best;
}

void BlockSearch::collect(const Range& range, std::size_t count, std::vector<std::vector<Vec3>>& blocks) {
    if (bounds_in(range).empty()) return;
    if (const Choice choice = best_choice(range, count); choice.first_count > 0) {
        const auto [first, second] = range.divided(choice.axis, choice.plane);
        collect(first, choice.first_count, blocks);
        return collect(second, count - choice.first_count, blocks);
    }
    std::vector<Vec3>& block = blocks.emplace_back();
    for (int z = range.low.z; z < range.high.z; ++z)
        for (int y = range.low.y; y < range.high.y; ++y)
            for (int x = range.low.x; x < range.high.x; ++x)
                for (const Vec3& point : points_in({x, y, z})) block.push_back(heading_.from_own(point));
}

}  // namespace meshsmith::collision
