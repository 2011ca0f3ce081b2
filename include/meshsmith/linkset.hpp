#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "meshsmith/face.hpp"
#include "meshsmith/levels.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {

/// Names one of a conversion's renditions.
struct FileRef {
    std::string id;
    std::string file;
};

/// One face of a prim, and the material of the source that it draws.
struct LinksetFace {
    FaceLook look;
    /// The material's index in the GLB, or nothing for glTF's default material and for a face that meshsmith added.
    std::optional<std::uint32_t> source;
    std::string name;
    bool baked = false;  ///< It shows pictures of the model in a far level, and nothing in the high level.
};

/// One prim, which wraps one Second Life mesh.
struct LinksetPart {
    std::string name;        ///< The creator's name for the object. No two parts have the same one.
    FileRef mesh;            ///< Equal parts share a mesh.
    Pose pose;               ///< The pose relative to the centre of the whole model's box, in metres and region axes.
    std::string shape_type;  ///< Its physics shape type: "prim", "convex" or "none".
    /// The rendition that `read_collision` reads its shapes from, in its own box. It has none if it does not collide.
    std::optional<FileRef> collision;
    /// Why it is not joined to the root. It moves, by its "animation", "name" or "pivot"; it is apart for its "size",
    /// "faces", "vertices" or "cost"; or it was "asked" for. The first part has no reason. Later releases add others.
    std::string apart;
    std::size_t linkset = 0;  ///< Which linkset it is in, where a model is too wide or has too many prims for one.
    std::vector<LinksetFace> faces;
    PerLevel<LevelReport> levels{};
    std::vector<std::string> joints;  ///< The names of the joints that a rigged part lists.
};

/// A model as the prims that a world holds. Every writer of archives, and every region, works from this.
struct Linkset {
    std::vector<LinksetPart> parts;  ///< The parts of each linkset stand together, with its root first.
};

/// What is bound to each of a part's faces, by the face's number.
[[nodiscard]] inline std::vector<FaceLook> looks_of(const LinksetPart& part) {
    std::vector<FaceLook> looks;
    looks.reserve(part.faces.size());
    for (const LinksetFace& face : part.faces) looks.push_back(face.look);
    return looks;
}

}  // namespace meshsmith
