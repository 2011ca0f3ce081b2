#pragma once

#include "cli/commands.hpp"
#include "import/format.hpp"
#include "meshsmith/convert.hpp"

/// Converting a file that may have to be imported first.
namespace meshsmith::cli {

/// Whether the gate cannot take the format at all.
[[nodiscard]] bool needs_import(import::Format format);

/// Its summary, with its warnings.
[[nodiscard]] Json report_of(const import::Imported& imported);

[[nodiscard]] bool is_imported_glb(ByteView file);

struct Converted {
    Conversion conversion;  ///< Its warnings and its manifest's include the import's.
    std::optional<import::Imported> imported;
    store::FileContent input;  ///< Empty if it was imported.
};

/// What becomes of a GLB that the gate refuses, for a fault that importing would mend.
enum class Mendable { is_refused, is_imported };

/// A failure of the machine is returned too, so that a batch can go on. `on_import` is called if an import begins.
[[nodiscard]] std::expected<Converted, Failure> convert_input(
    const std::string& file, const Arguments& arguments, const Policy& policy, Mendable mendable,
    const Progress& progress, const std::function<void()>& on_import = [] {});

/// Whether a viewer's meshes were made, as an archive needs.
[[nodiscard]] bool is_of_a_model(const Conversion& conversion);
[[nodiscard]] std::unexpected<Verdict> not_a_model();

/// For each file, its name without folder or ending, numbered where names clash in any letter case.
[[nodiscard]] std::vector<std::string> distinct_names(const std::vector<std::string>& files);

}  // namespace meshsmith::cli
