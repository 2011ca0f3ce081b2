// Reads a request on standard input, and writes its answer on standard output. Only meshsmith runs it.

#include <cstdio>

#include <unistd.h>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/pipeline.hpp"
#include "os/child.hpp"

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

int main() {
    using namespace meshsmith;
    // meshsmith hands over its request as a file, in which one can seek, unlike in a terminal or a pipe.
    if (lseek(STDIN_FILENO, 0, SEEK_END) <= 0) {
        std::fputs("This program is a part of meshsmith. Run `meshsmith import`.\n", stderr);
        return 2;
    }
    os::answer_parent([](ByteView request) { return os::ChildAnswer{import::write_answer(import::answer(request))}; });
}
