#include "import/launch.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

std::string_view other_remedy(os::Ending ending) {
    if (ending == os::Ending::out_of_time) return " If it is only very large, raise --import-seconds.";
    return ending == os::Ending::out_of_memory ? " If it is only very large, raise --import-memory-mib." : "";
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
    if (child.ending == Ending::exited && child.number == 0)
        if (auto answer = read_answer(child.output)) return std::move(*answer);
    return refused({.code = Code::import_failed,
                    .message = describe_failure(child, limits, "Reading the file"),
                    .remedy = concat("Export the model again from its own program, as glTF Binary (.glb) if it can.",
                                     other_remedy(child.ending))});
}

}  // namespace meshsmith::import
