#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "server/http/listener.hpp"
#include "server/http/server.hpp"

namespace meshsmith::testing::servers {

using namespace http;
using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

/// A server on loopback. Besides the routes given, `GET /say/{word}` answers with the word and `PUT /echo` with its
/// body, of up to 64 MiB.
struct Site {
    explicit Site(std::vector<Route> routes = {}, const ServerLimits& limits = {},
                  std::string_view address = "127.0.0.1:0");

    [[nodiscard]] std::string figures() const;

    Metrics metrics;
    Server server;
};

/// A client that sends exactly the bytes it is given.
class RawClient {
public:
    explicit RawClient(const Site& site);
    explicit RawClient(Descriptor socket);

    void connect(const std::string& url);
    bool send(std::string_view bytes);
    void finish_sending();

    /// Status 0 if none comes.
    Response receive();
    Response receive_head();
    Response ask(std::string_view request);

    /// Whether the server closes without sending anything more.
    bool is_closed();

private:
    bool read_more();

    Descriptor socket_;
    std::string unread_;
};

[[nodiscard]] Descriptor new_socket();
[[nodiscard]] std::string get(std::string_view target);
[[nodiscard]] std::string put_head(std::string_view target, std::size_t length, std::string_view more_headers = "");

[[nodiscard]] Response saying(std::string text);
[[nodiscard]] std::string text_in(const Response& response);

/// A problem's status and code: "413 body_too_large".
[[nodiscard]] std::string refusal_in(const Response& response);

/// No stretch of it repeats nearby, so that a lost or doubled piece shows.
[[nodiscard]] std::string varied_text(std::size_t size);

/// Asks until the answer is yes, or gives up after far longer than it could take.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

}  // namespace meshsmith::testing::servers
