#pragma once

#include <chrono>
#include <expected>

#include "os/http/message.hpp"

namespace meshsmith::http {

struct Call {
    std::string method = "GET";
    std::string url;  ///< http or https. Redirects are not followed.
    Pairs headers;
    std::vector<ByteView> body;                 ///< Sent one after another, without being copied.
    std::chrono::milliseconds silence{10'000};  ///< The longest wait to connect, or for any progress.
    std::uint64_t max_reply_bytes = 1 << 30;
    std::function<bool()> is_cancelled;  ///< If set, asked several times a second.
};

/// Any threads may share one. Connections are kept for the next call.
class Client {
public:
    Client();
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    /// Blocks. Any status is a response; the error is a phrase that says why there was none.
    [[nodiscard]] std::expected<Response, std::string> send(const Call& call);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace meshsmith::http
