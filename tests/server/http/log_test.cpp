#include "os/log.hpp"

#include <algorithm>
#include <array>

#include "base/json_view.hpp"
#include "server/http/fixtures.hpp"

namespace meshsmith::testing::servers {
namespace {

std::string logged_by(const std::function<void()>& action) {
    os::flush_log();
    ::testing::internal::CaptureStderr();
    os::set_log_level(os::Level::info);
    action();
    os::set_log_level(os::Level::error);
    os::flush_log();
    return ::testing::internal::GetCapturedStderr();
}

TEST(Log, WritesOneLineOfJsonWhateverTheText) {
    const std::string text = logged_by([] {
        os::log(os::Level::debug, "too_fine");
        os::log(os::Level::warning, "upload", {{"name", "a\"\n\xff"}, {"long", std::string(10'000, 'x')}});
    });
    EXPECT_EQ(std::ranges::count(text, '\n'), 1);
    const JsonDocument line = parse_json(text).value();
    EXPECT_THAT(std::string(*line.root["time"].text()), ::testing::MatchesRegex(R"(....-..-..T..:..:..\....Z)"));
    EXPECT_EQ(line.root["level"].text(), "warning");
    EXPECT_EQ(line.root["event"].text(), "upload");
    EXPECT_EQ(line.root["name"].text(), "a\"\n\uFFFD");
}

TEST(Log, ARequestIsOneLineWithNoSecrets) {
    const std::string text = logged_by([] {
        const Site site(
            {{.method = "GET",
              .pattern = "/cap/{token}",
              .admit = [](Request& request) -> std::optional<Response> {
                  request.caller = "ann";
                  return std::nullopt;
              },
              .handle = [](const Request&) { return saying("four"); }},
             {.method = "GET", .pattern = "/healthz", .handle = [](const Request&) { return Response{}; }},
             {.method = "GET", .pattern = "/poll", .handle = [](const Request&) { return Response{204}; }}});
        RawClient client(site);
        client.ask("GET /cap/secret?q=secret HTTP/1.1\r\nAuthorization: Bearer secret\r\n\r\n");
        for (const char* target : {"/healthz", "/poll", "/secret"}) client.ask(get(target));
    });
    EXPECT_EQ(std::ranges::count(text, '\n'), 2);
    EXPECT_THAT(text, HasSubstr(R"("service":"test","method":"GET","route":"/cap/{token}","status":200,"bytes":4,)"));
    EXPECT_THAT(text, HasSubstr(R"("caller":"ann","peer":"127.0.0.1")"));
    EXPECT_THAT(text, Not(HasSubstr("secret")));
}

TEST(Log, LosesNothingAtExit) {
    const auto log_and_exit = [] {
        // Registered first, so it runs after the log's own exit handler.
        std::atexit([] { os::log(os::Level::error, "very_last"); });
        for (int i = 0; i < 1000; ++i) os::log(os::Level::error, "line", {{"number", i}});
        std::exit(0);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(log_and_exit(), ::testing::ExitedWithCode(0),
                ::testing::AllOf(HasSubstr(":999}"), HasSubstr("very_last")));
}

TEST(Log, DoesNotBlockWhenNobodyReadsIt) {
    const auto log_to_a_full_pipe = [] {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0 || dup2(ends[1], STDERR_FILENO) < 0) std::_Exit(1);
        for (int i = 0; i < 100; ++i) os::log(os::Level::error, "line", {{"text", std::string(100'000, 'x')}});
        std::exit(0);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(log_to_a_full_pipe(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace meshsmith::testing::servers
