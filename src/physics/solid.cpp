#include "physics/solid.hpp"

#include <numbers>

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

namespace meshsmith::physics {
namespace {

constexpr double least_volume = 1e-7;

glm::dmat3 squared(const glm::dvec3& v) {
    return glm::outerProduct(v, v);
}

}  // namespace

Solid solid_box() {
    return {.volume = 1, .covariance = glm::dmat3(1.0 / 12)};
}

Solid solid_ball() {
    return {.volume = std::numbers::pi / 6, .covariance = glm::dmat3(1.0 / 20)};
}

Solid solid_within(std::span<const Corners> surface) {
    // Each triangle makes a tetrahedron with the origin, whose volume counts with its sign.
    double volume = 0;
    glm::dvec3 first_moment{0};
    glm::dmat3 second_moment{0};
    for (const auto& [a, b, c] : surface) {
        const double share = glm::dot(a, glm::cross(b, c)) / 6;
        volume += share;
        first_moment += share / 4 * (a + b + c);
        second_moment += share / 20 * (squared(a) + squared(b) + squared(c) + squared(a + b + c));
    }
    if (volume < least_volume) return {.volume = least_volume, .covariance = solid_box().covariance};
    const glm::dvec3 center = first_moment / volume;
    return {.volume = volume, .center = center, .covariance = second_moment / volume - squared(center)};
}

Solid posed(const Solid& solid, const Pose& pose) {
    glm::dmat3 linear = glm::mat3_cast(pose.rotation);
    for (int axis = 0; axis < 3; ++axis) linear[axis] *= pose.scale[axis];
    return {.volume = solid.volume * pose.scale.x * pose.scale.y * pose.scale.z,
            .center = pose.position + linear * solid.center,
            .covariance = linear * solid.covariance * glm::transpose(linear)};
}

Solid combined(std::span<const Solid> solids) {
    Solid whole;
    for (const Solid& solid : solids) whole.volume += solid.volume;
    for (const Solid& solid : solids) whole.center += solid.volume / whole.volume * solid.center;
    for (const Solid& solid : solids)
        whole.covariance += solid.volume / whole.volume * (solid.covariance + squared(solid.center - whole.center));
    return whole;
}

glm::dmat3 inertia_of(const Solid& solid) {
    const glm::dmat3& covariance = solid.covariance;
    return glm::dmat3(covariance[0][0] + covariance[1][1] + covariance[2][2]) - covariance;
}

}  // namespace meshsmith::physics
