#include <ranges>

#include <libdeflate.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "export/page.hpp"
#include "server/region/ranges.hpp"
#include "server/region/routes.hpp"

namespace meshsmith::region {
namespace {

Bytes gzipped(ByteView bytes) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(6), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    Bytes packed(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()));
    packed.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), packed.data(), packed.size()));
    return packed;
}

Resource as_page(const http::Body& body) {
    return {.body = body, .type = "text/html; charset=utf-8", .etag = concat("\"", sha256(body.bytes), "\"")};
}

bool takes_gzip(const http::Request& request) {
    std::string codings = lower_case(http::find(request.headers, "Accept-Encoding").value_or(""));
    std::erase(codings, ' ');
    constexpr std::string_view weighted = "gzip;q=";
    for (const auto letters : std::views::split(codings, ',')) {
        const std::string_view coding(letters);
        if (coding == "gzip") return true;
        if (coding.starts_with(weighted)) return coding.find_first_not_of("0.", weighted.size()) != std::string::npos;
    }
    return false;
}

http::Response page(Context&, const http::Request& request) {
    static const Resource plain = as_page({.bytes = bytes_of(preview::page())});
    static const Resource packed = as_page(http::body_of(gzipped(plain.body.bytes)));
    const bool is_packed = takes_gzip(request);
    http::Response response = respond_with(is_packed ? packed : plain, request);
    if (is_packed && response.status < 300) response.headers.emplace_back("Content-Encoding", "gzip");
    // The rest of the policy is in the page, where a browser would ignore this part.
    response.headers.append_range(http::Pairs{{"Content-Security-Policy", "frame-ancestors 'none'"},
                                              {"X-Frame-Options", "DENY"},
                                              {"Referrer-Policy", "no-referrer"},
                                              {"Vary", "Accept-Encoding"}});
    return response;
}

}  // namespace

std::vector<Route> page_routes() {
    // clang-format off
    return {
        {.method = "GET", .pattern = "/", .access = Access::open, .handle = page,
         .openapi = R"("summary": "The page that previews and uploads models",
            "responses": {"200": {"description": "The page", "content": {"text/html": {}}}})"},
    };
    // clang-format on
}

}  // namespace meshsmith::region
