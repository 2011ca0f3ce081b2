#include "mesh/baking/atlas.hpp"

#include <numbers>

#include <glm/mat2x2.hpp>

#include "mesh/baking/scan.hpp"
#include "mesh/baking/shelves.hpp"

namespace meshsmith::baking {
namespace {

/// A chart turned to lie flat in a small rectangle, and scaled to the texels that it asks for.
struct Outline {
    glm::dmat2 to_texels{1};
    BoxOf<DVec2> bounds;
};

Outline outline_of(const Surface& surface, const Chart& chart, std::span<const double> texels) {
    std::vector<DVec2> points;
    double area = 1e-30;
    double wanted = 0;
    for (const Index triangle : chart.triangles) {
        const Corners corners = at_corners(surface.positions, surface.triangles[triangle]);
        for (const Vec3& corner : corners) points.push_back(chart.projected(corner));
        area += glm::length(DVec3(area_vector(corners)));
        wanted += texels[triangle];
    }
    constexpr int turns = 8;
    const double scale = std::min(std::sqrt(wanted / area), 1e12);
    Outline best;
    double least = std::numeric_limits<double>::infinity();
    for (int turn = 0; turn < turns; ++turn) {
        const double angle = turn * std::numbers::pi / 2 / turns;
        const DVec2 along = DVec2(std::cos(angle), std::sin(angle)) * scale;
        Outline outline{.to_texels = {along, DVec2(-along.y, along.x)}};
        for (const DVec2& point : points) outline.bounds.add(outline.to_texels * point);
        const DVec2 sides = outline.bounds.extent() + 1.0;
        if (sides.x * sides.y >= least) continue;
        least = sides.x * sides.y;
        best = outline;
    }
    const auto [low, high] = best.bounds;
    if (high.x - low.x >= high.y - low.y) return best;
    return {.to_texels = glm::dmat2(0, 1, -1, 0) * best.to_texels,
            .bounds = {.low = {-high.y, low.x}, .high = {-low.y, high.x}}};
}

/// One way to put the outlines on a texture.
struct Arrangement {
    std::span<const Outline> outlines;
    glm::uvec2 size{0};
    std::uint32_t gutter = 0;  ///< The free texels on each side of each chart.
    double scale = 1;

    /// A chart that is too long for the texture is shrunk alone.
    [[nodiscard]] double scale_of(const Outline& outline) const {
        const DVec2 room = DVec2(size - 2 * gutter - 1U) / glm::max(outline.bounds.extent(), 1e-9);
        return std::min({scale, room.x, room.y});
    }

    [[nodiscard]] Shelves shelves() const {
        std::vector<glm::uvec2> sizes;
        sizes.reserve(outlines.size());
        for (const Outline& outline : outlines)
            sizes.push_back(glm::uvec2(outline.bounds.extent() * scale_of(outline)) + 2 * gutter + 1U);
        return shelved(sizes, size.x);
    }

    [[nodiscard]] bool fits() const { return shelves().size.y <= size.y; }

    /// Lower levels move UVs a little, and are drawn from smaller copies of the texture, so gutters are wide unless
    /// they would take much of the room.
    void choose_gutter() {
        gutter = std::max(size.x / 256, 2U);
        while (gutter > 1 && outlines.size() * 16 * gutter * gutter > std::size_t{size.x} * size.y) --gutter;
    }

    /// Finds the largest scale that fits, if any does.
    bool fill() {
        scale = 0;
        if (!fits()) return false;
        double low = -16;  // These are logarithms.
        double high = 3;
        double best = 0;
        while (high - low > 0.02) {
            const double middle = (low + high) / 2;
            scale = std::exp2(middle);
            const bool has_room = fits();
            (has_room ? low : high) = middle;
            if (has_room) best = scale;
        }
        scale = best;
        return true;
    }
};

}  // namespace

std::optional<Atlas> packed_atlas(const Surface& surface, std::span<const Chart> charts, std::span<const double> texels,
                                  std::uint32_t longest_side) {
    std::vector<Outline> outlines;
    outlines.reserve(charts.size());
    for (const Chart& chart : charts) outlines.push_back(outline_of(surface, chart, texels));

    // A little less detail is better than a texture of twice the size.
    Arrangement plan{.outlines = outlines, .size = glm::uvec2(std::min(longest_side, 128U)), .scale = 0.8};
    plan.choose_gutter();
    while (plan.size.y < longest_side && (plan.gutter < 2 || !plan.fits())) {
        (plan.size.x == plan.size.y ? plan.size.x : plan.size.y) *= 2;
        plan.choose_gutter();
    }
    if (!plan.fill()) return std::nullopt;

    Atlas atlas{.uvs = CornerUvs(3 * surface.triangles.size()), .size = {.width = plan.size.x, .height = plan.size.y}};
    const Shelves shelves = plan.shelves();
    for (std::size_t i = 0; i < charts.size(); ++i) {
        const DVec2 origin = DVec2(shelves.places[i] + plan.gutter) + 0.5;
        const double scale = plan.scale_of(outlines[i]);
        for (const Index triangle : charts[i].triangles) {
            for (std::size_t k = 0; k < 3; ++k) {
                const DVec2 point =
                    outlines[i].to_texels * charts[i].projected(surface.positions[surface.triangles[triangle][k]]);
                atlas.uvs[3 * std::size_t{triangle} + k] =
                    (origin + (point - outlines[i].bounds.low) * scale) / DVec2(plan.size);
            }
        }
    }
    return atlas;
}

}  // namespace meshsmith::baking
