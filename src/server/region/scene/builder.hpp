#pragma once

#include "server/region/scene/scene.hpp"

/// Gives bodies their shapes, away from the simulation's thread and from requests.
namespace meshsmith::scene {

/// The body keeps the shape that it has until the new one is ready. The caller holds the scene's mutex.
void request_rebuild(Scene& scene, Entry& entry);

/// One try. It lets go of the lock meanwhile.
void rebuild(Scene& scene, const std::string& id, std::unique_lock<std::mutex>& lock);

void build_shapes(Scene& scene, const std::stop_token& stop);

/// Moves on whatever waits for a holding, or is made of one that has changed.
void note_answer(Scene& scene, const Library::Lease& lease, bool has_changed);

}  // namespace meshsmith::scene
