#include "mesh/prim/sculpt.hpp"
#include "mesh/prim/sweep.hpp"

namespace meshsmith {
namespace {

PrimFace face_of(Surface surface) {
    return {.positions = std::move(surface.positions),
            .normals = std::move(surface.normals),
            .uvs = std::move(surface.uvs),
            .triangles = std::move(surface.triangles)};
}

}  // namespace

Result<PrimMesh> prim_mesh(const PrimShape& shape, const Policy& policy) {
    PrimMesh mesh;
    const Result<prim::Parameters> parameters = prim::unpack(shape, mesh.warnings);
    if (!parameters) return std::unexpected(parameters.error());
    if (parameters->stitching == prim::Stitching::none) {
        for (std::size_t level = 0; level < level_count; ++level)
            for (prim::Face& face : prim::sweep(*parameters, prim::details[level]))
                mesh.levels[level].push_back(face_of(std::move(face.surface)));
        return mesh;
    }
    const Result<Picture> map = prim::read_sculpt_map(shape.sculpt_map, policy);
    if (!map) return std::unexpected(map.error());
    for (std::size_t level = 0; level < level_count; ++level)
        mesh.levels[level].push_back(face_of(prim::sculpt(*parameters, *map, level, mesh.warnings)));
    return mesh;
}

}  // namespace meshsmith
