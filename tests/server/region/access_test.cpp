#include <filesystem>

#include "base/base64.hpp"
#include "server/region/fixtures.hpp"
#include "server/region/rate_limit.hpp"

namespace meshsmith::testing::regions {
namespace {

using RegionAccess = ScriptedGrid;

TEST_F(RegionAccess, ABadTicketIsRefusedWithoutTheBodyOrTheGrid) {
    const std::string expired = ticket("Ada", 1000);
    now += 1000;
    const std::string foreign = protocol::sign({"Ada", "Shore", now + 1000}, protocol::new_signing_key());
    for (const std::string& bad : {std::string(), std::string("a.b"), expired, foreign}) {
        RawClient client(new_socket());
        client.connect(region->url());
        // The body never comes, so only an answer to the header can arrive.
        const Response reply =
            client.ask(concat("POST /session/uploads/mesh HTTP/1.1\r\nHost: test\r\nContent-Length: 1000\r\n",
                              "Authorization: Bearer ", bad, "\r\n\r\n"));
        EXPECT_EQ(refusal_in(reply), "401 ticket_refused");
    }
    EXPECT_EQ(calls(), 0);
}

TEST_F(RegionAccess, FollowsTheGridToANewKey) {
    const std::string old = ticket();
    change_key();
    now += 1000;
    EXPECT_EQ(call("POST", url("/session/viewer"), bearer(ticket())).status, 200);
    EXPECT_EQ(call("POST", url("/session/viewer"), bearer(old)).status, 401);
}

TEST_F(RegionAccess, ACapabilityOutlivesTheRegionButNotItsTicket) {
    const std::string path =
        seed_of(region->url(), ticket("Ada", 5000)).substr(region->url().size()) + "/MeshUploadFlag";
    restart_region();
    now += 4999;
    EXPECT_EQ(llsd_in(call("GET", url(path)))["mesh_upload_status"].text(), "valid");
    now += 1;
    EXPECT_EQ(refusal_in(call("GET", url(path))), "404 unknown_capability");
}

TEST_F(RegionAccess, ACapabilityIsNoTicketAndCannotBeForged) {
    const std::string mine = ticket();
    const std::string sealed = seed_of(region->url(), mine).substr(url("/caps/").size());
    EXPECT_THAT(std::string(text_of(decode_base64url(sealed).value())), Not(HasSubstr(mine.substr(0, 12))));
    EXPECT_EQ(call("POST", url("/session/viewer"), bearer(sealed)).status, 401);

    std::vector<std::string> forgeries{mine, "AAAA", sealed.substr(0, 40)};
    for (const std::size_t at : {std::size_t{0}, sealed.size() / 2, sealed.size() - 2})
        forgeries.emplace_back(sealed)[at] = sealed[at] == 'A' ? 'B' : 'A';
    for (const std::string& forged : forgeries)
        EXPECT_EQ(refusal_in(call("GET", url(concat("/caps/", forged, "/MeshUploadFlag")))), "404 unknown_capability");
}

TEST_F(RegionAccess, TheKeyIsPrivateAndADamagedOneStopsTheStart) {
    using std::filesystem::perms;
    const std::string key = scratch.path("region/capabilities.key");
    EXPECT_EQ(std::filesystem::status(key).permissions(), perms::owner_read | perms::owner_write);
    std::filesystem::resize_file(key, 5);
    EXPECT_THAT(region::Region::start(settings).error(), HasSubstr("damaged"));
}

TEST(RegionRate, ABucketHoldsAMinuteAndRefillsEvenly) {
    region::RateLimit limit(3);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(limit.take("Ada", 0), 0);
    EXPECT_EQ(limit.take("Ada", 0), 20);
    EXPECT_EQ(limit.take("Bo", 0), 0);
    EXPECT_EQ(limit.take("Ada", 19'999), 1);
    EXPECT_EQ(limit.take("Ada", 20'001), 0);
    for (int i = 0; i < 3; ++i) EXPECT_EQ(limit.take("Ada", 9'000'000), 0);
    EXPECT_EQ(limit.take("Ada", 9'000'000), 20);
}

TEST(RegionRate, TheTableIsBoundedAndForgetsFullBuckets) {
    region::RateLimit limit(60, 2);
    EXPECT_EQ(limit.take("Ada", 0) + limit.take("Bo", 0), 0);
    EXPECT_GT(limit.take("Cy", 0), 0);
    EXPECT_EQ(limit.take("Cy", 1000), 0);
}

}  // namespace
}  // namespace meshsmith::testing::regions
