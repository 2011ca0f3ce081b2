#include "server/region/scene/objects.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "server/region/scene/appearance.hpp"
#include "server/region/scene/builder.hpp"

namespace meshsmith::scene {
namespace {

using namespace std::chrono_literals;

Answer<Entry*> find_here(Scene& scene, const std::string& id, const Caller& caller,
                         std::unique_lock<std::mutex>& lock) {
    const auto whereabouts = [&] {
        const auto found = scene.entries.find(id);
        return found == scene.entries.end() ? Whereabouts::deleted : found->second.record.whereabouts;
    };
    const auto is_settled = [&] { return whereabouts() == Whereabouts::here || whereabouts() == Whereabouts::deleted; };
    if (!await(scene, caller, lock, 3s, is_settled)) return still_crossing();
    if (whereabouts() == Whereabouts::here) return &scene.entries.at(id);
    return std::unexpected(
        http::problem(404, "not_found", "This region has no such object. It may have crossed to another."));
}

}  // namespace

std::optional<http::Response> check_room(const Scene& scene) {
    if (scene.entries.size() < scene.settings.max_objects) return std::nullopt;
    // One that is deleted has an entry until the grid has heard, but takes no room.
    const auto takes_room = [](const auto& named) { return named.second.record.whereabouts != Whereabouts::deleted; };
    if (std::cmp_less(std::ranges::count_if(scene.entries, takes_room), scene.settings.max_objects))
        return std::nullopt;
    return http::problem(409, "region_full",
                         concat("The region holds its limit of ", counted(scene.settings.max_objects, "object"),
                                ". Delete some, or use another region."));
}

Answer<Json> rez(Scene& scene, Object object, const Caller& caller, const Leases& made) {
    object.owner = caller.user;
    // What could not be read again would keep the region from starting.
    if (const auto read = read_object(parse_json(json_of(object).compact()).value().root); !read)
        return invalid(read.error());

    const Reply reply = scene.grid.send({.method = "PUT",
                                         .path = concat("objects/", object.id),
                                         .body = Json::object({{"assets", assets_of(object)}}),
                                         .ticket = caller.ticket});
    if (reply.status == 0) return grid_unavailable();
    if (reply.status != 204)
        return std::unexpected(http::problem(reply.status, reply.text("code"), reply.text("detail")));

    const std::scoped_lock lock(scene.mutex);
    const std::optional<http::Response> full = check_room(scene);
    Record record{.object = std::move(object), .whereabouts = full ? Whereabouts::deleted : Whereabouts::here};
    scene.store.save(record);
    Entry& entry = add_entry(scene, std::move(record));
    if (full) return std::unexpected(*full);
    entry.leases.insert_range(made);
    return describe(scene, entry);
}

Answer<Json> describe_object(Scene& scene, const std::string& id, const Caller& caller) {
    std::unique_lock lock(scene.mutex);
    return find_here(scene, id, caller, lock).transform([&](const Entry* entry) { return describe(scene, *entry); });
}

Answer<Json> change_object(Scene& scene, const std::string& id, const Caller& caller, JsonView change) {
    std::unique_lock lock(scene.mutex);
    const Answer<Entry*> found = find_owned(scene, id, caller, lock);
    if (!found) return std::unexpected(found.error());
    Entry& entry = **found;
    Record changed{.object = live_object(scene, entry), .turn = entry.record.turn};
    Fields fields(change);
    Move move = apply_change(fields, changed.object);
    if (const auto read = fields.finish(); !read) return invalid(read.error());
    scene.store.save(changed);

    const bool needs_shape =
        !have_same_shape(entry.record.object, changed.object) || entry.build.readiness == Readiness::failed;
    const Motion was = std::exchange(entry.record, std::move(changed)).object.motion;
    const Object& object = entry.record.object;
    if (object.motion == Motion::phantom) {
        scene.simulation.remove(id);
    } else if (object.motion == Motion::fixed && was == Motion::dynamic) {
        scene.simulation.freeze(object);
    } else if (move.position || move.rotation || object.motion == Motion::dynamic) {
        scene.simulation.move(id, move);
    }
    if (entry.build.readiness == Readiness::failed)
        for (const std::string& asset : assets_of(object)) scene.library.recheck(asset);
    if (needs_shape) request_rebuild(scene, entry);
    return describe(scene, entry);
}

Answer<void> delete_object(Scene& scene, const std::string& id, const Caller& caller) {
    std::unique_lock lock(scene.mutex);
    return find_owned(scene, id, caller, lock).transform([&](const Entry* entry) {
        // It stays in the store until the grid has heard.
        Record deleted{.object = entry->record.object, .whereabouts = Whereabouts::deleted, .turn = entry->record.turn};
        scene.store.save(deleted);
        scene.simulation.remove(id);
        add_entry(scene, std::move(deleted));
    });
}

Json list_objects(Scene& scene, const std::string& after) {
    constexpr std::size_t prims_in_a_page = 500;
    Json page = Json::object({{"objects", Json::array()}, {"next", Json()}});
    std::size_t prims = 0;
    const std::scoped_lock lock(scene.mutex);
    const States moving = scene.simulation.dynamic_states();
    for (auto at = scene.entries.upper_bound(after); at != scene.entries.end() && prims < prims_in_a_page; ++at) {
        if (at->second.record.whereabouts != Whereabouts::here) continue;
        const Object& object = at->second.record.object;
        page["objects"].push_back(
            describe(scene, at->second, moving.contains(object.id) ? moving.at(object.id) : object.state));
        prims += object.prims.size();
        if (prims >= prims_in_a_page) page["next"] = at->first;
    }
    return page;
}

Answer<Json> cast(Scene& scene, JsonView request) {
    // A cast holds up the simulation, so it may not sweep the whole region.
    constexpr double widest = 8;
    constexpr double longest = 16'384;
    Fields fields(request);
    fields.require({"origin", "direction", "length"});
    const physics::Ray ray{.origin = fields.vector_within("origin", longest).value_or(DVec3(0)),
                           .direction = fields.vector_within("direction", 1e8).value_or(DVec3(1)),
                           .distance = fields.number("length", 0.001, longest).value_or(0)};
    const double radius = fields.number("radius", 0, widest).value_or(0);
    if (glm::length(ray.direction) < 1e-8) fields.refuse("direction", "other than zero");
    if (const auto read = fields.finish(); !read) return invalid(read.error());

    const auto found = scene.simulation.cast(ray, radius);
    if (!found)
        return invalid(concat(found.error().refusals.front().message, " ", found.error().refusals.front().remedy));
    if (!*found) return Json::object({{"hit", Json()}});
    const auto& [object_id, hit] = **found;
    return Json::object({{"hit", Json::object({{"objectId", object_id.empty() ? Json() : Json(object_id)},
                                               {"prim", object_id.empty() ? Json() : Json(hit.part)},
                                               {"distance", hit.distance},
                                               {"position", hit.position},
                                               {"normal", hit.normal}})}});
}

std::unexpected<http::Response> invalid(std::string_view fault) {
    return std::unexpected(http::problem(400, "invalid_request", fault));
}

std::unexpected<http::Response> grid_unavailable() {
    return std::unexpected(http::try_later(
        "grid_unavailable", "The region cannot use its grid just now, and this needs it. Try again shortly.", 5));
}

std::unexpected<http::Response> still_crossing() {
    return std::unexpected(http::try_later(
        "object_crossing", "The object is crossing between two regions, and is safe in one. Ask again shortly.", 1));
}

bool await(Scene& scene, const Caller& caller, std::unique_lock<std::mutex>& lock, Clock::duration patience,
           const std::function<bool()>& is_over) {
    // Waiting is a courtesy, and must leave the server threads for other requests.
    constexpr int most_waiting = 64;
    const auto give_up = Clock::now() + (scene.waiting < most_waiting ? patience : 0s);
    ++scene.waiting;
    while (!is_over() && Clock::now() < give_up && !caller.has_left()) scene.changed.wait_for(lock, 100ms);
    --scene.waiting;
    return is_over();
}

Answer<Entry*> find_owned(Scene& scene, const std::string& id, const Caller& caller,
                          std::unique_lock<std::mutex>& lock) {
    const Answer<Entry*> entry = find_here(scene, id, caller, lock);
    if (entry && (*entry)->record.object.owner != caller.user)
        return std::unexpected(
            http::problem(403, "not_yours", "The object belongs to another user, and only they may change it."));
    return entry;
}

}  // namespace meshsmith::scene
