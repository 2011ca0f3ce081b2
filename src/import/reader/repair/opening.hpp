#pragma once

#include "import/reader/repair/asset.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import::mend {

struct Opened {
    Asset asset;
    ByteView binary_chunk;
    bool is_too_large = false;  ///< As it came, which packing alone may mend.
};

/// A GLB, or JSON in UTF-8 or UTF-16, as glTF 2 whose top-level lists hold objects. It points into the file.
[[nodiscard]] Result<Opened> open_asset(ByteView file, const Policy& policy);

}  // namespace meshsmith::import::mend
