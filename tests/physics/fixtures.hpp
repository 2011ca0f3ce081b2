#pragma once

#include <stdexcept>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "meshsmith/physics.hpp"

namespace meshsmith::physics::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

[[nodiscard]] Hull corners(const glm::vec3& low, const glm::vec3& high);

/// The unit box, as the engine's own box, as a hull, and as triangles.
[[nodiscard]] const CollisionSource& analytic_box();
[[nodiscard]] const CollisionSource& hull_box();
[[nodiscard]] const CollisionSource& mesh_box();
/// Its hull is an octahedron, so a cast can tell which of the two it met.
[[nodiscard]] const CollisionSource& ball();
/// The tetrahedron at the unit box's lowest corner. Its centre of mass is at -0.25 on each axis.
[[nodiscard]] const CollisionSource& corner();
/// Triangles that face up at z = 0, within a hull that fills the unit box.
[[nodiscard]] CollisionSource sheet(std::uint32_t squares_across);
/// A wall across X, of three hulls. Its opening runs from y = 0 to 0.25, and up to z = 0.25.
[[nodiscard]] const CollisionSource& doorway();

/// A quarter turn about Z, which takes X to Y.
inline constexpr glm::dquat quarter_turn{0.7071067811865476, 0, 0, 0.7071067811865476};

template <typename T>
T must(Result<T> result) {
    if (!result) throw std::runtime_error(to_json(result.error()));
    if constexpr (!std::is_void_v<T>) return *std::move(result);
}

/// The names of the codes that refused it.
template <typename T>
[[nodiscard]] std::vector<std::string_view> refusals(const Result<T>& result) {
    std::vector<std::string_view> names;
    if (!result)
        for (const Finding& refusal : result.error().refusals) names.push_back(to_string(refusal.code));
    return names;
}

[[nodiscard]] StaticShape static_shape(const CollisionSource& source, const glm::dvec3& scale);
[[nodiscard]] DynamicShape dynamic_shape(const CollisionSource& source, const glm::dvec3& scale);

/// No ground and no gravity.
[[nodiscard]] World empty_space();
/// Throws if a step warns.
void run(World& world, int steps);

[[nodiscard]] ::testing::AssertionResult near(const glm::dvec3& found, const glm::dvec3& expected,
                                              double within = 1e-3);

}  // namespace meshsmith::physics::testing
