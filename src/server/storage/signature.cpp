// From "Authenticating Requests (AWS Signature Version 4)" in the Amazon S3 API Reference.

#include "server/storage/signature.hpp"

#include <array>
#include <ctime>

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace meshsmith::storage {
namespace {

Bytes hmac(ByteView key, std::string_view text) {
    Bytes digest(SHA256_DIGEST_LENGTH);
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text).data(), text.size(), digest.data(),
         nullptr);
    return digest;
}

std::string timestamp(std::chrono::system_clock::time_point now) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
    std::tm fields{};
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &fields))};
}

}  // namespace

http::Pairs signature_headers(const UnsignedCall& call, const BucketLocation& location,
                              std::chrono::system_clock::time_point now) {
    constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";
    constexpr std::string_view signed_headers = "host;x-amz-content-sha256;x-amz-date";
    const std::string time = timestamp(now);
    const std::string day = time.substr(0, time.find('T'));
    const std::string scope = concat(day, "/", location.region, "/s3/aws4_request");
    const std::string request = concat(call.method, "\n", call.path, "\n", call.query, "\nhost:", call.host,
                                       "\nx-amz-content-sha256:", call.body_sha256, "\nx-amz-date:", time, "\n\n",
                                       signed_headers, "\n", call.body_sha256);
    const Bytes key =
        hmac(hmac(hmac(hmac(bytes_of("AWS4" + location.secret_key), day), location.region), "s3"), "aws4_request");
    const Bytes signature = hmac(key, concat(algorithm, "\n", time, "\n", scope, "\n", sha256(bytes_of(request))));
    return {{"x-amz-content-sha256", std::string(call.body_sha256)},
            {"x-amz-date", time},
            {"Authorization", concat(algorithm, " Credential=", location.access_key, "/", scope,
                                     ", SignedHeaders=", signed_headers, ", Signature=", hexadecimal(signature))}};
}

}  // namespace meshsmith::storage
