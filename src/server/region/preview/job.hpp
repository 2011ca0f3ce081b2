#pragma once

#include "import/request.hpp"
#include "mesh/convert/converted.hpp"
#include "os/child.hpp"

/// What passes between a region and the child that makes a preview for it.
namespace meshsmith::preview {

/// The word that makes the program such a child.
inline constexpr std::string_view child_command = "preview-job";

struct Job {
    std::string name;
    std::vector<std::string> paths;  ///< `paths_fault` finds none in them.
    std::vector<ByteView> files;     ///< One for each path.
    std::string model;               ///< One of the paths.
    Options options;
    std::optional<double> unit;  ///< In metres.
    std::optional<import::Up> up;
    Policy policy;
    bool may_import = false;
    os::ChildLimits limits;
    std::filesystem::path folder;  ///< For the child to make and write the files in, and its parent to remove.
};

[[nodiscard]] Bytes write_job(const Job& job);
/// Its files point into the bytes.
[[nodiscard]] Job read_job(ByteView bytes);

/// The child's notes: that it is importing, or else how many hundredths of the conversion are done.
inline constexpr std::uint8_t importing_note = 255;

/// The child's output: a bundle of `{manifest, refusals, warnings, imported, files}` and the files that it names.
/// `source` is the GLB that was converted. The archives are made here.
[[nodiscard]] Bytes write_result(std::string_view name, ByteView source, bool is_imported, const Converted& conversion);
[[nodiscard]] Bytes write_refusal(const Verdict& verdict);

/// The whole life of the child: it reads a job from standard input, and writes its output. False if it failed.
[[nodiscard]] bool run_as_child();

}  // namespace meshsmith::preview
