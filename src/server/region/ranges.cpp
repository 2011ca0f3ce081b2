#include "server/region/ranges.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.hpp"

namespace meshsmith::region {
namespace {

constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();

/// A number too large to hold is past the end of any body.
std::optional<std::uint64_t> position_of(std::string_view digits) {
    if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
    std::uint64_t position = unbounded;
    std::from_chars(digits.data(), digits.data() + digits.size(), position);
    return position;
}

struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = unbounded;
};

std::optional<Range> read_range(std::string_view header, std::uint64_t total) {
    constexpr std::string_view unit = "bytes=";
    const std::size_t dash = header.find('-');
    if (lower_case(header.substr(0, unit.size())) != unit || dash == std::string_view::npos) return std::nullopt;
    const std::string_view before = header.substr(unit.size(), dash - unit.size());
    const std::string_view after = header.substr(dash + 1);
    if (before.empty())
        return position_of(after).transform([&](std::uint64_t count) { return Range{total - std::min(count, total)}; });
    const auto first = position_of(before);
    const auto last = after.empty() ? unbounded : position_of(after);
    if (!first || !last || *last < *first) return std::nullopt;
    return Range{*first, *last};
}

}  // namespace

http::Response respond_with(const Resource& resource, const http::Request& request) {
    constexpr std::size_t most_headers = 6;
    http::Response response;
    response.headers.reserve(most_headers);
    response.headers.emplace_back("ETag", resource.etag);
    response.headers.emplace_back("Cache-Control", "private, no-cache, no-transform");
    const std::string_view known = http::find(request.headers, "If-None-Match").value_or("");
    if (known == "*" || known.contains(resource.etag)) {
        response.status = 304;
        return response;
    }
    response.headers.emplace_back("Content-Type", resource.type);
    response.headers.emplace_back("Accept-Ranges", "bytes");
    response.headers.emplace_back("X-Content-Type-Options", "nosniff");
    response.body = resource.body;

    const std::uint64_t total = resource.body.bytes.size();
    const auto range = read_range(http::find(request.headers, "Range").value_or(""), total);
    if (!range || http::find(request.headers, "If-Range").value_or(resource.etag) != resource.etag) return response;
    if (range->first >= total) {
        response = http::problem(
            416, "range_not_satisfiable",
            concat("The body is ", counted(total, "byte"), " long. Ask for a range that starts within it."));
        response.headers.emplace_back("Content-Range", concat("bytes */", total));
        return response;
    }
    const std::uint64_t last = std::min(range->last, total - 1);
    response.status = 206;
    response.headers.emplace_back("Content-Range", concat("bytes ", range->first, "-", last, "/", total));
    response.body.bytes = resource.body.bytes.subspan(range->first, last - range->first + 1);
    return response;
}

}  // namespace meshsmith::region
