#include "server/storage/bucket_location.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "base/text.hpp"

namespace meshsmith::storage {
namespace {

bool is_word(std::string_view text, std::string_view punctuation) {
    return !text.empty() && std::ranges::all_of(text, [&](unsigned char letter) {
        return std::isalnum(letter) != 0 || punctuation.contains(static_cast<char>(letter));
    });
}

/// Nothing in it needs an escape, so what is signed is what every server sees.
bool is_segment(std::string_view text) {
    return is_word(text, "-_.") && text != "." && text != "..";
}

}  // namespace

std::expected<BucketAddress, std::string> address_of(const BucketLocation& location) {
    std::string_view url = location.url;
    while (url.ends_with('/')) url.remove_suffix(1);
    const auto parts = std::views::split(url, '/') | std::ranges::to<std::vector<std::string>>();
    if (parts.size() < 4 || (parts[0] != "http:" && parts[0] != "https:") || !parts[1].empty() ||
        !is_word(parts[2], "-_.:[]") || !std::ranges::all_of(parts | std::views::drop(3), is_segment))
        return std::unexpected(
            "--bucket must be like https://HOST/BUCKET or https://HOST/BUCKET/PREFIX, with names of letters, digits, "
            "dots, hyphens and underscores.");
    if (!is_segment(location.region)) return std::unexpected("--bucket-region must be a name such as us-east-1.");
    if (!is_word(location.access_key, "-_.+=@:") || location.secret_key.empty())
        return std::unexpected(
            "A bucket needs its keys. Set MESHSMITH_BUCKET_ACCESS_KEY and MESHSMITH_BUCKET_SECRET_KEY.");

    BucketAddress address{.scheme = parts[0].substr(0, parts[0].size() - 1), .host = parts[2], .name = parts[3]};
    const std::string_view own_port = address.scheme == "http" ? ":80" : ":443";
    if (address.host.ends_with(own_port)) address.host.resize(address.host.size() - own_port.size());
    for (const std::string& segment : parts | std::views::drop(4)) address.prefix += concat(segment, "/");
    return address;
}

}  // namespace meshsmith::storage
