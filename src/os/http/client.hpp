#pragma once

#include <chrono>
#include <expected>

#include "os/http/message.hpp"

namespace meshsmith::http {

struct S3Keys {
    std::string region;
    std::string access_key;
    std::string secret_key;
};

/// A request for `Client` to send.
struct Call {
    std::string method = "GET";
    std::string url;  ///< http or https. Redirects are not followed.
    Pairs headers;
    std::vector<ByteView> body;                 ///< Sent one after another, without being copied.
    std::chrono::milliseconds silence{10'000};  ///< The longest wait to connect, or for any progress.
    std::uint64_t max_reply_bytes = 1 << 30;
    std::function<bool()> is_cancelled;  ///< If set, asked several times a second.
    std::optional<S3Keys> s3_keys;       ///< If set, the request is signed with AWS Signature Version 4.
};

/// An HTTP client that threads may share. It keeps its connections open for later calls.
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
