#include "region/access.hpp"

#include <charconv>

#include "core/text.hpp"
#include "region/seal.hpp"

namespace meshsmith::region {
namespace {

constexpr std::string_view ticket_parameter = "ticket";
constexpr std::string_view seed_purpose = "seed";

Refusal admit_ticket(Context& context, net::Request& request, std::string text) {
    const auto terms = context.grid.any_terms();
    if (!terms) return relayed(std::unexpected(Outage::away));
    const auto check = [&](const Terms& under) {
        return protocol::check_ticket(text, under.ticket_key, under.region, context.settings.clock());
    };
    auto ticket = check(*terms);
    if (!ticket && !text.empty()) {
        // The grid may have a new key. Bad tickets can make the region ask no more than once a second.
        if (const auto newer = context.grid.terms(1000); newer != terms) ticket = check(*newer);
    }
    if (!ticket) return net::problem(401, "ticket_refused", ticket.error());
    request.caller = ticket->user;
    request.parameters.emplace_back(ticket_parameter, std::move(text));
    return std::nullopt;
}

std::string_view capability_of(const net::Request& request) {
    return net::find(request.parameters, "capability").value_or("");
}

}  // namespace

Refusal admit_bearer(Context& context, net::Request& request) {
    return admit_ticket(context, request, std::string(net::bearer_of(request)));
}

Refusal admit_capability(Context& context, net::Request& request) {
    auto ticket = unseal(context.sealing_key, seed_purpose, capability_of(request));
    if (!ticket) return unknown_capability();
    const Refusal refusal = admit_ticket(context, request, std::move(*ticket));
    return refusal && refusal->status == 401 ? unknown_capability() : refusal;
}

std::string_view ticket_of(const net::Request& request) {
    return net::find(request.parameters, ticket_parameter).value();
}

std::string new_seed_url(const Context& context, const net::Request& request) {
    return concat(context.settings.public_url, "/caps/", seal(context.sealing_key, seed_purpose, ticket_of(request)));
}

std::string seed_url_of(const Context& context, const net::Request& request) {
    return concat(context.settings.public_url, "/caps/", capability_of(request));
}

net::Response unknown_capability() {
    return net::problem(404, "unknown_capability", "This capability has expired, or never existed. Ask for a new one.");
}

Refusal spend_token(Context& context, RateLimit& limit, const net::Request& request) {
    const int seconds = limit.take(request.caller, context.settings.clock());
    if (seconds == 0) return std::nullopt;
    net::Response refusal = net::problem(429, "rate_limited",
                                         concat("You may make ", counted(context.settings.uploads_a_minute, "upload"),
                                                " a minute. Try again in ", counted(seconds, "second"), "."));
    refusal.headers.emplace_back("Retry-After", concat(seconds));
    return refusal;
}

std::uint64_t declared_bytes(const net::Request& request) {
    const std::string_view digits = net::find(request.headers, "Content-Length").value_or("0");
    std::uint64_t bytes = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), bytes);
    return bytes;
}

std::optional<std::string> label_fault(std::string_view what, std::string_view text) {
    constexpr std::size_t longest = 255;
    if (text.size() > longest)
        return concat("The ", what, " is ", counted(text.size(), "byte"), " long. Shorten it to ", longest, ".");
    if (valid_utf8(text) != text) return concat("The ", what, " is not UTF-8. Send it in that encoding.");
    return std::nullopt;
}

}  // namespace meshsmith::region
