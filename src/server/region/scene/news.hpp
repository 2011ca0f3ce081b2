#pragma once

#include "server/region/scene/scene.hpp"

/// What the grid has to tell the scene. The region always calls the grid, and no region calls another.
namespace meshsmith::scene {

/// Checks the stored objects against the grid's record, and learns the neighbours. If the grid is away, the scene
/// stays unconnected. The error says that the folder is another region's.
[[nodiscard]] std::expected<void, std::string> connect(Scene& scene);

void listen_for_news(Scene& scene, const std::stop_token& stop);

}  // namespace meshsmith::scene
