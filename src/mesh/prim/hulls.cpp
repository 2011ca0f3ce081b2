#include <algorithm>

#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/solid_hull.hpp"
#include "mesh/prim/collision.hpp"
#include "mesh/prim/path.hpp"

namespace meshsmith::prim {
namespace {

constexpr std::size_t most_hulls = 32;

/// By how much a further hull must improve the fit, in radii of the prim.
constexpr float price_of_a_hull = 0.003F;

/// A source has no scale, so flat pieces are thickened as for a large prim, where that changes least.
collision::Frame frame_round(const std::vector<Vec3>& points) {
    constexpr double metres = 10;
    return collision::frame_for(bounds_of(points), DVec3(metres));
}

std::size_t vertices_for_each(std::size_t hulls, const CollisionLimits& limits) {
    constexpr std::size_t shared = 256;
    constexpr std::size_t fewest = 24;
    constexpr std::size_t most = 128;
    return std::max(std::min<std::size_t>(std::clamp(shared / hulls, fewest, most), limits.hull_vertices),
                    collision::box_vertices);
}

/// The wedges between two spokes, over the steps between two frames.
struct Segment {
    Index first_spoke = 0;
    Index last_spoke = 0;
    Index first_frame = 0;
    Index last_frame = 0;
};

/// Both ends of every spoke at every frame.
struct Lattice {
    Index spokes = 0;
    std::vector<Vec3> points;

    [[nodiscard]] const Vec3& outer(Index spoke, Index frame) const { return points[2 * (frame * spokes + spoke)]; }
    [[nodiscard]] const Vec3& inner(Index spoke, Index frame) const { return points[2 * (frame * spokes + spoke) + 1]; }

    [[nodiscard]] std::vector<Vec3> points_of(const Segment& segment) const {
        std::vector<Vec3> chosen;
        for (Index frame = segment.first_frame; frame <= segment.last_frame; ++frame)
            chosen.insert(chosen.end(), &outer(segment.first_spoke, frame), &inner(segment.last_spoke, frame) + 1);
        return chosen;
    }
};

/// How far hulls stand off the surface, along its normals. Unlike the nearest distance, that sees
/// the hole in a thin washer, which a scale may stretch into a pipe.
struct FitError {
    float deepest = 0;
    float area = 0;
    float squares = 0;  ///< The squared depth, integrated over that area.

    /// `quad` is counter-clockwise from outside.
    void add(const std::array<Vec3, 4>& quad, float facing, const collision::Polytope& hull) {
        const Vec3 across = glm::cross(quad[2] - quad[0], quad[3] - quad[1]) * (facing / 2);
        const float size = glm::length(across);
        if (size < 1e-7F) return;
        const Vec3 middle = (quad[0] + quad[1] + quad[2] + quad[3]) / 4.0F;
        float depth = 2;
        for (const collision::Plane& plane : hull.planes)
            if (const float approach = glm::dot(plane.normal, across) / size; approach > 0.01F)
                depth = std::min(depth, std::max(0.0F, -plane.height_of(middle)) / approach);
        deepest = std::max(deepest, depth);
        area += size;
        squares += size * depth * depth;
    }
};

class HullPartitioner {
public:
    HullPartitioner(const Parameters& parameters, float detail)
        : profile_(profile_of(parameters, detail)), spokes_(spokes_of(profile_)), path_(path_of(parameters, detail)) {
        unit_.spokes = static_cast<Index>(spokes_.size());
        for (const Frame& frame : path_.frames)
            for (const Spoke& spoke : spokes_)
                unit_.points.insert(unit_.points.end(), {frame.place(spoke.outer), frame.place(spoke.inner)});
        frame_ = frame_round(unit_.points);
        placed_ = {.spokes = unit_.spokes, .points = frame_.from_unit_box(unit_.points)};
        FitError whole;
        measure(divided({0, unit_.spokes - 1}, 1).front(), {}, whole);
        area_ = std::max(whole.area, 1e-7F);
    }

    /// Of all ways to divide the profile and the path, the one with the least misfit and price.
    [[nodiscard]] std::vector<Segment> best_segments(std::size_t most) const {
        std::vector<Segment> best;
        float to_beat = std::numeric_limits<float>::max();
        std::vector<std::vector<Index>> bounds(1);
        for (std::size_t count = 1; count <= most && price_of(count) < to_beat; ++count) {
            if (count < spokes_.size()) bounds.push_back(cell_bounds(spokes_, count));
            for (std::size_t cells = 1; cells < bounds.size(); ++cells) {
                if (count % cells != 0 || count / cells >= path_.frames.size()) continue;
                std::vector<Segment> segments = divided(bounds[cells], static_cast<Index>(count / cells));
                const float cost = cost_of(segments, to_beat);
                if (cost >= to_beat) continue;
                to_beat = cost;
                best = std::move(segments);
            }
        }
        return best;
    }

    [[nodiscard]] Hull hull_of(const Segment& segment, std::size_t max_vertices) const {
        return collision::solid_hull(unit_.points_of(segment), frame_, max_vertices);
    }

private:
    static float price_of(std::size_t hulls) { return price_of_a_hull * static_cast<float>(hulls); }

    [[nodiscard]] std::vector<Segment> divided(const std::vector<Index>& bounds, Index runs) const {
        const auto steps = static_cast<Index>(path_.frames.size() - 1);
        std::vector<Segment> segments;
        for (Index run = 0; run < runs; ++run)
            for (std::size_t cell = 1; cell < bounds.size(); ++cell)
                segments.push_back({bounds[cell - 1], bounds[cell], steps * run / runs, steps * (run + 1) / runs});
        return segments;
    }

    /// The price and the fit error of a division, summed. Counting stops at `enough`.
    [[nodiscard]] float cost_of(const std::vector<Segment>& segments, float enough) const {
        FitError fit_error;
        float cost = 0;
        for (const Segment& segment : segments) {
            measure(segment, collision::convex_hull(placed_.points_of(segment), {.tolerance = price_of_a_hull / 4}),
                    fit_error);
            cost = price_of(segments.size()) + fit_error.deepest + std::sqrt(fit_error.squares / area_);
            if (cost >= enough) break;
        }
        return cost;
    }

    /// -1 where the profile lies beyond the axis that it turns about, and so sweeps backwards, inside out.
    [[nodiscard]] float facing(Index spoke, Index step) const {
        const auto middle = [&](Index frame) {
            return unit_.outer(spoke, frame) + unit_.outer(spoke + 1, frame) + 2.0F * unit_.inner(spoke, frame);
        };
        const DVec3 forward = path_.frames[step].forward + path_.frames[step + 1].forward;
        return glm::dot(DVec3(middle(step + 1) - middle(step)), forward) < 0 ? -1 : 1;
    }

    /// Measures over the prim's own surface only: where segments meet, a hull may reach into its neighbour.
    void measure(const Segment& segment, const collision::Polytope& hull, FitError& fit_error) const {
        const Lattice& at = placed_;
        const bool cut = !profile_.cuts.empty();
        for (Index j = segment.first_frame; j < segment.last_frame; ++j) {
            for (Index i = segment.first_spoke; i < segment.last_spoke; ++i) {
                const auto add = [&, side = facing(i, j)](const std::array<Vec3, 4>& quad) {
                    fit_error.add(quad, side, hull);
                };
                const Index k = i + 1;
                const Index l = j + 1;
                add({at.outer(i, j), at.outer(k, j), at.outer(k, l), at.outer(i, l)});
                add({at.inner(k, j), at.inner(i, j), at.inner(i, l), at.inner(k, l)});
                if (cut && i == 0) add({at.inner(i, j), at.outer(i, j), at.outer(i, l), at.inner(i, l)});
                if (cut && k + 1 == at.spokes) add({at.outer(k, j), at.inner(k, j), at.inner(k, l), at.outer(k, l)});
                if (!path_.capped) continue;
                if (j == 0) add({at.inner(i, j), at.inner(k, j), at.outer(k, j), at.outer(i, j)});
                if (l + 1 == path_.frames.size()) add({at.inner(k, l), at.inner(i, l), at.outer(i, l), at.outer(k, l)});
            }
        }
    }

    Profile profile_;
    std::vector<Spoke> spokes_;
    Path path_;
    Lattice unit_;
    collision::Frame frame_;
    Lattice placed_;  ///< The same points in the space of `frame_`.
    float area_ = 0;
};

}  // namespace

std::vector<Hull> swept_hulls(const Parameters& parameters, const CollisionLimits& limits) {
    const HullPartitioner partitioner(parameters, details.front());
    const std::vector<Segment> segments =
        partitioner.best_segments(std::clamp<std::size_t>(limits.hulls, 1, most_hulls));
    std::vector<Hull> hulls;
    hulls.reserve(segments.size());
    for (const Segment& segment : segments)
        hulls.push_back(partitioner.hull_of(segment, vertices_for_each(segments.size(), limits)));
    return hulls;
}

Hull hull_round(const std::vector<Vec3>& points, const CollisionLimits& limits) {
    return collision::solid_hull(points, frame_round(points), vertices_for_each(1, limits));
}

}  // namespace meshsmith::prim
