#pragma once

#include "server/http/metrics.hpp"
#include "server/region/scene/shapes.hpp"

namespace meshsmith::scene {

struct Settings {
    std::filesystem::path folder;
    std::string grid_url;
    std::string credential;
    Policy policy;
    std::size_t max_objects = 0;
    std::chrono::milliseconds crossing_patience{0};  ///< For the destination to prepare and accept.
};

/// How a crossing ended, for whoever asked for it.
struct Outcome {
    bool has_crossed = false;
    std::string refusal;
};

/// What is known of a crossing only while this process runs. After a restart the grid is asked how it stands.
struct Crossing {
    std::string destination;  ///< Empty to call it off.
    std::string ticket;       ///< The owner's, if they asked for it.
    DVec3 position{0};        ///< In the destination.
    Clock::time_point deadline;
    std::shared_ptr<std::optional<Outcome>> outcome = std::make_shared<std::optional<Outcome>>();

    std::vector<std::string> collision_ids;  ///< Of an arrival: what the other region says each prim collides as.
    bool is_retried = false;                 ///< Of an arrival: its shape has failed once.
    bool is_stored = false;                  ///< Of an arrival: it is prepared, and only the grid's word is missing.
};

struct Entry {
    Record record;  ///< A dynamic body's state is the simulation's: see `live_object`.
    Leases leases;

    Build build;  ///< The last that ended, but for its `readiness`, `refusals` and `leases`, which are of the last try.
    std::uint64_t revision = 0;  ///< New at each change that needs another shape.
    std::uint64_t builds = 0;
    Clock::time_point built_at;

    Crossing crossing;
    std::string crossing_refusal;  ///< Why the last one did not happen.
};

/// Ids, each with when it is next to be seen to.
using Agenda = std::map<std::string, Clock::time_point>;

/// A region's objects, and the threads that keep them. The functions in objects.hpp and crossing.hpp work on it.
struct Scene {
    explicit Scene(Settings given);
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene();  ///< Stores where everything has got to.

    Settings settings;
    Store store;
    GridCalls grid;
    Library library;
    physics::ShapeCache shapes;
    Simulation simulation;

    /// Guards the rest, and orders changes to the store. A step of the simulation never takes it.
    std::mutex mutex;
    std::condition_variable_any changed;
    std::map<std::string, Entry> entries;
    Agenda rebuilds;
    std::string being_built;
    std::uint64_t last_revision = 0;  ///< Of any entry, since an object can leave and come back during one build.
    std::uint64_t changed_holdings = 0;
    Agenda errands;    ///< Objects that await the grid's word.
    std::string name;  ///< Empty until the grid has confirmed whose objects these are.
    bool is_connected = false;
    int waiting = 0;  ///< Requests, for the outcome of a crossing.
    std::map<Side, std::string> neighbours;

    std::vector<std::jthread> threads;
};

/// When it returns, every stored object whose assets are held has its body. The error says why not, and what to do.
[[nodiscard]] std::expected<std::unique_ptr<Scene>, std::string> open_scene(const Settings& settings);

void report_figures(Scene& scene, http::Metrics& metrics);

// For these the caller holds the scene's mutex.

/// With its state of the moment.
[[nodiscard]] Object live_object(Scene& scene, const Entry& entry);

/// Takes leases on its assets, and asks for its shape.
Entry& add_entry(Scene& scene, Record record);
/// From the store too.
void erase_entry(Scene& scene, const std::string& id);

void put_on(Scene& scene, Agenda& agenda, const std::string& id, Clock::time_point due = {});

/// Waits for the first id that is due, and takes it off. Nothing if a stop is requested first.
[[nodiscard]] std::optional<std::string> await_due(Scene& scene, Agenda& agenda, std::unique_lock<std::mutex>& lock,
                                                   const std::stop_token& stop);

}  // namespace meshsmith::scene
