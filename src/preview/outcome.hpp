#pragma once

#include <map>

#include "net/http.hpp"
#include "store/child.hpp"

namespace meshsmith::preview {

struct File {
    net::Body body;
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

[[nodiscard]] Outcome outcome_of(store::ChildOutcome child, const store::ChildLimits& limits);

/// For what passed one of the region's limits, which `excess` names in a sentence.
[[nodiscard]] Outcome too_much(std::string excess);

/// All but its files.
[[nodiscard]] Json json_of(const Outcome& outcome);

}  // namespace meshsmith::preview
