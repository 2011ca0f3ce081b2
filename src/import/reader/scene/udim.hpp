#pragma once

#include "import/reader/scene/scene.hpp"
#include "import/reader/sources/side_files.hpp"

namespace meshsmith::import {

/// A UDIM set is one image for each unit square of UV space, with the square's number in its name. This gives the
/// triangles of each square a copy of their material, which names that square's images.
void split_udim_materials(Scene& scene, SideFiles& side_files);

}  // namespace meshsmith::import
