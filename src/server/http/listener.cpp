#include "server/http/listener.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.hpp"
#include "os/log.hpp"

namespace meshsmith::http {
namespace {

struct Address {
    sockaddr_storage storage{};
    socklen_t size = sizeof(storage);

    sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }
};

std::pair<std::string, std::string> host_and_port(Address& address) {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    getnameinfo(address.raw(), address.size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), port.data()};
}

bool is_port(const std::string& text) {
    std::uint16_t port = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    return error == std::errc() && end == text.data() + text.size();
}

void turn_on(int socket, int level, int option) {
    const int on = 1;
    setsockopt(socket, level, option, &on, sizeof(on));
}

std::string_view remedy_for(int error) {
    if (error == EADDRINUSE) return "Stop the program that has the port, or choose another.";
    if (error == EACCES) return "Choose a port above 1023.";
    return "Choose an address of this machine, such as 127.0.0.1.";
}

}  // namespace

std::expected<Listener, std::string> listen_on(std::string_view address) {
    const auto failure = [&](std::string_view cause, std::string_view remedy) {
        return std::unexpected(concat("cannot listen on ", in_quotes(address), ": ", cause, ". ", remedy));
    };
    const std::size_t colon = address.rfind(':');
    const std::string port(colon == std::string_view::npos ? "" : address.substr(colon + 1));
    if (colon == 0 || !is_port(port)) return failure("it is not HOST:PORT", "Write it like 127.0.0.1:8080.");
    const std::string host(address.substr(0, colon));
    const std::string name = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;

    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(name.c_str(), port.c_str(), &hints, &found))
        return failure(gai_strerror(error), remedy_for(EADDRNOTAVAIL));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    // Viewers speak only IPv4.
    const addrinfo* chosen = found;
    while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
    if (!chosen) chosen = found;

    Descriptor socket(::socket(chosen->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket.get() >= 0) turn_on(socket.get(), SOL_SOCKET, SO_REUSEADDR);
    Address bound;
    if (socket.get() < 0 || bind(socket.get(), chosen->ai_addr, chosen->ai_addrlen) != 0 ||
        listen(socket.get(), 4096) != 0 || getsockname(socket.get(), bound.raw(), &bound.size) != 0) {
        const int error = errno;
        return failure(lower_case(std::generic_category().message(error)), remedy_for(error));
    }
    const std::string url_host = name.contains(':') ? concat("[", name, "]") : name;
    return Listener{.socket = std::move(socket), .url = concat("http://", url_host, ":", host_and_port(bound).second)};
}

std::expected<Accepted, std::error_code> accept_from(int listener) {
    Address peer;
    const int socket = accept4(listener, peer.raw(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) return std::unexpected(std::error_code(errno, std::generic_category()));
    turn_on(socket, IPPROTO_TCP, TCP_NODELAY);
    return Accepted{.socket = Descriptor(socket), .peer = host_and_port(peer).first};
}

void raise_descriptor_limit(std::uint64_t connections) {
    // A process may hold two servers, and its handlers open files and connections of their own.
    const rlim_t wanted = 2 * std::min<rlim_t>(connections, 1 << 20) + 2048;
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) return;
    limit.rlim_cur = std::min(wanted, limit.rlim_max);
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur <= connections)
        os::log(os::Level::warning, "too_few_descriptors", {{"limit", limit.rlim_max}, {"wanted", wanted}});
}

bool has_hung_up(int socket) {
    pollfd watched{.fd = socket, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

std::size_t send_what_fits(int socket, ByteView head, ByteView body) {
    const auto part = [](ByteView bytes) { return iovec{const_cast<std::uint8_t*>(bytes.data()), bytes.size()}; };
    std::array parts{part(head), part(body)};
    const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    return std::max<ssize_t>(sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL), 0);
}

std::int64_t undelivered_bytes(int socket) {
    int bytes = 0;
    ioctl(socket, TIOCOUTQ, &bytes);
    return bytes;
}

}  // namespace meshsmith::http
