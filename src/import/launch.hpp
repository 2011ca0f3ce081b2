#pragma once

#include "import/request.hpp"
#include "os/child.hpp"

namespace meshsmith::import {

/// The path of `meshsmith-importer`, beside the program that is running.
[[nodiscard]] std::filesystem::path importer_path();

/// Runs an importer on the request. If it crashes or passes a limit, that is a refusal. If it cannot be started,
/// this throws.
[[nodiscard]] Result<Imported> run_importer(const Request& request, const os::ChildLimits& limits,
                                            std::vector<std::string> command = {importer_path()});

}  // namespace meshsmith::import
