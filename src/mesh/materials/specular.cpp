#include "mesh/materials/specular.hpp"

#include <algorithm>

namespace meshsmith::materials {
namespace {

float brightness(const Vec3& colour) {
    return std::sqrt(glm::dot(colour * colour, Vec3(0.299F, 0.587F, 0.114F)));
}

}  // namespace

Metallic metallic_from_specular(const Vec3& diffuse, const Vec3& specular) {
    // With base colour b and metalness m, glTF reflects b (1 - m) (1 - f) diffusely and f (1 - m) + b m
    // as a mirror, where f is the dielectric's share. Eliminating b leaves a quadratic in m.
    constexpr float f = dielectric_specular;
    const Vec3 scattered = diffuse * (1 - largest(specular)) / (1 - f);
    const float mirrored = brightness(specular);
    const float linear_term = brightness(scattered) + mirrored - 2 * f;
    const float root =
        (std::sqrt(std::max(linear_term * linear_term + 4 * f * (mirrored - f), 0.0F)) - linear_term) / (2 * f);
    const float metallic = mirrored <= f ? 0 : std::clamp(root, 0.0F, 1.0F);

    // Either equation gives b. Each is well conditioned where the other is not.
    const Vec3 by_diffuse = scattered / std::max(1 - metallic, 1e-4F);
    const Vec3 by_specular = (specular - f * (1 - metallic)) / std::max(metallic, 1e-4F);
    return {.colour = glm::clamp(glm::mix(by_diffuse, by_specular, metallic * metallic), 0.0F, 1.0F),
            .metallic = metallic};
}

}  // namespace meshsmith::materials
