#include "import/reader/materials/source_material.hpp"

#include <algorithm>

namespace meshsmith::import {

void SourceMaterial::take_colours_as_srgb() {
    set_colour(linear_from_srgb(Vec3(plain.colour)));
    plain.emissive = linear_from_srgb(plain.emissive);
    tint = linear_from_srgb(tint);
}

void SourceMaterial::distrust_zero_opacity() {
    if (plain.colour.w > 0) return;
    plain.colour.w = 1;
    if (!opacity) losses.emplace_back("an opacity of 0 is taken for an exporter's way of saying opaque");
}

void SourceMaterial::leave_out(const std::optional<TextureUse>& use, std::string_view loss) {
    const auto repeats = [&](const std::optional<TextureUse>* kept) { return *kept && (*kept)->paths == use->paths; };
    if (use && std::ranges::none_of(uses(), repeats) && !std::ranges::contains(losses, loss)) losses.push_back(loss);
}

Vec3 linear_from_srgb(const Vec3& colour) {
    const Vec3 within = glm::clamp(colour, 0.0F, 1.0F);
    using meshsmith::linear_from_srgb;
    return glm::min(Vec3(linear_from_srgb(within.x), linear_from_srgb(within.y), linear_from_srgb(within.z)), 1.0F);
}

float roughness_of_phong(float exponent) {
    return std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0F) + 2)));
}

float roughness_of_blender(float exponent, float highest) {
    return 1 - std::sqrt(std::max(exponent, 0.0F) / highest);
}

UvTransform with_v_down(const Vec2& scale, float radians, const Vec2& offset) {
    // Exporters write a scale of zero for a texture that has none.
    if (scale == Vec2(0)) return {};
    return {.offset = {offset.x - std::sin(radians) * scale.y, 1 - offset.y - std::cos(radians) * scale.y},
            .scale = scale,
            .rotation = radians == 0 ? 0 : radians};
}

}  // namespace meshsmith::import
