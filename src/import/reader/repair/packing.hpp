#pragma once

#include "import/reader/repair/asset.hpp"

namespace meshsmith::import::repairs {

/// Puts this program's name before the generator's, which marks the GLB as imported.
void sign(Asset& asset);

/// A GLB whose one buffer holds the bytes of every view, and no others.
[[nodiscard]] Result<Bytes> packed(const Asset& asset);

}  // namespace meshsmith::import::repairs
