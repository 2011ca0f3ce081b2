#pragma once

#include <algorithm>

#include "mesh/model/geometry.hpp"

namespace meshsmith::lod {

/// A weighted sum of squared distances to planes: p.Ap + 2 b.p + c.
/// Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics" (1997).
template <typename Vector>
struct QuadricOf {
    using Real = Vector::value_type;

    Vector diagonal{0};      ///< Axx, Ayy, Azz
    Vector off_diagonal{0};  ///< Ayz, Axz, Axy
    Vector linear{0};
    Real constant = 0;

    [[nodiscard]] static QuadricOf of_plane(const Vector& unit_normal, const Vector& point, Real weight) {
        const Vector& n = unit_normal;
        const Real offset = -glm::dot(n, point);
        return {.diagonal = n * n * weight,
                .off_diagonal = Vector(n.y * n.z, n.x * n.z, n.x * n.y) * weight,
                .linear = n * offset * weight,
                .constant = offset * offset * weight};
    }

    template <typename Other>
    [[nodiscard]] QuadricOf<Other> as() const {
        return {Other(diagonal), Other(off_diagonal), Other(linear), static_cast<Other::value_type>(constant)};
    }

    QuadricOf& operator+=(const QuadricOf& other) {
        diagonal += other.diagonal;
        off_diagonal += other.off_diagonal;
        linear += other.linear;
        constant += other.constant;
        return *this;
    }

    [[nodiscard]] Real weight() const { return diagonal.x + diagonal.y + diagonal.z; }

    [[nodiscard]] Vector times(const Vector& p) const {
        return diagonal * p + Vector(off_diagonal.z * p.y + off_diagonal.y * p.z,
                                     off_diagonal.z * p.x + off_diagonal.x * p.z,
                                     off_diagonal.y * p.x + off_diagonal.x * p.y);
    }

    [[nodiscard]] Real error(const Vector& p) const { return glm::dot(p, times(p) + linear + linear) + constant; }

    [[nodiscard]] Real mean_error(const Vector& p) const { return std::max(error(p), 0.0) / (weight() + 1e-300); }

    /// Where the error is least between two points, from 0 to 1.
    [[nodiscard]] Real best_along(const Vector& from, const Vector& to) const {
        const Vector edge = to - from;
        const Real curvature = glm::dot(edge, times(edge));
        if (curvature <= 1e-6 * weight() * length_squared(edge)) return 0;
        return std::clamp(-glm::dot(edge, times(from) + linear) / curvature, 0.0, 1.0);
    }

    /// The least error near `start`. A spring to `start` keeps the answer from sliding far along a
    /// surface that is almost flat.
    [[nodiscard]] Vector best_near(const Vector& start, Real spring) const {
        const Vector d = diagonal + spring * weight();
        const Vector x(d.x, off_diagonal.z, off_diagonal.y);
        const Vector y(off_diagonal.z, d.y, off_diagonal.x);
        const Vector z(off_diagonal.y, off_diagonal.x, d.z);
        const Real determinant = glm::dot(x, glm::cross(y, z));
        if (determinant <= 0) return start;
        const Vector slope = times(start) + linear;
        return start -
               (glm::cross(y, z) * slope.x + glm::cross(z, x) * slope.y + glm::cross(x, y) * slope.z) / determinant;
    }
};

using Quadric = QuadricOf<DVec3>;

}  // namespace meshsmith::lod
