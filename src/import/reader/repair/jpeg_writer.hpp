#pragma once

#include "mesh/model/picture.hpp"

namespace meshsmith::import::repairs {

/// Encodes a picture without its alpha. Every channel keeps its full resolution, since they may hold separate data.
[[nodiscard]] Bytes encode_jpeg(const Picture& picture);

}  // namespace meshsmith::import::repairs
