#pragma once

#include <string>
#include <string_view>

#include "core/json_view.hpp"
#include "meshsmith/convert.hpp"

/// Results as people read them. Text from a file never reaches the terminal as control codes.
namespace meshsmith::cli {

void print(std::string_view result);

/// To standard error and, under `--json`, as the run's one document.
void print_error(std::string_view message, bool json);

[[nodiscard]] std::string describe_verdict(std::string_view file, const Verdict& verdict);
[[nodiscard]] std::string describe_conversion(std::string_view file, std::string_view folder,
                                              const Conversion& conversion);
[[nodiscard]] std::string describe_report(std::string_view path);
[[nodiscard]] std::string describe_import(std::string_view file, std::string_view glb, std::string_view summary,
                                          const Findings& warnings);
/// A model in an archive, which has a position if that is a region's.
[[nodiscard]] std::string describe_exhibit(std::string_view file, std::string_view archive,
                                           const Conversion& conversion, const std::optional<glm::dvec3>& position);
[[nodiscard]] std::string describe_loading(std::string_view archive, bool is_region);
[[nodiscard]] std::string describe_prim(std::string_view file, std::string_view folder, const Conversion& conversion);

/// What `inspect` returned, as an outline.
[[nodiscard]] std::string describe_contents(std::string_view file, JsonView contents);

}  // namespace meshsmith::cli
