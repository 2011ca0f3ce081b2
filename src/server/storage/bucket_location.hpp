#pragma once

#include <chrono>
#include <expected>
#include <string>

namespace meshsmith::storage {

/// The keys come from here alone, and go to no other address.
struct BucketLocation {
    std::string url;  ///< "https://HOST/BUCKET", with any prefix for its keys after that.
    std::string region = "us-east-1";
    std::string access_key;
    std::string secret_key;
    std::chrono::milliseconds silence{5'000};  ///< The longest wait for any progress, in each of a call's attempts.
};

struct BucketAddress {
    std::string scheme;
    std::string host;  ///< With its port, unless that is the scheme's own.
    std::string name;
    std::string prefix;  ///< Empty, or ending in a slash.
};

/// The error names the setting that is wrong, and quotes none.
[[nodiscard]] std::expected<BucketAddress, std::string> address_of(const BucketLocation& location);

}  // namespace meshsmith::storage
