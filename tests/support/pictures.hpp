#pragma once

#include <functional>

#include "base/json_view.hpp"
#include "mesh/model/geometry.hpp"
#include "mesh/model/picture.hpp"
#include "meshsmith/convert.hpp"
#include "support/glb_builder.hpp"

/// Image fixtures, and a viewer's way with materials, applied by hand to the files written.
namespace meshsmith::testing {

/// `colour_at` is given each texel's centre, from 0 to 1, and gives values from 0 to 255.
[[nodiscard]] Picture painted(PixelSize size, const std::function<Vec4(Vec2)>& colour_at);

/// Sixteen cells, each of its own colour, so no flip, turn or shift leaves it unchanged.
[[nodiscard]] Picture chart(PixelSize size = {64, 64});

/// Detail at every scale, as a photograph has.
[[nodiscard]] Picture landscape(PixelSize size);

/// Repeating, without smoothing.
[[nodiscard]] Vec4 texel_at(const Picture& picture, Vec2 uv);

/// Of red, green and blue.
[[nodiscard]] double decibels_between(const Picture& one, const Picture& other);

/// A quad of one material, whose textures are the pictures in order. Its position is its UV.
[[nodiscard]] GlbBuilder textured_quad(std::string_view material, const std::vector<Picture>& pictures,
                                       Vec2 uv_from = Vec2(0), Vec2 uv_to = Vec2(1));

/// The material of one face of a conversion.
class ViewerMaterial {
public:
    explicit ViewerMaterial(Conversion conversion, std::size_t face = 0);

    [[nodiscard]] const Conversion& conversion() const { return conversion_; }
    /// A property of the material, or of its `pbrMetallicRoughness`.
    [[nodiscard]] JsonView operator[](std::string_view key) const;
    [[nodiscard]] Vec4 factor(std::string_view key) const;
    [[nodiscard]] const Bytes& codestream(std::string_view map) const;
    [[nodiscard]] Picture texture(std::string_view map) const;

    /// What a viewer's shader fetches for a UV as the mesh stores it, with V upward.
    [[nodiscard]] Vec4 sample(std::string_view map, Vec2 stored_uv) const;

    /// The UV that the mesh stores at a point of a `textured_quad`.
    [[nodiscard]] Vec2 stored_uv_at(Vec2 point) const;

private:
    Conversion conversion_;
    JsonDocument document_;
};

[[nodiscard]] const Bytes& rendition_with_id(const Conversion& conversion, std::string_view id);

}  // namespace meshsmith::testing
