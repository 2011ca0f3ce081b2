#include "import/launch.hpp"

#include <cstring>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

std::unexpected<Verdict> failure(std::string message, std::string_view other_remedy = "") {
    return refused({.code = Code::import_failed,
                    .message = std::move(message),
                    .remedy = concat("Export the model again from its own program, as glTF Binary (.glb) if it can.",
                                     other_remedy)});
}

}  // namespace

std::filesystem::path importer_path() {
    return os::program_beside_this_one("meshsmith-importer");
}

Result<Imported> run_importer(const Request& request, const os::ChildLimits& limits, std::vector<std::string> command) {
    using os::Ending;
    const std::string program = command.front();
    const os::ChildOutcome child = run_child(std::move(command), write_request(request), limits, [] { return false; });
    if (child.ending == Ending::not_started)
        throw std::system_error(child.number, std::generic_category(),
                                concat("meshsmith needs ", program, " beside it"));
    if (child.ending == Ending::out_of_time)
        return failure(concat("Reading the file took longer than ",
                              rounded(static_cast<double>(limits.time.count()) / 1000), " s."),
                       " If it is only very large, raise --import-seconds.");
    if (child.ending == Ending::out_of_memory)
        return failure(
            concat("Reading the file took more than ", grouped(limits.memory_bytes >> 20), " MiB of memory."),
            " If it is only very large, raise --import-memory-mib.");
    if (child.ending == Ending::signalled)
        return failure(
            concat("The reader crashed on this file (", strsignal(child.number), "). The file may be damaged."));
    if (auto outcome = child.number == 0 ? read_outcome(child.output) : std::nullopt) return std::move(*outcome);
    return failure(concat("The reader failed on this file, with status ", child.number, "."));
}

}  // namespace meshsmith::import
