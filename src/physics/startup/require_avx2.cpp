// Jolt's own start-up code already uses the newer instructions, so a check in main would come too late.

#include <unistd.h>

namespace {

void require_avx2(int /*count*/, char** /*arguments*/, char** /*environment*/) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return;
    const char message[] = "meshsmith: physics needs a processor with AVX2, and this one lacks it.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message, sizeof(message) - 1);
    _exit(3);
}

[[gnu::section(".preinit_array"), gnu::used]] void (*const before_libraries)(int, char**, char**) = require_avx2;

}  // namespace
