#include "mesh/baking/repeats.hpp"

#include <bit>

#include "mesh/baking/scan.hpp"
#include "mesh/baking/shelves.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::baking {
namespace {

/// Past this many repeats, rounding to 16 bits moves a UV by more than a texel of a 1024-pixel texture.
constexpr float widest_precise_range = 128;

bool is_unmoved_by(const Map& map, const Vec2& step) {
    const Vec2 moved = UvTransform{.scale = map.transform.scale, .rotation = map.transform.rotation}.apply(step);
    for (int axis = 0; axis < 2; ++axis) {
        const float repeats = moved[axis] / (map.wrap[axis] == Wrap::mirror ? 2.0F : 1.0F);
        if (std::abs(repeats - (map.wrap[axis] == Wrap::clamp ? 0 : std::round(repeats))) > 1e-5F) return false;
    }
    return true;
}

struct Island {
    std::vector<Index> triangles;
    BoxOf<Vec2> bounds;
};

/// Triangles that share a position and a UV are of one island, unless they are to be parted where the UVs fold over.
std::vector<Island> islands_of(const Surface& surface, bool parts_folds) {
    struct Corner {
        Vec3 position;
        Vec2 uv;
        int winding;
    };
    Numbering<Corner> corners(3 * surface.triangles.size());
    std::vector<Triangle> welded = surface.triangles;
    for (Triangle& triangle : welded) {
        const auto [a, b, c] = at_corners(surface.uvs, triangle);
        const double area = parts_folds ? cross_of(b - a, c - a) : 0;
        for (Index& vertex : triangle)
            vertex = corners.number({.position = surface.positions[vertex],
                                     .uv = surface.uvs[vertex],
                                     .winding = area < 0   ? -1
                                                : area > 0 ? 1
                                                           : 0});
    }
    DisjointSets sets(corners.size());
    for (const Triangle& triangle : welded) sets.join(triangle);
    Numbering<Index> numbers(corners.size());
    std::vector<Island> islands;
    for (Index triangle = 0; triangle < surface.triangles.size(); ++triangle) {
        const Index number = numbers.number(sets.find(welded[triangle][0]));
        islands.resize(numbers.size());
        islands[number].triangles.push_back(triangle);
        islands[number].bounds.add(bounds_of(at_corners(surface.uvs, surface.triangles[triangle])));
    }
    return islands;
}

void move_triangle(CornerUvs& uvs, std::size_t triangle, const Vec2& step) {
    for (std::size_t k = 0; k < 3; ++k) uvs[3 * triangle + k] += step;
}

FlatCorners flat_corners(const CornerUvs& uvs, std::size_t triangle) {
    return {DVec2(uvs[3 * triangle]), DVec2(uvs[3 * triangle + 1]), DVec2(uvs[3 * triangle + 2])};
}

/// Sorts islands that start in the first period into sheets, on each of which none overlaps another.
std::vector<std::size_t> sheets_of(std::span<const Island> islands, const CornerUvs& uvs) {
    Vec2 extent(1e-9F);
    double area = 0;
    for (const Island& island : islands) extent = glm::max(extent, island.bounds.high);
    for (std::size_t triangle = 0; triangle < uvs.size() / 3; ++triangle)
        area += flat_area(flat_corners(uvs, triangle));
    const double layers = area / extent.x / extent.y;
    const auto side = static_cast<std::int64_t>(std::clamp(2048 / std::sqrt(layers + 1), 4.0, 512.0));
    const DVec2 to_cells = static_cast<double>(side) / DVec2(extent);

    constexpr std::size_t shared_sheets = 64;
    std::vector<std::uint64_t> taken(side * side);  // Each cell has a bit for each sheet.
    std::vector<std::size_t> sheets;
    std::vector<std::size_t> cells;
    for (const Island& island : islands) {
        cells.clear();
        const auto add = [&](std::int64_t x, std::int64_t y, const Vec3&) {
            cells.push_back(std::clamp<std::int64_t>(y, 0, side - 1) * side + std::clamp<std::int64_t>(x, 0, side - 1));
        };
        for (const Index triangle : island.triangles)
            for_each_cell(scaled(flat_corners(uvs, triangle), to_cells), DVec2(static_cast<double>(side)), add);
        if (const DVec2 middle = DVec2(island.bounds.center()) * to_cells; cells.empty())
            add(static_cast<std::int64_t>(middle.x), static_cast<std::int64_t>(middle.y), {});
        std::uint64_t used = 0;
        for (const std::size_t cell : cells) used |= taken[cell];
        const std::size_t sheet = std::countr_one(used);
        sheets.push_back(sheet < shared_sheets ? sheet : shared_sheets + sheets.size());
        if (sheet < shared_sheets)
            for (const std::size_t cell : cells) taken[cell] |= std::uint64_t{1} << sheet;
    }
    return sheets;
}

/// Moves each island to the origin. One that is too wide is cut into blocks, which each go there.
CornerUvs gathered_uvs(const Surface& surface, const Vec2& period, const Vec2& widest) {
    const Vec2 block = glm::max(glm::floor(widest / 2.0F / period), 1.0F) * period;
    CornerUvs uvs = corner_uvs_of(surface);
    for (const Island& island : islands_of(surface, false)) {
        const Vec2 origin = glm::floor(island.bounds.low / period) * period;
        const Vec2 is_cut(glm::greaterThan(island.bounds.high - origin, widest));
        for (const Index triangle : island.triangles) {
            const Vec2 low = bounds_of(at_corners(surface.uvs, surface.triangles[triangle])).low;
            move_triangle(uvs, triangle, -origin - is_cut * glm::floor((low - origin) / block) * block);
        }
    }
    return uvs;
}

}  // namespace

std::optional<Vec2> period_of(std::span<const Map> maps) {
    Vec2 period(0);
    for (int axis = 0; axis < 2; ++axis) {
        std::vector<float> lengths{1, 2};
        for (const Map& map : maps)
            if (const float repeat = 1 / std::abs(map.transform.scale[axis]); std::isnormal(repeat))
                lengths.append_range(std::array{repeat, 2 * repeat});
        const auto found = std::ranges::find_if(lengths, [&](float length) {
            const Vec2 step = axis == 0 ? Vec2(length, 0) : Vec2(0, length);
            // A step that is tiny on a map would pass for no repeats at all.
            return std::ranges::all_of(maps, [&](const Map& map) {
                return std::abs(map.transform.scale[axis]) * length > 0.5F && is_unmoved_by(map, step);
            });
        });
        if (found == lengths.end()) return std::nullopt;
        period[axis] = *found;
    }
    return period;
}

std::optional<CornerUvs> separated_islands(const Surface& surface, const Vec2& period) {
    CornerUvs uvs = corner_uvs_of(surface);
    std::vector<Island> islands = islands_of(surface, true);
    for (Island& island : islands) {
        const Vec2 origin = glm::floor(island.bounds.low / period) * period;
        for (const Index triangle : island.triangles) move_triangle(uvs, triangle, -origin);
        island.bounds = {.low = island.bounds.low - origin, .high = island.bounds.high - origin};
        if (largest(island.bounds.high / period) > widest_precise_range) return std::nullopt;
    }
    const std::vector<std::size_t> sheets = sheets_of(islands, uvs);

    // A sheet that fills its last period takes another, or it would bleed into its neighbour.
    constexpr float gutter = 1.0F / 256;
    std::vector<glm::uvec2> sizes(std::ranges::max(sheets) + 1, glm::uvec2(0));
    for (std::size_t i = 0; i < islands.size(); ++i)
        sizes[sheets[i]] = glm::max(sizes[sheets[i]], glm::uvec2(glm::ceil(islands[i].bounds.high / period + gutter)));
    double area = 0;
    for (const glm::uvec2& size : sizes) area += size.x * size.y;
    const Shelves shelves = shelved(sizes, static_cast<std::uint32_t>(std::ceil(std::sqrt(area))));
    if (static_cast<float>(largest(shelves.size)) > widest_precise_range) return std::nullopt;
    for (std::size_t i = 0; i < islands.size(); ++i)
        for (const Index triangle : islands[i].triangles)
            move_triangle(uvs, triangle, Vec2(shelves.places[sheets[i]]) * period);
    return uvs;
}

void narrow_uv_range(std::span<Surface* const> surfaces, const Material& material) {
    std::vector<Map> maps;
    Vec2 repeats(1e-9F);  // How often the finest map repeats in a unit of UV.
    for (const std::optional<Map>& map : material.maps)
        if (map) repeats = glm::max(repeats, glm::abs(maps.emplace_back(*map).transform.scale));
    BoxOf<Vec2> range;
    for (const Surface* surface : surfaces) range.add(bounds_of(surface->uvs));
    if (maps.empty() || range.empty() || largest(range.extent() * repeats) <= widest_precise_range) return;
    const std::optional<Vec2> period = period_of(maps);
    if (!period) return;
    for (Surface* surface : surfaces) {
        if (surface->uvs.empty()) continue;
        Surface moved = with_corner_uvs(*surface, gathered_uvs(*surface, *period, widest_precise_range / repeats));
        // Seams this dense mean that each triangle spans many repeats, in which a texel's shift cannot be seen.
        if (moved.positions.size() <= surface->positions.size() * 3 / 2) *surface = std::move(moved);
    }
}

}  // namespace meshsmith::baking
