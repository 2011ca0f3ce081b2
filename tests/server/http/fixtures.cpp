#include "server/http/fixtures.hpp"

#include <array>
#include <thread>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/json_view.hpp"

namespace meshsmith::testing::servers {

Site::Site(std::vector<Route> routes, const ServerLimits& limits, std::string_view address)
    : server(Server::listen(address, limits).value()) {
    routes.push_back({.method = "GET", .pattern = "/say/{word}", .handle = [](const Request& request) {
                          return saying(request.parameters[0].second);
                      }});
    routes.push_back({.method = "PUT", .pattern = "/echo", .max_body = 64 << 20, .handle = [](const Request& request) {
                          return Response{.body = request.body};
                      }});
    server.start("test", std::move(routes), metrics);
}

std::string Site::figures() const {
    return text_in(metrics.response());
}

Descriptor new_socket() {
    Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval longest_wait{.tv_sec = 30};
    const int on = 1;
    setsockopt(made.get(), SOL_SOCKET, SO_RCVTIMEO, &longest_wait, sizeof(longest_wait));
    setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    return made;
}

RawClient::RawClient(Descriptor socket) : socket_(std::move(socket)) {}

RawClient::RawClient(const Site& site) : socket_(new_socket()) {
    connect(site.server.url());
}

void RawClient::connect(const std::string& url) {
    const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)), 0);
}

bool RawClient::send(std::string_view bytes) {
    return std::cmp_equal(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL), bytes.size());
}

void RawClient::finish_sending() {
    shutdown(socket_.get(), SHUT_WR);
}

bool RawClient::read_more() {
    std::array<char, 1 << 16> piece;
    const ssize_t count = recv(socket_.get(), piece.data(), piece.size(), 0);
    if (count > 0) unread_.append(piece.data(), count);
    return count > 0;
}

Response RawClient::receive_head() {
    while (!unread_.contains("\r\n\r\n"))
        if (!read_more()) return {.status = 0};
    const auto take_line = [&] {
        std::string line = unread_.substr(0, unread_.find("\r\n"));
        unread_.erase(0, line.size() + 2);
        return line;
    };
    const std::string first = take_line();
    if (!first.starts_with("HTTP/1.1 ")) return {.status = 0};
    Response response{.status = std::stoi(first.substr(9))};
    for (std::string line = take_line(); !line.empty(); line = take_line())
        response.headers.emplace_back(line.substr(0, line.find(':')), line.substr(line.find(':') + 2));
    return response;
}

Response RawClient::receive() {
    Response response = receive_head();
    const std::size_t length = std::stoul(std::string(find(response.headers, "Content-Length").value_or("0")));
    while (unread_.size() < length)
        if (!read_more()) return {.status = 0};
    response.body = body_of(unread_.substr(0, length));
    unread_.erase(0, length);
    return response;
}

Response RawClient::ask(std::string_view request) {
    EXPECT_TRUE(send(request));
    return receive();
}

bool RawClient::is_closed() {
    char byte = 0;
    return unread_.empty() && recv(socket_.get(), &byte, 1, 0) == 0;
}

std::string get(std::string_view target) {
    return concat("GET ", target, " HTTP/1.1\r\nHost: test\r\n\r\n");
}

std::string put_head(std::string_view target, std::size_t length, std::string_view more_headers) {
    return concat("PUT ", target, " HTTP/1.1\r\nHost: test\r\nContent-Length: ", length, "\r\n", more_headers, "\r\n");
}

Response saying(std::string text) {
    return {.body = body_of(std::move(text))};
}

std::string text_in(const Response& response) {
    return std::string(text_of(response.body.bytes));
}

std::string refusal_in(const Response& response) {
    const auto json = parse_json(text_of(response.body.bytes));
    const bool is_problem = json && find(response.headers, "Content-Type") == "application/problem+json";
    return concat(response.status, " ", is_problem ? json->root["code"].text().value_or("") : "and not a problem");
}

std::string varied_text(std::size_t size) {
    std::string text;
    for (int block = 0; text.size() < size; ++block) text.append(std::to_string(block)).append(97, '.');
    text.resize(size);
    return text;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(1ms);
    }
    return true;
}

}  // namespace meshsmith::testing::servers
