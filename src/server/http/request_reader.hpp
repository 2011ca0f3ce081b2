#pragma once

#include "server/http/body_buffer.hpp"
#include "server/http/server.hpp"

namespace meshsmith::http {

struct RequestHead {
    std::string method;
    std::string target;
    Pairs headers;
    std::uint64_t length = 0;  ///< Of the body, unless it is chunked.
    bool is_chunked = false;
    bool keeps_alive = false;
    bool awaits_continue = false;
};

/// Parses one request, with no I/O. Each call takes what it can use from the front of `input` and says whether
/// its part is complete; an error is the refusal to send.
class RequestReader {
public:
    explicit RequestReader(const ServerLimits& limits);
    ~RequestReader();

    [[nodiscard]] std::expected<bool, Response> read_head(ByteView& input);
    [[nodiscard]] std::expected<bool, Response> read_chunks(ByteView& input, std::uint64_t max_body,
                                                            BodyBuffer& upload);

    [[nodiscard]] RequestHead& head();

private:
    struct Parser;
    const ServerLimits& limits_;
    std::unique_ptr<Parser> parser_;
};

}  // namespace meshsmith::http
