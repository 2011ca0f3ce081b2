#pragma once

#include <map>
#include <memory>

#include "mesh/model/model.hpp"

namespace meshsmith::baking {

/// A UV for each corner of each triangle of a surface, in order.
using CornerUvs = std::vector<Vec2>;

[[nodiscard]] CornerUvs corner_uvs_of(const Surface& surface);

/// The surface with other UVs. Its vertices are split only where their corners differ.
[[nodiscard]] Surface with_corner_uvs(const Surface& surface, std::span<const Vec2> uvs);

/// Surfaces that are baked together, and so share their textures.
struct Batch {
    /// All of them as one, with UVs and second UVs. Copies that differ only in where they stand appear once.
    Surface surface;
    std::vector<Index> pieces;  ///< For each vertex, the number of the surface that it came from.
    std::vector<std::pair<Surface*, std::size_t>> members;  ///< Each surface of the model, and its first corner here.
};

/// The batch points at the surfaces, which must stay where they are.
[[nodiscard]] Batch batch_of(std::span<Surface* const> surfaces);

struct BakedMap {
    Map map;
    std::shared_ptr<const Picture> picture;  ///< If this is null, the map keeps its image.
};

/// What replaces a batch's vertex colours, and those of its maps that a viewer cannot draw.
struct BakedLook {
    CornerUvs uvs;  ///< There are none if the UVs stay as they are.
    std::map<Slot, BakedMap> maps;
    bool is_unwrapped = false;  ///< The UVs are a new layout.
    bool is_resampled = false;  ///< Some map no longer has its own texels.
    float error = 0;            ///< The difference from the source, as `Probes` measures it.
};

}  // namespace meshsmith::baking
