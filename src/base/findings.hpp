#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json_view.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith {

/// What other code needs to know about a kind of finding. meshsmith/codes.inc gives each code's traits.
enum class CodeTrait : unsigned {
    none = 0,
    import_repairs = 1,  ///< Importing a GLB repairs what it was refused for.
    about_rig = 2,       ///< The refusal is of the rig alone, so the model would pass as a static one.
    from_importer = 4,   ///< Only the importer reports the finding, and never the gate.
};

[[nodiscard]] bool has_trait(Code code, CodeTrait trait);
[[nodiscard]] std::vector<Code> all_codes();

/// Adds a finding. A hostile file can hold millions of faults, so past 100 of one code the rest
/// are only counted, in a single `more_findings` entry.
void report(Findings& findings, Finding finding);

/// Adds one finding for all of `places`, which it names and counts, or adds nothing if there are none.
void report_places(Findings& findings, Code code, std::span<const std::string> places, std::string_view message,
                   std::string_view remedy = {});

/// A finding about a count that is too high. Its message is `fact`, followed by "; the limit is" and the limit.
[[nodiscard]] Finding over_limit(Code code, std::string_view fact, std::uint64_t found, std::uint64_t limit,
                                 std::string where, std::string_view remedy);

/// A failed result with this one refusal.
[[nodiscard]] std::unexpected<Verdict> refused(Finding refusal);

/// An option's flag on the command line: "--max-hulls" for "maxHulls".
[[nodiscard]] std::string flag_of(std::string_view option);

/// A remedy that names options. It is written as text and `Fix`es in turn, and each `Fix` reads as its flag:
/// `Remedy("Export one armature, or use ", Fix{"rig", "static"}, ".")`.
struct Remedy {
    template <typename... Parts>
    explicit Remedy(const Parts&... parts) {
        (add(parts), ...);
    }

    void add(std::string_view words);
    void add(const Fix& fix);

    std::string text;
    std::vector<Fix> fixes;
};

[[nodiscard]] Finding with_remedy(Finding finding, Remedy remedy);

/// A finding's `where`: `"Seat" (/meshes/2)`, or the pointer alone for something without a name.
[[nodiscard]] std::string place(std::string_view name, std::string_view pointer);

/// A count as a finding's `found` or `limit`.
[[nodiscard]] inline Figure figure(std::uint64_t number) {
    return static_cast<double>(number);
}

[[nodiscard]] Json json_of(const Findings& findings);
[[nodiscard]] Json json_of(const Verdict& verdict);

/// Reads what `json_of` wrote. A finding whose code this release does not have is left out.
[[nodiscard]] Findings read_findings(JsonView list);

/// The form of `read_findings` that `json_fields` calls for a field.
void read_json(JsonView list, Findings& findings);

}  // namespace meshsmith
