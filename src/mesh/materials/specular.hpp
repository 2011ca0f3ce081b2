#pragma once

#include "mesh/model/geometry.hpp"

namespace meshsmith::materials {

struct Metallic {
    Vec3 colour{0};
    float metallic = 0;
};

/// The share of light that a non-metal reflects head on.
inline constexpr float dielectric_specular = 0.04F;

/// The base colour and metalness that reflect as a diffuse and a specular colour do, all linear.
[[nodiscard]] Metallic metallic_from_specular(const Vec3& diffuse, const Vec3& specular);

}  // namespace meshsmith::materials
