#include "physics/checks.hpp"

#include <cmath>

#include <glm/ext/quaternion_geometric.hpp>

#include "base/text.hpp"

namespace meshsmith::physics {
namespace {

class Checker {
public:
    explicit Checker(Code code) : code_(code) {}

    bool within(std::string_view name, double value, double least, double most) {
        if (value >= least && value <= most) return true;
        const bool finite = std::isfinite(value);
        faults_.push_back({.code = code_,
                           .message = concat("The ", name, finite ? " is out of range." : " is not a finite number."),
                           .found = finite ? Figure(value) : Figure(),
                           .limit = value < least ? least : most,
                           .remedy = concat("Keep it from ", written(least), " to ", written(most), ".")});
        return false;
    }

    bool within(std::string_view name, const glm::dvec3& value, double least, double most) {
        return within(name, value.x, least, most) && within(name, value.y, least, most) &&
               within(name, value.z, least, most);
    }

    void placed(const glm::dvec3& position, const glm::dquat& rotation) {
        within("position", position, -max_coordinate, max_coordinate);
        // Wide enough for a rotation that was quantised on its way here.
        within("length of the rotation's quaternion", glm::length(rotation), 0.99, 1.01);
    }

    [[nodiscard]] Findings faults() { return std::move(faults_); }

private:
    static std::string written(double bound) {
        if (bound < 0) return concat("-", written(-bound));
        return bound >= 1000 ? grouped(static_cast<std::uint64_t>(bound)) : rounded(bound);
    }

    Code code_;
    Findings faults_;
};

}  // namespace

Findings faults_of(const Pose& pose) {
    Checker check(Code::invalid_body);
    check.placed(pose.position, pose.rotation);
    check.within("scale", pose.scale, 0, max_scale);
    return check.faults();
}

Findings faults_of(const BodyState& state) {
    constexpr double absurd = 1e9;
    Checker check(Code::invalid_body);
    check.placed(state.position, state.rotation);
    check.within("linear velocity", state.linear_velocity, -absurd, absurd);
    check.within("angular velocity", state.angular_velocity, -absurd, absurd);
    return check.faults();
}

Findings faults_of(const BodyOptions& options) {
    Checker check(Code::invalid_body);
    check.within("density", options.density, 1, 100'000);
    check.within("friction", options.friction, 0, 255);
    check.within("restitution", options.restitution, 0, 1);
    check.within("linear damping", options.linear_damping, 0, 100);
    check.within("angular damping", options.angular_damping, 0, 100);
    return check.faults();
}

Findings faults_of(const WorldOptions& options) {
    Checker check(Code::invalid_option);
    check.within("gravity", options.gravity, -1000, 1000);
    check.within("ground height", options.ground_height.value_or(0), -max_coordinate, max_coordinate);
    check.within("length of a step", options.step_seconds, 0.001, 0.1);
    check.within("limit on bodies", options.max_bodies, 1, 1'000'000);
    check.within("limit on contacts", options.max_contacts, 16, 1'000'000);
    return check.faults();
}

Findings faults_of(const Ray& ray) {
    Checker check(Code::invalid_body);
    check.within("cast's origin", ray.origin, -max_coordinate, max_coordinate);
    check.within("length of the cast's direction", glm::length(ray.direction), 1e-9, 1e9);
    check.within("cast's distance", ray.distance, 1e-9, 4 * max_coordinate);
    return check.faults();
}

Findings faults_of(const engine::Probe& probe) {
    constexpr double tallest = 256;
    Checker check(Code::invalid_body);
    if (check.within("cast's radius", probe.radius, 0.001, tallest / 2))
        check.within("cast's height", probe.height, 2 * probe.radius, tallest);
    return check.faults();
}

}  // namespace meshsmith::physics
