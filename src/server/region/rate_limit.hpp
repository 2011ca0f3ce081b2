#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "server/protocol/ticket.hpp"

namespace meshsmith::region {

/// A token bucket for each user, which holds a minute's tokens. Any threads may share it.
class RateLimit {
public:
    /// While `most_users` have buckets that are not full, newcomers must wait.
    explicit RateLimit(std::uint64_t tokens_a_minute, std::size_t most_users = 100'000)
        : tokens_a_minute_(static_cast<double>(tokens_a_minute)), most_users_(most_users) {}

    /// Takes a token and gives 0, or gives the seconds until there will be one.
    [[nodiscard]] int take(const std::string& user, protocol::Time now);

private:
    struct Bucket {
        double spent = 0;
        protocol::Time as_of = 0;
    };

    [[nodiscard]] double spent_by(const Bucket& bucket, protocol::Time now) const;

    double tokens_a_minute_;
    std::size_t most_users_;
    std::mutex mutex_;
    std::unordered_map<std::string, Bucket> buckets_;
    protocol::Time swept_ = 0;
};

}  // namespace meshsmith::region
