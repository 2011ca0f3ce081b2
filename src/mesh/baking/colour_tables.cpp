#include "mesh/baking/colour_tables.hpp"

#include "mesh/baking/mipmaps.hpp"
#include "mesh/baking/tints.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::baking {
namespace {

/// A line or a plane of linear colours. Its axes are orthonormal, or zero where it has no extent.
struct ColourPlane {
    Vec4 origin{0};
    std::array<Vec4, 2> axes{Vec4(0), Vec4(0)};

    [[nodiscard]] Vec2 place_of(const Vec4& colour) const {
        return {glm::dot(colour - origin, axes[0]), glm::dot(colour - origin, axes[1])};
    }
    [[nodiscard]] Vec4 colour_at(const Vec2& place) const { return origin + axes[0] * place.x + axes[1] * place.y; }
    [[nodiscard]] Vec4 offset_of(const Vec4& colour) const { return colour - colour_at(place_of(colour)); }

    [[nodiscard]] Vec4 farthest_of(const std::vector<Vec4>& colours) const {
        return std::ranges::max(colours, {}, [&](const Vec4& colour) { return length_squared(offset_of(colour)); });
    }
    [[nodiscard]] bool holds(const std::vector<Vec4>& colours) const {
        return std::ranges::all_of(colours, [&](const Vec4& colour) {
            return perceived_difference(colour, colour_at(place_of(colour))) <= unseen_difference;
        });
    }
};

BakedLook ramp_of(const Surface& surface, const ColourPlane& plane, PixelSize size) {
    BoxOf<Vec2> places;
    for (const Vec4& colour : surface.colours) places.add(plane.place_of(colour));
    // The border keeps the two ends apart in a viewer's smaller copies of the texture.
    const Vec2 texels = materials::texels_of(size);
    const Vec2 border = 0.125F + 0.5F / texels;
    Picture picture = filled_picture(size, {});
    for (std::uint32_t y = 0; y < size.height; ++y) {
        for (std::uint32_t x = 0; x < size.width; ++x) {
            const Vec2 along = glm::clamp(((Vec2(x, y) + 0.5F) / texels - border) / (1.0F - 2.0F * border), 0.0F, 1.0F);
            picture.texels[y * size.width + x] =
                encoded(plane.colour_at(places.low + along * places.extent()), materials::Transfer::srgb());
        }
    }
    BakedLook look{.maps = {{Slot::colour, {.picture = std::make_shared<Picture>(std::move(picture))}}}};
    for (const Triangle& triangle : surface.triangles)
        for (const Vec4& colour : at_corners(surface.colours, triangle))
            look.uvs.push_back(border + (1.0F - 2.0F * border) * (plane.place_of(colour) - places.low) /
                                            glm::max(places.extent(), 1e-9F));
    return look;
}

}  // namespace

std::optional<BakedLook> as_palette(const Surface& surface) {
    DisjointSets pieces(surface.colours.size());
    for (const Triangle& triangle : surface.triangles) pieces.join(triangle);
    const auto tint_at = [&](const Triangle& triangle) { return tint_of(surface.colours[pieces.find(triangle[0])]); };
    std::map<Tint, Vec2> cells;
    for (const Triangle& triangle : surface.triangles) {
        cells.try_emplace(tint_at(triangle));
        if (cells.size() > most_palette_colours) return std::nullopt;
    }
    std::uint32_t side = 2;
    while (std::size_t{side} * side < cells.size()) side *= 2;
    Picture picture = filled_picture({.width = side, .height = side}, {});
    auto cell = cells.begin();
    for (std::uint32_t i = 0; i < picture.texels.size(); ++i) {
        picture.texels[i] = encoded(colour_of(cell->first), materials::Transfer::srgb());
        if (i < cells.size()) cell->second = (Vec2(glm::uvec2(i % side, i / side)) + 0.5F) / static_cast<float>(side);
        if (i + 1 < cells.size()) ++cell;
    }
    BakedLook look{
        .maps = {{Slot::colour, {.map = {.blocky = true}, .picture = std::make_shared<Picture>(std::move(picture))}}}};
    for (const Triangle& triangle : surface.triangles) look.uvs.insert(look.uvs.end(), 3, cells[tint_at(triangle)]);
    return look;
}

std::optional<BakedLook> as_ramp(const Surface& surface) {
    ColourPlane plane{.origin = surface.colours.front()};
    plane.origin = plane.farthest_of(surface.colours);
    // Images this small are encoded without loss, so the ramp shows no bands.
    plane.axes[0] = unit_or(plane.offset_of(plane.farthest_of(surface.colours)), Vec4(0));
    if (plane.holds(surface.colours)) return ramp_of(surface, plane, {.width = 128, .height = 32});
    plane.axes[1] = unit_or(plane.offset_of(plane.farthest_of(surface.colours)), Vec4(0));
    if (plane.holds(surface.colours)) return ramp_of(surface, plane, {.width = 64, .height = 64});
    return std::nullopt;
}

}  // namespace meshsmith::baking
