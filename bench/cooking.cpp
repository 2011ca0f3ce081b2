// Times `ShapeCache::prepare_static` as it cooks, loads from disk and finds in memory. cooking.py runs it.
// For each collision file it prints a line: hulls, triangles, then the three median times in microseconds.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <span>
#include <stdexcept>

#include "meshsmith/physics.hpp"
#include "os/files.hpp"

namespace {

namespace fs = std::filesystem;
using meshsmith::CollisionSource;
using meshsmith::physics::CacheStatus;
using meshsmith::physics::ShapeCache;

constexpr int rounds = 31;

struct Times {
    std::vector<double> cook;
    std::vector<double> disk;
    std::vector<double> memory;
};

CollisionSource read_source(const fs::path& path) {
    const auto file = meshsmith::os::read_file(path, 1 << 30);
    if (!file) throw std::runtime_error(file.error().message);
    auto source = meshsmith::read_collision(file->bytes);
    if (!source) throw std::runtime_error(path.string() + " is not a collision file");
    return *std::move(source);
}

/// `outcome` is the count that the call must raise, which shows that the time is of what it claims to be.
double microseconds_to_prepare(ShapeCache& cache, const CollisionSource& source, std::uint64_t CacheStatus::* outcome) {
    const std::vector<meshsmith::physics::StaticPart> parts{{source, {}}};
    const auto start = std::chrono::steady_clock::now();
    const auto shape = cache.prepare_static(parts);
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    if (!shape) throw std::runtime_error(shape.error().refusals.front().message);
    if (cache.status().*outcome != 1) throw std::runtime_error("a shape did not come from where it should have");
    return taken.count();
}

/// The three take turns, so that a busy moment slows them alike.
Times times_of(const CollisionSource& source, const fs::path& folder) {
    ShapeCache writer({.folder = folder});
    microseconds_to_prepare(writer, source, &CacheStatus::misses);
    Times times;
    for (int round = 0; round < rounds; ++round) {
        ShapeCache without_folder;
        times.cook.push_back(microseconds_to_prepare(without_folder, source, &CacheStatus::misses));
        ShapeCache fresh({.folder = folder});
        times.disk.push_back(microseconds_to_prepare(fresh, source, &CacheStatus::disk_hits));
        times.memory.push_back(microseconds_to_prepare(fresh, source, &CacheStatus::memory_hits));
    }
    return times;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace

int main(int count, char** words) try {
    if (count < 3) throw std::runtime_error("give an empty folder for the caches, then collision files");
    int number = 0;
    for (const char* path : std::span(words, count).subspan(2)) {
        const CollisionSource source = read_source(path);
        const Times times = times_of(source, fs::path(words[1]) / std::to_string(number++));
        std::printf("%zu %zu %.3f %.3f %.3f\n", source.convex.hulls.size(), source.mesh.triangles.size(),
                    median(times.cook), median(times.disk), median(times.memory));
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
