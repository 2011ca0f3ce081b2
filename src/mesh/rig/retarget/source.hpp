#pragma once

#include "mesh/model/model.hpp"

namespace meshsmith::rig {

/// A joint of the file, in the pose that the vertices are in.
struct SourceJoint {
    std::string name;
    Index parent = no_index;  ///< It comes before its children.
    std::size_t depth = 0;
    DVec3 position{0};
    double weight = 0;     ///< Its share of all the model's weight.
    DVec3 flesh{0};        ///< The centre of the vertices that it moves, if it has weight.
    bool carries = false;  ///< It, or a joint under it, has weight.
};

struct SourceRig {
    std::vector<SourceJoint> joints;
    double extent = 0;  ///< Of the joints that have weight.
    DMat4 to_rest{1};   ///< From the bind pose to the stored one, for the body as a whole.

    [[nodiscard]] const SourceJoint& operator[](Index joint) const { return joints[joint]; }
    [[nodiscard]] Index size() const { return static_cast<Index>(joints.size()); }

    [[nodiscard]] bool coincide(Index one, Index other) const {
        return glm::distance(joints[one].position, joints[other].position) <= extent / 1000;
    }

    /// Strictly under it, at any depth.
    [[nodiscard]] bool is_under(Index joint, Index ancestor) const;
    /// `no_index` for joints of different trees.
    [[nodiscard]] Index common_ancestor(Index one, Index other) const;
};

/// The model must have a skin.
[[nodiscard]] SourceRig source_rig(const Model& model);

}  // namespace meshsmith::rig
