#include "server/region/rate_limit.hpp"

#include <algorithm>
#include <cmath>

namespace meshsmith::region {

double RateLimit::spent_by(const Bucket& bucket, protocol::Time now) const {
    const auto milliseconds = static_cast<double>(std::max<protocol::Time>(now - bucket.as_of, 0));
    return std::max(bucket.spent - milliseconds * tokens_a_minute_ / 60'000, 0.0);
}

int RateLimit::take(const std::string& user, protocol::Time now) {
    const std::scoped_lock lock(mutex_);
    if (std::abs(now - swept_) >= 1000) {
        // A full bucket is the same as none.
        std::erase_if(buckets_, [&](const auto& entry) { return spent_by(entry.second, now) == 0; });
        swept_ = now;
    }
    if (buckets_.size() >= most_users_ && !buckets_.contains(user)) return 1;

    Bucket& bucket = buckets_[user];
    bucket = {.spent = spent_by(bucket, now), .as_of = now};
    const double lacking = bucket.spent + 1 - tokens_a_minute_;
    if (lacking > 0) return static_cast<int>(std::ceil(lacking * 60 / tokens_a_minute_));
    bucket.spent += 1;
    return 0;
}

}  // namespace meshsmith::region
