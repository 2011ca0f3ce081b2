#pragma once

#include "server/region/scene/scene.hpp"

/// What users do with a scene. A failure of the disk is thrown as `storage::Outage`, and changes nothing.
namespace meshsmith::scene {

/// The error is the problem to give the client.
template <typename T>
using Answer = std::expected<T, http::Response>;

struct Caller {
    std::string user;
    std::string ticket;
    std::function<bool()> has_left;
};

/// The problem, if the region is full. The caller holds the mutex.
[[nodiscard]] std::optional<http::Response> check_room(const Scene& scene);

/// The object has a new id. It is durable when this returns, and its shape follows. The leases are on prims that were
/// made for it.
[[nodiscard]] Answer<Json> rez(Scene& scene, Object object, const Caller& caller, const Leases& made);

[[nodiscard]] Answer<Json> describe_object(Scene& scene, const std::string& id, const Caller& caller);
[[nodiscard]] Answer<Json> change_object(Scene& scene, const std::string& id, const Caller& caller, JsonView change);
[[nodiscard]] Answer<void> delete_object(Scene& scene, const std::string& id, const Caller& caller);

/// `{objects, next}`: a page of those whose ids follow `after`.
[[nodiscard]] Json list_objects(Scene& scene, const std::string& after);

/// Takes `{origin, direction, length, radius}`, and gives `{hit}`.
[[nodiscard]] Answer<Json> cast(Scene& scene, JsonView request);

[[nodiscard]] std::unexpected<http::Response> invalid(std::string_view fault);
[[nodiscard]] std::unexpected<http::Response> grid_unavailable();
[[nodiscard]] std::unexpected<http::Response> still_crossing();

/// False if patience or the caller goes first.
[[nodiscard]] bool await(Scene& scene, const Caller& caller, std::unique_lock<std::mutex>& lock,
                         Clock::duration patience, const std::function<bool()>& is_over);

/// An object that is crossing is in neither region, so this waits a moment for the outcome.
[[nodiscard]] Answer<Entry*> find_owned(Scene& scene, const std::string& id, const Caller& caller,
                                        std::unique_lock<std::mutex>& lock);

}  // namespace meshsmith::scene
