#include "os/http/client.hpp"

#include <atomic>
#include <set>
#include <thread>

#include <fcntl.h>

#include "server/http/fixtures.hpp"

namespace meshsmith::testing::servers {
namespace {

std::set<int> inheritable_descriptors() {
    std::set<int> found;
    for (int number = 0; number < 1024; ++number)
        if (fcntl(number, F_GETFD) == 0) found.insert(number);
    return found;
}

Route silent_route(std::atomic<bool>& has_begun) {
    return {.method = "GET", .pattern = "/silent", .handle = [&](const Request& request) {
                has_begun = true;
                EXPECT_TRUE(eventually(request.is_abandoned));
                return Response{};
            }};
}

TEST(HttpClient, SendsABodyInPiecesAndKeepsItsConnection) {
    const Site site;
    Client client;
    const std::string large = varied_text(3 << 20);
    const std::string url = site.server.url();
    const auto echoed = client.send(
        {.method = "PUT", .url = url + "/echo", .body = {bytes_of("a"), {}, bytes_of(large), bytes_of("z")}});
    EXPECT_TRUE(text_in(echoed.value()) == concat("a", large, "z"));
    EXPECT_EQ(find(client.send({.method = "HEAD", .url = url + "/say/four"}).value().headers, "content-length"), "4");
    EXPECT_EQ(client.send({.method = "PUT", .url = url + "/echo"}).value().status, 200);
    EXPECT_EQ(client.send({.url = url + "/nowhere"}).value().status, 404);
    EXPECT_THAT(site.figures(), HasSubstr("connections{service=\"test\"} 1\n"));
}

TEST(HttpClient, SendsOnlyTheHeadersThatItShould) {
    const Site site(
        {{.method = "POST", .pattern = "/headers", .max_body = 4 << 20, .handle = [](const Request& request) {
              EXPECT_EQ(find(request.headers, "Name"), "a  Evil: 1");
              EXPECT_EQ(find(request.headers, "Empty"), "");
              for (const char* name : {"Evil", "Expect", "Content-Type"})
                  EXPECT_FALSE(find(request.headers, name)) << name;
              return Response{};
          }}});
    const Bytes body(1 << 20);  // The most that is sent without asking first.
    const auto response = Client().send({.method = "POST",
                                         .url = site.server.url() + "/headers",
                                         .headers = {{"Name", "a\r\nEvil: 1"}, {"Empty", ""}},
                                         .body = {body}});
    EXPECT_EQ(response.value().status, 200);
}

TEST(HttpClient, AsksBeforeItSendsALargeBody) {
    const Site site({{.method = "PUT", .pattern = "/large", .max_body = 4 << 20, .handle = [](const Request& request) {
                          return saying(std::string(find(request.headers, "Expect").value_or("nothing")));
                      }}});
    const Bytes body((1 << 20) + 1);
    const auto response = Client().send({.method = "PUT", .url = site.server.url() + "/large", .body = {body}});
    EXPECT_EQ(response.transform(text_in), "100-continue");
}

TEST(HttpClient, IsSharedBetweenThreads) {
    const Site site;
    Client client;
    std::vector<std::jthread> threads(8);
    for (std::size_t t = 0; t < threads.size(); ++t)
        threads[t] = std::jthread([&, t] {
            for (int i = 0; i < 50; ++i) {
                const std::string word = concat(t, "-", i);
                EXPECT_EQ(client.send({.url = concat(site.server.url(), "/say/", word)}).transform(text_in), word);
            }
        });
}

TEST(HttpClient, ReturnsARefusalThatComesBeforeTheBodyIsSent) {
    const Bytes body(65 << 20);
    // With no patience the server hangs up on the body instead of draining it.
    for (const auto patience : {20'000ms, 0ms}) {
        const Site site({}, {.patience = patience});
        const auto response = Client().send({.method = "PUT", .url = site.server.url() + "/echo", .body = {body}});
        EXPECT_EQ(response.transform(refusal_in), "413 body_too_large") << response.error_or("");
    }
}

TEST(HttpClient, OutlivesARestartOfItsServer) {
    Site first;
    Client client;
    const Call call{.method = "PUT", .url = first.server.url() + "/echo", .body = {bytes_of("again")}};
    EXPECT_TRUE(client.send(call));
    first.server.stop();
    const Site second({}, {}, first.server.url().substr(std::string("http://").size()));
    EXPECT_EQ(client.send(call).transform(text_in), "again");
}

TEST(HttpClient, SaysWhyThereIsNoResponseWithoutQuotingTheUrl) {
    std::atomic<bool> has_begun = false;
    Site site({silent_route(has_begun)});
    Client client;
    const auto failure = [&](const Call& call) { return client.send(call).error_or("no failure"); };
    const std::string url = site.server.url();

    EXPECT_THAT(failure({.url = url + "/silent", .is_cancelled = [&] { return has_begun.load(); }}),
                HasSubstr("cancelled"));
    EXPECT_THAT(failure({.url = url + "/silent", .silence = 200ms}), HasSubstr("silent"));
    EXPECT_THAT(failure({.url = url + "/say/four", .max_reply_bytes = 3}), HasSubstr("limit of 3 bytes"));
    EXPECT_TRUE(client.send({.url = url + "/say/four", .max_reply_bytes = 4}));
    EXPECT_THAT(failure({.url = "ftp" + url.substr(4)}), HasSubstr("http://"));
    site.server.stop();
    EXPECT_THAT(failure({.url = url + "/say/secret"}),
                ::testing::AllOf(HasSubstr("connect"), Not(HasSubstr("secret"))));
}

TEST(HttpClient, UsesNoProxyForLoopback) {
    const Site site;
    const Site proxy(
        {{.method = "GET", .pattern = "/say/a", .handle = [](const Request&) { return saying("proxied"); }}});
    const auto call_with_proxy_set = [&] {
        setenv("http_proxy", proxy.server.url().c_str(), 1);
        unsetenv("no_proxy");
        unsetenv("NO_PROXY");
        std::_Exit(Client().send({.url = site.server.url() + "/say/a"}).transform(text_in) == "a" ? 0 : 1);
    };
    // In a process of its own, whose environment no other test sees.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(call_with_proxy_set(), ::testing::ExitedWithCode(0), "");
}

TEST(HttpClient, NeitherEndLeavesADescriptorForAChildProcess) {
    const std::set<int> before = inheritable_descriptors();
    const Site site;
    Client client;
    EXPECT_TRUE(client.send({.url = site.server.url() + "/say/a"}));
    EXPECT_EQ(inheritable_descriptors(), before);
}

}  // namespace
}  // namespace meshsmith::testing::servers
