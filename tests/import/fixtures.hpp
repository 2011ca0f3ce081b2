#pragma once

#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {

/// What `meshsmith import --json` made of a file.
struct Import {
    int status = -1;
    JsonDocument report;
    Bytes glb;  ///< Empty if it was refused.

    /// Of its "warnings" or its "refusals".
    [[nodiscard]] std::vector<std::string> codes(std::string_view list = "warnings") const;
    /// All that it printed.
    [[nodiscard]] std::string text() const { return report.root.copy().pretty(); }
    /// The GLB's.
    [[nodiscard]] JsonDocument gltf() const;
};

[[nodiscard]] Import run_import(const std::string& file, const std::vector<std::string>& options = {});

}  // namespace meshsmith::testing
