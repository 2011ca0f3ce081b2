#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/model/geometry.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith {

/// A file of a conversion.
struct FileRef {
    std::string id;
    std::string file;
};

/// One face of a prim, and the material of the source that it draws.
struct LinksetFace {
    FaceLook look;
    std::optional<Index> source;  ///< The material's index in the GLB, or nothing for glTF's default material.
    std::string name;
};

/// One prim, which wraps one Second Life mesh.
struct LinksetPart {
    FileRef mesh;
    Pose pose;               ///< The pose relative to the centre of the whole model's box, in metres and region axes.
    std::string shape_type;  ///< Its physics shape type: "prim", "convex" or "none".
    std::vector<LinksetFace> faces;
    PerLevel<LevelReport> levels{};   ///< The triangles and bytes are this part's. The error is the whole model's.
    std::vector<std::string> joints;  ///< The names of the joints that a rigged part lists.
};

/// A model as the prims that a world holds. Every writer of archives, and every region, works from this.
struct Linkset {
    std::vector<LinksetPart> parts;  ///< The root is first.
};

/// What is bound to each of a part's faces, by the face's number.
[[nodiscard]] inline std::vector<FaceLook> looks_of(const LinksetPart& part) {
    std::vector<FaceLook> looks;
    looks.reserve(part.faces.size());
    for (const LinksetFace& face : part.faces) looks.push_back(face.look);
    return looks;
}

}  // namespace meshsmith
