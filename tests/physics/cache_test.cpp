#include <filesystem>
#include <thread>

#include "base/bytes.hpp"
#include "physics/fixtures.hpp"
#include "support/programs.hpp"

namespace meshsmith::physics::testing {
namespace {

namespace fs = std::filesystem;
using meshsmith::testing::read_bytes;
using meshsmith::testing::Scratch;

/// Each has an entry of the same size, and is known by the height of its top: `metres`, in `top_of`.
CollisionSource block(int metres) {
    return {.convex = {.hulls = {corners({-0.5, -0.5, -0.5}, {0.5, 0.5, static_cast<float>(metres) / 100})}}};
}

double top_of(ShapeCache& cache, const CollisionSource& source) {
    World world = must(World::create({.ground_height = -50, .max_bodies = 1, .max_contacts = 16}));
    must(world.add(must(cache.prepare_static({{source, {.scale = {1, 1, 100}}}})), {}));
    return must(world.cast_ray({.origin = {0.1, 0.2, 60}, .direction = {0, 0, -1}, .distance = 200}))->position.z;
}

/// Memory hits, disk hits, misses and rebuilt.
std::array<std::uint64_t, 4> counts(const ShapeCache& cache) {
    const CacheStatus status = cache.status();
    return {status.memory_hits, status.disk_hits, status.misses, status.rebuilt};
}

TEST(PhysicsCache, CooksOnceForEveryScalePoseAndMotion) {
    ShapeCache cache;
    const CollisionSource copy{.convex = doorway().convex};
    must(cache.prepare_static({{doorway(), {}}, {doorway(), {.position = {1, 2, 3}}}}));
    must(cache.prepare_static({{copy, {.scale = {0.01, 64, 3}}}}));
    must(cache.prepare_dynamic({{copy.convex, {.rotation = quarter_turn}}}));
    EXPECT_THAT(counts(cache), ElementsAre(2, 0, 1, 0));

    // The same hull, with and without triangles.
    EXPECT_NEAR(top_of(cache, hull_box()), 50, 1e-3);
    EXPECT_NEAR(top_of(cache, sheet(2)), 0, 1e-3);
}

TEST(PhysicsCache, AnotherCacheLoadsWhatOneCooked) {
    const Scratch scratch;
    const CacheOptions options{.folder = scratch.path("made/here")};
    ShapeCache first(options);
    top_of(first, sheet(5));
    const DynamicShape cooked = must(first.prepare_dynamic({{corner().convex, {}}, {doorway().convex, {}}}));

    ShapeCache second(options);
    EXPECT_EQ(second.status().disk_bytes, first.status().disk_bytes);
    EXPECT_NEAR(top_of(second, sheet(5)), 0, 1e-3);
    const DynamicShape loaded = must(second.prepare_dynamic({{corner().convex, {}}, {doorway().convex, {}}}));
    EXPECT_EQ(loaded.center_of_mass(), cooked.center_of_mass());
    EXPECT_THAT(counts(second), ElementsAre(0, 3, 0, 0));

    ShapeCache stricter({.folder = options.folder, .limits = {.hulls = 2}});
    EXPECT_THAT(refusals(stricter.prepare_static({{doorway(), {}}})), ElementsAre("collision_too_large"));
}

TEST(PhysicsCache, RebuildsAnEntryThatIsDamagedInAnyWay) {
    const Scratch scratch;
    ShapeCache other({.folder = scratch.path("other")});
    top_of(other, block(9));
    ShapeCache cache({.folder = scratch.path("cache"), .memory_bytes = 0});
    top_of(cache, block(3));
    const std::string name = "cache/" + scratch.list("cache").at(0);
    const Bytes whole = read_bytes(scratch.path(name));

    std::vector<Bytes> damaged{{}, whole, read_bytes(scratch.path("other/" + scratch.list("other").at(0)))};
    damaged[1].push_back(0);
    for (std::size_t at = 1; at < whole.size(); at += 37) {
        damaged.emplace_back(whole.data(), whole.data() + at);
        damaged.emplace_back(whole)[at] ^= 0x40;
    }
    for (const Bytes& bytes : damaged) {
        fs::remove(scratch.path(name));
        scratch.write(name, bytes);
        EXPECT_NEAR(top_of(cache, block(3)), 3, 1e-3);
    }
    EXPECT_THAT(counts(cache), ElementsAre(0, 0, 1, damaged.size()));

    top_of(cache, block(3));
    fs::remove_all(scratch.path("cache"));
    EXPECT_NEAR(top_of(cache, block(3)), 3, 1e-3);
    EXPECT_THAT(counts(cache), ElementsAre(0, 1, 2, damaged.size()));
    EXPECT_EQ(read_bytes(scratch.path(name)), whole);
}

TEST(PhysicsCache, MemoryKeepsWhatWasUsedLast) {
    ShapeCache measure;
    top_of(measure, block(1));
    const std::uint64_t each = measure.status().memory_bytes;
    ShapeCache cache({.memory_bytes = 2 * each});
    for (const int height : {1, 2, 1, 3, 1, 2}) top_of(cache, block(height));

    EXPECT_THAT(counts(cache), ElementsAre(2, 0, 4, 0));
    EXPECT_EQ(cache.status().memory_bytes, 2 * each);
}

TEST(PhysicsCache, DiskEvictsItsOwnStalestFilesAndNoOthers) {
    const Scratch scratch;
    ShapeCache unbounded({.folder = scratch.path()});
    for (const int height : {1, 2}) top_of(unbounded, block(height));
    const std::uint64_t each = unbounded.status().disk_bytes / 2;
    const std::string hash(64, 'a');
    const std::vector<std::string> strangers{"notes.cooked", hash, hash + ".cooked.bak", hash + ".x.draft"};
    for (const std::string& name : strangers) scratch.write(name, Bytes(10 * each));
    const std::string abandoned = scratch.write(hash + ".cooked.123.draft", Bytes(each / 4));
    const auto now = fs::file_time_type::clock::now();
    for (const std::string& name : scratch.list()) fs::last_write_time(scratch.path(name), now - std::chrono::hours(1));
    fs::last_write_time(abandoned, now - std::chrono::hours(2));

    ShapeCache cache({.folder = scratch.path(), .memory_bytes = 0, .disk_bytes = each * 5 / 2});
    for (const int height : {1, 3, 1, 3}) top_of(cache, block(height));

    EXPECT_THAT(counts(cache), ElementsAre(0, 3, 1, 0));
    EXPECT_EQ(cache.status().disk_bytes, 2 * each);
    EXPECT_EQ(scratch.list().size(), strangers.size() + 2);
    EXPECT_THAT(scratch.list(), ::testing::IsSupersetOf(strangers));
}

TEST(PhysicsCache, AnUnwritableFolderLeavesMemoryAndSaysSo) {
    // A file in the way stops root too, which permissions would not.
    const Scratch scratch;
    const std::string obstacle = scratch.write("file", bytes_of("in the way"));
    ShapeCache cache({.folder = scratch.path("file/cache")});
    EXPECT_THAT(cache.status().disk_problem, HasSubstr("file/cache"));

    for (int time = 0; time < 2; ++time) EXPECT_NEAR(top_of(cache, block(4)), 4, 1e-3);
    EXPECT_THAT(counts(cache), ElementsAre(1, 0, 1, 0));
    EXPECT_THAT(cache.status().disk_problem, HasSubstr("file/cache"));

    fs::remove(obstacle);
    top_of(cache, block(5));
    EXPECT_EQ(cache.status().disk_problem, "");
}

TEST(PhysicsCache, ThreadsAndCachesShareAFolderWithoutSeeingHalfAnEntry) {
    // The bounds hold only a few entries, so writing, reading and evicting all overlap.
    const Scratch scratch;
    const CacheOptions options{.folder = scratch.path(), .memory_bytes = 3000, .disk_bytes = 6000};
    std::array<ShapeCache, 2> caches{ShapeCache(options), ShapeCache(options)};
    std::vector<std::jthread> threads(4);
    for (int thread = 0; thread < 4; ++thread) {
        threads[thread] = std::jthread([&caches, thread] {
            for (int i = 0; i < 60; ++i) {
                const int height = i * (thread + 1) % 11;
                EXPECT_NEAR(top_of(caches[thread % 2], block(height)), height, 1e-3);
            }
        });
    }
    threads.clear();

    for (const ShapeCache& cache : caches) {
        const auto [memory_hits, disk_hits, misses, rebuilt] = counts(cache);
        EXPECT_EQ(memory_hits + disk_hits + misses, 120U);
        EXPECT_EQ(rebuilt, 0U);
    }
    EXPECT_THAT(scratch.list(), ::testing::Each(::testing::EndsWith(".cooked")));
}

}  // namespace
}  // namespace meshsmith::physics::testing
