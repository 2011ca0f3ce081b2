#pragma once

#include "server/storage/bucket_location.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {

/// A SeaweedFS server of the test's own, on loopback, with one bucket. It takes seconds to start.
class Seaweed {
public:
    Seaweed();
    Seaweed(const Seaweed&) = delete;
    Seaweed& operator=(const Seaweed&) = delete;
    ~Seaweed();

    /// Waits until the bucket has been made.
    [[nodiscard]] storage::BucketLocation location(std::string_view prefix) const;

private:
    Scratch folder_;
    std::string host_;
    int process_ = 0;
};

}  // namespace meshsmith::testing
