#include "mesh/materials/coverage.hpp"

namespace meshsmith::materials {
namespace {

using Patch = BoxOf<Vec2>;

/// Calls `visit` with the box of each triangle on the map.
template <typename Visit>
void for_each_patch(const Map& map, const SurfaceRefs& surfaces, const Visit& visit) {
    const UvTransform linear{.scale = map.transform.scale, .rotation = map.transform.rotation};
    const Vec2 along_u = linear.apply({1, 0});
    const Vec2 along_v = linear.apply({0, 1});
    for (const Surface* surface : surfaces) {
        for (const Triangle& triangle : surface->triangles) {
            Patch patch;
            for (const Vec2& uv : at_corners(surface->uvs, triangle))
                patch.add(map.transform.offset + along_u * uv.x + along_v * uv.y);
            visit(patch);
        }
    }
}

}  // namespace

std::vector<SurfaceRefs> mapped_surfaces(const Model& model) {
    std::vector<SurfaceRefs> surfaces(model.materials.size());
    for (std::size_t level = 0; level < level_count; ++level)
        for (const Surface* surface : authored_surfaces(model, level))
            if (!surface->uvs.empty()) surfaces[surface->material].push_back(surface);
    return surfaces;
}

Patch reach_of(const Map& map, const SurfaceRefs& surfaces) {
    Patch reach;
    for_each_patch(map, surfaces, [&](const Patch& patch) { reach.add(patch); });
    return reach;
}

std::array<Wrap, 2> effective_wrap(const Map& map, const SurfaceRefs& surfaces) {
    if (map.wrap == std::array{Wrap::repeat, Wrap::repeat}) return map.wrap;
    constexpr float unseen_overrun = 1.0F / 512;
    const Patch reach = reach_of(map, surfaces);
    std::array wrap = map.wrap;
    for (int axis = 0; axis < 2; ++axis)
        if (reach.low[axis] > -unseen_overrun && reach.high[axis] < 1 + unseen_overrun) wrap[axis] = Wrap::repeat;
    return wrap;
}

bool lies_on_edge(const Map& map, const Vec2& texels, const SurfaceRefs& surfaces) {
    const Vec2 margin = 0.25F / texels;
    bool found = false;
    for_each_patch(map, surfaces, [&](const Patch& patch) {
        const Vec2 edge = glm::round(patch.low);
        const Vec2 farthest = glm::max(glm::abs(patch.low - edge), glm::abs(patch.high - edge));
        for (int axis = 0; axis < 2; ++axis)
            found |= (map.blocky || map.wrap[axis] != Wrap::repeat) && farthest[axis] < margin[axis];
    });
    return found;
}

}  // namespace meshsmith::materials
