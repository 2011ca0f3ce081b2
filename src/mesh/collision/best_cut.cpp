#include "mesh/collision/best_cut.hpp"

#include <algorithm>

#include <glm/mat3x3.hpp>

#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/sketch.hpp"
#include "mesh/model/nearest.hpp"

namespace meshsmith::collision {
namespace {

struct Candidate {
    Plane plane;
    bool is_own = false;  ///< The model has faces in this plane.
};

struct Intrusion {
    float weight = 0;
    float weighted_depth = 0;
};

/// How much of the probes on one side of a plane a shape holds, and how deep.
Intrusion intrusion_of(const Polytope& shape, std::span<const Probe> probes, const Plane& knife, bool front) {
    const std::vector<Plane> fence = fence_of(shape);
    Intrusion intrusion;
    LaneVectors points;
    Lanes radii{};
    Lanes weights{};
    int filled = 0;
    const auto weigh = [&] {
        Lanes highest = Lanes{} - 4;
        for (const Plane& plane : fence) {
            const Lanes height = dot(points, plane.normal) - plane.offset;
            highest = height > highest ? height : highest;
        }
        for (int lane = 0; lane < filled; ++lane) {
            if (highest[lane] >= radii[lane]) continue;
            intrusion.weight += weights[lane];
            intrusion.weighted_depth += weights[lane] * (radii[lane] - highest[lane]);
        }
        filled = 0;
    };
    for (const Probe& probe : probes) {
        if (knife.height_of(probe.point) * (front ? 1.0F : -1.0F) <= -probe.radius) continue;
        points.set(filled, probe.point);
        radii[filled] = probe.radius;
        weights[filled] = probe.weight;
        if (++filled == lane_count) weigh();
    }
    if (filled > 0) weigh();
    return intrusion;
}

/// Tries cuts on a sketch of the piece, and keeps the best.
class Trials {
public:
    Trials(const Sketch& sketch, std::span<const Probe> probes, const Polytope& hull, float slack)
        : sketch_(sketch), probes_(probes), slack_(slack), whole_(intrusion_of(hull, probes, {.offset = -1}, true)) {}

    [[nodiscard]] const std::optional<Candidate>& best() const { return best_; }

    void attempt(const Candidate& candidate) {
        const Plane& plane = candidate.plane;
        const auto is_same = [&](const Plane& other) {
            const float cosine = glm::dot(other.normal, plane.normal);
            return std::abs(cosine) > 0.9999F && std::abs(other.offset * cosine - plane.offset) < slack_;
        };
        if (std::ranges::any_of(tried_, is_same)) return;
        tried_.push_back(plane);
        if (const float score = score_of(candidate); score < best_score_) {
            best_score_ = score;
            best_ = candidate;
        }
    }

private:
    /// Depth counts as well as weight, since the first cut through a bowl or a ring frees nothing yet.
    [[nodiscard]] float score_of(const Candidate& candidate) const {
        constexpr float by_depth = 0.2F;
        constexpr float as_good_as_nothing = 0.03F;
        constexpr HullFit rough{.least_gain = 0.004F, .max_vertices = 24};
        const Halves halves = halves_of(sketch_, {candidate.plane, slack_});
        if (halves.points[0].empty() || halves.points[1].empty()) return std::numeric_limits<float>::max();
        float score = 0;
        float finished_area = 0;
        for (std::size_t half = 0; half < 2; ++half) {
            if (!candidate.is_own && score >= best_score_) break;
            const Intrusion left =
                intrusion_of(convex_hull(halves.points[half], rough), probes_, candidate.plane, half == 1);
            score +=
                (1 - by_depth) * left.weight / whole_.weight + by_depth * left.weighted_depth / whole_.weighted_depth;
            if (left.weight < as_good_as_nothing * whole_.weight) finished_area += halves.areas[half];
        }
        if (!candidate.is_own) return score;
        // The model's own planes win ties. Taking one wall off a room frees nothing either, but finishes that wall.
        return score * (0.95F - std::min(1.5F * finished_area / sketch_.area, 0.45F)) - 0.01F;
    }

    const Sketch& sketch_;
    std::span<const Probe> probes_;
    float slack_;
    Intrusion whole_;
    std::vector<Plane> tried_;
    std::optional<Candidate> best_;
    float best_score_ = std::numeric_limits<float>::max();
};

/// The planes that hold most of the sketch's area, but for those that only skin a solid.
std::vector<Plane> own_planes(const Sketch& sketch, const Polytope& hull, float slack) {
    constexpr std::size_t most = 8;
    constexpr float least_share = 0.01F;
    std::vector<std::pair<float, Plane>> planes;
    for (std::size_t i = 0; i < sketch.areas.size(); ++i) {
        const float area = glm::length(sketch.areas[i]);
        if (area <= 1e-9F) continue;
        const Corners corners = at_corners(sketch.mesh.positions, sketch.mesh.triangles[i]);
        const auto known = std::ranges::find_if(planes, [&](const auto& entry) {
            return glm::dot(entry.second.normal, sketch.areas[i]) > 0.99F * area &&
                   std::ranges::all_of(corners,
                                       [&](const Vec3& c) { return std::abs(entry.second.height_of(c)) <= slack; });
        });
        if (known != planes.end()) {
            known->first += area;
        } else if (area > least_share * sketch.area / 16) {
            planes.emplace_back(area, Plane{sketch.areas[i] / area, glm::dot(sketch.areas[i] / area, corners[0])});
        }
    }
    std::ranges::stable_sort(planes, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<Plane> chosen;
    for (const auto& [area, plane] : planes) {
        if (chosen.size() == most || area < least_share * sketch.area) break;
        const bool is_outermost =
            std::ranges::all_of(hull.vertices, [&](const Vec3& vertex) { return plane.height_of(vertex) <= slack; });
        if (!is_outermost) chosen.push_back(plane);
    }
    return chosen;
}

Vec3 nearest_in(const Sketch& sketch, const Vec3& point) {
    Vec3 nearest(1e6F);
    const auto offer = [&](const Vec3& candidate) {
        if (length_squared(candidate - point) < length_squared(nearest - point)) nearest = candidate;
    };
    for (const Triangle& triangle : sketch.mesh.triangles)
        offer(nearest_on_triangle(at_corners(sketch.mesh.positions, triangle), point));
    for (const Vec3& dot : sketch.dots) offer(dot);
    return nearest;
}

/// Planes that touch the surface where it is nearest a probe. They find a door's jamb even in a wall
/// with no thickness, which has no face there.
std::vector<Plane> tangent_planes(const Sketch& sketch, std::span<const Probe> probes, float total_weight) {
    constexpr float count = 5;
    std::vector<Plane> planes;
    float ahead = total_weight / count / 2;
    for (const Probe& probe : probes) {
        ahead -= probe.weight;
        if (ahead > 0) continue;
        ahead += total_weight / count;
        const Vec3 nearest = nearest_in(sketch, probe.point);
        const Vec3 normal = unit_or(probe.point - nearest, Vec3(0, 0, 1));
        planes.push_back({normal, glm::dot(normal, nearest)});
    }
    return planes;
}

/// The directions in which the points spread most, less and least.
glm::mat3 principal_axes(const std::vector<Vec3>& points) {
    constexpr int squarings = 6;
    Vec3 mean(0);
    for (const Vec3& point : points) mean += point / static_cast<float>(points.size());
    glm::dmat3 spread(0);
    for (const Vec3& point : points) spread += glm::outerProduct(DVec3(point - mean), DVec3(point - mean));
    const auto longest_axis = [](glm::dmat3 matrix, const DVec3& fallback) {
        for (int i = 0; i < squarings; ++i) {
            matrix /= std::max(matrix[0][0] + matrix[1][1] + matrix[2][2], 1e-30);
            matrix *= matrix;
        }
        return unit_or(std::max({matrix[0], matrix[1], matrix[2]},
                                [](const DVec3& a, const DVec3& b) { return length_squared(a) < length_squared(b); }),
                       fallback);
    };
    const DVec3 first = longest_axis(spread, DVec3(1, 0, 0));
    const glm::dmat3 across = glm::dmat3(1) - glm::outerProduct(first, first);
    const DVec3 third = unit_or(glm::cross(first, longest_axis(across * spread * across, first)), DVec3(0, 0, 1));
    return {first, unit_or(glm::cross(third, first), DVec3(0, 1, 0)), third};
}

std::pair<float, float> range_along(const Vec3& direction, const std::vector<Vec3>& points) {
    std::pair range{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
    for (const Vec3& point : points)
        range = {std::min(range.first, glm::dot(direction, point)), std::max(range.second, glm::dot(direction, point))};
    return range;
}

/// Moved onto a corner of the model, if one is within `reach`: between corners a cut only adds vertices.
Plane through_a_corner(Plane plane, const Sketch& sketch, float reach) {
    float shift = 0;
    for (const Vec3& corner : sketch.mesh.positions) {
        if (std::abs(plane.height_of(corner)) >= reach) continue;
        shift = plane.height_of(corner);
        reach = std::abs(shift);
    }
    plane.offset += shift;
    return plane;
}

}  // namespace

std::optional<Cut> best_cut(const Piece& piece, const Clearance& clearance) {
    const std::vector<Probe> probes = sample_harm(piece.hull, clearance);
    if (probes.empty()) return std::nullopt;
    float weight = 0;
    Vec3 focus(0);
    for (const Probe& probe : probes) {
        weight += probe.weight;
        focus += probe.point * probe.weight;
    }
    focus /= weight;

    const float slack = std::max(tolerance_in(clearance) / 4, 3 * lattice_step);
    const Sketch sketch = sketch_of(piece);
    Trials trials(sketch, probes, piece.hull, slack);
    for (const Plane& plane : own_planes(sketch, piece.hull, slack)) trials.attempt({plane, true});

    std::vector<Vec3> points = sketch.mesh.positions;
    points.append_range(sketch.dots);
    const glm::mat3 principal = principal_axes(points);
    const float longest = largest(bounds_of(piece.hull.vertices).extent());
    for (const Vec3& axis : {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1), principal[0], principal[1], principal[2]}) {
        const auto [low, high] = range_along(axis, piece.hull.vertices);
        const float span = high - low;
        trials.attempt({through_a_corner({axis, glm::dot(axis, focus)}, sketch, span / 10)});
        if (span < longest * 0.4F) continue;
        for (const float share : {0.28F, 0.72F})
            trials.attempt({through_a_corner({axis, low + span * share}, sketch, span / 10)});
    }
    for (const Plane& plane : tangent_planes(sketch, probes, weight)) trials.attempt({plane});
    if (!trials.best()) return std::nullopt;
    return Cut{.plane = trials.best()->plane, .slack = slack};
}

}  // namespace meshsmith::collision
