#include "server/region/scene/simulation.hpp"

#include <ctime>
#include <utility>

#include "server/region/scene/overload.hpp"

namespace meshsmith::scene {
namespace {

using Clock = std::chrono::steady_clock;

// Both are seconds of CPU time. Load is shed once steps have overrun the first by a total of the second.
constexpr double longest_bearable_step = 3.0 / steps_a_second;
constexpr double longest_overrun = 0.5;

/// This thread's CPU time, so that a busy machine is not taken for a busy scene.
double seconds_worked() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

bool is_dynamic(const Shape& shape) {
    return std::holds_alternative<physics::DynamicShape>(shape);
}

DVec3 center_of(const Shape& shape) {
    return is_dynamic(shape) ? std::get<physics::DynamicShape>(shape).center_of_mass() : DVec3(0);
}

}  // namespace

Simulation::Simulation() : world_(physics::World::create({.step_seconds = 1.0 / steps_a_second}).value()) {}

void Simulation::start() {
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Simulation::stop() {
    thread_ = {};
}

Result<void> Simulation::set_shape(const Object& object, const BodyShape& shape, bool is_held) {
    const auto locked = lock();
    const auto [named, is_new] = bodies_.try_emplace(object.id, shape);
    Body& body = named->second;
    const bool goes_in = is_new ? !is_held : body.in_world.has_value();
    take_out(body);
    if (is_new || !is_dynamic(body.shape) || !is_dynamic(shape.shape)) body.held = object.state;
    static_cast<BodyShape&>(body) = shape;
    body.material = object.material;
    return goes_in ? put_in(*named) : Result<void>();
}

void Simulation::remove(const std::string& id) {
    const auto locked = lock();
    if (Body* body = find(id)) take_out(*body);
    bodies_.erase(id);
}

void Simulation::move(const std::string& id, const Move& move) {
    const auto locked = lock();
    Body* body = find(id);
    if (!body) return;
    body->held = moved(capture(*body), move);
    if (body->in_world) world_.restore(*body->in_world, body->held).value();
}

void Simulation::freeze(const Object& object) {
    const auto locked = lock();
    const auto named = bodies_.find(object.id);
    if (named == bodies_.end()) return;
    take_out(named->second);
    named->second.held = object.state;
    make_static(*named);
}

void Simulation::hold(const std::string& id) {
    const auto locked = lock();
    if (Body* body = find(id)) take_out(*body);
}

void Simulation::release(const std::string& id, bool fence) {
    constexpr int fence_seconds = 5;
    const auto locked = lock();
    const auto named = bodies_.find(id);
    if (named == bodies_.end() || named->second.in_world) return;
    if (fence) named->second.fenced_until = statistics_.steps + fence_seconds * steps_a_second;
    put_in(*named).value();
}

std::optional<physics::BodyState> Simulation::state_of(const std::string& id) {
    const auto locked = lock();
    const Body* body = find(id);
    return body && is_dynamic(body->shape) ? std::optional(capture(*body)) : std::nullopt;
}

States Simulation::dynamic_states() {
    const auto locked = lock();
    States states;
    for (const auto& [id, body] : bodies_)
        if (is_dynamic(body.shape)) states[id] = capture(body);
    return states;
}

States Simulation::take_moved() {
    const auto locked = lock();
    States states;
    for (const physics::BodyId id : std::exchange(moved_, {}))
        if (const auto named = by_id_in_world_.find(id); named != by_id_in_world_.end())
            states[named->second->first] = capture(named->second->second);
    return states;
}

States Simulation::take_halted() {
    const auto locked = lock();
    return std::exchange(halted_, {});
}

void Simulation::open_borders(std::set<Side> sides) {
    const auto locked = lock();
    open_ = std::move(sides);
}

std::vector<std::string> Simulation::await_leavers(const std::stop_token& stop) {
    auto locked = lock();
    leaver_found_.wait(locked, stop, [&] { return !leavers_.empty(); });
    return std::exchange(leavers_, {});
}

Side Simulation::side_reached(const std::string& id) {
    const auto locked = lock();
    const Body* body = find(id);
    return body ? side_of(overshoot_of(capture(*body), center_of(body->shape))) : Side{};
}

Result<std::optional<Simulation::Hit>> Simulation::cast(const physics::Ray& ray, double radius) {
    const auto locked = lock();
    const auto found = radius > 0 ? world_.cast_sphere(ray, radius) : world_.cast_ray(ray);
    if (!found) return std::unexpected(found.error());
    return found->transform([&](const physics::Hit& hit) {
        if (hit.body == physics::ground) return Hit{.where = hit};
        const auto& [id, body] = *by_id_in_world_.at(hit.body);
        return Hit{.object_id = id, .part = body.parts.at(hit.part), .where = hit};
    });
}

Simulation::Statistics Simulation::statistics() {
    const auto locked = lock();
    return statistics_;
}

std::unique_lock<std::mutex> Simulation::lock() {
    const std::scoped_lock in_line(queue_);
    const std::scoped_lock passing(turnstile_);
    return std::unique_lock(mutex_);
}

Simulation::Body* Simulation::find(const std::string& id) {
    const auto named = bodies_.find(id);
    return named == bodies_.end() ? nullptr : &named->second;
}

physics::BodyState Simulation::capture(const Body& body) const {
    return body.in_world ? world_.capture(*body.in_world).value() : body.held;
}

Result<void> Simulation::put_in(Bodies::value_type& named) {
    Body& body = named.second;
    return std::visit([&](const auto& shape) { return world_.add(shape, body.held, body.material); }, body.shape)
        .transform([&](physics::BodyId id) {
            body.in_world = id;
            by_id_in_world_[id] = &named;
        });
}

void Simulation::take_out(Body& body) {
    if (!body.in_world) return;
    body.held = capture(body);
    world_.remove(*body.in_world).value();
    by_id_in_world_.erase(*std::exchange(body.in_world, std::nullopt));
}

void Simulation::keep_in_bounds(Bodies::value_type& named) {
    Body& body = named.second;
    const physics::BodyState state = capture(body);
    const DVec3 overshoot = overshoot_of(state, center_of(body.shape));
    if (overshoot == DVec3(0)) return;
    const DVec3 barred = statistics_.steps < body.fenced_until ? overshoot : barred_part(overshoot, open_);
    if (barred != DVec3(0)) world_.restore(*body.in_world, fenced(state, barred)).value();
    if (barred == overshoot) return;
    take_out(body);
    leavers_.push_back(named.first);
    leaver_found_.notify_one();
}

void Simulation::make_static(Bodies::value_type& named) {
    Body& body = named.second;
    take_out(body);
    if (is_dynamic(body.shape)) body.shape = std::get<physics::DynamicShape>(body.shape).as_static();
    body.held.linear_velocity = body.held.angular_velocity = DVec3(0);
    put_in(named).value();
}

void Simulation::shed_load(const std::vector<physics::BodyId>& awake) {
    std::vector<Load> loads;
    loads.reserve(awake.size());
    for (const physics::BodyId id : awake) {
        const Body& body = by_id_in_world_.at(id)->second;
        loads.push_back({.position = capture(body).position, .hulls = body.hulls});
    }
    for (const std::size_t index : costliest(loads)) {
        Bodies::value_type& named = *by_id_in_world_.at(awake[index]);
        make_static(named);
        halted_[named.first] = named.second.held;
    }
    overrun_seconds_ = 0;
}

void Simulation::step(Clock::time_point began) {
    constexpr std::size_t remembered = 10 * steps_a_second;
    const std::scoped_lock passing(turnstile_);
    const std::scoped_lock locked(mutex_);
    // Asked first, since a body can both move and fall asleep in one step.
    moved_.insert_range(world_.awake());
    const double worked_before = seconds_worked();
    if (!world_.step().empty()) ++statistics_.crowded_steps;
    overrun_seconds_ = std::max(overrun_seconds_ + seconds_worked() - worked_before - longest_bearable_step, 0.0);
    if (overrun_seconds_ > longest_overrun) shed_load(world_.awake());
    const std::vector<physics::BodyId> awake = world_.awake();
    for (const physics::BodyId id : awake) keep_in_bounds(*by_id_in_world_.at(id));

    statistics_.awake = awake.size();
    if (statistics_.recent_seconds.size() < remembered) statistics_.recent_seconds.emplace_back();
    statistics_.recent_seconds[statistics_.steps++ % remembered] =
        std::chrono::duration<double>(Clock::now() - began).count();
}

void Simulation::run(const std::stop_token& stop) {
    constexpr auto period = std::chrono::duration_cast<Clock::duration>(std::chrono::seconds(1)) / steps_a_second;
    // Further behind than this, time is lost rather than made up in a rush.
    constexpr auto longest_lag = 5 * period;
    constexpr std::chrono::milliseconds least_pause{2};
    for (auto due = Clock::now(); !stop.stop_requested(); due = std::max(due + period, Clock::now() - longest_lag)) {
        // Even when it is behind, callers get their turn.
        const auto began = std::max(due, Clock::now() + least_pause);
        std::this_thread::sleep_until(began);
        step(began);
    }
}

}  // namespace meshsmith::scene
