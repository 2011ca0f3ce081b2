#pragma once

#include "import/format.hpp"
#include "import/reader/sources/side_files.hpp"
#include "import/request.hpp"

namespace meshsmith::import {

/// What a file declares about itself. What it does not declare is empty.
struct Declarations {
    std::optional<double> unit;  ///< In metres.
    std::string up;              ///< "x", "y" or "z".
    std::string program;         ///< The program that wrote the file.
};

struct ReadModel {
    Bytes glb;  ///< In metres, with Y up. `repair` is still to see it, so its images may be too large.
    Declarations declared;
};

/// An FBX, OBJ, DAE or STL, with Second Life's side files for its levels of detail and physics. Where neither the
/// choices nor the file say, it is in metres with Y up.
[[nodiscard]] Result<ReadModel> read_model(ByteView file, Format format, const Choices& choices, SideFiles& side_files,
                                           Findings& warnings);

}  // namespace meshsmith::import
