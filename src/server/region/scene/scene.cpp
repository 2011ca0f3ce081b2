#include "server/region/scene/scene.hpp"

#include <algorithm>

#include "base/sleep.hpp"
#include "base/text.hpp"
#include "os/files.hpp"
#include "os/log.hpp"
#include "server/region/scene/builder.hpp"
#include "server/region/scene/crossing.hpp"
#include "server/region/scene/news.hpp"

namespace meshsmith::scene {
namespace {

using namespace std::chrono_literals;

/// Null unless it is dynamic, and in this region.
Entry* moving_entry(Scene& scene, const std::string& id) {
    const auto found = scene.entries.find(id);
    if (found == scene.entries.end()) return nullptr;
    const Record& record = found->second.record;
    return record.whereabouts == Whereabouts::here && record.object.motion == Motion::dynamic ? &found->second
                                                                                              : nullptr;
}

void save_moved(Scene& scene) {
    const std::scoped_lock lock(scene.mutex);
    States states = scene.simulation.take_moved();
    std::erase_if(states, [&](const auto& moved) { return !moving_entry(scene, moved.first); });
    for (const auto& [id, state] : states) scene.entries.at(id).record.object.state = state;
    scene.store.save_states(states);

    for (const auto& [id, state] : scene.simulation.take_halted()) {
        Entry* entry = moving_entry(scene, id);
        if (!entry) {
            // It has begun to cross meanwhile, and needs its own shape again if it stays.
            if (scene.entries.contains(id)) request_rebuild(scene, scene.entries.at(id));
            continue;
        }
        Object& object = entry->record.object;
        object.motion = Motion::fixed;
        object.is_halted = true;
        object.state = state;
        request_rebuild(scene, *entry);
        os::log(os::Level::warning, "object_halted", {{"object", id}, {"owner", object.owner}});
        scene.store.save(entry->record);
    }
}

/// Whether an object lacks a shape only because the region's copy of something must be had again.
bool is_being_restored(Scene& scene, const Entry& entry) {
    const auto is_missing = [&](const auto& lease) { return !scene.library.holding(lease.second); };
    return entry.record.whereabouts == Whereabouts::here && entry.build.readiness == Readiness::preparing &&
           (std::ranges::any_of(entry.leases, is_missing) || std::ranges::any_of(entry.build.leases, is_missing) ||
            scene.rebuilds.contains(entry.record.object.id) || scene.being_built == entry.record.object.id);
}

/// Not before then, or a crate would fall through the floor that it rests on.
void start_stepping(Scene& scene, std::vector<std::string> awaited, const std::stop_token& stop) {
    // An answer is installed a moment before its rebuild is asked for, so one look is not enough.
    for (int quiet_looks = awaited.empty() ? 2 : 0; quiet_looks < 2;) {
        if (!sleep_unless_stopped(100ms, stop)) return;
        const std::scoped_lock lock(scene.mutex);
        std::erase_if(awaited, [&](const std::string& id) {
            return !scene.entries.contains(id) || scene.entries.at(id).builds > 0;
        });
        const auto waits = [&](const std::string& id) { return is_being_restored(scene, scene.entries.at(id)); };
        quiet_looks = std::ranges::any_of(awaited, waits) ? 0 : quiet_looks + 1;
    }
    scene.simulation.start();
}

void keep_records(Scene& scene, const std::stop_token& stop) {
    constexpr int seconds_between_sweeps = 300;
    for (int second = 1; sleep_unless_stopped(1s, stop); ++second) {
        save_moved(scene);
        if (second % seconds_between_sweeps == 0) scene.library.sweep();
    }
}

void fetch_assets(Scene& scene, const std::stop_token& stop) {
    scene.library.work(stop, std::bind_front(note_answer, std::ref(scene)));
}

/// A failure, of the disk say, is logged, and the work is taken up again.
void start_thread(Scene& scene, void (*work)(Scene&, const std::stop_token&)) {
    scene.threads.emplace_back([&scene, work](const std::stop_token& stop) {
        do {
            try {
                work(scene, stop);
            } catch (const std::exception& failure) {
                os::log(os::Level::error, "scene_failed", {{"cause", failure.what()}});
            }
        } while (sleep_unless_stopped(1s, stop));
    });
}

/// Gives the ids of the objects that have no shape for want of a copy.
std::vector<std::string> load(Scene& scene) {
    std::unique_lock lock(scene.mutex);
    for (Record& record : scene.store.load_objects()) add_entry(scene, std::move(record)).crossing.is_stored = true;
    for (const auto& [id, due] : std::exchange(scene.rebuilds, {})) rebuild(scene, id, lock);
    std::vector<std::string> lacking;
    for (const auto& [id, entry] : scene.entries)
        if (is_being_restored(scene, entry)) lacking.push_back(id);
    if (!lacking.empty()) os::log(os::Level::warning, "simulation_awaits_assets", {{"objects", lacking.size()}});
    return lacking;
}

}  // namespace

Scene::Scene(Settings given)
    : settings(std::move(given)),
      store(settings.folder),
      grid(settings.grid_url, settings.credential),
      library(settings.folder / "assets", store, grid, settings.policy),
      shapes({.folder = settings.folder / "cooked", .limits = settings.policy.collision}) {}

Scene::~Scene() {
    for (std::jthread& thread : threads) thread.request_stop();
    grid.hang_up();
    threads.clear();
    simulation.stop();
    try {
        save_moved(*this);
    } catch (const std::exception& failure) {
        os::log(os::Level::error, "scene_failed", {{"cause", failure.what()}});
    }
}

std::expected<std::unique_ptr<Scene>, std::string> open_scene(const Settings& settings) try {
    std::error_code cause;
    if (std::filesystem::create_directory(settings.folder, cause))
        std::filesystem::permissions(settings.folder, std::filesystem::perms::owner_all, cause);
    if (cause) return std::unexpected(os::file_error("make", settings.folder, cause).message);
    auto scene = std::make_unique<Scene>(settings);
    std::vector<std::string> lacking = load(*scene);
    if (auto connected = connect(*scene); !connected) return std::unexpected(std::move(connected.error()));
    // Two fetch, so that one large file holds up no other.
    for (const auto work :
         {fetch_assets, fetch_assets, build_shapes, listen_for_news, run_errands, send_strays, keep_records})
        start_thread(*scene, work);
    scene->threads.emplace_back([&started = *scene, lacking = std::move(lacking)](const std::stop_token& stop) {
        start_stepping(started, lacking, stop);
    });
    return scene;
} catch (const storage::Outage& outage) {
    return std::unexpected(concat("The scene in ", settings.folder.string(), " cannot be opened. ", outage.what()));
}

void report_figures(Scene& scene, http::Metrics& metrics) {
    const auto set = [&](std::string_view name, auto value, http::Labels labels = {}) {
        metrics.set_gauge(concat("scene_", name), labels, static_cast<double>(value));
    };
    Simulation::Figures figures = scene.simulation.figures();
    set("awake_bodies", figures.awake);
    set("steps", figures.steps);
    set("crowded_steps", figures.crowded_steps);
    std::vector<double>& seconds = figures.recent_seconds;
    std::ranges::sort(seconds);
    for (const auto& [label, percent] : {std::pair{"0.5", 50}, {"0.99", 99}, {"1", 100}})
        if (!seconds.empty())
            set("step_seconds", seconds[(seconds.size() * percent + 99) / 100 - 1], {{"quantile", label}});

    const physics::CacheStatus cache = scene.shapes.status();
    set("shapes", cache.misses + cache.rebuilt, {{"from", "cooking"}});
    set("shapes", cache.disk_hits, {{"from", "disk"}});
    set("shapes", cache.memory_hits, {{"from", "memory"}});

    std::array<std::size_t, 3> counts{};
    const std::scoped_lock lock(scene.mutex);
    for (const auto& [id, entry] : scene.entries)
        if (entry.record.whereabouts == Whereabouts::here) ++counts.at(static_cast<std::size_t>(entry.build.readiness));
    for (const Readiness readiness : {Readiness::preparing, Readiness::ready, Readiness::failed})
        set("objects", counts.at(static_cast<std::size_t>(readiness)),
            {{"collision", std::string(to_string(readiness))}});
}

Object live_object(Scene& scene, const Entry& entry) {
    Object object = entry.record.object;
    if (object.motion == Motion::dynamic) object.state = scene.simulation.state_of(object.id).value_or(object.state);
    return object;
}

Entry& add_entry(Scene& scene, Record record) {
    const std::string id = record.object.id;
    Entry& entry = scene.entries[id] = {.record = std::move(record)};
    if (entry.record.whereabouts != Whereabouts::here) put_on(scene, scene.errands, id);
    if (entry.record.whereabouts == Whereabouts::deleted) return entry;
    entry.leases = lease_assets(scene.library, entry.record.object);
    request_rebuild(scene, entry);
    return entry;
}

void erase_entry(Scene& scene, const std::string& id) {
    scene.store.erase(id);
    scene.simulation.remove(id);
    scene.rebuilds.erase(id);
    scene.errands.erase(id);
    scene.entries.erase(id);
    scene.changed.notify_all();
}

void put_on(Scene& scene, Agenda& agenda, const std::string& id, Clock::time_point due) {
    Clock::time_point& listed = agenda.try_emplace(id, due).first->second;
    listed = std::min(listed, due);
    scene.changed.notify_all();
}

std::optional<std::string> await_due(Scene& scene, Agenda& agenda, std::unique_lock<std::mutex>& lock,
                                     const std::stop_token& stop) {
    const auto first = [&] { return std::ranges::min_element(agenda, {}, &Agenda::value_type::second); };
    while (!stop.stop_requested()) {
        const Clock::time_point due = agenda.empty() ? Clock::now() + 1h : first()->second;
        if (due <= Clock::now()) return std::move(agenda.extract(first()).key());
        scene.changed.wait_until(lock, stop, due, [&] { return !agenda.empty() && first()->second < due; });
    }
    return std::nullopt;
}

}  // namespace meshsmith::scene
