#include "server/crossing/relay.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "server/grid/site.hpp"

namespace meshsmith::testing::crossings {
namespace {

http::Pairs only(const http::Pairs& headers, std::initializer_list<const char*> names) {
    http::Pairs kept;
    for (const char* name : names)
        if (const auto value = http::find(headers, name)) kept.emplace_back(name, *value);
    return kept;
}

}  // namespace

Relay::Relay(std::string grid_url)
    : grid_url_(std::move(grid_url)), server_(http::Server::listen("127.0.0.1:0", {}).value()) {
    std::vector<http::Route> routes;
    std::string pattern = "/region";
    for (const char* segment : {"/{a}", "/{b}", "/{c}", "/{d}", "/{e}"}) {
        pattern += segment;
        for (const char* method : {"GET", "POST", "PUT", "DELETE"})
            routes.push_back({.method = method,
                              .pattern = pattern,
                              .max_body = 1 << 20,
                              .handle = std::bind_front(&Relay::pass_on, this)});
    }
    server_.start("relay", std::move(routes), metrics_);
}

Relay::~Relay() {
    const std::scoped_lock lock(mutex_);
    for (Hold& hold : holds_) hold.is_released = true;
    changed_.notify_all();
}

Relay::Hold& Relay::hold(Catch calls) {
    const std::scoped_lock lock(mutex_);
    return holds_.emplace_back(std::move(calls));
}

void Relay::await(const Hold& hold) {
    wait_until(concat("a call is held: ", hold.calls.path, hold.calls.reply), [&] {
        const std::scoped_lock lock(mutex_);
        return hold.held > 0;
    });
}

void Relay::stop_catching(Hold& hold) {
    const std::scoped_lock lock(mutex_);
    hold.is_catching = false;
}

void Relay::release(Hold& hold, std::string page) {
    std::unique_lock lock(mutex_);
    hold.page = std::move(page);
    hold.is_released = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return hold.held == 0; });
}

std::string Relay::last_offer() {
    const std::scoped_lock lock(mutex_);
    return last_offer_;
}

http::Response Relay::pass_on(const http::Request& request) {
    if (request.path.ends_with("/offer")) {
        const std::scoped_lock lock(mutex_);
        last_offer_ = text_of(request.body.bytes);
    }
    Hold* before = wait_if_caught(When::before, request.path, "");
    http::Call call{.method = request.method,
                    .url = grid_url_ + request.path,
                    .headers = only(request.headers, {"Authorization", "Meshsmith-Ticket", "If-None-Match"}),
                    .silence = std::chrono::minutes(1)};
    if (!request.body.bytes.empty()) call.body = {request.body.bytes};
    if (!before) call.is_cancelled = request.is_abandoned;
    const auto reply = client_.send(call);
    let_go(before);
    if (!reply) return {.status = 502};
    Hold* after = wait_if_caught(When::after, request.path, text_of(reply->body.bytes));
    const std::string page = after ? after->page : "";
    let_go(after);
    if (!page.empty()) return {.body = http::body_of(page)};
    return {.status = reply->status,
            .headers = only(reply->headers, {"Content-Type", "ETag", "Meshsmith-Owner", "Retry-After"}),
            .body = reply->body};
}

Relay::Hold* Relay::wait_if_caught(When when, std::string_view path, std::string_view reply) {
    std::unique_lock lock(mutex_);
    for (Hold& hold : holds_) {
        if (!hold.is_catching || hold.is_released || hold.calls.when != when) continue;
        if (!path.contains(hold.calls.path) || !reply.contains(hold.calls.reply)) continue;
        ++hold.held;
        changed_.wait(lock, [&] { return hold.is_released; });
        return &hold;
    }
    return nullptr;
}

void Relay::let_go(Hold* hold) {
    const std::scoped_lock lock(mutex_);
    if (hold) --hold->held;
    changed_.notify_all();
}

}  // namespace meshsmith::testing::crossings
