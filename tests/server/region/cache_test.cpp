#include "server/region/cache.hpp"

#include <future>

#include "server/region/fixtures.hpp"

namespace meshsmith::testing::regions {
namespace {

struct RegionCache : ScriptedGrid {
    std::string asset = concat("/session/assets/", some_id);

    void store(const std::string& body, const std::string& owner = "") {
        script([=](const Request& request) { return stored(request, body, owner); });
    }

    /// The grid takes requests, and answers none until the promise is kept or dropped.
    [[nodiscard]] std::promise<void> hang() {
        std::promise<void> release;
        script([released = release.get_future().share()](const Request& request) {
            released.wait();
            return stored(request, "late");
        });
        return release;
    }
};

TEST_F(RegionCache, AModernFormIsConfirmedEachTimeAndDroppedOnceGone) {
    store("one");
    const Response first = get_as("Ada", asset);
    EXPECT_EQ(text_in(first), "one");
    EXPECT_EQ(header_of(first, "Content-Type"), "model/gltf-binary");
    EXPECT_EQ(text_in(get_as("Ada", asset + ".png")), "one");
    EXPECT_EQ(find(last_call().headers, "If-None-Match"), header_of(first, "ETag"));
    store("two");
    EXPECT_EQ(text_in(get_as("Ada", asset)), "two");

    script([](const Request&) { return problem(404, "not_found", "Collected."); });
    EXPECT_EQ(refusal_in(get_as("Ada", asset)), "404 not_found");
    stop_grid();
    EXPECT_EQ(refusal_in(get_as("Ada", asset)), "503 grid_unavailable");
}

TEST_F(RegionCache, AViewerAssetIsFreshForASecond) {
    store("mesh");
    const std::string mesh = concat(seed(), "/ViewerAsset/?mesh_id=", some_id);
    for (const auto& [later, expected_calls] : {std::pair{0, 1}, {999, 1}, {1, 2}, {999, 2}}) {
        now += later;
        EXPECT_EQ(text_in(call("GET", mesh)), "mesh");
        EXPECT_EQ(calls(), expected_calls);
    }
}

TEST_F(RegionCache, ReadsGoOnWhileTheGridFailsButOnlyForTheOwner) {
    store("private", "Ada Löv");
    EXPECT_EQ(text_in(get_as("Ada Löv", asset)), "private");
    script([](const Request&) { return problem(403, "not_yours", "No."); });
    EXPECT_EQ(refusal_in(get_as("Bo", asset)), "403 not_yours");

    for (const Response& trouble :
         {problem(500, "internal", "Oops."), problem(403, "credential_refused", "Revoked."), Response{.status = 404}}) {
        script([=](const Request&) { return trouble; });
        EXPECT_EQ(text_in(get_as("Ada Löv", asset)), "private");
        EXPECT_EQ(refusal_in(get_as("Bo", asset)), "503 grid_unavailable");
    }
    stop_grid();
    EXPECT_EQ(text_in(get_as("Ada Löv", asset)), "private");
    EXPECT_EQ(header_of(get_as("Bo", asset), "Retry-After"), "5");
}

TEST_F(RegionCache, ABodyUnlikeItsChecksumIsNeitherServedNorKept) {
    script([](const Request& request) {
        return Response{.headers = stored(request, "sound").headers, .body = body_of("sounD")};
    });
    EXPECT_EQ(refusal_in(get_as("Ada", asset)), "503 grid_unavailable");
    store("sound");
    EXPECT_EQ(text_in(get_as("Ada", asset)), "sound");
}

TEST_F(RegionCache, ASilentGridIsLeftAloneForAMoment) {
    store("held");
    EXPECT_EQ(text_in(get_as("Ada", asset)), "held");
    auto release = hang();
    for (int i = 0; i < 3; ++i) EXPECT_EQ(text_in(get_as("Ada", asset)), "held");
    EXPECT_EQ(calls(), 2);
    release.set_value();
    now += 2000;
    EXPECT_EQ(text_in(get_as("Ada", asset)), "late");
}

TEST_F(RegionCache, ASilentGridCannotUseUpThePool) {
    settings.limits.handlers = 4;
    restart_region();
    store("held");
    EXPECT_EQ(text_in(get_as("Ada", asset)), "held");

    std::vector<std::future<Response>> stuck;
    auto release = hang();
    for (const char* tail : {"", "/model"})
        stuck.push_back(std::async(std::launch::async,
                                   [&, tail] { return get_as("Ada", concat("/session/items/", some_id, tail)); }));
    stuck.push_back(std::async(std::launch::async, [&] { return get_as("Ada", asset + "/renditions"); }));
    ASSERT_TRUE(eventually([&] { return calls() == 4; }));
    EXPECT_EQ(refusal_in(get_as("Ada", concat("/session/assets/", other_id))), "503 region_busy");
    EXPECT_EQ(text_in(get_as("Ada", asset)), "held");
    release.set_value();
    for (auto& reply : stuck) EXPECT_EQ(text_in(reply.get()), "late");
}

TEST_F(RegionCache, ViewersThatMissTogetherShareOneFetch) {
    const std::string mesh = concat(seed(), "/ViewerAsset/?mesh_id=", some_id);
    std::vector<std::future<Response>> replies(8);
    auto release = hang();
    for (auto& reply : replies) reply = std::async(std::launch::async, [&] { return call("GET", mesh); });
    ASSERT_TRUE(eventually([&] { return calls() > 0; }));
    release.set_value();
    for (auto& reply : replies) EXPECT_EQ(text_in(reply.get()), "late");
    EXPECT_EQ(calls(), 1);
}

TEST_F(RegionCache, AModernClientIsHeldOnlyWhileAWorkerIsBusy) {
    script([this](const Request& request) { return calls() < 3 ? not_yet(true) : stored(request, "made"); });
    EXPECT_EQ(text_in(get_as("Ada", asset)), "made");

    script([](const Request&) { return not_yet(false); });
    const Response reply = get_as("Ada", concat("/session/items/", some_id, "/model"));
    EXPECT_EQ(refusal_in(reply), "503 not_yet");
    EXPECT_EQ(header_of(reply, "Retry-After"), "1");
    EXPECT_EQ(calls(), 4);

    script([](const Request&) { return not_yet(true); });
    EXPECT_EQ(refusal_in(get_as("Ada", concat("/session/assets/", other_id))), "503 not_yet");
}

TEST_F(RegionCache, OnlyAUuidReachesTheGrid) {
    EXPECT_EQ(refusal_in(get_as("Ada", "/session/assets/..%2Fsettings")), "404 not_found");
    EXPECT_EQ(calls(), 0);
}

TEST(RegionCacheRoom, TheLeastRecentlyUsedMakeRoom) {
    const auto of_size = [](std::size_t bytes) { return region::CachedResource{{.body = body_of(Bytes(bytes))}}; };
    region::Cache cache(25'000);
    cache.keep("a", of_size(10'000));
    cache.keep("b", of_size(10'000));
    EXPECT_TRUE(cache.find("a"));
    cache.keep("c", of_size(10'000));
    cache.keep("too large", of_size(25'001));
    EXPECT_TRUE(cache.find("a") && cache.find("c"));
    EXPECT_FALSE(cache.find("b") || cache.find("too large"));
    cache.keep("a", of_size(1));
    cache.drop("a");
    cache.drop("c");
    EXPECT_EQ(cache.bytes(), 0);
}

}  // namespace
}  // namespace meshsmith::testing::regions
