#include "mesh/collision/free_space.hpp"

#include <algorithm>

#include "mesh/model/nearest.hpp"

namespace meshsmith::collision {
namespace {

constexpr int padding = 2;

/// A shape is grown by this many cells before it is measured, so that a sheet cannot slip between them.
constexpr float margin_in_cells = 0.55F;

/// For each cell, the nearest point of the surface that is known so far, in cells from the origin.
struct NearestField {
    struct Entry {
        Vec3 point{1e6F};
        float distance_squared = 1e12F;
    };

    glm::ivec3 size;
    std::vector<Entry> entries;

    [[nodiscard]] std::size_t index_of(const glm::ivec3& at) const { return at.x + size.x * (at.y + size.y * at.z); }

    void mark(const Vec3& point) {
        const glm::ivec3 at(point + 0.5F);
        Entry& entry = entries[index_of(at)];
        if (const float squared = length_squared(point - Vec3(at)); squared < entry.distance_squared)
            entry = {point, squared};
    }
};

/// The corners rotated so that the shortest edge is opposite the first.
Corners sharpest_first(Corners corners) {
    const std::array lengths{length_squared(corners[1] - corners[2]), length_squared(corners[2] - corners[0]),
                             length_squared(corners[0] - corners[1])};
    std::ranges::rotate(corners, corners.begin() + (std::ranges::min_element(lengths) - lengths.begin()));
    return corners;
}

void mark_surface(NearestField& field, const TriangleMesh& mesh, const FreeSpace& space) {
    constexpr float finest_spacing = 0.6F;
    constexpr float most_samples = 8e6F;
    std::vector<Vec3> positions = mesh.positions;
    for (Vec3& position : positions) {
        position = (position - space.origin) / space.cell;
        field.mark(position);
    }
    struct Large {
        Corners corners;
        float length;
        float base;
    };
    std::vector<Large> large;
    double area = 0;
    double length = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const Corners c = at_corners(positions, triangle);
        const float longest = longest_edge_squared(c);
        if (longest <= finest_spacing * finest_spacing) continue;
        const Corners sorted = sharpest_first(c);
        large.push_back({sorted, std::sqrt(longest), glm::distance(sorted[1], sorted[2])});
        area += large.back().length * large.back().base / 2;
        length += large.back().length;
    }
    // A model that needs more lies in many layers, whose samples fill each other's gaps.
    const auto spacing =
        static_cast<float>(std::max({double{finest_spacing}, std::sqrt(area / most_samples), length / most_samples}));
    for (const auto& [corners, side, base] : large) {
        const int rows = static_cast<int>(side / spacing) + 1;
        for (int row = 1; row <= rows; ++row) {
            const float share = static_cast<float>(row) / static_cast<float>(rows);
            const int steps = static_cast<int>(base * share / spacing) + 1;
            const Vec3 from = glm::mix(corners[0], corners[1], share);
            const Vec3 step = (corners[2] - corners[1]) * (share / static_cast<float>(steps));
            for (int i = 0; i <= steps; ++i) field.mark(from + step * static_cast<float>(i));
        }
    }
}

/// Hands each cell's nearest point on to its neighbours, up and down each axis (Danielsson, 1980).
void spread(NearestField& field) {
    const glm::ivec3 size = field.size;
    const auto offer = [&](std::size_t to, std::size_t from, int x, int y, int z) {
        const Vec3 point = field.entries[from].point;
        const float squared = length_squared(point - Vec3(x, y, z));
        if (squared < field.entries[to].distance_squared) field.entries[to] = {point, squared};
    };
    const auto offer_row = [&](int y, int z, int from_y, int from_z) {
        const std::size_t to = field.index_of({0, y, z});
        const std::size_t from = field.index_of({0, from_y, from_z});
        for (int x = 0; x < size.x; ++x) offer(to + x, from + x, x, y, z);
    };
    for (int z = 0; z < size.z; ++z) {
        for (int y = 0; y < size.y; ++y) {
            const std::size_t row = field.index_of({0, y, z});
            for (int x = 1; x < size.x; ++x) offer(row + x, row + x - 1, x, y, z);
            for (int x = size.x - 2; x >= 0; --x) offer(row + x, row + x + 1, x, y, z);
        }
        for (int y = 1; y < size.y; ++y) offer_row(y, z, y - 1, z);
        for (int y = size.y - 2; y >= 0; --y) offer_row(y, z, y + 1, z);
    }
    for (int y = 0; y < size.y; ++y) {
        for (int z = 1; z < size.z; ++z) offer_row(y, z, y, z - 1);
        for (int z = size.z - 2; z >= 0; --z) offer_row(y, z, y, z + 1);
    }
}

/// The cells that a ball of `probe` cells sweeps, from the outside and from the rooms. A crack that
/// it cannot pass does not make a solid hollow.
std::vector<std::uint8_t> reachable_cells(const NearestField& field, float probe, std::span<const glm::ivec3> rooms) {
    const glm::ivec3 size = field.size;
    std::vector<std::uint8_t> reached(field.entries.size(), 1);
    std::vector<Index> pending;
    const auto clearance = [&](std::size_t cell) { return field.entries[cell].distance_squared; };
    const auto enter = [&](std::size_t cell) {
        reached[cell] = 1;
        pending.push_back(static_cast<Index>(cell));
    };
    for (int z = 1; z < size.z - 1; ++z) {
        for (int y = 1; y < size.y - 1; ++y) {
            const bool outermost = z == 1 || z == size.z - 2 || y == 1 || y == size.y - 2;
            const std::size_t row = field.index_of({0, y, z});
            for (int x = 1; x < size.x - 1; ++x) {
                reached[row + x] = 0;
                if (outermost || x == 1 || x == size.x - 2) enter(row + x);
            }
        }
    }
    for (const glm::ivec3& room : rooms)
        if (const std::size_t cell = field.index_of(room); !reached[cell] && clearance(cell) > 1) enter(cell);

    const std::array<std::ptrdiff_t, 6> steps{1, -1, size.x, -size.x, size.x * size.y, -size.x * size.y};
    while (!pending.empty()) {
        const Index cell = pending.back();
        pending.pop_back();
        const float here = clearance(cell);
        for (const std::ptrdiff_t step : steps) {
            const std::size_t next = cell + step;
            if (reached[next] || clearance(next) <= 1) continue;
            // Where the ball's centre cannot go, its body still reaches towards the surface.
            if (here >= probe * probe || clearance(next) < here) enter(next);
        }
    }
    return reached;
}

/// Calls `visit(row, y, z, first, end)` for each run of cells within the grown shape. `row` points into the sums.
template <typename Visit>
void for_each_run(const FreeSpace& space, const Polytope& shape, const Visit& visit) {
    // Along a row, each plane is a bound on x that is linear in y and z.
    struct Limit {
        float at_origin, by_y, by_z;
    };
    std::vector<Limit> lower;
    std::vector<Limit> upper;
    for (const Plane& plane : bounding_planes(shape)) {
        const float x = std::copysign(std::max(std::abs(plane.normal.x), 1e-4F), plane.normal.x);
        const float room = margin_in_cells - plane.height_of(space.origin) / space.cell;
        (x > 0 ? upper : lower).push_back({room / x, -plane.normal.y / x, -plane.normal.z / x});
    }
    const Box box = bounds_of(shape.vertices);
    const Vec3 low = glm::max((box.low - space.origin) / space.cell - margin_in_cells, 0.0F);
    const Vec3 high = glm::min((box.high - space.origin) / space.cell + margin_in_cells, Vec3(space.size - 1));
    const glm::ivec3 first(low + 1.0F);
    const glm::ivec3 last(high);
    for (int z = first.z; z <= last.z; ++z) {
        for (int y = first.y; y <= last.y; y += lane_count) {
            const Lanes ys = Lanes{0, 1, 2, 3} + static_cast<float>(y);
            const auto bound = [&](const Limit& limit) {
                return limit.at_origin + limit.by_z * static_cast<float>(z) + limit.by_y * ys;
            };
            Lanes from = Lanes{} + low.x;
            Lanes to = Lanes{} + high.x;
            for (const Limit& limit : lower) from = bound(limit) > from ? bound(limit) : from;
            for (const Limit& limit : upper) to = bound(limit) < to ? bound(limit) : to;
            for (int lane = 0; lane < lane_count && y + lane <= last.y; ++lane) {
                if (from[lane] >= to[lane]) continue;
                const float* row = &space.sums[(y + lane + space.size.y * z) * (space.size.x + 1)];
                visit(row, y + lane, z, static_cast<int>(from[lane]) + 1, static_cast<int>(to[lane]) + 1);
            }
        }
    }
}

FreeSpace empty_grid(const Box& bounds) {
    constexpr float most_cells = 300'000;
    constexpr float most_along_a_side = 192;
    const auto size_at = [&](float cell) { return glm::ivec3(bounds.extent() / cell) + 2 + 2 * padding; };
    float cell = largest(bounds.extent()) / most_along_a_side;
    for (Vec3 size = size_at(cell); size.x * size.y * size.z > most_cells; size = size_at(cell)) cell *= 1.03F;
    return {.origin = bounds.center() - Vec3(size_at(cell) - 1) * (cell / 2), .cell = cell, .size = size_at(cell)};
}

}  // namespace

FreeSpace free_space_round(const TriangleMesh& mesh, const Frame& frame, std::span<const Vec3> rooms,
                           const std::function<float(const Vec3&)>& importance) {
    // In radii: air this far from the surface weighs its volume.
    constexpr float weighty_distance = 0.05F;
    constexpr float heaviest = 2;
    constexpr float probe_in_sides = 0.02F;
    FreeSpace space = empty_grid(frame.bounds);
    NearestField field{.size = space.size};
    field.entries.resize(static_cast<std::size_t>(space.size.x) * space.size.y * space.size.z);
    mark_surface(field, mesh, space);
    spread(field);

    std::vector<glm::ivec3> room_cells;
    for (const Vec3& room : rooms)
        room_cells.emplace_back((glm::clamp(room, frame.bounds.low, frame.bounds.high) - space.origin) / space.cell +
                                0.5F);
    const std::vector<std::uint8_t> reached =
        reachable_cells(field, probe_in_sides * largest(frame.bounds.extent()) / space.cell, room_cells);

    const float volume = space.cell * space.cell * space.cell;
    space.sums.reserve(field.entries.size() + static_cast<std::size_t>(space.size.y) * space.size.z);
    for (std::size_t cell = 0; cell < field.entries.size();) {
        float sum = 0;
        const std::size_t row = cell / space.size.x;
        const std::size_t y = row % space.size.y;
        const std::size_t z = row / space.size.y;
        for (int x = 0; x < space.size.x; ++x, ++cell) {
            space.sums.push_back(sum);
            const float distance = (std::sqrt(field.entries[cell].distance_squared) - 1) * space.cell;
            if (reached[cell])
                sum += volume * std::clamp(distance / weighty_distance, 0.0F, heaviest) *
                       importance(space.origin + Vec3(x, y, z) * space.cell);
        }
        space.sums.push_back(sum);
    }
    return space;
}

float air_taken(const FreeSpace& space, const Polytope& shape) {
    float taken = 0;
    for_each_run(space, shape, [&](const float* row, int, int, int first, int end) { taken += row[end] - row[first]; });
    return taken;
}

std::vector<Probe> sample_air(const FreeSpace& space, const Polytope& shape, std::size_t count) {
    constexpr float golden_share = 0.618034F;
    const float share = air_taken(space, shape) / static_cast<float>(count);
    std::vector<Probe> probes;
    if (share <= 0) return probes;
    // One from each equal share of the weight, at a varying place in it so that they form no rows.
    float within = 0.5F;
    float ahead = share * within;
    for_each_run(space, shape, [&](const float* row, int y, int z, int first, int end) {
        while (ahead < row[end] - row[first]) {
            const float* cell = std::upper_bound(row + first + 1, row + end, row[first] + ahead) - 1;
            const Vec3 point = space.origin + Vec3(cell - row, y, z) * space.cell;
            if (probes.empty() || probes.back().point != point)
                probes.push_back({.point = point, .radius = margin_in_cells * space.cell});
            probes.back().weight += share;
            const float next = within + golden_share - std::floor(within + golden_share);
            ahead += share * (1 + next - std::exchange(within, next));
        }
        ahead -= row[end] - row[first];
    });
    return probes;
}

std::vector<Plane> bounding_planes(const Polytope& shape) {
    constexpr float sharp = -0.05F;
    constexpr float level = 0.999999F;
    std::vector<Plane> planes;
    planes.reserve(2 * shape.faces.size());
    for (Index face = 0; face < shape.faces.size(); ++face) {
        const Vec3& normal = shape.planes[face].normal;
        bool distinct = true;
        for (std::size_t k = 0; k < 3; ++k) {
            if (shape.across[face][k] > face) continue;
            const Vec3& other = shape.planes[shape.across[face][k]].normal;
            distinct &= glm::dot(normal, other) < level;
            if (glm::dot(normal, other) > sharp) continue;
            const Vec3& from = shape.vertices[shape.faces[face][k]];
            const Vec3 edge = shape.vertices[shape.faces[face][(k + 1) % 3]] - from;
            const Vec3 outward = unit_or(glm::cross(edge, normal - other), normal);
            planes.push_back({.normal = outward, .offset = glm::dot(outward, from)});
        }
        if (distinct) planes.push_back(shape.planes[face]);
    }
    return planes;
}

}  // namespace meshsmith::collision
