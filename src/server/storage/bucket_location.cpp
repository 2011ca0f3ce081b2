#include "server/storage/bucket_location.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/text.hpp"
#include "os/http/url.hpp"

namespace meshsmith::storage {
namespace {

bool is_word(std::string_view text, std::string_view punctuation) {
    return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
        return std::isalnum(letter) != 0 || punctuation.contains(static_cast<char>(letter));
    });
}

/// Nothing in such a segment needs an escape, so what is signed is what every server sees.
bool is_segment(std::string_view text) {
    return is_word(text, "-_.") && text != "." && text != "..";
}

}  // namespace

std::expected<BucketAddress, std::string> address_of(const BucketLocation& location) {
    const std::string text = location.url.substr(0, location.url.find_last_not_of('/') + 1);
    const http::Url url = http::parse_url(text).value_or(http::Url{});
    const auto segments =
        std::views::split(url.path, '/') | std::views::drop(1) | std::ranges::to<std::vector<std::string>>();
    // The comparison refuses a URL that has more than those two parts, such as a password or a query.
    if (segments.empty() || lower_case(text) != lower_case(url.origin + url.path) ||
        !std::ranges::all_of(segments, is_segment))
        return std::unexpected(
            "--bucket must be like https://HOST/BUCKET or https://HOST/BUCKET/PREFIX, with names of letters, digits, "
            "dots, hyphens and underscores.");
    if (!is_segment(location.region)) return std::unexpected("--bucket-region must be a name such as us-east-1.");
    if (!is_word(location.access_key, "-_.+=@:") || location.secret_key.empty())
        return std::unexpected(
            "A bucket needs its keys. Set MESHSMITH_BUCKET_ACCESS_KEY and MESHSMITH_BUCKET_SECRET_KEY.");

    BucketAddress address{.url = concat(url.origin, "/", segments.front())};
    for (const std::string& segment : segments | std::views::drop(1)) address.prefix += concat(segment, "/");
    return address;
}

}  // namespace meshsmith::storage
