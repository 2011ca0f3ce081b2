#pragma once

#include "import/format.hpp"
#include "import/reader/scene/scene.hpp"
#include "import/reader/sources/side_files.hpp"
#include "import/request.hpp"

namespace meshsmith::import {

struct ReadModel {
    Bytes glb;  ///< In metres, with Y up. `repair` is still to see it, so its images may be too large.
    Declarations declared;
};

/// An FBX, OBJ, DAE, STL or PLY, with Second Life's side files for its levels of detail and physics. Where neither the
/// choices nor the file say, it is in metres with Y up.
[[nodiscard]] Result<ReadModel> read_model(ByteView file, Format format, const Choices& choices, SideFiles& side_files,
                                           Findings& warnings);

}  // namespace meshsmith::import
