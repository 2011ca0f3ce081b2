#include "mesh/model/material.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith {

Vec2 UvTransform::apply(const Vec2& uv) const {
    const Vec2 scaled = uv * scale;
    const float cosine = std::cos(rotation);
    const float sine = std::sin(rotation);
    return offset + Vec2(cosine * scaled.x + sine * scaled.y, cosine * scaled.y - sine * scaled.x);
}

std::string_view to_string(AlphaMode mode) {
    return enum_name(mode, {{AlphaMode::opaque, "OPAQUE"}, {AlphaMode::mask, "MASK"}, {AlphaMode::blend, "BLEND"}});
}

bool is_textured(const Material& material) {
    return std::ranges::any_of(material.maps, [](const std::optional<Map>& map) { return map.has_value(); });
}

bool is_see_through(const Material& material) {
    return material.alpha_mode != AlphaMode::opaque || material.transmission > 0;
}

bool is_blank(const Material& material) {
    const Vec3 colour = material.colour;
    const float darkest = -largest(-colour);
    return !is_textured(material) && !is_see_through(material) && material.emissive == Vec3(0) && darkest >= 0.2F &&
           largest(colour) - darkest < 0.02F;
}

bool uvs_repeat(const Material& material) {
    return std::ranges::all_of(material.maps, [](const std::optional<Map>& map) {
        return !map || (map->transform == UvTransform{} && map->wrap == std::array{Wrap::repeat, Wrap::repeat});
    });
}

Index uv_set_of(const Material& material) {
    for (const std::optional<Map>& map : material.maps)
        if (map) return map->uv_set;
    return 0;
}

std::string place_of(const Material& material) {
    return material.sources.empty() ? "the default material"
                                    : place(material.name, concat("/materials/", material.sources.front()));
}

float linear_from_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : static_cast<float>(std::pow((encoded + 0.055) / 1.055, 2.4));
}

float srgb_from_linear(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : static_cast<float>(1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

}  // namespace meshsmith
