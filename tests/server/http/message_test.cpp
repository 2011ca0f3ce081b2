#include "server/http/fixtures.hpp"

namespace meshsmith::testing::servers {
namespace {

TEST(HttpMessage, ABearerIsFoundInAnyLetterCase) {
    EXPECT_EQ(bearer_of({.headers = {{"authorization", "bEARER  abc"}}}), "abc");
    EXPECT_EQ(bearer_of({.headers = {{"Authorization", "Basic abcdef"}}}), "");
    EXPECT_EQ(bearer_of({.headers = {{"Authorization", "Bearer"}}}), "");
    EXPECT_EQ(bearer_of({}), "");
}

TEST(HttpMessage, AProblemCarriesItsCodeAndMore) {
    const Response response = problem(401, "no_ticket", "Log in.", {{"limit", 3}});
    EXPECT_EQ(text_in(response),
              R"({"title":"Unauthorized","status":401,"code":"no_ticket","detail":"Log in.","limit":3})");
    EXPECT_EQ(find(response.headers, "WWW-Authenticate"), "Bearer");
}

TEST(HttpMessage, RetryAfterStaysWithinWhatAViewerObeys) {
    EXPECT_EQ(find(try_later("busy", "Wait.", 0).headers, "Retry-After"), "1");
    EXPECT_EQ(find(try_later("busy", "Wait.", 30).headers, "Retry-After"), "29");
}

TEST(HttpMessage, OnlyUnreservedCharactersGoUnencoded) {
    EXPECT_EQ(url_encoded("aZ9-._~ /+%\xc3\xa9"), "aZ9-._~%20%2F%2B%25%C3%A9");
}

TEST(HttpMessage, DecodingKeepsEveryByteAndRefusesABrokenEscape) {
    EXPECT_EQ(url_decoded("a%00%c3%A9+%2541"), std::string("a\0\xc3\xa9+%41", 8));
    for (const char* broken : {"%", "a%4", "%zz", "%%41", "%41%"}) EXPECT_FALSE(url_decoded(broken)) << broken;
}

TEST(HttpMetrics, AreWrittenAsPrometheusReadsThem) {
    Metrics metrics;
    metrics.count("jobs_total", {{"kind", "a\"b\\\n"}});
    metrics.count("jobs_total", {{"kind", "a\"b\\\n"}}, 2);
    metrics.set_gauge("bytes", {}, 5);
    metrics.set_gauge("bytes", {}, 1e10);
    for (const double seconds : {0.25, 0.5, 1000.0}) metrics.observe_seconds("wait_seconds", {}, seconds);

    const std::string text = text_in(metrics.response());

    for (const char* line :
         {"# TYPE meshsmith_jobs_total counter", R"(meshsmith_jobs_total{kind="a\"b\\\n"} 3)",
          "meshsmith_bytes 10000000000", R"(meshsmith_wait_seconds_bucket{le="0.1"} 0)",
          R"(meshsmith_wait_seconds_bucket{le="0.25"} 1)", R"(meshsmith_wait_seconds_bucket{le="300"} 2)",
          R"(meshsmith_wait_seconds_bucket{le="+Inf"} 3)", "meshsmith_wait_seconds_sum 1000.75",
          "meshsmith_wait_seconds_count 3"})
        EXPECT_THAT(text, HasSubstr(concat(line, "\n")));
}

}  // namespace
}  // namespace meshsmith::testing::servers
