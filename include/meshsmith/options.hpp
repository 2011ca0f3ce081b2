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
    hulls,      ///< As many hulls as its shape needs.
    mesh,       ///< Its own triangles for a static body, and `hulls` for a dynamic one.
    automatic,  ///< Named "auto": the fewest hulls that serve the model's purpose.
};

[[nodiscard]] std::string_view to_string(Collision collision);
[[nodiscard]] std::optional<Collision> parse_collision(std::string_view name);

/// What to do with a rigged model. Except in `fit`, a model without a skin converts the same way in every mode.
enum class Rig {
    check,             ///< The rig must have Bento's joint names, at Bento's positions.
    keep_proportions,  ///< The rig must have Bento's names. Its own positions become joint overrides.
    retarget,          ///< Any humanoid rig is mapped to Bento and posed as a T.
    rest_pose,         ///< Named "static": the pose that the file stores becomes an ordinary mesh.
    /// An unrigged garment takes the weights of a body. That needs a second file, so only the command can do it, and
    /// `check` and `convert` refuse this mode.
    fit,
};

[[nodiscard]] std::string_view to_string(Rig rig);
[[nodiscard]] std::optional<Rig> parse_rig(std::string_view name);

/// The kind of world whose limits, costs and physics a model is built for.
enum class Target { second_life, opensimulator };

[[nodiscard]] std::string_view to_string(Target target);

/// Which of a model's objects become prims of their own.
enum class Parts {
    automatic,  ///< Named "auto": those that move, and those that cost less apart.
    one,        ///< Only what a world's limits keep apart.
    objects,    ///< Each object.
};

/// Pairs of a joint's name in the file and the Bento joint that it is.
using JointMap = std::vector<std::pair<std::string, std::string>>;

/// The creator's choices. With the file's bytes, they decide every byte of the result.
struct Options {
    Collision collision = Collision::automatic;

    /// The longest side in the world, in metres. Without it, the model keeps its authored size.
    std::optional<double> size;

    /// How far a generated level may stray from the source, in pixels, where the viewer first shows it.
    /// With it, every level is a simplified surface. Without it, levels are chosen by their look and their cost.
    std::optional<double> lod_pixels;

    /// Gives the best look at this land impact. If that cannot be reached, nothing is spoiled for it.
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

    Target target = Target::second_life;
    Parts parts = Parts::automatic;

    /// Gives materials that differ only in name one face.
    bool merge_faces = false;

    /// The most triangles in the high level. Without it, the high level is the source's surface.
    std::optional<int> max_triangles;

    /// Turns the model about the vertical, in degrees, anticlockwise as seen from above.
    std::optional<double> turn;

    bool operator==(const Options&) const = default;
};

}  // namespace meshsmith
