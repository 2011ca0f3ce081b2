#include "scene/scene.hpp"

#include <algorithm>

#include "core/rest.hpp"
#include "core/text.hpp"
#include "net/log.hpp"
#include "scene/builder.hpp"
#include "scene/crossing.hpp"
#include "scene/news.hpp"
#include "store/files.hpp"

namespace meshsmith::scene {
namespace {

using namespace std::chrono_literals;

void save_moved(Scene& scene) {
    const std::scoped_lock lock(scene.mutex);
    std::vector<std::pair<std::string, physics::BodyState>> states;
    for (const std::string& id : scene.simulation.take_moved()) {
        const auto entry = scene.entries.find(id);
        if (entry == scene.entries.end() || entry->second.record.object.motion != Motion::dynamic) continue;
        if (const auto state = scene.simulation.state_of(id))
            states.emplace_back(id, entry->second.record.object.state = *state);
    }
    scene.store.save_states(states);
}

void keep_records(Scene& scene, const std::stop_token& stop) {
    constexpr int seconds_between_sweeps = 300;
    for (int second = 1; rest(1s, stop); ++second) {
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
                net::log(net::Level::error, "scene_failed", {{"cause", failure.what()}});
            }
        } while (rest(1s, stop));
    });
}

void load(Scene& scene) {
    std::unique_lock lock(scene.mutex);
    for (Record& record : scene.store.load_objects()) add_entry(scene, std::move(record)).crossing.is_stored = true;
    // Before the first step, or a crate could fall through a floor that has no shape yet.
    for (const auto& [id, due] : std::exchange(scene.rebuilds, {})) rebuild(scene, id, lock);
}

}  // namespace

Scene::Scene(Settings given)
    : settings(std::move(given)),
      store(settings.folder),
      grid(settings.grid_url, settings.credential),
      library(settings.folder / "assets", store, grid, settings.policy),
      shapes({.folder = settings.folder / "cooked", .limits = settings.policy.collision}) {}

Scene::~Scene() {
    simulation.stop();
    for (std::jthread& thread : threads) thread.request_stop();
    grid.hang_up();
    threads.clear();
    try {
        save_moved(*this);
    } catch (const std::exception& failure) {
        net::log(net::Level::error, "scene_failed", {{"cause", failure.what()}});
    }
}

std::expected<std::unique_ptr<Scene>, std::string> open_scene(const Settings& settings) try {
    std::error_code cause;
    if (std::filesystem::create_directory(settings.folder, cause))
        std::filesystem::permissions(settings.folder, std::filesystem::perms::owner_all, cause);
    if (cause) return std::unexpected(store::file_error("make", settings.folder, cause).message);
    auto scene = std::make_unique<Scene>(settings);
    load(*scene);
    if (auto connected = connect(*scene); !connected) return std::unexpected(std::move(connected.error()));
    // Two fetch, so that one large file holds up no other.
    for (const auto work :
         {fetch_assets, fetch_assets, build_shapes, listen_for_news, run_errands, send_strays, keep_records})
        start_thread(*scene, work);
    scene->simulation.start();
    return scene;
} catch (const store::Outage& outage) {
    return std::unexpected(concat("The scene in ", settings.folder.string(), " cannot be opened. ", outage.what()));
}

void report_figures(Scene& scene, net::Metrics& metrics) {
    const auto set = [&](std::string_view name, auto value, const net::Pairs& labels = {}) {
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
