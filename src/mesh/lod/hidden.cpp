#include "mesh/lod/hidden.hpp"

namespace meshsmith::lod {
namespace {

/// Errs towards seen. A triangle that is too small to cover a sample is judged by the four samples round its middle.
bool shows_in(const render::Frame& frame, const render::View& view, const Corners& projected) {
    constexpr float slack = 0.25F;
    const std::vector<float>& depths = frame.depths();
    const Vec3 corner_depths(projected[0].z, projected[1].z, projected[2].z);
    bool shows = false;
    std::size_t covered = 0;
    render::rasterise(projected, view.width, view.height, [&](std::size_t sample, const Vec3& weights) {
        shows |= glm::dot(weights, corner_depths) + slack >= depths[sample];
        ++covered;
    });
    if (shows || covered > 4) return shows;
    const Vec3 middle = blend(projected, Vec3(1.0F / 3));
    return std::ranges::any_of(std::array{Vec2(-1, -1), Vec2(-1, 1), Vec2(1, -1), Vec2(1, 1)}, [&](const Vec2& corner) {
        return middle.z + slack >= depths[view.sample_at(Vec2(middle) + corner * 0.5F)];
    });
}

}  // namespace

void remove_hidden(Surfaces& surfaces, std::span<const render::Paint> paints, const Vec3& extent, float samples) {
    constexpr std::size_t view_count = 48;
    render::Scene opaque{.paints = paints};
    std::vector<std::vector<Triangle>> unseen;
    for (const Surface& surface : surfaces) {
        if (!is_see_through(paints[surface.material].material)) opaque.surfaces.push_back(&surface);
        unseen.push_back(surface.triangles);
    }
    std::vector<std::vector<Triangle>> seen(surfaces.size());
    const std::vector<render::View> views = render::views_round(extent, view_count, samples);
    // The stride spreads the first few views all round, after which there is often nothing left to look for.
    for (std::size_t turn = 0; turn < view_count && !std::ranges::all_of(unseen, std::ranges::empty); ++turn) {
        const render::View& view = views[turn * 19 % view_count];
        const render::Frame frame(opaque, view);
        for (std::size_t index = 0; index < surfaces.size(); ++index) {
            const Surface& surface = surfaces[index];
            std::erase_if(unseen[index], [&](const Triangle& triangle) {
                Corners corners = at_corners(surface.positions, triangle);
                for (Vec3& corner : corners) corner = view.project(corner);
                const bool faces_camera =
                    render::doubled_area(corners) > 0 || paints[surface.material].material.double_sided;
                if (!faces_camera || !shows_in(frame, view, corners)) return false;
                seen[index].push_back(triangle);
                return true;
            });
        }
    }
    for (std::size_t index = 0; index < surfaces.size(); ++index)
        if (!unseen[index].empty()) surfaces[index] = extracted(surfaces[index], seen[index]);
    std::erase_if(surfaces, [](const Surface& surface) { return surface.triangles.empty(); });
}

}  // namespace meshsmith::lod
