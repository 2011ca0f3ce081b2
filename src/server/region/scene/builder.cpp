#include "server/region/scene/builder.hpp"

#include <algorithm>
#include <ranges>

#include "base/findings.hpp"
#include "os/log.hpp"

namespace meshsmith::scene {
namespace {

/// However fast an object is changed, it is rebuilt no more often. Changes in between share one rebuild.
constexpr std::chrono::milliseconds least_interval{200};

void adopt(Scene& scene, Entry& entry, Build build) {
    const Object& object = entry.record.object;
    if (build.shape) {
        const bool is_held = entry.record.whereabouts != Whereabouts::here;
        if (const auto set = scene.simulation.set_shape(object, *build.shape, build.hulls, is_held); !set)
            build = {.readiness = Readiness::failed, .refusals = json_of(set.error().refusals)};
    }
    if (build.readiness == Readiness::ready) {
        entry.build = std::move(build);
        ++entry.builds;
    } else {
        entry.build.readiness = build.readiness;
        entry.build.refusals = std::move(build.refusals);
        // The old shape still serves, so its files stay held.
        for (const auto& [key, lease] : entry.build.leases)
            if (const Library::Held held = scene.library.holding(lease); held && held->readiness == Readiness::ready)
                build.leases.emplace(key, lease);
        entry.build.leases = std::move(build.leases);
    }
    if (entry.build.readiness == Readiness::failed)
        os::log(os::Level::warning, "collision_failed", {{"object", object.id}, {"refusals", entry.build.refusals}});
    if (entry.record.whereabouts == Whereabouts::arriving) put_on(scene, scene.errands, object.id);
}

/// Regeneration often leaves collision as it was, and a texture never bears on it.
bool has_other_collision(const Entry& entry, const Holding& holding) {
    if (entry.build.readiness != Readiness::ready) return true;
    return !holding.collision_policy.empty() &&
           std::ranges::none_of(entry.build.colliders, [&](const Collider& collider) {
               return collider.holding && collider.holding->collision_id == holding.collision_id;
           });
}

}  // namespace

void request_rebuild(Scene& scene, Entry& entry) {
    entry.revision = ++scene.last_revision;
    entry.build.readiness = Readiness::preparing;
    entry.build.refusals = Json();
    put_on(scene, scene.rebuilds, entry.record.object.id, std::max(Clock::now(), entry.built_at + least_interval));
}

void rebuild(Scene& scene, const std::string& id, std::unique_lock<std::mutex>& lock) {
    const auto before = scene.entries.find(id);
    if (before == scene.entries.end() || before->second.record.whereabouts == Whereabouts::deleted) return;
    const Object object = before->second.record.object;
    const std::uint64_t revision = before->second.revision;
    const std::uint64_t answers = scene.changed_holdings;
    const std::int64_t turn = before->second.record.turn;
    scene.being_built = id;
    lock.unlock();
    Build build;
    try {
        build = build_shape(object, scene.library, scene.shapes);
    } catch (const std::exception& failure) {
        build = {.readiness = Readiness::failed,
                 .refusals =
                     json_of(Findings{{.code = Code::conversion_failed,
                                       .message = "The region failed while it prepared the shape.",
                                       .found = failure.what(),
                                       .remedy = "Change the object to try again, and tell the region's operator."}})};
    }
    lock.lock();
    scene.being_built.clear();

    const auto after = scene.entries.find(id);
    if (after == scene.entries.end()) return;
    // A build that failed or is out of date took as much work as any.
    if (build.readiness != Readiness::preparing) {
        after->second.built_at = Clock::now();
        if (const auto next = scene.rebuilds.find(id); next != scene.rebuilds.end())
            next->second = after->second.built_at + least_interval;
    }
    // If it has changed meanwhile, it is on the agenda again. While changes keep coming, this shape is the nearest.
    if (const Record& now = after->second.record; after->second.revision != revision) {
        if (build.shape && now.whereabouts == Whereabouts::here && now.turn == turn &&
            now.object.motion == object.motion)
            std::ignore = scene.simulation.set_shape(now.object, *build.shape, build.hulls, false);
        return;
    }
    // The entry did not have these leases yet, so it was not told of an answer that came meanwhile.
    if (build.readiness == Readiness::preparing && answers != scene.changed_holdings)
        put_on(scene, scene.rebuilds, id, Clock::now());
    adopt(scene, after->second, std::move(build));
    scene.changed.notify_all();
}

void build_shapes(Scene& scene, const std::stop_token& stop) {
    std::unique_lock lock(scene.mutex);
    while (const auto id = await_due(scene, scene.rebuilds, lock, stop)) rebuild(scene, *id, lock);
}

void note_answer(Scene& scene, const Library::Lease& lease, bool has_changed) {
    const Library::Held holding = scene.library.holding(lease);
    const std::scoped_lock lock(scene.mutex);
    for (const auto& [id, due] : scene.errands)
        if (const Entry& entry = scene.entries.at(id);
            entry.record.whereabouts == Whereabouts::arriving && !entry.crossing.is_stored)
            put_on(scene, scene.errands, id);
    if (!has_changed) return;
    ++scene.changed_holdings;
    const auto has_it = [&](const Leases& leases) { return std::ranges::contains(leases | std::views::values, lease); };
    for (auto& [id, entry] : scene.entries)
        if ((has_it(entry.leases) || has_it(entry.build.leases)) && has_other_collision(entry, *holding))
            request_rebuild(scene, entry);
}

}  // namespace meshsmith::scene
