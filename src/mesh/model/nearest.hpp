#pragma once

#include <bit>

#include "mesh/model/geometry.hpp"

/// The nearest point of four triangles at once. It is the inner loop of every distance query.
namespace meshsmith {

inline constexpr int lane_count = 4;
using Lanes = float __attribute__((vector_size(lane_count * sizeof(float))));
using LaneFlags = std::int32_t __attribute__((vector_size(lane_count * sizeof(float))));

[[nodiscard]] inline bool any(LaneFlags flags) {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(flags);
    return (halves[0] | halves[1]) != 0;
}

struct LaneVectors {
    Lanes x{};
    Lanes y{};
    Lanes z{};

    void set(int lane, const Vec3& v) {
        x[lane] = v.x;
        y[lane] = v.y;
        z[lane] = v.z;
    }
    [[nodiscard]] Vec3 get(int lane) const { return {x[lane], y[lane], z[lane]}; }
};

[[nodiscard]] inline Lanes dot(const LaneVectors& a, const LaneVectors& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

[[nodiscard]] inline Lanes dot(const LaneVectors& a, const Vec3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

[[nodiscard]] inline LaneVectors cross(const LaneVectors& a, const LaneVectors& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

[[nodiscard]] inline LaneVectors operator*(const LaneVectors& v, Lanes factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}

/// Four triangles in SIMD lanes. Unused lanes hold a point too far away to be anything's nearest.
struct TrianglePack {
    LaneVectors origin{.x = Lanes{} + 1e9F};
    LaneVectors first_edge;
    LaneVectors second_edge;

    void set(int lane, const Corners& corners) {
        origin.set(lane, corners[0]);
        first_edge.set(lane, corners[1] - corners[0]);
        second_edge.set(lane, corners[2] - corners[0]);
    }
};

/// Each point is `origin + first * first_edge + second * second_edge`.
struct NearestPoints {
    Lanes distance_squared;
    Lanes first;
    Lanes second;
};

/// Tries each edge and the interior, without branches. Every distance is to a real point of the
/// triangle, so a sliver's rounding can overstate it a little, but never understate it.
[[nodiscard, gnu::always_inline]] inline NearestPoints nearest_points(const TrianglePack& pack, const Vec3& point) {
    constexpr float tiny = 1e-30F;
    const Lanes zero{};
    const Lanes one = zero + 1;
    const LaneVectors& a = pack.first_edge;
    const LaneVectors& b = pack.second_edge;
    const LaneVectors p{point.x - pack.origin.x, point.y - pack.origin.y, point.z - pack.origin.z};
    const Lanes aa = dot(a, a);
    const Lanes ab = dot(a, b);
    const Lanes bb = dot(b, b);
    const Lanes ap = dot(a, p);
    const Lanes bp = dot(b, p);

    const auto clamped = [&](Lanes t) {
        const Lanes positive = t > zero ? t : zero;
        return positive < one ? positive : one;
    };
    const auto at = [&](Lanes s, Lanes t) {
        const LaneVectors gap{p.x - s * a.x - t * b.x, p.y - s * a.y - t * b.y, p.z - s * a.z - t * b.z};
        return NearestPoints{.distance_squared = dot(gap, gap), .first = s, .second = t};
    };
    const auto nearer = [](const NearestPoints& candidate, const NearestPoints& best, LaneFlags allowed) {
        const LaneFlags take = allowed & (candidate.distance_squared < best.distance_squared);
        return NearestPoints{.distance_squared = take ? candidate.distance_squared : best.distance_squared,
                             .first = take ? candidate.first : best.first,
                             .second = take ? candidate.second : best.second};
    };

    const LaneFlags always = zero == 0;
    const Lanes across = clamped((bp - ap + aa - ab) / (aa - ab - ab + bb + tiny));
    NearestPoints best = at(one - across, across);
    best = nearer(at(clamped(ap / (aa + tiny)), zero), best, always);
    best = nearer(at(zero, clamped(bp / (bb + tiny))), best, always);

    const Lanes inverse = one / (aa * bb - ab * ab + tiny);
    const Lanes s = (bb * ap - ab * bp) * inverse;
    const Lanes t = (aa * bp - ab * ap) * inverse;
    return nearer(at(s, t), best, (s >= zero) & (t >= zero) & (s + t <= one));
}

}  // namespace meshsmith
