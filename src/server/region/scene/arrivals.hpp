#pragma once

#include "server/region/scene/scene.hpp"

/// The destination's side of a crossing. The other region is not trusted. The caller holds the scene's mutex.
namespace meshsmith::scene {

/// The id of the rendition that a prim collides as. A parametric prim has none: each region makes its own.
[[nodiscard]] std::string collision_reference(const Collider& collider);

[[nodiscard]] GridRequest cancellation(const Record& record, std::string_view reason);

/// Starts to fetch and prepare what the grid says is on offer, or lets go of the lock and refuses it.
void consider_offer(Scene& scene, JsonView notice, std::unique_lock<std::mutex>& lock);

/// Its acceptance once it is prepared and stored, its refusal, or nothing yet.
[[nodiscard]] std::optional<GridRequest> next_step_of_arrival(Scene& scene, Entry& entry);

}  // namespace meshsmith::scene
