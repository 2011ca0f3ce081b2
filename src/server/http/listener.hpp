#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <system_error>

#include "os/descriptor.hpp"

/// TCP sockets that never block and that no child process inherits.
namespace meshsmith::http {

using os::Descriptor;

struct Listener {
    Descriptor socket;
    std::string url;
};

struct Accepted {
    Descriptor socket;
    std::string peer;
};

[[nodiscard]] std::expected<Listener, std::string> listen_on(std::string_view address);
[[nodiscard]] std::expected<Accepted, std::error_code> accept_from(int listener);

/// Raises the process's soft limit on descriptors to suit that many connections, as far as its hard limit allows.
void raise_descriptor_limit(std::uint64_t connections);

/// Whether the peer has closed, or at least has finished sending: TCP cannot tell the two apart.
[[nodiscard]] bool has_hung_up(int socket);

/// Sends as much of the head and the body as the kernel takes without waiting. After an error that is 0 bytes.
[[nodiscard]] std::size_t send_what_fits(int socket, ByteView head, ByteView body);

/// The bytes that were written to the socket, but that the peer has not yet acknowledged.
[[nodiscard]] std::int64_t undelivered_bytes(int socket);

}  // namespace meshsmith::http
