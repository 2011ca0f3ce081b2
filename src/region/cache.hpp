#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "net/http.hpp"
#include "protocol/ticket.hpp"

namespace meshsmith::region {

/// One of the grid's 200 answers, whose body matches its checksum.
struct Answer {
    net::Body body;
    std::string type;
    std::string etag;
    std::string owner;  ///< Percent-encoded. If it is not empty, nobody else may have the answer.
    protocol::Time confirmed = 0;
};

/// Answers by their path on the grid. The least recently used make room. Any threads may share it.
class Cache {
public:
    explicit Cache(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

    [[nodiscard]] std::optional<Answer> find(const std::string& path);
    void keep(const std::string& path, const Answer& answer);
    void drop(const std::string& path);
    [[nodiscard]] std::uint64_t bytes() const;

    /// The right to be the one who asks the grid for a path, held until it is destroyed. Null if another has it.
    [[nodiscard]] std::shared_ptr<void> claim(const std::string& path);
    void await_claimant(const std::string& path);

private:
    using Entries = std::list<std::pair<std::string, Answer>>;

    void erase(const std::string& path);

    std::uint64_t most_bytes_;
    mutable std::mutex mutex_;
    std::uint64_t bytes_ = 0;
    Entries newest_first_;
    std::map<std::string, Entries::iterator> by_path_;
    std::set<std::string> claimed_;
    std::condition_variable claim_ended_;
};

}  // namespace meshsmith::region
