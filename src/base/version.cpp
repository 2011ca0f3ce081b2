#include "meshsmith/version.hpp"

namespace meshsmith {

std::string_view generator() {
    return "meshsmith/" MESHSMITH_VERSION;
}

}  // namespace meshsmith
