#include "convert/parts.hpp"

#include "core/parallel.hpp"
#include "formats/slmesh/writer.hpp"

namespace meshsmith {
namespace {

/// libdeflate's best saves 5% for thirty times the work. That is worth having in the small levels
/// that set land impact. On huge ones, its levels from 2 to 9 differ by under 1%.
int effort_for(std::size_t triangles) {
    return triangles <= 1500 ? 12 : triangles <= 20000 ? 7 : 2;
}

}  // namespace

PackedLevel pack_level(const SurfaceRefs& surfaces, const Model& model, slmesh::Precision precision) {
    const slmesh::Frame frame = slmesh::frame_for(surfaces, model.box.extent, precision);
    std::vector<SurfaceRefs> by_material(model.materials.size());
    for (const Surface* surface : surfaces) by_material[surface->material].push_back(surface);

    PackedLevel level(model.materials.size());
    parallel_for(level.size(), [&](std::size_t material) {
        const SurfaceRefs& pieces = by_material[material];
        Surface joined;
        if (pieces.size() > 1)
            for (const Surface* piece : pieces) append(joined, *piece);
        level[material] =
            slmesh::pack_faces(pieces.size() == 1 ? *pieces.front() : joined, model.materials[material], frame);
    });
    return level;
}

FaceLayout layout_for(std::span<const PackedLevel> levels) {
    FaceLayout layout;
    for (Index material = 0; material < levels.front().size(); ++material) {
        std::size_t faces = 0;
        for (const PackedLevel& level : levels) faces = std::max(faces, level.empty() ? 0 : level[material].size());
        layout.resize(layout.size() + faces, material);
    }
    return layout;
}

std::size_t part_count(const FaceLayout& layout) {
    return (layout.size() + slmesh::max_faces - 1) / slmesh::max_faces;
}

std::span<const Index> faces_of_part(const FaceLayout& layout, std::size_t part) {
    const std::span<const Index> rest = std::span(layout).subspan(part * slmesh::max_faces);
    return rest.first(std::min(rest.size(), slmesh::max_faces));
}

std::optional<std::vector<PartLevel>> compress_level(PackedLevel level, const FaceLayout& layout) {
    std::vector<slmesh::Level> parts(part_count(layout));
    std::vector<std::size_t> dealt(level.size());
    std::size_t triangles = 0;
    for (std::size_t slot = 0; slot < layout.size(); ++slot) {
        std::vector<slmesh::Face>& faces = level[layout[slot]];
        std::size_t& next = dealt[layout[slot]];
        triangles += parts[slot / slmesh::max_faces]
                         .emplace_back(next < faces.size() ? std::move(faces[next++]) : slmesh::Face{})
                         .triangles.size();
    }
    for (std::size_t material = 0; material < level.size(); ++material)
        if (dealt[material] < level[material].size()) return std::nullopt;

    std::vector<PartLevel> compressed(parts.size());
    parallel_for(parts.size(), [&](std::size_t part) {
        compressed[part] = {.block = slmesh::write_level(parts[part], effort_for(triangles)),
                            .triangles = triangle_count(parts[part])};
    });
    return compressed;
}

}  // namespace meshsmith
