#pragma once

#include "mesh/model/model.hpp"

namespace meshsmith::rig {

/// A joint of the file, in the pose that the vertices are in.
struct SourceJoint {
    std::string name;
    Index parent = no_index;  ///< A parent comes before its children.
    std::size_t depth = 0;
    DVec3 position{0};
    double weight = 0;     ///< Its share of all the model's weight.
    DVec3 skin_center{0};  ///< The centre of the vertices that it moves, if it has weight.
    bool carries = false;  ///< The joint, or one under it, has weight.
};

struct SourceRig {
    std::vector<SourceJoint> joints;
    double extent = 0;  ///< The longest side of the box round the joints that have weight.
    DMat4 to_rest{1};   ///< From the bind pose to the stored one, for the body as a whole.

    [[nodiscard]] const SourceJoint& operator[](Index joint) const { return joints[joint]; }
    [[nodiscard]] Index size() const { return static_cast<Index>(joints.size()); }

    [[nodiscard]] bool coincide(Index one, Index other) const {
        return glm::distance(joints[one].position, joints[other].position) <= extent / 1000;
    }

    /// Whether `joint` is a descendant of `ancestor`, at any depth. No joint is its own.
    [[nodiscard]] bool is_under(Index joint, Index ancestor) const;
    /// The nearest joint at or above both, or `no_index` for joints of different trees.
    [[nodiscard]] Index common_ancestor(Index one, Index other) const;
};

/// Measures the joints of a model, which must have a skin.
[[nodiscard]] SourceRig source_rig(const Model& model);

}  // namespace meshsmith::rig
