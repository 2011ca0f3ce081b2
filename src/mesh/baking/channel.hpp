#pragma once

#include <optional>

#include <glm/mat2x2.hpp>

#include "mesh/baking/mipmaps.hpp"
#include "mesh/baking/scan.hpp"
#include "mesh/model/material.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::baking {

/// Places the corners of triangles by a texture transform.
class Placer {
public:
    explicit Placer(const UvTransform& transform);

    [[nodiscard]] FlatCorners operator()(const std::array<Vec2, 3>& uvs) const;

private:
    DVec2 origin_;
    glm::dmat2 linear_;
};

/// What a surface shows in one slot of its material: a map, vertex colours, or their product.
class Channel {
public:
    /// What is the same all over one triangle.
    struct Patch {
        FlatCorners uvs{};  ///< On the map's image.
        std::array<Vec4, 3> colours{Vec4(1), Vec4(1), Vec4(1)};
        std::size_t level = 0;
        glm::mat2 turn{1};  ///< From the tangents of a normal map's own UVs to those of its new ones.
    };

    /// `picture` is the decoded image of the slot's map, if it has one. The surface must outlive the channel.
    Channel(const Surface& surface, const Material& material, Slot slot, std::optional<Picture> picture,
            std::uint32_t longest_side);

    [[nodiscard]] const materials::Transfer& transfer() const { return *how_.transfer; }
    [[nodiscard]] std::optional<PixelSize> image_size() const;

    /// How many texels would hold the detail of a triangle.
    [[nodiscard]] double texels_for(std::size_t triangle) const;

    /// `target` is where the triangle lies on a new texture, which has `texels` in all.
    [[nodiscard]] Patch patch(std::size_t triangle, const FlatCorners& target, double texels);

    [[nodiscard]] Texel at(const Patch& patch, const Vec3& weights) const;

private:
    const Surface& surface_;
    const std::vector<Vec2>& uvs_;
    Slot slot_;
    bool has_alpha_;
    bool is_tinted_;
    Placer placer_;
    materials::Resampling how_;
    std::optional<Mipmaps> mipmaps_;
};

}  // namespace meshsmith::baking
