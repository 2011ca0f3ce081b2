#pragma once

#include <string>
#include <string_view>

#include "mesh/model/material.hpp"
#include "meshsmith/face.hpp"

/// A face's texture entry places its texture differently from glTF: V is upward, and it turns and
/// then scales about the texture's centre.
namespace meshsmith::slmaterial {

/// Where a legacy face samples its texture. Both UVs are glTF's, with V downward.
[[nodiscard]] Vec2 legacy_uv(const LegacyLook& look, const Vec2& uv);

/// Sets the look's repeats, offset and rotation. False if the transform shears the texture, which
/// they can only come close to.
bool set_legacy_transform(LegacyLook& look, const UvTransform& transform);

/// Makes the look treat its texture's alpha as the material does. A mask's factor goes into the cutoff.
void set_legacy_alpha(LegacyLook& look, const Material& material);

[[nodiscard]] AlphaMode alpha_mode_of(LegacyAlpha alpha);

/// "blend", "opaque" or "mask". Any other name is read as the first, which is a viewer's default.
[[nodiscard]] std::string_view name_of(LegacyAlpha alpha);
[[nodiscard]] LegacyAlpha legacy_alpha_named(std::string_view name);

/// A legacy material that has no maps, and only masks a face's texture, as the LLSD XML that OpenSimulator stores.
[[nodiscard]] std::string write_legacy_mask(float cutoff);

}  // namespace meshsmith::slmaterial
