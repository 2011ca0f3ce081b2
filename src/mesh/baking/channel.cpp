#include "mesh/baking/channel.hpp"

#include <glm/matrix.hpp>

#include "mesh/baking/tints.hpp"

namespace meshsmith::baking {
namespace {

/// The directions that a normal map's red and green stand for on a triangle, in axes that lie in its plane.
glm::mat2 tangents_of(const Corners& corners, const FlatCorners& uvs) {
    const DVec3 first = corners[1] - corners[0];
    const DVec3 second = corners[2] - corners[0];
    const DVec3 along = unit_or(first, DVec3(0));
    const DVec2 second_in_plane(glm::dot(second, along), glm::length(glm::cross(second, along)));
    const DVec2 one = uvs[1] - uvs[0];
    const DVec2 other = uvs[2] - uvs[0];
    const double handedness = cross_of(one, other) < 0 ? -1 : 1;
    const DVec2 red =
        unit_or((DVec2(glm::length(first), 0) * other.y - second_in_plane * one.y) * handedness, DVec2(1, 0));
    // Green points up the image, against V.
    return {Vec2(red), Vec2(DVec2(red.y, -red.x) * handedness)};
}

}  // namespace

Placer::Placer(const UvTransform& transform) : origin_(transform.offset) {
    const UvTransform linear{.scale = transform.scale, .rotation = transform.rotation};
    linear_ = {DVec2(linear.apply({1, 0})), DVec2(linear.apply({0, 1}))};
}

FlatCorners Placer::operator()(const std::array<Vec2, 3>& uvs) const {
    return {origin_ + linear_ * DVec2(uvs[0]), origin_ + linear_ * DVec2(uvs[1]), origin_ + linear_ * DVec2(uvs[2])};
}

Channel::Channel(const Surface& surface, const Material& material, Slot slot, std::optional<Picture> picture,
                 std::uint32_t longest_side)
    : surface_(surface),
      uvs_(material.map(slot) && material.map(slot)->uv_set != uv_set_of(material) ? surface.second_uvs : surface.uvs),
      slot_(slot),
      has_alpha_(slot == Slot::specular || (slot == Slot::colour && material.alpha_mode != AlphaMode::opaque)),
      is_tinted_(slot == Slot::colour && !surface.colours.empty()),
      placer_(material.map(slot).value_or(Map{}).transform) {
    const Map map = material.map(slot).value_or(Map{});
    const bool is_srgb = slot == Slot::colour || slot == Slot::emissive || slot == Slot::specular;
    how_ = {.transfer = is_srgb ? &materials::Transfer::srgb() : &materials::Transfer::linear(),
            .alpha_is_coverage = has_alpha_ && slot == Slot::colour,
            .wrap = map.wrap,
            .blocky = map.blocky && picture && picture->size.area() <= 512 * 512};
    if (!picture) return;
    const PixelSize size{.width = std::min(picture->size.width, longest_side),
                         .height = std::min(picture->size.height, longest_side)};
    mipmaps_.emplace(materials::resampled(std::move(*picture), size, how_), how_);
}

std::optional<PixelSize> Channel::image_size() const {
    return mipmaps_ ? std::optional(mipmaps_->size()) : std::nullopt;
}

double Channel::texels_for(std::size_t triangle) const {
    const Triangle& corners = surface_.triangles[triangle];
    double texels = 0;
    if (mipmaps_)
        texels = flat_area(placer_(at_corners(uvs_, corners))) * static_cast<double>(mipmaps_->size().area()) *
                 (how_.blocky ? 16 : 1);
    if (!is_tinted_) return texels;
    // A gradient needs few texels, but its creases and its ends are sharp only with more.
    const auto [a, b, c] = at_corners(surface_.colours, corners);
    const double across = 48 * perceived_difference(glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c)));
    return std::max(texels, 8 + across * across / 2);
}

Channel::Patch Channel::patch(std::size_t triangle, const FlatCorners& target, double texels) {
    const Triangle& corners = surface_.triangles[triangle];
    Patch patch;
    if (is_tinted_) patch.colours = at_corners(surface_.colours, corners);
    if (!mipmaps_) return patch;
    patch.uvs = placer_(at_corners(uvs_, corners));
    patch.level = mipmaps_->level_for(flat_area(patch.uvs) * static_cast<double>(mipmaps_->size().area()) /
                                      std::max(flat_area(target) * texels, 1.0));
    if (slot_ == Slot::normal) {
        const Corners positions = at_corners(surface_.positions, corners);
        patch.turn = glm::transpose(tangents_of(positions, target)) * tangents_of(positions, patch.uvs);
    }
    return patch;
}

Texel Channel::at(const Patch& patch, const Vec3& weights) const {
    Vec4 value = blend(patch.colours, weights);
    if (mipmaps_) {
        const auto& [a, b, c] = patch.uvs;
        value *= mipmaps_->at(a + (b - a) * double{weights.y} + (c - a) * double{weights.z}, patch.level);
    }
    if (slot_ == Slot::normal) value = Vec4(patch.turn * (Vec2(value) - 0.5F) + 0.5F, value.b, 1);
    if (slot_ == Slot::occlusion || slot_ == Slot::transmission) value = Vec4(value.r);
    if (slot_ == Slot::metal_rough) value.r = 1;
    if (!has_alpha_) value.a = 1;
    return encoded(value, transfer());
}

}  // namespace meshsmith::baking
