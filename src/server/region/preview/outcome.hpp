#pragma once

#include <map>

#include "os/child.hpp"
#include "os/http/message.hpp"

namespace meshsmith::preview {

struct File {
    http::Body body;
    std::string sha256;
};

/// How a preview stands.
struct Outcome {
    std::string_view state = "queued";  ///< Then "importing" or "converting", and last "ready", "refused" or "failed".
    double progress = 0;
    Json manifest;
    Json refusals = Json::array();
    Json warnings = Json::array();
    bool imported = false;
    std::map<std::string, File, std::less<>> files;
};

[[nodiscard]] Outcome outcome_of(os::ChildOutcome child, const os::ChildLimits& limits);

/// For what passed one of the region's limits, which `excess` names in a sentence.
[[nodiscard]] Outcome too_much(std::string excess);

/// All but its files.
[[nodiscard]] Json json_of(const Outcome& outcome);

}  // namespace meshsmith::preview
