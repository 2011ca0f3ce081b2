#pragma once

#include <optional>
#include <string>

#include "model/geometry.hpp"

namespace meshsmith {

enum class AlphaMode { opaque, mask, blend };

struct Material {
    std::string name;
    std::optional<Index> source;  ///< Its index or face in the source file; none for glTF's default material.
    AlphaMode alpha_mode = AlphaMode::opaque;
    bool double_sided = false;
    bool see_through = false;  ///< By alpha or by transmission.
    bool textured = false;
    /// Whether moving UVs by whole numbers leaves the look unchanged: every map repeats, untransformed.
    bool uvs_repeat = true;
};

}  // namespace meshsmith
