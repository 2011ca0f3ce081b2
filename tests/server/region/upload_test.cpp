#include "server/region/fixtures.hpp"

namespace meshsmith::testing::regions {
namespace {

struct RegionUpload : ScriptedGrid {
    RegionUpload() {
        script([](const Request&) { return json_response(201, Json::object({{"assetId", some_id}})); });
    }

    Response upload(std::string_view query, std::string_view file = "glTF", std::string user = "Ada") {
        return call("POST", url(concat("/session/uploads/mesh", query)), bearer(ticket(std::move(user))), file);
    }
};

TEST_F(RegionUpload, TheFileTheTicketAndTheOptionsGoToTheGridAsTheyCame) {
    const Response reply = upload("?name=%22Chair%22%0D%0A&maxHulls=8&collision=&skipTextures=true");
    EXPECT_EQ(reply.status, 201);
    EXPECT_EQ(header_of(reply, "Location"), url(concat("/session/assets/", some_id)));
    const Request sent = last_call();
    const Bundle bundle = read_bundle(sent.body.bytes).value();
    EXPECT_EQ(bundle.head.root["name"].text(), "\"Chair\"\r\n");
    EXPECT_EQ(bundle.head.root["options"].copy().compact(), R"({"maxHulls":"8","skipTextures":"true"})");
    EXPECT_EQ(text_of(bundle.files.at(0)), "glTF");
    EXPECT_EQ(find(sent.headers, "Meshsmith-Ticket"), ticket());
}

TEST_F(RegionUpload, AQueryThatCannotBeTakenAsGivenIsRefused) {
    for (const std::string& query :
         std::vector<std::string>{"?max_hulls=8", "?size=1&size=2", "?name=%FF", "?name=" + std::string(256, 'a')})
        EXPECT_EQ(refusal_in(upload(query)), "400 invalid_option") << query;
    EXPECT_EQ(calls(), 0);
}

TEST_F(RegionUpload, TheBodyLimitFollowsThePolicy) {
    set_policy({.max_file_bytes = 4});
    EXPECT_EQ(upload("", "1234").status, 201);
    const Response reply = upload("", "12345");
    EXPECT_EQ(reply.status, 413);
    EXPECT_EQ(json_in(reply).root["refusals"].items().at(0)["code"].text(), "file_too_large");
    EXPECT_EQ(calls(), 1);
}

TEST_F(RegionUpload, EachUserHasARate) {
    settings.uploads_a_minute = 2;
    restart_region();
    for (int i = 0; i < 2; ++i) EXPECT_EQ(upload("").status, 201);
    const Response reply = upload("");
    EXPECT_EQ(refusal_in(reply), "429 rate_limited");
    EXPECT_EQ(header_of(reply, "Retry-After"), "30");
    EXPECT_EQ(upload("", "glTF", "Bo").status, 201);
    now += 30'000;
    EXPECT_EQ(upload("").status, 201);
}

TEST_F(RegionUpload, TheClientGetsItsOwnProblemsAndNotTheRegions) {
    const auto relayed = [&](int status, const char* code) {
        script([=](const Request&) { return problem(status, code, "Why."); });
        return refusal_in(upload(""));
    };
    EXPECT_EQ(relayed(422, "refused"), "422 refused");
    EXPECT_EQ(relayed(413, "quota_exceeded"), "413 quota_exceeded");
    EXPECT_EQ(relayed(401, "ticket_refused"), "401 ticket_refused");
    EXPECT_EQ(relayed(401, "credential_refused"), "503 grid_unavailable");
    EXPECT_EQ(relayed(500, "internal"), "503 grid_unavailable");
    EXPECT_EQ(relayed(503, "busy"), "503 region_busy");
}

}  // namespace
}  // namespace meshsmith::testing::regions
