#include "server/region/scene/crossing.hpp"

#include "base/text.hpp"
#include "os/log.hpp"
#include "server/protocol/ticket.hpp"
#include "server/region/scene/arrivals.hpp"

namespace meshsmith::scene {
namespace {

using namespace std::chrono_literals;

/// The object stops where it is, and is stored so before the grid hears of the crossing.
void begin_crossing(Scene& scene, Entry& entry, Crossing crossing, const std::function<DVec3(const DVec3&)>& arrival) {
    const std::string& id = entry.record.object.id;
    // What rests on a static object may as well go on resting.
    if (entry.record.object.motion == Motion::dynamic) scene.simulation.hold(id);
    Record leaving{.object = live_object(scene, entry), .whereabouts = Whereabouts::leaving, .turn = entry.record.turn};
    try {
        scene.store.save(leaving);
    } catch (const storage::Outage&) {
        scene.simulation.release(id, true);
        throw;
    }
    crossing.position = arrival(leaving.object.state.position);
    crossing.deadline = Clock::now() + scene.settings.crossing_patience;
    entry.record = std::move(leaving);
    entry.crossing = std::move(crossing);
    put_on(scene, scene.errands, entry.record.object.id);
}

Object as_it_arrives(const Entry& entry) {
    Object object = entry.record.object;
    object.state.position = entry.crossing.position;
    return object;
}

GridRequest next_step_of_leaving(const Entry& entry) {
    const Crossing& crossing = entry.crossing;
    if (crossing.destination.empty())
        return cancellation(entry.record, "The region restarted before the object had crossed.");
    if (Clock::now() >= crossing.deadline)
        return cancellation(
            entry.record,
            concat("The region ", in_quotes(crossing.destination),
                   " did not take the object in time. It may be down, or still be waiting for its assets."));
    Json collision = Json::array();
    if (entry.build.readiness == Readiness::ready)
        for (const Collider& collider : entry.build.colliders) collision.push_back(collision_reference(collider));
    const Json offer = Json::object({{"object", json_of(as_it_arrives(entry))}, {"collision", collision}});
    return {
        .path = concat("objects/", entry.record.object.id, "/offer"),
        .body = Json::object({{"turn", entry.record.turn}, {"destination", crossing.destination}, {"object", offer}}),
        .ticket = crossing.ticket};
}

std::optional<GridRequest> next_step(Scene& scene, Entry& entry) {
    switch (entry.record.whereabouts) {
        case Whereabouts::leaving: return next_step_of_leaving(entry);
        case Whereabouts::arriving: return next_step_of_arrival(scene, entry);
        case Whereabouts::deleted:
            return GridRequest{.method = "DELETE", .path = concat("objects/", entry.record.object.id)};
        default: return std::nullopt;
    }
}

void stay(Scene& scene, Entry& entry, std::int64_t turn, const std::string& refusal) {
    const Record here{.object = live_object(scene, entry), .turn = turn};
    scene.store.save(here);
    if (entry.record.whereabouts == Whereabouts::leaving) {
        *entry.crossing.outcome = Outcome{.refusal = refusal};
        entry.crossing_refusal = refusal;
        // The two regions may have disagreed about its collision.
        for (const std::string& asset : assets_of(here.object)) scene.library.recheck(asset);
    }
    // One that was refused at a border would otherwise try again at the next step.
    scene.simulation.release(here.object.id, !entry.crossing.destination.empty());
    entry.record = here;
    entry.crossing = {};
    scene.errands.erase(here.object.id);
    scene.changed.notify_all();
}

void run_errand(Scene& scene, const std::string& id, std::unique_lock<std::mutex>& lock) {
    Entry& entry = scene.entries.at(id);
    put_on(scene, scene.errands, id, Clock::now() + 500ms);
    const std::optional<GridRequest> step = scene.name.empty() ? std::nullopt : next_step(scene, entry);
    if (!step) return;
    const std::int64_t turn = entry.record.turn;
    lock.unlock();
    const Reply reply = scene.grid.send(*step);
    lock.lock();

    const auto found = scene.entries.find(id);
    if (reply.status == 0 || found == scene.entries.end() || found->second.record.turn != turn) return;
    const Custody custody = read_custody(reply.json.root);
    // A proxy's own page says nothing of who holds it.
    if (reply.status < 300 && step->method != "DELETE" && custody.id != id) return;
    const bool is_open = custody.turn == turn && (custody.region == scene.name || reply.json.root["offer"].exists());
    if (reply.status == 200 && (custody.turn > turn || is_open)) return settle(scene, custody);
    // A grid that has lost its record, or gone back to an older one, cannot have given the object away.
    if (found->second.record.whereabouts != Whereabouts::leaving) return erase_entry(scene, id);
    stay(scene, found->second, custody.region == scene.name ? custody.turn : turn,
         "The grid's record of this object is missing or out of date. Try again, or rez it anew.");
}

/// The same request again, after the object has gone.
Answer<Json> answer_repeat(Scene& scene, const std::string& id, const Caller& caller, const std::string& region,
                           http::Response not_here) {
    const Reply reply = scene.grid.send({.path = "custody", .body = Json::object({{"ids", Json::array({id})}})});
    if (reply.status == 0) return grid_unavailable();
    for (const JsonView& known : reply.json.root["objects"].items())
        if (const Custody custody = read_custody(known); custody.owner == caller.user && custody.region == region)
            return Json::object({{"id", id}, {"region", region}});
    return std::unexpected(std::move(not_here));
}

}  // namespace

Custody read_custody(JsonView json) {
    const auto text = [&](std::string_view key) { return std::string(json[key].text().value_or("")); };
    return {.id = text("id"),
            .owner = text("owner"),
            .region = text("region"),
            .turn = static_cast<std::int64_t>(json["turn"].whole_number().value_or(0)),
            .refusal = text("refusal")};
}

void settle(Scene& scene, const Custody& custody) {
    const auto found = scene.entries.find(custody.id);
    if (found == scene.entries.end()) return;
    Entry& entry = found->second;
    const Whereabouts was = entry.record.whereabouts;
    const bool is_ours = custody.region == scene.name;
    // An earlier turn is old news, or a grid that was restored from a backup: neither takes an object away.
    if (was == Whereabouts::deleted || custody.turn <= entry.record.turn) return;
    if (is_ours) {
        stay(scene, entry, custody.turn, custody.refusal);
    } else {
        const auto outcome = entry.crossing.outcome;
        erase_entry(scene, custody.id);
        *outcome = Outcome{.has_crossed = true};
    }
    if (is_ours == (was == Whereabouts::arriving))
        os::log(os::Level::info, is_ours ? "object_arrived" : "object_left", {{"object", custody.id}});
}

Answer<Json> hand_off(Scene& scene, const std::string& id, const Caller& caller, JsonView request) {
    Fields fields(request);
    fields.require({"region"});
    const std::string region = fields.text("region").value_or("");
    if (!protocol::is_name(region)) fields.refuse("region", "a region's name");
    const std::optional<DVec3> position = fields.vector("position", region_low, region_high);
    if (const auto read = fields.finish(); !read) return invalid(read.error());

    std::unique_lock lock(scene.mutex);
    const Answer<Entry*> entry = find_owned(scene, id, caller, lock);
    if (!entry && entry.error().status == 404) {
        lock.unlock();
        return answer_repeat(scene, id, caller, region, entry.error());
    }
    if (!entry) return std::unexpected(entry.error());
    if (region == scene.name) return Json::object({{"id", id}, {"region", region}});
    if (!scene.is_connected) return grid_unavailable();

    const Crossing crossing{.destination = region, .ticket = caller.ticket};
    begin_crossing(scene, **entry, crossing, [&](const DVec3& here) { return position.value_or(here); });
    Json arrived = json_of(as_it_arrives(**entry).state);
    arrived["id"] = id;
    arrived["region"] = region;
    const auto has_ended = [&] { return crossing.outcome->has_value(); };
    if (!await(scene, caller, lock, scene.settings.crossing_patience + 3s, has_ended)) return still_crossing();
    if ((*crossing.outcome)->has_crossed) return arrived;
    return std::unexpected(http::problem(409, "handoff_refused", (*crossing.outcome)->refusal));
}

void send_strays(Scene& scene, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        for (const std::string& id : scene.simulation.await_strays(1h, stop)) {
            const std::scoped_lock lock(scene.mutex);
            const auto entry = scene.entries.find(id);
            if (entry == scene.entries.end() || entry->second.record.whereabouts != Whereabouts::here) continue;
            // Its owner may have moved it back, or made it static, since.
            const Side side = scene.simulation.side_reached(id);
            if (!scene.neighbours.contains(side) || entry->second.record.object.motion != Motion::dynamic) {
                scene.simulation.release(id);
                continue;
            }
            try {
                begin_crossing(scene, entry->second, {.destination = scene.neighbours.at(side)},
                               std::bind_front(seen_from, side));
            } catch (const storage::Outage& outage) {
                os::log(os::Level::error, "scene_failed", {{"cause", outage.what()}});
            }
        }
    }
}

void run_errands(Scene& scene, const std::stop_token& stop) {
    std::unique_lock lock(scene.mutex);
    while (const auto id = await_due(scene, scene.errands, lock, stop)) run_errand(scene, *id, lock);
}

}  // namespace meshsmith::scene
