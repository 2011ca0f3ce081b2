#include "mesh/baking/batch.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::baking {

CornerUvs corner_uvs_of(const Surface& surface) {
    CornerUvs uvs;
    uvs.reserve(3 * surface.triangles.size());
    for (const Triangle& triangle : surface.triangles)
        for (const Index vertex : triangle) uvs.push_back(surface.uvs[vertex]);
    return uvs;
}

Surface with_corner_uvs(const Surface& surface, std::span<const Vec2> uvs) {
    struct Corner {
        Index vertex;
        Vec2 uv;
    };
    Numbering<Corner> corners(uvs.size());
    Surface result{.material = surface.material, .triangles = surface.triangles};
    auto uv = uvs.begin();
    for (Triangle& triangle : result.triangles)
        for (Index& vertex : triangle) vertex = corners.number({.vertex = vertex, .uv = *uv++});
    for (const Corner& corner : corners.keys()) {
        result.positions.push_back(surface.positions[corner.vertex]);
        result.normals.push_back(surface.normals[corner.vertex]);
        result.uvs.push_back(corner.uv);
        if (!surface.influences.empty()) result.influences.push_back(surface.influences[corner.vertex]);
        if (!surface.colours.empty()) result.colours.push_back(surface.colours[corner.vertex]);
    }
    return result;
}

Batch batch_of(std::span<Surface* const> surfaces) {
    Batch batch;
    std::map<std::string, std::size_t> first_corners;
    for (Surface* surface : surfaces) {
        const std::string content = sha256_of_joined({bytes_of(surface->triangles), bytes_of(surface->uvs),
                                                      bytes_of(surface->second_uvs), bytes_of(surface->colours)});
        const auto [entry, is_new] = first_corners.try_emplace(content, 3 * batch.surface.triangles.size());
        batch.members.emplace_back(surface, entry->second);
        if (!is_new) continue;
        append(batch.surface, *surface);
        batch.surface.influences.clear();
        batch.pieces.resize(batch.surface.positions.size(), static_cast<Index>(first_corners.size()));
    }
    batch.surface.uvs.resize(batch.pieces.size(), Vec2(0));
    batch.surface.second_uvs.resize(batch.pieces.size(), Vec2(0));
    return batch;
}

}  // namespace meshsmith::baking
