// Reads a request on standard input, and writes its outcome on standard output. Only meshsmith runs it.

#include <cstdio>

#include <unistd.h>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/pipeline.hpp"
#include "os/child.hpp"
#include "os/descriptor.hpp"

namespace meshsmith::import {
namespace {

Result<Imported> answer(ByteView request) try {
    return import_file(read_request(request));
} catch (const std::exception& failure) {
    return refused({.code = Code::import_failed,
                    .message = concat("The reader failed on this file: ", failure.what(), "."),
                    .remedy = "Export the model again from its own program, as glTF Binary (.glb) if it can."});
}

}  // namespace
}  // namespace meshsmith::import

int main() try {
    using namespace meshsmith;
    os::become_expendable();
    const std::optional<Bytes> request = isatty(STDIN_FILENO) ? std::nullopt : os::Descriptor(STDIN_FILENO).read_all();
    if (!request || request->empty()) {
        std::fputs("This program is a part of meshsmith. Run `meshsmith import`.\n", stderr);
        return 2;
    }
    // A library that prints must not spoil the outcome.
    const os::Descriptor outcome(dup(STDOUT_FILENO));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return outcome.write_all(import::write_outcome(import::answer(*request))) ? 0 : 3;
} catch (...) {
    return 3;
}
