#include "mesh/formats/slmaterial/legacy.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"

namespace meshsmith::slmaterial {
namespace {

constexpr Vec2 centre{0.5F};
constexpr Vec2 flip{1, -1};

}  // namespace

Vec2 legacy_uv(const LegacyLook& look, const Vec2& uv) {
    const Vec2 turned = UvTransform{.rotation = look.rotation}.apply((uv - centre) * flip);
    return (turned * look.repeats + look.offset) * flip + centre;
}

bool set_legacy_transform(LegacyLook& look, const UvTransform& transform) {
    // The rows of the matrix that the viewer must apply, with V upward on both sides.
    const UvTransform linear{.scale = transform.scale, .rotation = transform.rotation};
    const Vec2 along_u = linear.apply({1, 0}) * flip;
    const Vec2 along_v = linear.apply({0, -1}) * flip;
    const Vec2 first_row(along_u.x, along_v.x);
    const Vec2 second_row(along_u.y, along_v.y);

    const Vec2 turn = unit_or(first_row.x < 0 ? -first_row : first_row, Vec2(1, 0));
    look.rotation = std::atan2(turn.y, turn.x) + 0.0F;
    look.repeats = {glm::dot(first_row, turn), glm::dot(second_row, Vec2(-turn.y, turn.x))};
    // An offset is stored from -1 to 1, and whole repeats do not show.
    const Vec2 offset = (transform.apply(centre) - centre) * flip;
    look.offset = offset - glm::trunc(offset) + 0.0F;
    return std::abs(glm::dot(second_row, turn)) <= 1e-3F * glm::length(second_row);
}

void set_legacy_alpha(LegacyLook& look, const Material& material) {
    using enum LegacyAlpha;
    look.alpha = material.alpha_mode == AlphaMode::mask    ? mask
                 : material.alpha_mode == AlphaMode::blend ? blend
                                                           : opaque;
    if (look.alpha == mask)
        look.alpha_cutoff = std::clamp(material.alpha_cutoff / std::max(material.colour.a, 1e-6F), 0.0F, 1.0F);
}

AlphaMode alpha_mode_of(LegacyAlpha alpha) {
    using enum AlphaMode;
    return alpha == LegacyAlpha::mask ? mask : alpha == LegacyAlpha::blend ? blend : opaque;
}

std::string_view name_of(LegacyAlpha alpha) {
    using enum LegacyAlpha;
    return enum_name(alpha, {{blend, "blend"}, {opaque, "opaque"}, {mask, "mask"}});
}

LegacyAlpha legacy_alpha_named(std::string_view name) {
    for (const LegacyAlpha alpha : {LegacyAlpha::opaque, LegacyAlpha::mask})
        if (name == name_of(alpha)) return alpha;
    return LegacyAlpha::blend;
}

std::string write_legacy_mask(float cutoff) {
    constexpr std::int32_t mask_mode = 2;
    constexpr std::int32_t one_repeat = 10'000;
    constexpr std::int32_t default_glossiness = 51;
    const auto whole = [](std::int32_t number) { return llsd::Value{number}; };
    llsd::Map material{{"AlphaMaskCutoff", whole(static_cast<std::int32_t>(std::lround(cutoff * 255)))},
                       {"DiffuseAlphaMode", whole(mask_mode)},
                       {"EnvIntensity", whole(0)},
                       {"SpecColor", llsd::Value{llsd::Array(4, whole(255))}},
                       {"SpecExp", whole(default_glossiness)}};
    for (const std::string_view map : {"Norm", "Spec"}) {
        material.emplace_back(concat(map, "Map"), llsd::Value{llsd::Uuid{}});
        for (const std::string_view field : {"OffsetX", "OffsetY", "Rotation"})
            material.emplace_back(concat(map, field), whole(0));
        for (const std::string_view field : {"RepeatX", "RepeatY"})
            material.emplace_back(concat(map, field), whole(one_repeat));
    }
    return llsd::format_xml({std::move(material)});
}

}  // namespace meshsmith::slmaterial
