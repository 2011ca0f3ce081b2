#pragma once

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

}  // namespace meshsmith::slmaterial
