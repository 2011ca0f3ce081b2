#pragma once

#include "os/child.hpp"

namespace meshsmith::preview {

struct Settings {
    bool web_import = false;  ///< Whether other formats, side files and GLBs that need mending are taken.
    unsigned at_once = 2;
    std::size_t most_waiting = 8;
    std::size_t most_for_a_user = 4;
    std::uint64_t budget_bytes = std::uint64_t{1} << 30;            ///< Of drops and results, all held in memory.
    std::chrono::milliseconds lifetime = std::chrono::minutes(30);  ///< From when it was last asked about.
    os::ChildLimits limits{.time = std::chrono::minutes(5)};

    /// To be run with `child_command`. This names the running program even after an upgrade has replaced its file.
    std::string program = "/proc/self/exe";
};

}  // namespace meshsmith::preview
