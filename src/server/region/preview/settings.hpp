#pragma once

#include "os/child.hpp"

namespace meshsmith::preview {

struct Settings {
    bool web_import = false;  ///< Whether other formats, side files and GLBs that need mending are taken.
    unsigned at_once = 2;     ///< How many children may run side by side.
    std::size_t most_waiting = 8;
    std::size_t most_for_a_user = 4;
    std::uint64_t budget_bytes = std::uint64_t{1} << 30;            ///< For jobs and results, which are in memory.
    std::chrono::milliseconds lifetime = std::chrono::minutes(30);  ///< Since a preview was last asked about.
    os::ChildLimits limits{.time = std::chrono::minutes(5)};

    /// The program to run with `child_command`. The default names the running program even after an upgrade
    /// has replaced its file.
    std::string program = "/proc/self/exe";
};

}  // namespace meshsmith::preview
