#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace meshsmith {

/// What to derive for collision, where a file has none of its own.
enum class Collision {
    hull,  ///< One hull round the whole model.
    box,
    none,
    hulls,  ///< As many hulls as its shape needs.
    mesh,   ///< Its own triangles for a static body, and `hulls` for a dynamic one.
};

[[nodiscard]] std::string_view to_string(Collision collision);
[[nodiscard]] std::optional<Collision> parse_collision(std::string_view name);

/// What to do with a rigged model. A model without a skin converts the same way in every mode.
enum class Rig {
    check,             ///< The rig must have Bento's joint names, at Bento's positions.
    keep_proportions,  ///< The rig must have Bento's names. Its own positions become joint overrides.
    retarget,          ///< Any humanoid rig is mapped to Bento and posed as a T.
    rest_pose,         ///< Named "static": the pose that the file stores becomes an ordinary mesh.
};

[[nodiscard]] std::string_view to_string(Rig rig);
[[nodiscard]] std::optional<Rig> parse_rig(std::string_view name);

/// Pairs of a joint's name in the file and the Bento joint that it is.
using JointMap = std::vector<std::pair<std::string, std::string>>;

/// The creator's choices. With the file's bytes, they decide every byte of the result.
struct Options {
    Collision collision = Collision::hulls;

    /// The longest side in the world, in metres. Without it, the model keeps its authored size.
    std::optional<double> size;

    /// How far a generated level may stray from the source, in pixels, where the viewer first shows it.
    double lod_pixels = 2;

    /// Loosens `lod_pixels`, and derives fewer hulls, until the model's land impact is at most this, if it can be.
    std::optional<int> max_land_impact;

    /// Makes materials without their textures.
    bool skip_textures = false;

    /// The longest side of a texture: a power of two from 32 to 2048.
    std::uint32_t max_texture_size = 2048;

    /// The most hulls to derive, from 1 to 256. Without it the limit is 32, or more if a doorway would close.
    std::optional<int> max_hulls;

    Rig rig = Rig::check;

    /// The creator's own joint map for `Rig::retarget`. It overrides the automatic matching of names.
    JointMap rig_map;

    bool operator==(const Options&) const = default;
};

}  // namespace meshsmith
