#pragma once

#include <span>
#include <vector>

#include "mesh/model/nearest.hpp"

namespace meshsmith {

/// The indices of `points` along a Z-order curve, so that neighbours in space stand together.
/// Each is in the low 32 bits of its entry, under its place on the curve.
[[nodiscard]] std::vector<std::uint64_t> spatial_order(std::span<const Vec3> points);

/// A bounding-volume hierarchy for distances to a set of triangles. Coordinates should be of the
/// order of 1: the queries multiply four lengths in single precision.
class TriangleTree {
public:
    struct Hit {
        Index triangle = no_index;
        float distance_squared = 0;
    };

    /// Where the last query ended. Queries near each other are faster if they share one.
    struct Hint {
        Index pack = 0;
    };

    TriangleTree() = default;
    TriangleTree(std::span<const Vec3> positions, std::span<const Triangle> triangles);

    /// The nearest triangle within `reach` that `accept` takes. The search ends early at one
    /// within `enough`, which is much faster than proving which is the nearest. Where thousands of triangles
    /// overlap it also gives up, with the best so far, so that no model can make it slow.
    template <typename Accept>
    [[nodiscard]] Hit nearest(const Vec3& point, float reach, float enough, Hint& hint, const Accept& accept,
                              int most_steps = 200) const {
        Hit hit{.distance_squared = reach * reach};
        if (nodes_.empty()) return hit;
        const auto search_pack = [&](Index pack) {
            const Lanes distances = nearest_points(packs_[pack], point).distance_squared;
            if (!any(distances < hit.distance_squared)) return false;
            for (int lane = 0; lane < lane_count; ++lane) {
                const Index triangle = triangles_[pack][lane];
                if (distances[lane] >= hit.distance_squared || triangle == no_index || !accept(triangle)) continue;
                hit = {.triangle = triangle, .distance_squared = distances[lane]};
                hint.pack = pack;
            }
            return hit.triangle != no_index && hit.distance_squared <= enough * enough;
        };
        if (search_pack(hint.pack)) return hit;

        struct Pending {
            Index child;
            float distance_squared;
        };
        std::array<Pending, max_depth * lane_count> stack;
        std::size_t size = 0;
        stack[size++] = {.child = 0, .distance_squared = 0};
        for (int steps = 0; size > 0 && steps < most_steps; ++steps) {
            const Pending next = stack[--size];
            if (next.distance_squared >= hit.distance_squared) continue;
            if (next.child & is_pack) {
                if (search_pack(next.child & ~is_pack)) return hit;
                continue;
            }
            // The nearest box goes on top.
            const Node& node = nodes_[next.child];
            const Lanes distances = node.distances_squared(point);
            const std::size_t bottom = size;
            for (int lane = 0; lane < lane_count; ++lane) {
                if (distances[lane] >= hit.distance_squared) continue;
                std::size_t at = size++;
                for (; at > bottom && stack[at - 1].distance_squared < distances[lane]; --at) stack[at] = stack[at - 1];
                stack[at] = {.child = node.children[lane], .distance_squared = distances[lane]};
            }
        }
        return hit;
    }

    [[nodiscard]] Hit nearest(const Vec3& point, float reach, float enough, Hint& hint) const {
        return nearest(point, reach, enough, hint, [](Index) { return true; }, 1500);
    }

private:
    static constexpr std::size_t max_depth = 64;  // One level for each bit of a sorted entry.
    static constexpr Index is_pack = Index{1} << 31;

    /// Four child boxes in SIMD lanes. Unused lanes hold a box too far away to be searched.
    struct Node {
        LaneVectors low{.x = Lanes{} + 1e18F};
        LaneVectors high;
        std::array<Index, lane_count> children{};

        [[nodiscard]] Lanes distances_squared(const Vec3& point) const {
            const auto gap = [](Lanes below, Lanes above) {
                const Lanes outside = below > above ? below : above;
                return outside > 0 ? outside : Lanes{};
            };
            const LaneVectors gaps{gap(low.x - point.x, point.x - high.x), gap(low.y - point.y, point.y - high.y),
                                   gap(low.z - point.z, point.z - high.z)};
            return dot(gaps, gaps);
        }
    };

    struct Builder;

    std::vector<Node> nodes_;
    std::vector<TrianglePack> packs_;
    std::vector<std::array<Index, lane_count>> triangles_;
};

}  // namespace meshsmith
