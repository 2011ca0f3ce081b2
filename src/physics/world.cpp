#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include <glm/gtc/quaternion.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "physics/checks.hpp"
#include "physics/linkset.hpp"

namespace meshsmith::physics {
namespace {

using SharedShape = std::shared_ptr<const PreparedShape>;

/// What an engine's floats can be off by. A captured value within it is restored untouched, and so exactly.
constexpr double rounding = 1e-6;

struct Body {
    engine::Handle handle = 0;
    SharedShape shape;
    BodyOptions options;
};

glm::dvec3 at_most(const glm::dvec3& velocity, double limit) {
    const double speed = glm::length(velocity);
    return speed > limit * (1 + rounding) ? velocity * (limit / speed) : velocity;
}

BodyState about_center(const BodyState& state, const PreparedShape& shape) {
    const bool unit = std::abs(glm::length(state.rotation) - 1) <= rounding;
    const glm::dquat rotation = unit ? state.rotation : glm::normalize(state.rotation);
    const glm::dvec3 position = state.position + rotation * shape.center;
    if (!shape.solid) return {.position = position, .rotation = rotation};
    return {.position = position,
            .rotation = rotation,
            .linear_velocity = at_most(state.linear_velocity, max_speed),
            .angular_velocity = at_most(state.angular_velocity, max_spin)};
}

BodyState about_origin(BodyState state, const PreparedShape& shape) {
    state.position -= state.rotation * shape.center;
    return state;
}

std::unexpected<Verdict> unknown(BodyId id) {
    return refused({.code = Code::invalid_body,
                    .message = concat("This world has no body ", std::to_underlying(id), "."),
                    .remedy = "Use the id of a body that was added to it, and not removed."});
}

Result<std::optional<Hit>> cast(const engine::Simulation& simulation, Ray ray, std::optional<engine::Probe> probe) {
    Findings faults = faults_of(ray);
    if (probe) faults.append_range(faults_of(*probe));
    if (!faults.empty()) return refused_for(std::move(faults));
    ray.direction = glm::normalize(ray.direction);
    return simulation.cast(ray, probe.value_or(engine::Probe{}));
}

}  // namespace

struct World::State {
    WorldOptions options;
    std::unordered_map<BodyId, Body> bodies;
    std::unique_ptr<engine::Simulation> simulation;
    std::uint64_t last_id = std::to_underlying(ground);

    void insert(BodyId id, const SharedShape& shape, const BodyState& state, const BodyOptions& body_options) {
        const engine::Handle handle = simulation->add({.id = id,
                                                       .shape = shape->shape.get(),
                                                       .solid = shape->solid,
                                                       .state = about_center(state, *shape),
                                                       .options = body_options});
        bodies.insert_or_assign(id, Body{.handle = handle, .shape = shape, .options = body_options});
    }

    Result<BodyId> add(const SharedShape& shape, const BodyState& state, const BodyOptions& body_options) {
        Findings faults = faults_of(state);
        faults.append_range(faults_of(body_options));
        if (bodies.size() >= options.max_bodies)
            faults.push_back({.code = Code::collision_too_large,
                              .message = "The world has no room for another body.",
                              .found = figure(bodies.size() + 1),
                              .limit = figure(options.max_bodies),
                              .remedy = "Remove a body, or raise max_bodies."});
        if (!faults.empty()) return refused_for(std::move(faults));
        const BodyId id{++last_id};
        insert(id, shape, state, body_options);
        return id;
    }

    [[nodiscard]] Result<BodyState> capture(BodyId id) const {
        const auto found = bodies.find(id);
        if (found == bodies.end()) return unknown(id);
        return about_origin(simulation->state_of(found->second.handle), *found->second.shape);
    }

    Result<void> set_shape(BodyId id, const SharedShape& shape) {
        return capture(id).transform([&](const BodyState& state) {
            const Body& old = bodies.at(id);
            simulation->remove(old.handle);
            insert(id, shape, state, old.options);
        });
    }
};

Result<World> World::create(const WorldOptions& options) {
    if (Findings faults = faults_of(options); !faults.empty()) return refused_for(std::move(faults));
    return World(std::make_unique<State>(State{.options = options, .simulation = engine::simulate(options)}));
}

World::World(std::unique_ptr<State> state) : state_(std::move(state)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

Result<BodyId> World::add(const StaticShape& shape, const BodyState& state, const BodyOptions& options) {
    return state_->add(shape.prepared_, state, options);
}

Result<BodyId> World::add(const DynamicShape& shape, const BodyState& state, const BodyOptions& options) {
    return state_->add(shape.prepared_, state, options);
}

Result<void> World::remove(BodyId body) {
    const auto found = state_->bodies.find(body);
    if (found == state_->bodies.end()) return unknown(body);
    state_->simulation->remove(found->second.handle);
    state_->bodies.erase(found);
    return {};
}

Result<void> World::set_shape(BodyId body, const StaticShape& shape) {
    return state_->set_shape(body, shape.prepared_);
}

Result<void> World::set_shape(BodyId body, const DynamicShape& shape) {
    return state_->set_shape(body, shape.prepared_);
}

Result<void> World::move(BodyId body, const glm::dvec3& position, const glm::dquat& rotation) {
    return capture(body).and_then([&](BodyState state) {
        state.position = position;
        state.rotation = rotation;
        return restore(body, state);
    });
}

Result<BodyState> World::capture(BodyId body) const {
    return state_->capture(body);
}

Result<void> World::restore(BodyId body, const BodyState& state) {
    const auto found = state_->bodies.find(body);
    if (found == state_->bodies.end()) return unknown(body);
    if (Findings faults = faults_of(state); !faults.empty()) return refused_for(std::move(faults));
    state_->simulation->set_state(found->second.handle, about_center(state, *found->second.shape));
    return {};
}

Findings World::step() {
    if (state_->simulation->step()) return {};
    return {{.code = Code::collision_too_large,
             .message = "There were too many contacts in one step, so some bodies passed into each other.",
             .limit = figure(state_->options.max_contacts),
             .remedy = "Have fewer dynamic bodies, or raise max_contacts."}};
}

std::vector<BodyId> World::awake() const {
    std::vector<BodyId> bodies = state_->simulation->awake();
    std::ranges::sort(bodies);
    return bodies;
}

Result<std::optional<Hit>> World::cast_ray(const Ray& ray) const {
    return cast(*state_->simulation, ray, std::nullopt);
}

Result<std::optional<Hit>> World::cast_sphere(const Ray& ray, double radius) const {
    return cast_capsule(ray, radius, 2 * radius);
}

Result<std::optional<Hit>> World::cast_capsule(const Ray& ray, double radius, double height) const {
    return cast(*state_->simulation, ray, engine::Probe{.radius = radius, .height = height});
}

}  // namespace meshsmith::physics
