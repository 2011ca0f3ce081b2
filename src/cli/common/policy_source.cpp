#include "cli/common/policy_source.hpp"

#include <mutex>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "os/http/client.hpp"
#include "os/log.hpp"

namespace meshsmith::cli {
namespace {

using os::FileResult;

constexpr std::uint64_t largest_policy = 1 << 20;

std::unexpected<os::FileError> unusable(std::string_view source, std::string_view why, bool wrong_path = true) {
    return std::unexpected(
        os::FileError{.wrong_path = wrong_path, .message = concat("Cannot use the policy ", source, ". ", why)});
}

FileResult<std::string> text_of_file(const std::string& file) {
    const auto content = os::read_file(file, largest_policy);
    if (!content) return std::unexpected(content.error());
    if (content->size > largest_policy)
        return unusable(file, "It is too large to be one. Start from the output of `meshsmith policy`.");
    return std::string(text_of(content->bytes));
}

FileResult<std::string> text_at_url(const std::string& url) {
    const std::size_t path = url.find('/', url.find("//") + 2);
    const bool is_bare = path == std::string::npos || path + 1 == url.size();
    const auto response = http::Client().send(
        {.url = is_bare ? url.substr(0, path) + "/capabilities" : url, .max_reply_bytes = largest_policy});
    if (!response)
        return unusable(url, concat("There was no answer: ", response.error(), ". Check the address."), false);
    if (response->status != 200)
        return unusable(url, concat("It answered with status ", response->status, ". Give a region's /capabilities."),
                        response->status < 500);
    return std::string(text_of(response->body.bytes));
}

FileResult<Policy> policy_in(std::string_view source, std::string_view text) {
    auto policy = parse_policy(text);
    if (policy) return std::move(*policy);
    std::string faults;
    for (const Finding& fault : policy.error().refusals)
        faults += concat(fault.where, fault.where.empty() ? "" : ": ", fault.message, " ");
    return unusable(source, faults + policy.error().refusals.front().remedy);
}

}  // namespace

FileResult<Policy> load_policy(const std::string& source) {
    if (source.empty()) return Policy{};
    const bool is_url = http::is_http_url(source);
    return (is_url ? text_at_url(source) : text_of_file(source)).and_then([&](const std::string& text) {
        return policy_in(source, text);
    });
}

FileResult<std::function<Policy()>> follow_policy(const std::string& file) {
    if (file.empty()) return [] { return Policy{}; };
    struct Known {
        std::mutex mutex;
        Policy policy;
        std::string fault;
    };
    const auto read = [file] {
        return text_of_file(file).and_then([&](const std::string& text) { return policy_in(file, text); });
    };
    FileResult<Policy> first = read();
    if (!first) return std::unexpected(std::move(first.error()));
    auto known = std::make_shared<Known>();
    known->policy = std::move(*first);
    return [known, read] {
        const std::scoped_lock lock(known->mutex);
        FileResult<Policy> now = read();
        if (now && *now != known->policy) os::log(os::Level::info, "policy_changed");
        if (now) known->policy = std::move(*now);
        const std::string fault = now ? "" : now.error().message;
        if (std::exchange(known->fault, fault) != fault && !now)
            os::log(os::Level::error, "policy_unusable", {{"cause", fault}});
        return known->policy;
    };
}

}  // namespace meshsmith::cli
