#include "mesh/formats/slmesh/read_model.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace meshsmith::slmesh {

Surface unpack(const Face& face, const DVec3& scale, Weights weights) {
    Surface surface;
    if (weights == Weights::kept) surface.influences = face.influences;
    for (const Packed3& position : face.positions)
        surface.positions.emplace_back(face.position_domain.unpack(position) * scale);
    for (const auto& [a, b, c] : face.triangles) surface.triangles.push_back({a, b, c});
    for (const Packed2& packed : face.uvs) {
        const glm::dvec2 uv = face.uv_domain.unpack(packed);
        surface.uvs.emplace_back(uv.x, 1 - uv.y);
    }
    if (face.normals.empty()) return flat_shaded(surface);

    bool lost = false;
    for (const Packed3& packed : face.normals) {
        const DVec3 stored = normal_domain.unpack(packed);
        const bool has_direction = length_squared(stored) > 1e-6;
        surface.normals.emplace_back(has_direction ? glm::normalize(stored / scale) : DVec3(0));
        lost |= !has_direction;
    }
    if (lost) rebuild_lost_normals(surface);
    return surface;
}

const Level& highest_level(const Asset& asset) {
    const auto* level =
        std::ranges::find_if(asset.levels, [](const Level& faces) { return triangle_count(faces) > 0; });
    return level == asset.levels.end() ? asset.levels.front() : *level;
}

Model read_model(const Asset& asset) {
    Model model{.groups = {LodGroup{}}};
    const Level& level = highest_level(asset);
    for (Index face = 0; face < level.size(); ++face) {
        if (level[face].triangles.empty()) continue;
        const Surface whole = unpack(level[face], model.box.extent);
        // Vertices that no triangle uses would distort the declared bounds.
        Surface& surface = model.groups.front().levels.front().emplace_back(extracted(whole, whole.triangles));
        surface.material = static_cast<Index>(model.materials.size());
        // glTF's default is fully metallic, which looks black without an environment map.
        model.materials.push_back({.name = concat("Face ", face), .sources = {face}, .metallic = 0});
    }
    return model;
}

}  // namespace meshsmith::slmesh
