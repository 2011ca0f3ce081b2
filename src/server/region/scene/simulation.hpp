#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>
#include <variant>

#include "server/region/scene/border.hpp"
#include "server/region/scene/change.hpp"

namespace meshsmith::scene {

inline constexpr int steps_a_second = 45;

using Shape = std::variant<physics::StaticShape, physics::DynamicShape>;

/// Names one of the prims that a viewer has of an object.
struct PartIndex {
    std::size_t prim = 0;  ///< The index of the object's prim.
    std::size_t part = 0;  ///< The index among its model's parts, or 0 if the prim is not a GLB.

    auto operator<=>(const PartIndex&) const = default;
};

/// A prepared shape, and what the simulation must know of it.
struct BodyShape {
    Shape shape;
    std::size_t hulls = 0;
    std::vector<PartIndex> parts;  ///< What each of the parts that it was prepared from stands for.
};

/// The states of bodies, by their objects' ids.
using States = std::map<std::string, physics::BodyState>;

/// The world, stepped on a thread of its own. Bodies go by their objects' ids, and an unknown id is passed over.
/// Any threads may call it. No call prepares a shape or touches the disk, so none holds up a step for long.
class Simulation {
public:
    Simulation();

    /// Nothing moves until it is started.
    void start();
    void stop();

    /// Adds a body, or changes one. A dynamic body that stays so keeps its state. A new one is held if `is_held`.
    [[nodiscard]] Result<void> set_shape(const Object& object, const BodyShape& shape, bool is_held);
    void remove(const std::string& id);
    void move(const std::string& id, const Move& move);

    /// Stops a dynamic body at the object's state, as a static one of the shape that it has.
    void freeze(const Object& object);

    /// Takes a body out of the world, exactly as it is, until it is released.
    void hold(const std::string& id);
    /// With `fence`, it cannot cross a border for a few seconds.
    void release(const std::string& id, bool fence = false);

    /// Gives nothing unless the body is dynamic, since a step changes no other's state.
    [[nodiscard]] std::optional<physics::BodyState> state_of(const std::string& id);
    [[nodiscard]] States dynamic_states();
    /// The states of the bodies that have been awake since the last call.
    [[nodiscard]] States take_moved();
    /// The states of the bodies that have been made static since the last call, because steps took far too long.
    [[nodiscard]] States take_halted();

    /// A body that leaves by one of these sides is held, and given to `await_leavers`. At any other it is stopped.
    void open_borders(std::set<Side> sides);
    [[nodiscard]] std::vector<std::string> await_leavers(const std::stop_token& stop);
    /// The border that a body is beyond, or (0, 0).
    [[nodiscard]] Side side_reached(const std::string& id);

    struct Hit {
        std::string object_id;  ///< Empty for the ground.
        PartIndex part;
        physics::Hit where;
    };

    /// Casts a sphere, or a ray if the radius is 0.
    [[nodiscard]] Result<std::optional<Hit>> cast(const physics::Ray& ray, double radius);

    struct Statistics {
        std::size_t awake = 0;
        std::uint64_t steps = 0;
        std::uint64_t crowded_steps = 0;     ///< Steps that had more contacts than there was room for.
        std::vector<double> recent_seconds;  ///< How long each step of the last ten seconds took, from when it was due.
    };

    [[nodiscard]] Statistics statistics();

private:
    struct Body : BodyShape {
        physics::BodyOptions material;
        std::optional<physics::BodyId> in_world;
        physics::BodyState held;  ///< Its state while it is out of the world.
        std::uint64_t fenced_until = 0;
    };

    using Bodies = std::unordered_map<std::string, Body>;

    [[nodiscard]] std::unique_lock<std::mutex> lock();
    [[nodiscard]] Body* find(const std::string& id);
    [[nodiscard]] physics::BodyState capture(const Body& body) const;
    [[nodiscard]] Result<void> put_in(Bodies::value_type& named);
    void take_out(Body& body);
    void keep_in_bounds(Bodies::value_type& named);
    void make_static(Bodies::value_type& named);
    void shed_load(const std::vector<physics::BodyId>& awake);
    void step(std::chrono::steady_clock::time_point began);
    void run(const std::stop_token& stop);

    // Callers line up at `queue_`, and so reach `turnstile_` one at a time. A step then waits for one caller at most.
    std::mutex queue_;
    std::mutex turnstile_;
    std::mutex mutex_;
    physics::World world_;
    Bodies bodies_;
    std::unordered_map<physics::BodyId, Bodies::value_type*> by_id_in_world_;
    std::set<physics::BodyId> moved_;
    States halted_;
    double overrun_seconds_ = 0;
    std::set<Side> open_;
    std::vector<std::string> leavers_;
    std::condition_variable_any leaver_found_;
    Statistics statistics_;
    std::jthread thread_;
};

}  // namespace meshsmith::scene
