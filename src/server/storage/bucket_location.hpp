#pragma once

#include <chrono>
#include <expected>
#include <string>

namespace meshsmith::storage {

/// The operator's settings for a bucket. Its keys come from here alone, and go to no other address.
struct BucketLocation {
    std::string url;  ///< "https://HOST/BUCKET", with any prefix for its keys after that.
    std::string region = "us-east-1";
    std::string access_key;
    std::string secret_key;
    std::chrono::milliseconds silence{5'000};  ///< The longest wait for any progress, in each of a call's attempts.
};

struct BucketAddress {
    std::string url;     ///< "https://HOST/BUCKET".
    std::string prefix;  ///< What every object's key starts with. It is empty, or ends in a slash.
};

/// Checks the settings. The error names the one that is wrong, but never quotes it, as it may hold a secret.
[[nodiscard]] std::expected<BucketAddress, std::string> address_of(const BucketLocation& location);

}  // namespace meshsmith::storage
