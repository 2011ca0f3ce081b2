#pragma once

#include "import/reader/repair/asset.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import::repairs {

struct OpenedAsset {
    Asset asset;
    ByteView binary_chunk;
    bool is_too_large = false;  ///< The file is over a limit as it came. Packing it again may be enough to mend that.
};

/// Parses a GLB or a `.gltf`, and checks that its top-level lists hold objects. The result points into the file.
[[nodiscard]] Result<OpenedAsset> open_asset(ByteView file, const Policy& policy);

}  // namespace meshsmith::import::repairs
