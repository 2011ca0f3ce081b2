#pragma once

#include "import/reader/scene/scene.hpp"
#include "import/reader/sources/side_files.hpp"

namespace meshsmith::import {

/// The GLB of a scene that is in metres with Y up, and whose skins are settled. `unit` is the file's, in metres. The
/// error is a phrase.
[[nodiscard]] std::expected<Bytes, std::string> write_scene(Scene scene, double unit, SideFiles& side_files,
                                                            Findings& warnings);

}  // namespace meshsmith::import
