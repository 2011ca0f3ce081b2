#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace meshsmith {

/// What a refusal or warning is about. docs/creators/codes.md explains each. The names are stable, but not
/// the numbers, so store `to_string(code)`. Later releases add codes, so handle ones you do not know.
enum class Code {
#define MESHSMITH_CODE(name, traits) name,
#include "meshsmith/codes.inc"
#undef MESHSMITH_CODE
};

[[nodiscard]] std::string_view to_string(Code code);

/// A number, a name, or nothing where neither applies.
using Figure = std::variant<std::monostate, double, std::string>;

/// A change of option that a remedy proposes, for a program to offer as a flag or a button.
struct Fix {
    std::string option;  ///< The option's name in JSON and queries, such as "maxHulls".
    std::string value;   ///< The proposed value, or empty where the creator must choose one.

    bool operator==(const Fix&) const = default;
};

/// A refusal or a warning: a value that a program can match and a creator can act on.
struct Finding {
    Code code{};
    std::string message;
    std::string where;  ///< The creator's own name and a JSON pointer, such as `"Seat" (/meshes/2)`.
    Figure found;
    Figure limit;
    std::string remedy;      ///< What to do, as sentences.
    std::vector<Fix> fixes;  ///< The options that `remedy` names.
    /// Every item of a list that is too long for `message`, such as the joints that were not recognised.
    std::vector<std::string> details;
};

using Findings = std::vector<Finding>;

/// All that is wrong with an input. It is acceptable when there are no refusals.
struct Verdict {
    Findings refusals;
    Findings warnings;

    [[nodiscard]] bool accepted() const { return refusals.empty(); }
};

/// A value, or the verdict that refused its input.
template <typename T>
using Result = std::expected<T, Verdict>;

/// Writes a verdict as a JSON object with the members `accepted`, `refusals` and `warnings`.
[[nodiscard]] std::string to_json(const Verdict& verdict);

}  // namespace meshsmith
