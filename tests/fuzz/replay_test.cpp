#include <filesystem>

#include "support/programs.hpp"
#include "support/testing.hpp"
#include "targets.hpp"

namespace meshsmith::testing {
namespace {

using std::filesystem::directory_iterator;

// A seed that is refused would leave the fuzzer at the parser's door.
TEST(Fuzzing, EveryTargetAcceptsItsSeeds) {
    const Scratch scratch;
    const Exit written = run_program({"python", source_path("fuzz/seeds.py"), program_path(), scratch.path()});
    ASSERT_EQ(written.status, 0) << written.err;
    for (const fuzz::Target& target : fuzz::targets()) {
        EXPECT_THAT(scratch.list(target.name), Not(IsEmpty()));
        for (const auto& seed : directory_iterator(scratch.path(target.name)))
            EXPECT_TRUE(target.read(read_bytes(seed.path()))) << seed;
    }
}

}  // namespace
}  // namespace meshsmith::testing
