#include "server/region/grid_link.hpp"

#include <algorithm>

#include "base/bundle.hpp"
#include "base/bytes.hpp"
#include "base/deadline.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/region/data_folder.hpp"

namespace meshsmith::region {
namespace {

using namespace std::chrono_literals;

constexpr auto silence_with_a_fallback = 1s;
constexpr auto silence_for_terms = 3s;
constexpr auto silence_for_a_read = 20s;
constexpr auto silence_for_an_upload = 120s;  // The grid says nothing while its gate runs.
constexpr protocol::Time pause_after_silence = 2000;

/// Null if they cannot be used.
std::shared_ptr<const Terms> read_terms(std::string_view text) {
    const JsonDocument document = parse_json(text).value_or(JsonDocument{});
    const JsonView json = document.root;
    if (!json["region"].text() || !json["ticketKey"].text() || !json["maxUploadBytes"].whole_number() ||
        !json["policy"].is_object())
        return nullptr;
    const Json published = json["policy"].copy();
    const Result<Policy> policy = parse_policy(published.compact());
    if (!policy) return nullptr;
    return std::make_shared<const Terms>(Terms{.region = std::string(*json["region"].text()),
                                               .ticket_key = std::string(*json["ticketKey"].text()),
                                               .generator = std::string(json["generator"].text().value_or("")),
                                               .policy = *policy,
                                               .published_policy = published,
                                               .max_upload_bytes = *json["maxUploadBytes"].whole_number(),
                                               .text = std::string(text)});
}

std::optional<Outage> outage_in(const http::Response& reply) {
    if (reply.status == 200 || reply.status == 201 || reply.status == 204 || reply.status == 304) return std::nullopt;
    const JsonDocument problem = json_in(reply);
    const auto code = problem.root["code"].text();
    if (code == "credential_refused") return Outage::credential_refused;
    if (code == "busy") return Outage::crowded;
    // These are of one asset, and say nothing of the grid.
    if (code == "not_yet" || code == "asset_lost" || code == "wrong_bytes" ||
        (code && reply.status >= 400 && reply.status < 500))
        return std::nullopt;
    return Outage::failing;
}

std::string_view to_string(Outage outage) {
    constexpr std::array<std::string_view, 4> names{"away", "failing", "credential_refused", "crowded"};
    return names.at(static_cast<std::size_t>(outage));
}

/// A call that is nearly done is worth finishing, even for a server that is stopping.
std::function<bool()> when_abandoned(const http::Request& client) {
    return [&client, grace = Deadline(2000)] { return grace.passed() && client.is_abandoned(); };
}

}  // namespace

JsonDocument json_in(const http::Response& reply) {
    return parse_json(text_of(reply.body.bytes)).value_or(JsonDocument{});
}

http::Response relayed(const GridReply& reply) {
    if (!reply && reply.error() == Outage::crowded)
        return http::try_later("region_busy", "Too many requests are waiting for the grid. Try again shortly.", 2);
    if (!reply)
        return http::try_later("grid_unavailable",
                               "The region cannot use its grid just now. Try again shortly, and tell the region's "
                               "operator if this lasts.",
                               5);
    http::Response response{.status = reply->status, .body = reply->body};
    for (const char* name : {"Content-Type", "Retry-After", "WWW-Authenticate"})
        if (const auto value = http::find(reply->headers, name)) response.headers.emplace_back(name, *value);
    return response;
}

GridLink::GridLink(const Settings& settings, http::Metrics& metrics)
    : settings_(settings), metrics_(metrics), terms_(read_terms(load_terms(settings.data).value_or(""))) {}

http::Call GridLink::call_to(std::string_view path, std::string_view ticket) const {
    http::Call call{.url = concat(settings_.grid_url, path),
                    .headers = {{"Authorization", "Bearer " + settings_.credential}}};
    if (!ticket.empty()) call.headers.emplace_back("Meshsmith-Ticket", ticket);
    return call;
}

GridReply GridLink::send(const http::Call& call) {
    auto reply = client_.send(call);
    if (!reply && call.is_cancelled && call.is_cancelled()) return std::unexpected(Outage::away);
    const std::optional<Outage> outage = reply ? outage_in(*reply) : Outage::away;
    silent_at_ = reply ? 0 : settings_.clock();
    metrics_.count("region_grid_calls_total", {{"outcome", outage ? to_string(*outage) : "answered"}});

    if (outage == Outage::crowded) return std::unexpected(*outage);
    const bool was_reachable = reachable_.exchange(!outage);
    if (!outage) {
        if (!was_reachable) os::log(os::Level::info, "grid_available");
        return std::move(*reply);
    }
    if (was_reachable) {
        os::log(os::Level::warning, "grid_unavailable",
                {{"outcome", to_string(*outage)}, {"cause", reply ? concat("status ", reply->status) : reply.error()}});
    }
    return std::unexpected(*outage);
}

bool GridLink::may_try_now() {
    protocol::Time silent_at = silent_at_;
    if (silent_at == 0) return true;
    // One caller finds out whether the grid is back, and begins a new pause for the rest.
    const protocol::Time now = settings_.clock();
    return std::abs(now - silent_at) >= pause_after_silence && silent_at_.compare_exchange_strong(silent_at, now);
}

std::shared_ptr<void> GridLink::waiting_place(double share) {
    const auto most = static_cast<std::uint64_t>(share * static_cast<double>(settings_.limits.handlers));
    std::uint64_t waiting = waiting_;
    do {
        if (waiting >= std::max<std::uint64_t>(most, 1)) return nullptr;
    } while (!waiting_.compare_exchange_weak(waiting, waiting + 1));
    return {this, [](GridLink* link) { --link->waiting_; }};
}

std::shared_ptr<const Terms> GridLink::known_terms() {
    const std::scoped_lock lock(terms_mutex_);
    return terms_;
}

std::expected<void, Outage> GridLink::refresh_terms() {
    const auto place = waiting_place();
    if (!place) return std::unexpected(Outage::crowded);
    terms_asked_at_ = settings_.clock();
    http::Call call = call_to("/region/settings", "");
    call.silence = known_terms() ? silence_with_a_fallback : silence_for_terms;
    call.max_reply_bytes = 1 << 20;
    const GridReply reply = send(call);
    if (!reply) return std::unexpected(reply.error());

    const std::string_view text = text_of(reply->body.bytes);
    if (const auto known = known_terms(); known && known->text == text) return {};
    auto heard = read_terms(text);
    if (!heard) {
        os::log(os::Level::error, "grid_settings_unreadable",
                {{"remedy", "Check the grid's URL, and that the grid is no newer a release than the region."}});
        return std::unexpected(Outage::failing);
    }
    if (keeps_terms_) save(*heard);
    const std::scoped_lock lock(terms_mutex_);
    terms_ = std::move(heard);
    return {};
}

void GridLink::keep_terms() {
    keeps_terms_ = true;
    if (const auto known = known_terms(); known && known->text != load_terms(settings_.data)) save(*known);
}

void GridLink::save(const Terms& terms) const {
    if (const auto saved = save_terms(settings_.data, terms.text); !saved)
        os::log(os::Level::error, "grid_settings_not_saved", {{"cause", saved.error()}});
}

std::shared_ptr<const Terms> GridLink::terms(protocol::Time max_age) {
    const bool due = std::abs(settings_.clock() - terms_asked_at_) >= max_age;
    if (!known_terms() || (due && may_try_now())) std::ignore = refresh_terms();
    return known_terms();
}

std::shared_ptr<const Terms> GridLink::any_terms() {
    auto known = known_terms();
    return known ? known : terms();
}

GridReply GridLink::get(const std::string& path, std::string_view ticket, const http::Request& client) {
    http::Call call = call_to(path, ticket);
    call.silence = silence_for_a_read;
    call.is_cancelled = when_abandoned(client);
    return send(call);
}

GridReply GridLink::get_if_changed(const std::string& path, std::string_view ticket, std::string_view etag) {
    const auto place = waiting_place();
    if (!place) return std::unexpected(Outage::crowded);
    if (!may_try_now()) return std::unexpected(Outage::away);
    http::Call call = call_to(path, ticket);
    call.headers.emplace_back("If-None-Match", etag);
    call.silence = silence_with_a_fallback;
    return send(call);
}

GridReply GridLink::pass_on(const http::Request& client, std::string_view path, std::string_view ticket) {
    const auto place = waiting_place();
    if (!place) return std::unexpected(Outage::crowded);
    http::Call call = call_to(path, ticket);
    call.method = client.method;
    if (!client.body.bytes.empty()) call.body.push_back(client.body.bytes);
    call.silence = silence_for_a_read;
    call.is_cancelled = when_abandoned(client);
    return send(call);
}

GridReply GridLink::upload(const Json& head, std::span<const ByteView> files, std::string_view ticket,
                           const http::Request& client) {
    const auto place = waiting_place();
    if (!place) return std::unexpected(Outage::crowded);
    const Bytes prefix = bundle_prefix(head, files);
    http::Call call = call_to("/region/uploads", ticket);
    call.method = "POST";
    call.headers.emplace_back("Content-Type", bundle_type);
    call.body.emplace_back(prefix);
    call.body.append_range(files);
    call.silence = silence_for_an_upload;
    call.is_cancelled = when_abandoned(client);
    return send(call);
}

}  // namespace meshsmith::region
