#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>

#include "mesh/model/geometry.hpp"

namespace meshsmith {

using DMat4 = glm::dmat4;

/// How many joints a viewer blends for one vertex.
inline constexpr std::size_t viewer_influences = 4;

struct Influence {
    Index joint = 0;  ///< An index into `Skin::joints`.
    float weight = 0;

    bool operator==(const Influence&) const = default;
};

/// The joints that move a vertex: each once, the heaviest first, with positive weights that sum to 1.
/// A file's may be more than a viewer's four, since several can fold into one.
struct Influences {
    std::array<Influence, 8> slots{};  ///< Unused slots are zero.

    [[nodiscard]] std::size_t size() const {
        std::size_t count = 0;
        while (count < slots.size() && slots[count].weight > 0) ++count;
        return count;
    }
    [[nodiscard]] bool empty() const { return slots[0].weight == 0; }
    [[nodiscard]] const Influence* begin() const { return slots.data(); }
    [[nodiscard]] const Influence* end() const { return slots.data() + size(); }

    bool operator==(const Influences&) const = default;
};

struct Heaviest {
    Influences kept;
    std::size_t found = 0;  ///< The number of different joints that had any weight.
    float lost = 0;         ///< The share of the weight that was left out.
};

/// Sums the weights of each joint, and normalises the `most` heaviest. It reorders `weights`.
[[nodiscard]] Heaviest heaviest(std::span<Influence> weights, std::size_t most);

/// A vertex at `p`, which is its position plus the centre of the model's box, rests at the
/// weighted sum of `rest * inverse_bind * p`. Both matrices are affine.
struct Joint {
    std::string name;
    Index parent = no_index;  ///< A parent comes before its children.
    DMat4 rest{1};            ///< From the joint's frame to the skeleton's space.
    DMat4 inverse_bind{1};    ///< From the model's space to the joint's frame. It can be inverted.
    Index node = no_index;    ///< The joint's node in the file that it came from.
    bool overridden = false;  ///< The joint is on Bento, but not at the standard offset from its parent.
};

/// A model's skeleton. As read from a file, it has the file's joints and all their ancestors, and rests in the pose
/// that the file stores. Once bound to Bento it has every joint of that skeleton, in the table's order.
struct Skin {
    std::vector<Joint> joints;
    DMat4 to_model{1};  ///< From the skeleton's space to the model's: quarter turns, if the file does not face +X.
    double pelvis_offset = 0;
    bool locks_scale = true;  ///< Overridden joints ignore the wearer's shape sliders.
    /// The file says that its joints' positions are overrides, and gives the two fields above.
    bool declares_overrides = false;
    /// VRM's names for joints, such as "leftUpperArm", where the file gives them.
    std::vector<std::pair<std::string, Index>> humanoid;
};

[[nodiscard]] inline DVec3 origin_of(const DMat4& frame) {
    return frame[3];
}

[[nodiscard]] inline DVec3 transformed(const DMat4& transform, const DVec3& point) {
    return DVec3(transform[0]) * point.x + DVec3(transform[1]) * point.y + DVec3(transform[2]) * point.z +
           DVec3(transform[3]);
}

[[nodiscard]] DMat4 translation(const DVec3& offset);

/// The matrix that transforms normals. It is the inverse transpose up to a factor, and exists even for a zero scale.
[[nodiscard]] inline glm::dmat3 cofactors_of(const glm::dmat3& linear) {
    return {glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]), glm::cross(linear[0], linear[1])};
}

/// A joint's offset from its parent at rest, in the skeleton's space.
[[nodiscard]] DVec3 offset_from_parent(const Skin& skin, const Joint& joint);

/// Where the joint is in the pose that the vertices are in, in the model's space.
[[nodiscard]] DVec3 bind_position(const Joint& joint);

}  // namespace meshsmith
