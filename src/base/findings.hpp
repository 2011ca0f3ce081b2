#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json_view.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith {

inline constexpr Code last_code = Code::licence_notice;

/// Adds a finding. A hostile file can hold millions of faults, so past 100 of one code the rest
/// are only counted, in a single `more_findings` entry.
void report(Findings& findings, Finding finding);

[[nodiscard]] std::unexpected<Verdict> refused(Finding refusal);

/// A finding's `where`: `"Seat" (/meshes/2)`, or the pointer alone for something without a name.
[[nodiscard]] std::string place(std::string_view name, std::string_view pointer);

[[nodiscard]] inline Figure figure(std::uint64_t number) {
    return static_cast<double>(number);
}

[[nodiscard]] Json json_of(const Findings& findings);
[[nodiscard]] Json json_of(const Verdict& verdict);

/// What `json_of` wrote in this same release.
[[nodiscard]] Findings read_findings(JsonView list);

}  // namespace meshsmith
