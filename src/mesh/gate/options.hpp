#pragma once

#include <span>
#include <variant>

#include "base/json_view.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/options.hpp"

/// The table of a conversion's options. The command's flags, an upload's query, the stored JSON, OpenAPI,
/// `/capabilities` and the page's form are all made from it.
namespace meshsmith {

inline constexpr double max_lod_pixels = 64;

struct OptionRange {
    double least = 0;
    double most = 0;
    bool powers_of_two = false;
};

struct Option {
    std::string_view key;  ///< The option's name in JSON and queries. `flag_of` gives its flag.
    std::variant<bool Options::*, std::uint32_t Options::*, std::optional<double> Options::*,
                 std::optional<int> Options::*, Collision Options::*, Rig Options::*, Target Options::*,
                 Parts Options::*, JointMap Options::*>
        member;
    std::string_view label;        ///< The text beside the option's field on the page.
    std::string_view help;         ///< One sentence, without its choices or its default.
    std::string_view value_name;   ///< What `--help` calls its value. Empty for a switch.
    OptionRange range;             ///< The values that a numeric option may take.
    std::string_view when_absent;  ///< What happens without the option, if its default is to have no value.
    bool is_common = false;        ///< The page shows it without being asked for more options.

    /// Whether the value is a JSON document, which the command reads from a file and a query carries whole.
    [[nodiscard]] bool is_document() const { return std::holds_alternative<JointMap Options::*>(member); }
};

[[nodiscard]] std::span<const Option> option_table();

/// The option with this key, or null if there is none.
[[nodiscard]] const Option* find_option(std::string_view key);

/// The option's help, with its choices and its default.
[[nodiscard]] std::string full_help(const Option& option);

/// Sets one option from text. If the text is not such a value, it returns what to give instead, such as "a number".
/// The range is left to `check_options`.
[[nodiscard]] std::optional<std::string> set_option(const Option& option, std::string_view text, Options& options);

/// How a message names an option: "--max-hulls", or "maxHulls".
enum class OptionSpelling { flag, key };

/// A refusal for each option that is out of range, or that cannot go with another.
[[nodiscard]] Findings check_options(const Options& options, OptionSpelling spelling = OptionSpelling::flag);

[[nodiscard]] Json json_of(const Options& options);

/// Reads what `json_of` wrote, or the same values as text, and checks them. What is left out keeps its default.
[[nodiscard]] Result<Options> parse_options(JsonView json);

/// A JSON Schema for each option, by its key. Beside the standard keywords, `x-flag` is its flag, `x-labels` names its
/// choices for people, `x-whenAbsent` is `when_absent`, and `x-common` is `is_common`.
[[nodiscard]] Json option_schemas();

}  // namespace meshsmith
