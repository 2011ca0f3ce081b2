#pragma once

#include "import/request.hpp"

namespace meshsmith::import {

/// Reads the file, repairs the GLB that comes of it, and puts that through the gate, which may refuse only its rig.
[[nodiscard]] Result<Imported> import_file(const Request& request);

}  // namespace meshsmith::import
