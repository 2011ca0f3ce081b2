#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "base/lru_cache.hpp"
#include "os/http/message.hpp"
#include "server/protocol/ticket.hpp"

namespace meshsmith::region {

/// One of the grid's 200 answers, whose body matches its checksum.
struct Answer {
    http::Body body;
    std::string type;
    std::string etag;
    std::string owner;  ///< Percent-encoded. If it is not empty, nobody else may have the answer.
    protocol::Time confirmed = 0;
};

/// Answers by their path on the grid, and the scene's files by their SHA-256. The least recently used make room. Any
/// threads may share it.
class Cache {
public:
    explicit Cache(std::uint64_t most_bytes) : answers_(most_bytes) {}

    [[nodiscard]] std::optional<Answer> find(const std::string& path);
    void keep(const std::string& path, const Answer& answer);
    void drop(const std::string& path);
    [[nodiscard]] std::uint64_t bytes() const;

    /// The right to be the one who asks the grid for a path, held until it is destroyed. Null if another has it.
    [[nodiscard]] std::shared_ptr<void> claim(const std::string& path);
    void await_claimant(const std::string& path);

private:
    LruCache<std::string, Answer> answers_;
    std::mutex mutex_;
    std::set<std::string> claimed_;
    std::condition_variable claim_ended_;
};

}  // namespace meshsmith::region
