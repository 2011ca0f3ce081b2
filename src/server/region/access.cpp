#include "server/region/access.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/region/seal.hpp"

namespace meshsmith::region {
namespace {

constexpr std::string_view ticket_parameter = "ticket";
constexpr std::string_view seed_purpose = "seed";

void admit_with(Pass pass, http::Request& request) {
    request.caller = std::move(pass.ticket.user);
    request.parameters.emplace_back(ticket_parameter, std::move(pass.text));
}

bool admit_again(Context& context, Passes& passes, std::string_view shown, http::Request& request) {
    std::optional<Pass> pass = passes.find(sha256(bytes_of(shown)));
    if (!pass || pass->ticket.expires <= context.settings.clock() || pass->terms.lock() != context.grid.known_terms())
        return false;
    admit_with(std::move(*pass), request);
    return true;
}

Refusal admit_ticket(Context& context, Passes& passes, std::string_view shown, std::string text,
                     http::Request& request) {
    constexpr std::uint64_t bookkeeping_bytes = 512;
    auto terms = context.grid.any_terms();
    if (!terms) return relayed(std::unexpected(Outage::away));
    const auto check = [&](const Terms& under) {
        return protocol::check_ticket(text, under.ticket_key, under.region, context.settings.clock());
    };
    auto ticket = check(*terms);
    if (!ticket && !text.empty()) {
        // The grid may have a new key. Bad tickets can make the region ask no more than once a second.
        if (const auto newer = context.grid.terms(1000); newer != terms) {
            terms = newer;
            ticket = check(*terms);
        }
    }
    if (!ticket) return http::problem(401, "ticket_refused", ticket.error());
    Pass pass{.text = std::move(text), .ticket = std::move(*ticket), .terms = terms};
    passes.replace(sha256(bytes_of(shown)), pass, pass.text.size() + bookkeeping_bytes);
    admit_with(std::move(pass), request);
    return std::nullopt;
}

std::string_view capability_of(const http::Request& request) {
    return http::find(request.parameters, "capability").value_or("");
}

}  // namespace

Refusal admit_bearer(Context& context, http::Request& request) {
    const std::string_view ticket = http::bearer_of(request);
    if (admit_again(context, context.bearers, ticket, request)) return std::nullopt;
    return admit_ticket(context, context.bearers, ticket, std::string(ticket), request);
}

bool admit_known_capability(Context& context, http::Request& request) {
    return admit_again(context, context.capabilities, capability_of(request), request);
}

Refusal admit_capability(Context& context, http::Request& request) {
    if (admit_known_capability(context, request)) return std::nullopt;
    auto ticket = unseal(context.sealing_key, seed_purpose, capability_of(request));
    if (!ticket) return unknown_capability();
    const Refusal refusal =
        admit_ticket(context, context.capabilities, capability_of(request), std::move(*ticket), request);
    return refusal && refusal->status == 401 ? unknown_capability() : refusal;
}

std::string_view ticket_of(const http::Request& request) {
    return http::find(request.parameters, ticket_parameter).value();
}

std::string new_seed_url(const Context& context, const http::Request& request) {
    return concat(context.settings.public_url, "/caps/", seal(context.sealing_key, seed_purpose, ticket_of(request)));
}

std::string seed_url_of(const Context& context, const http::Request& request) {
    return concat(context.settings.public_url, "/caps/", capability_of(request));
}

http::Response unknown_capability() {
    return http::problem(404, "unknown_capability",
                         "This capability has expired, or never existed. Ask for a new one.");
}

Refusal spend_token(Context& context, RateLimit& limit, const http::Request& request) {
    const int seconds = limit.take(request.caller, context.settings.clock());
    if (seconds == 0) return std::nullopt;
    http::Response refusal = http::problem(429, "rate_limited",
                                           concat("You may make ", counted(context.settings.uploads_a_minute, "upload"),
                                                  " a minute. Try again in ", counted(seconds, "second"), "."));
    refusal.headers.emplace_back("Retry-After", concat(seconds));
    return refusal;
}

std::uint64_t declared_bytes(const http::Request& request) {
    const std::string_view digits = http::find(request.headers, "Content-Length").value_or("0");
    std::uint64_t bytes = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), bytes);
    return bytes;
}

std::optional<std::string> label_fault(std::string_view what, std::string_view text) {
    constexpr std::size_t longest = 255;
    if (text.size() > longest)
        return concat("The ", what, " is ", counted(text.size(), "byte"), " long. Shorten it to ", longest, ".");
    return encoding_fault(what, text);
}

std::optional<std::string> encoding_fault(std::string_view what, std::string_view text) {
    if (valid_utf8(text) != text) return concat("The ", what, " is not UTF-8. Send it in that encoding.");
    return std::nullopt;
}

}  // namespace meshsmith::region
