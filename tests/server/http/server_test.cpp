#include <atomic>
#include <thread>

#include "server/http/fixtures.hpp"

namespace meshsmith::testing::servers {
namespace {

constexpr std::string_view chunked_head = "PUT /echo HTTP/1.1\r\nHost: test\r\nTransfer-Encoding: chunked\r\n\r\n";

Route answering(std::string pattern, const Response& response) {
    return {.method = "GET", .pattern = std::move(pattern), .handle = [=](const Request&) { return response; }};
}

/// A route that waits until it is abandoned.
struct Waiter {
    std::atomic<bool> has_begun = false;
    std::atomic<bool> was_abandoned = false;

    Route route() {
        return {.method = "GET", .pattern = "/wait", .handle = [this](const Request& request) {
                    EXPECT_FALSE(request.is_abandoned());
                    has_begun = true;
                    was_abandoned = eventually(request.is_abandoned);
                    return saying("released");
                }};
    }
};

TEST(HttpServer, AnswersPipelinedRequestsInOrder) {
    const Site site;
    RawClient client(site);
    // Every kind of framing, and refusals, in more bytes than one read takes.
    std::string requests;
    for (int i = 0; i < 100; ++i)
        requests += concat(get(concat("/say/", i)), put_head("/echo", 3), "abc\r\n", get("/nowhere"), chunked_head,
                           "2\r\nde\r\n0\r\n\r\n");
    client.send(requests);

    for (int i = 0; i < 100; ++i) {
        ASSERT_EQ(text_in(client.receive()), std::to_string(i));
        ASSERT_EQ(text_in(client.receive()), "abc");
        ASSERT_EQ(client.receive().status, 404);
        ASSERT_EQ(text_in(client.receive()), "de");
    }
}

TEST(HttpServer, ReadsRequestsSplitAtAnyByte) {
    const Site site;
    RawClient client(site);
    for (const char byte :
         concat(chunked_head, "3;x=y\r\nabc\r\n2\r\nde\r\n0\r\nSum: 1\r\n\r\n", put_head("/echo", 2), "fg")) {
        client.send({&byte, 1});
        std::this_thread::sleep_for(200us);
    }
    EXPECT_EQ(text_in(client.receive()), "abcde");
    EXPECT_EQ(text_in(client.receive()), "fg");
}

TEST(HttpServer, CarriesLargeBodiesBothWays) {
    const Site site;
    RawClient client(site);
    const std::string body = varied_text(64 << 20);
    client.send(put_head("/echo", body.size()));
    EXPECT_TRUE(text_in(client.ask(body)) == body);

    const std::string chunk = body.substr(0, 0x300000);
    EXPECT_TRUE(text_in(client.ask(concat(chunked_head, "300000\r\n", chunk, "\r\n1\r\n!\r\n0\r\n\r\n"))) ==
                chunk + "!");
}

TEST(HttpServer, AnswersAClientThatHasFinishedSending) {
    const Site site;
    RawClient client(site);
    client.send(get("/say/one") + get("/say/two"));
    client.finish_sending();
    EXPECT_EQ(text_in(client.receive()), "one");
    EXPECT_EQ(text_in(client.receive()), "two");
    EXPECT_TRUE(client.is_closed());
}

TEST(HttpServer, ClosesWhenTheClientExpectsIt) {
    const Site site;
    for (const char* last : {"GET /say/b HTTP/1.0\r\n\r\n", "GET /say/b HTTP/1.1\r\nConnection: close\r\n\r\n"}) {
        RawClient client(site);
        EXPECT_EQ(find(client.ask("GET /say/a HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").headers, "Connection"),
                  "keep-alive");
        EXPECT_EQ(find(client.ask(last).headers, "Connection"), "close");
        EXPECT_TRUE(client.is_closed());
    }
}

TEST(HttpServer, SendsNoBodyForHead204Or304) {
    const Body stray = body_of(std::string("stray"));
    const Site site(
        {answering("/204", {.status = 204, .body = stray}), answering("/304", {.status = 304, .body = stray})});
    RawClient client(site);
    client.send("HEAD /say/four HTTP/1.1\r\n\r\n" + get("/204") + get("/304") + get("/say/end"));
    EXPECT_EQ(find(client.receive_head().headers, "Content-Length"), "4");
    for (const int status : {204, 304}) {
        const Response response = client.receive_head();
        EXPECT_EQ(response.status, status);
        EXPECT_FALSE(find(response.headers, "Content-Length"));
    }
    EXPECT_EQ(text_in(client.receive()), "end");
}

TEST(HttpServer, MatchesPathsAsViewersWriteThem) {
    const Site site({{.method = "GET", .pattern = "/cap/{token}/ViewerAsset", .handle = [](const Request& request) {
                          std::string text(*find(request.parameters, "token"));
                          for (const auto& [name, value] : request.query) text += concat("|", name, ":", value);
                          return saying(text);
                      }}});
    RawClient client(site);
    EXPECT_EQ(text_in(client.ask(get("/cap/x/ViewerAsset/?mesh_id="))), "x|mesh_id:");
    EXPECT_EQ(text_in(client.ask(get("//cap//a+b%2Fc/ViewerAsset?n=a+b%26c=d&&flag"))), "a+b/c|n:a b&c=d|flag:");
    EXPECT_EQ(text_in(client.ask(get("http://test/cap/x/ViewerAsset"))), "x");
    EXPECT_EQ(refusal_in(client.ask(get("/cap/x"))), "404 no_such_route");
    EXPECT_EQ(refusal_in(client.ask(get("/cap/x/ViewerAsset/more"))), "404 no_such_route");

    const Response wrong = client.ask(put_head("/cap/x/ViewerAsset", 0));
    EXPECT_EQ(refusal_in(wrong), "405 method_not_allowed");
    EXPECT_EQ(find(wrong.headers, "Allow"), "GET, HEAD");
}

TEST(HttpServer, PrefersALiteralSegmentToAName) {
    const Site site({answering("/jobs/{id}", saying("one")), answering("/jobs/all", saying("all"))});
    EXPECT_EQ(text_in(RawClient(site).ask(get("/jobs/all"))), "all");
}

TEST(HttpServer, AsksForABodyOnlyOnceItIsAdmitted) {
    const Site site({{.method = "PUT",
                      .pattern = "/guarded",
                      .max_body = 10,
                      .admit = [](Request& request) -> std::optional<Response> {
                          request.caller = bearer_of(request);
                          if (request.caller.empty()) return problem(401, "no_ticket", "Log in.");
                          return std::nullopt;
                      },
                      .handle = [](const Request& request) { return saying(request.caller); }}});
    EXPECT_EQ(RawClient(site).ask(put_head("/guarded", 2, "Expect: 100-continue\r\n")).status, 401);
    EXPECT_EQ(RawClient(site).ask(put_head("/guarded", 0)).status, 401);

    RawClient client(site);
    EXPECT_EQ(client.ask(put_head("/guarded", 2, "Expect: 100-continue\r\nAuthorization: Bearer ann\r\n")).status, 100);
    EXPECT_EQ(text_in(client.ask("ab")), "ann");
}

TEST(HttpServer, RefusesWhatIsMalformed) {
    const Site site;
    const std::string put = "PUT /echo HTTP/1.1\r\n";
    for (const std::string& request :
         {std::string("\x16\x03\x01 hello\r\n\r\n"), get("/say/%4"), get("/say/a?b=%zz"), put + "No colon\r\n\r\n",
          put + "Content-Length: -1\r\n\r\n", put + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab",
          put + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
          put + "Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n",
          put + "Transfer-Encoding: gzip\r\n\r\n", concat(chunked_head, "zz\r\n"), put, put_head("/echo", 5) + "ab"}) {
        RawClient client(site);
        client.send(request);
        client.finish_sending();
        EXPECT_EQ(refusal_in(client.receive()), "400 malformed_request") << request;
        EXPECT_TRUE(client.is_closed()) << request;
    }
}

TEST(HttpServer, AHandlersHeadersCannotChangeTheFraming) {
    const Pairs headers{{"Name", std::string("a\r\nEvil: 1\0b", 12)}, {"Evil: 2\r\nX", "y"}, {"content-length", "1"}};
    const Site site({answering("/named", {.headers = headers, .body = body_of(std::string("whole"))})});
    const Response response = RawClient(site).ask(get("/named"));
    EXPECT_EQ(find(response.headers, "Name"), "a  Evil: 1 b");
    EXPECT_FALSE(find(response.headers, "Evil"));
    EXPECT_EQ(text_in(response), "whole");
}

TEST(HttpServer, AnswersForAHandlerThatThrows) {
    const Site site({{.method = "GET", .pattern = "/throw", .handle = [](const Request&) -> Response {
                          throw std::runtime_error("private");
                      }}});
    RawClient client(site);
    const Response response = client.ask(get("/throw"));
    EXPECT_EQ(refusal_in(response), "500 internal_error");
    EXPECT_THAT(text_in(response), Not(HasSubstr("private")));
    EXPECT_EQ(client.ask(get("/say/a")).status, 200);
}

TEST(HttpServer, AWaitingHandlerHoldsUpNobodyAndLearnsThatItsClientHasGone) {
    Waiter waiter;
    const Site site({waiter.route()});
    {
        RawClient client(site);
        client.send(get("/wait"));
        ASSERT_TRUE(eventually([&] { return waiter.has_begun.load(); }));
        EXPECT_EQ(RawClient(site).ask(get("/say/a")).status, 200);
        EXPECT_FALSE(waiter.was_abandoned);
    }
    EXPECT_TRUE(eventually([&] { return waiter.was_abandoned.load(); }));
}

TEST(HttpServer, StoppingFinishesRequestsAndFreesThePort) {
    Waiter waiter;
    Site site({waiter.route()});
    RawClient idle(site);
    RawClient busy(site);
    idle.ask(get("/say/a"));
    busy.send(get("/wait"));
    ASSERT_TRUE(eventually([&] { return waiter.has_begun.load(); }));
    const std::string address = site.server.url().substr(std::string("http://").size());
    EXPECT_THAT(Server::listen(address, {}).error(), HasSubstr("choose another"));

    site.server.stop();

    EXPECT_TRUE(waiter.was_abandoned);
    EXPECT_EQ(text_in(busy.receive()), "released");
    EXPECT_TRUE(busy.is_closed());
    EXPECT_TRUE(idle.is_closed());
    EXPECT_TRUE(Server::listen(address, {}));
}

TEST(HttpServer, StoppingDoesNotWaitForeverForAStalledUpload) {
    Site site({}, {.patience = 24h});
    RawClient client(site);
    EXPECT_EQ(client.ask(put_head("/echo", 2, "Expect: 100-continue\r\n")).status, 100);
    site.server.stop();
    EXPECT_TRUE(client.is_closed());
}

TEST(HttpServer, SaysHowToWriteAnAddress) {
    for (const char* address : {"", "8080", ":8080", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:80x"})
        EXPECT_THAT(Server::listen(address, {}).error(), HasSubstr("HOST:PORT")) << address;
}

TEST(HttpServer, CountsRequestsByPattern) {
    const Site site;
    RawClient client(site);
    for (const char* target : {"/say/a", "/say/b", "/nowhere"}) client.ask(get(target));
    for (const char* line : {R"(http_requests_total{service="test",route="/say/{word}",status="200"} 2)",
                             R"(http_requests_total{service="test",route="none",status="404"} 1)",
                             R"(http_request_seconds_count{service="test",route="/say/{word}"} 2)",
                             R"(http_connections{service="test"} 1)"})
        EXPECT_THAT(site.figures(), HasSubstr(line));
}

}  // namespace
}  // namespace meshsmith::testing::servers
