#pragma once

#include <atomic>
#include <mutex>

#include "base/json_view.hpp"
#include "meshsmith/policy.hpp"
#include "os/http/client.hpp"
#include "server/region/region.hpp"

namespace meshsmith::region {

/// What the grid lays down for this region.
struct Terms {
    std::string region;
    std::string ticket_key;
    std::string generator;
    Policy policy;
    Json published_policy;  ///< As the grid wrote it.
    std::uint64_t max_upload_bytes = 0;
    std::string text;  ///< All of the above, as it came.
};

/// Why the grid gave nothing that a client should see.
enum class Outage { away, failing, credential_refused, crowded };

/// A success, or a problem that is the client's own or not-yet.
using GridReply = std::expected<http::Response, Outage>;

/// A reply's JSON. Its root does not exist if it is anything else.
[[nodiscard]] JsonDocument json_in(const http::Response& reply);

/// A problem of the grid's as the client should get it, or a 503 for an outage.
[[nodiscard]] http::Response relayed(const GridReply& reply);

/// The region's calls to the grid. Any threads may share it.
class GridLink {
public:
    /// Both must outlive it.
    GridLink(const Settings& settings, http::Metrics& metrics);

    std::expected<void, Outage> refresh_terms();

    /// Saves the terms in the data folder, now and whenever they change. Until then, nothing is written there.
    void keep_terms();

    /// The last that were heard, if any. They are refreshed first unless that was tried within `max_age`.
    [[nodiscard]] std::shared_ptr<const Terms> terms(protocol::Time max_age = 0);

    /// Without asking the grid.
    [[nodiscard]] std::shared_ptr<const Terms> known_terms();

    /// Asks the grid only while none are known.
    [[nodiscard]] std::shared_ptr<const Terms> any_terms();

    /// For a caller who has nothing to fall back on. The caller holds a `waiting_place`.
    [[nodiscard]] GridReply get(const std::string& path, std::string_view ticket, const http::Request& client);

    /// For one who has: it gives up soon, and is not tried for a moment after the grid was silent.
    [[nodiscard]] GridReply get_if_changed(const std::string& path, std::string_view ticket, std::string_view etag);

    [[nodiscard]] GridReply upload(const Json& head, std::span<const ByteView> files, std::string_view ticket,
                                   const http::Request& client);

    /// Sends the client's method and body to a path of the grid's.
    [[nodiscard]] GridReply pass_on(const http::Request& client, std::string_view path, std::string_view ticket);

    /// Leave for a handler to wait, until it is destroyed. Null if `share` of the server's pool waits already,
    /// so that some threads are always left to serve from the cache.
    [[nodiscard]] std::shared_ptr<void> waiting_place(double share = 0.75);

    /// Going by the last call.
    [[nodiscard]] bool is_reachable() const { return reachable_; }

private:
    [[nodiscard]] http::Call call_to(std::string_view path, std::string_view ticket) const;
    [[nodiscard]] GridReply send(const http::Call& call);
    [[nodiscard]] bool may_try_now();
    void save(const Terms& terms) const;

    const Settings& settings_;
    http::Metrics& metrics_;
    http::Client client_;
    std::atomic<std::uint64_t> waiting_ = 0;
    std::atomic<bool> reachable_ = true;
    std::atomic<protocol::Time> silent_at_ = 0;  ///< 0 once the grid has answered again.
    std::atomic<protocol::Time> terms_asked_at_ = 0;
    std::atomic<bool> keeps_terms_ = false;
    std::mutex terms_mutex_;
    std::shared_ptr<const Terms> terms_;
};

}  // namespace meshsmith::region
