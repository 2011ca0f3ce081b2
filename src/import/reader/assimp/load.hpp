#pragma once

#include <memory>

#include <assimp/scene.h>

#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {

struct LoadedScene {
    std::shared_ptr<const aiScene> scene;  ///< In triangles, in the file's own unit and axes.
    Source source;                         ///< Without its content.
    glm::dmat4 to_gltf{1};                 ///< Into metres with Y up.
    double unit = 1;
};

/// Reads a file through assimp, which opens nothing itself, and warns of what a GLB of it will lack.
[[nodiscard]] Result<LoadedScene> load_scene(ByteView file, Format format, const Choices& choices,
                                             SideFiles& side_files, Findings& warnings);

}  // namespace meshsmith::import
