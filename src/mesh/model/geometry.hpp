#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <ranges>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace meshsmith {

using Vec2 = glm::vec2;
using Vec3 = glm::vec3;
using Vec4 = glm::vec4;
using DVec2 = glm::dvec2;
using DVec3 = glm::dvec3;

using Index = std::uint32_t;
inline constexpr Index no_index = std::numeric_limits<Index>::max();

/// Three vertex indices, counter-clockwise as seen from the front.
using Triangle = std::array<Index, 3>;
using Corners = std::array<Vec3, 3>;

/// An axis-aligned box, empty until a point is added.
template <typename Vector>
struct BoxOf {
    Vector low{std::numeric_limits<typename Vector::value_type>::max()};
    Vector high{std::numeric_limits<typename Vector::value_type>::lowest()};

    void add(const Vector& point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    void add(const BoxOf& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
    [[nodiscard]] bool empty() const { return low.x > high.x; }
    [[nodiscard]] Vector extent() const { return high - low; }
    [[nodiscard]] Vector center() const { return (low + high) / typename Vector::value_type{2}; }
};

using Box = BoxOf<Vec3>;
using DBox = BoxOf<DVec3>;

template <std::ranges::range Points>
[[nodiscard]] auto bounds_of(const Points& points) {
    BoxOf<std::ranges::range_value_t<Points>> bounds;
    for (const auto& point : points) bounds.add(point);
    return bounds;
}

template <typename Vector>
[[nodiscard]] auto length_squared(const Vector& v) {
    return glm::dot(v, v);
}

template <typename Vector>
[[nodiscard]] auto largest(const Vector& v) {
    auto most = v[0];
    for (int i = 1; i < Vector::length(); ++i) most = v[i] > most ? v[i] : most;
    return most;
}

template <typename Vector>
[[nodiscard]] bool is_finite(const Vector& v) {
    for (int i = 0; i < Vector::length(); ++i)
        if (!std::isfinite(v[i])) return false;
    return true;
}

/// The vector normalised, or `fallback` where it has no usable direction.
template <typename Vector>
[[nodiscard]] inline Vector unit_or(const Vector& v, const Vector& fallback) {
    const auto squared = length_squared(v);
    return std::isnormal(squared) ? v * (1 / std::sqrt(squared)) : fallback;
}

/// The vector along a triangle's normal whose length is the triangle's area.
[[nodiscard]] inline Vec3 area_vector(const Corners& corners) {
    return glm::cross(corners[1] - corners[0], corners[2] - corners[0]) * 0.5F;
}

[[nodiscard]] inline float longest_edge_squared(const Corners& corners) {
    return std::max({length_squared(corners[1] - corners[0]), length_squared(corners[2] - corners[1]),
                     length_squared(corners[0] - corners[2])});
}

template <typename Values>
[[nodiscard]] auto at_corners(const Values& values, const Triangle& triangle) {
    return std::array{values[triangle[0]], values[triangle[1]], values[triangle[2]]};
}

/// The value at barycentric `weights`.
template <typename Value>
[[nodiscard]] Value blend(const std::array<Value, 3>& values, const Vec3& weights) {
    return values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
}

}  // namespace meshsmith
