#include "mesh/impostor/charts.hpp"

#include <bit>

namespace meshsmith::impostor {
namespace {

/// Charts start on multiples of this many texels, and stand as far apart, so that two mipmaps do not mix them.
constexpr float chart_gap = 4;

/// Each chart's place on shelves across the atlas, or nothing if they do not fit.
std::optional<std::vector<BoxOf<Vec2>>> shelve(const std::vector<Vec2>& extents, float density, PixelSize atlas) {
    const Vec2 room(atlas.width, atlas.height);
    std::vector<BoxOf<Vec2>> places;
    std::vector<Vec3> shelves;  // The place of the next chart on each, and its height.
    float top = chart_gap;
    for (const Vec2& extent : extents) {
        const Vec2 size = glm::max(glm::round(extent * density / chart_gap), 1.0F) * chart_gap;
        auto shelf = std::ranges::find_if(
            shelves, [&](const Vec3& one) { return one.x + size.x + chart_gap <= room.x && size.y <= one.z; });
        if (shelf == shelves.end()) {
            shelf = shelves.emplace(shelf, chart_gap, top, size.y);
            top += size.y + chart_gap;
            if (top > room.y || size.x + 2 * chart_gap > room.x) return std::nullopt;
        }
        places.push_back({.low = Vec2(*shelf), .high = Vec2(*shelf) + size});
        shelf->x += size.x + chart_gap;
    }
    return places;
}

std::pair<std::vector<BoxOf<Vec2>>, PixelSize> find_room(const std::vector<Vec2>& extents, float density) {
    constexpr std::size_t largest_area = std::size_t{256} * 128;
    for (PixelSize atlas{.width = 32, .height = 32};; (atlas.width > atlas.height ? atlas.height : atlas.width) *= 2) {
        // A little blur is better than an atlas of twice the size.
        const float least = density * (atlas.area() < largest_area ? 0.85F : 0.1F);
        for (int tries = 0; tries < 40; ++tries) {
            const float tried = density * (1 - 0.025F * static_cast<float>(tries));
            if (tried < least) break;
            if (auto places = shelve(extents, tried, atlas)) return {std::move(*places), atlas};
        }
    }
}

}  // namespace

Impostor pack_charts(std::vector<Chart> charts, float density, float step) {
    const auto extent_of = [](const Chart& chart) { return bounds_of(chart.uvs).extent(); };
    for (Chart& chart : charts)
        if (const Vec2 extent = extent_of(chart); extent.y > extent.x)
            for (Vec2& uv : chart.uvs) uv = {uv.y, -uv.x};
    std::ranges::stable_sort(charts, std::greater(), [&](const Chart& chart) { return extent_of(chart).y; });
    std::vector<Vec2> extents(charts.size());
    std::ranges::transform(charts, extents.begin(), extent_of);

    const auto [places, atlas] = find_room(extents, density);
    Impostor impostor{.atlas = atlas};
    for (std::size_t index = 0; index < charts.size(); ++index) {
        const Vec2 origin = bounds_of(charts[index].uvs).low;
        for (Vec2& uv : charts[index].uvs) {
            const Vec2 texel = (uv - origin) / glm::max(extents[index], 1e-6F) * places[index].extent();
            uv = (places[index].low + glm::round(texel / step) * step) / Vec2(atlas.width, atlas.height);
        }
        append(impostor.surface, charts[index]);
    }
    return impostor;
}

std::vector<Vec3> cube_directions(int steps) {
    std::vector<Vec3> directions;
    for (int x = -steps; x <= steps; ++x)
        for (int y = -steps; y <= steps; ++y)
            for (int z = -steps; z <= steps; ++z)
                if (largest(glm::abs(glm::ivec3(x, y, z))) == steps)
                    directions.push_back(glm::normalize(Vec3(x, y, z)));
    return directions;
}

Maps join_maps(std::span<const Maps> maps, std::span<Surface> surfaces) {
    // Taller atlases go first, so that each starts on a multiple of its own height, and its UVs stay round numbers.
    std::vector<std::size_t> order(std::from_range, std::views::iota(std::size_t{0}, maps.size()));
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return maps[index].colour.size.height; });
    PixelSize size;
    for (const Maps& one : maps)
        size = {.width = std::max(size.width, one.colour.size.width), .height = size.height + one.colour.size.height};
    size.height = std::bit_ceil(size.height);

    Maps joined = maps.front();
    joined.colour = filled_picture(size, {128, 128, 128, 0});
    joined.normals = filled_picture(size, {128, 128, 255, 255});
    if (joined.emission) joined.emission = filled_picture(size, {0, 0, 0, 255});
    std::size_t top = 0;
    for (const std::size_t index : order) {
        const PixelSize own = maps[index].colour.size;
        const auto copy = [&](const Picture& from, Picture& to) {
            for (std::size_t y = 0; y < own.height; ++y)
                std::copy_n(&from.texels[y * own.width], own.width, &to.texels[(top + y) * size.width]);
        };
        copy(maps[index].colour, joined.colour);
        copy(maps[index].normals, joined.normals);
        if (joined.emission) copy(maps[index].emission.value(), *joined.emission);
        for (Vec2& uv : surfaces[index].uvs)
            uv = (uv * Vec2(own.width, own.height) + Vec2(0, top)) / Vec2(size.width, size.height);
        top += own.height;
    }
    return joined;
}

}  // namespace meshsmith::impostor
