#include "server/region/scene/arrivals.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "server/region/scene/builder.hpp"
#include "server/region/scene/crossing.hpp"

namespace meshsmith::scene {
namespace {

GridRequest refusal(const Scene& scene, const Record& record, std::string_view reason) {
    return cancellation(record, concat("The region ", in_quotes(scene.name), " refused the object. ", reason));
}

std::expected<Object, std::string> read_offer(const Scene& scene, const Custody& custody, JsonView notice) {
    if (scene.entries.size() >= scene.settings.max_objects) return std::unexpected("It has no room for another.");
    auto object = read_object(notice["offer"]["object"]);
    if (!object) return object;
    if (object->id != custody.id || object->owner != custody.owner)
        return std::unexpected("Its id or its owner is not the one that the grid has.");
    std::set<std::string> strange = assets_of(*object);
    for (const JsonView& asset : notice["assets"].items()) strange.erase(std::string(asset.text().value_or("")));
    if (!strange.empty()) return std::unexpected(concat("It was not rezzed with the asset ", *strange.begin(), "."));
    const std::size_t references = notice["offer"]["collision"].items().size();
    if (references != 0 && references != object->prims.size())
        return std::unexpected("It does not name the collision of each prim.");

    const physics::BodyState& state = object->state;
    if (object->motion == Motion::dynamic) return object;
    if (state.linear_velocity != DVec3(0) || state.angular_velocity != DVec3(0))
        return std::unexpected("It has a velocity, and is not dynamic.");
    return object;
}

/// What the other region said of its prims, against what the grid says of their assets.
std::optional<std::string> fault_in_prims(Scene& scene, const Entry& entry) {
    const std::vector<Prim>& prims = entry.record.object.prims;
    for (std::size_t index = 0; index < prims.size(); ++index) {
        const Prim& prim = prims[index];
        const Library::Held held = scene.library.holding(entry.leases.at(key_of(own_want(prim))));
        const bool is_model = held->type == "glb" || held->type == "sl-mesh" || held->type == "prim";
        // A rigged prim's box is always taken from the grid.
        const bool has_own_box = held->box.center == prim.box.center && held->box.extent == prim.box.extent;
        if (!is_model || !(has_own_box || held->is_rigged))
            return concat("Prim ", index + 1, " is not as the grid describes its asset.");
        const std::vector<std::string>& named = entry.crossing.collision_ids;
        if (!named.empty() && named[index] != collision_reference(entry.build.colliders[index]))
            return concat("Prim ", index + 1, " names other collision than the grid has for it. Try again shortly.");
    }
    return std::nullopt;
}

bool is_fetched(Scene& scene, const Entry& entry) {
    const auto is_current = [&](const auto& lease) { return scene.library.is_current(lease.second); };
    return std::ranges::all_of(entry.leases, is_current) && std::ranges::all_of(entry.build.leases, is_current);
}

}  // namespace

std::string collision_reference(const Collider& collider) {
    return collider.holding && collider.holding->type != "prim" ? collider.holding->collision_id : "";
}

GridRequest cancellation(const Record& record, std::string_view reason) {
    return {.path = concat("objects/", record.object.id, "/cancellation"),
            .body = Json::object({{"turn", record.turn}, {"reason", reason}})};
}

void consider_offer(Scene& scene, JsonView notice, std::unique_lock<std::mutex>& lock) {
    const Custody custody = read_custody(notice);
    if (scene.entries.contains(custody.id)) return;
    auto object = read_offer(scene, custody, notice);
    if (!object) {
        const GridRequest step = refusal(scene, {.object = {.id = custody.id}, .turn = custody.turn}, object.error());
        lock.unlock();
        // If this is lost, the offer is made again.
        std::ignore = scene.grid.send(step);
        return;
    }
    Entry& entry =
        add_entry(scene, {.object = std::move(*object), .whereabouts = Whereabouts::arriving, .turn = custody.turn});
    // An answer that is on its way may be from before the offer, when the grid denied this region the asset.
    for (const std::string& asset : assets_of(entry.record.object)) scene.library.recheck(asset);
    entry.crossing.deadline = Clock::now() + 2 * scene.settings.crossing_patience;
    for (const JsonView& id : notice["offer"]["collision"].items())
        entry.crossing.collision_ids.emplace_back(id.text().value_or(""));
}

std::optional<GridRequest> next_step_of_arrival(Scene& scene, Entry& entry) {
    const Record& record = entry.record;
    if (!entry.crossing.is_stored) {
        if (Clock::now() >= entry.crossing.deadline) return refusal(scene, record, "Its assets did not come in time.");
        if (entry.build.readiness == Readiness::preparing || !is_fetched(scene, entry)) return std::nullopt;
        if (entry.build.readiness == Readiness::failed) {
            // It may have been built from an answer that has just been replaced.
            if (!std::exchange(entry.crossing.is_retried, true)) {
                request_rebuild(scene, entry);
                return std::nullopt;
            }
            const JsonDocument first = parse_json(entry.build.refusals.at(0).compact()).value();
            return refusal(scene, record, first.root["message"].text().value_or(""));
        }
        if (const auto fault = fault_in_prims(scene, entry)) return refusal(scene, record, *fault);
        // Once the grid may have given it to this region, a crash here must not lose it.
        scene.store.save(record);
        entry.crossing.is_stored = true;
    }
    return GridRequest{.path = concat("objects/", record.object.id, "/acceptance"),
                       .body = Json::object({{"turn", record.turn}})};
}

}  // namespace meshsmith::scene
