#pragma once

#include "physics/engine.hpp"

/// Each of these lists every reason why a caller's numbers must not reach the engine.
namespace meshsmith::physics {

[[nodiscard]] Findings faults_of(const Pose& pose);
[[nodiscard]] Findings faults_of(const BodyState& state);
[[nodiscard]] Findings faults_of(const BodyOptions& options);
[[nodiscard]] Findings faults_of(const WorldOptions& options);
[[nodiscard]] Findings faults_of(const Ray& ray);
[[nodiscard]] Findings faults_of(const engine::Probe& probe);

[[nodiscard]] inline std::unexpected<Verdict> refused_for(Findings faults) {
    return std::unexpected(Verdict{.refusals = std::move(faults)});
}

}  // namespace meshsmith::physics
