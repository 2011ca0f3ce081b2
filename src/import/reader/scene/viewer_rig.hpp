#pragma once

#include "import/reader/scene/scene.hpp"

namespace meshsmith::import {

/// Second Life's uploader uses a DAE's bind matrices with the viewer's own skeleton, and ignores the file's. So tools
/// write skeletons that are partial, flattened or unscaled, and that make nonsense of the mesh in any other program.
///
/// If the scene was made for that uploader, this gives it the viewer's skeleton and turns it to face glTF's front.
/// With `joint_positions`, the joints stand where the file has them. Any other scene is left as it is.
void use_viewer_skeleton(Scene& scene, bool joint_positions, Findings& warnings);

}  // namespace meshsmith::import
