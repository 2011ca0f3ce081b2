#pragma once

#include "import/unpack.hpp"

namespace meshsmith::archive {

struct Limits {
    import::UnpackLimits tar;
    std::uint64_t xml_bytes = 32 << 20;  ///< Of one object or item. A larger one is passed over, with a warning.
    std::uint64_t held_bytes = 1 << 30;  ///< Of all the objects, and of the assets that the chosen ones need.
};

}  // namespace meshsmith::archive
