#pragma once

#include "mesh/rig/report.hpp"
#include "mesh/rig/retarget/map.hpp"

/// The steps that `retarget` takes once the joints are mapped, roughly in order. Each has a source file of its own.
namespace meshsmith::rig {

/// Confirms that the mapped joints make a humanoid, and gives the rigid move that stands it upright and
/// facing +X, with its pelvis over the origin. Where they do not, it refuses and gives nothing.
[[nodiscard]] std::optional<DMat4> confirm_humanoid(const SourceRig& rig, const BoneMap& map, Findings& refusals);

/// A body's length along the legs and the trunk, from the ankles to the head, as a multiple of Bento's own.
[[nodiscard]] double relative_stature(const JointPositions& positions);

/// The trunk, head and limbs of a mapped humanoid as lines, in the bind pose.
class StickFigure {
public:
    StickFigure(const SourceRig& rig, const BoneMap& map);

    struct Nearest {
        Index bone = pelvis;
        double distance = std::numeric_limits<double>::max();
    };

    /// The Bento bone that a point belongs to.
    [[nodiscard]] Nearest nearest(const DVec3& point) const;

private:
    struct Stick {
        Index bone;
        DVec3 from;
        DVec3 span;
        double girth;  ///< How far the body reaches round the stick, compared with a limb.
    };
    std::vector<Stick> sticks_;
};

/// Gives every joint a target: that of its nearest mapped ancestor, or, without one, the bone that it lies on.
/// It refuses the joints of a second body.
void fold_joints(const SourceRig& rig, const StickFigure& figure, BoneMap& map, Findings& refusals);

/// How a body is brought to a T-pose. Each list has an entry for each of Bento's joints.
struct TPose {
    std::vector<DMat4> moves;     ///< The rigid transform from the bind pose to the upright T-pose.
    std::vector<double> degrees;  ///< How far the joint was turned against its parent.
    JointPositions positions;     ///< Where each mapped joint ends up.
};

/// Turns the limbs and fingers of a confirmed humanoid to Bento's rest directions. The trunk and head stay as they are.
[[nodiscard]] TPose t_pose(const SourceRig& rig, const BoneMap& map, const DMat4& upright);

inline constexpr double avatar_height = 1.88;
inline constexpr double least_plausible_height = 0.5;
inline constexpr double most_plausible_height = 3;

/// How an upright body in a T-pose is brought to size and stood on z = 0.
struct BodyPlacement {
    DMat4 move{1};
    double shown_height = 0;  ///< The body's height in metres, as its file shows it, or a creature's longest side.
    double scale = 1;         ///< The factor that is applied to that height.
    double crown = 0;         ///< The top of its head, after the move.
};

/// Works out the placement. `moves` take the file's joints to the T-pose, where the mapped bones are at `positions`.
[[nodiscard]] BodyPlacement place_body(const Model& model, const SourceRig& rig, const BoneMap& map,
                                       std::span<const DMat4> moves, const JointPositions& positions);

/// The mapped bones after the move, and with them those that the file lacks but a viewer bends or measures a body by.
[[nodiscard]] JointPositions placed_joints(JointPositions positions, const BodyPlacement& placement,
                                           const BoneMap& map);

// A creature that is no humanoid has these steps in place of those above. It keeps the pose that it was bound in.

/// Whether the creator's map leaves nothing to guess: it has every weighted joint, or all that a humanoid needs.
[[nodiscard]] bool is_complete(const SourceRig& rig, const BoneMap& map);

/// Gives every joint the target of its nearest mapped ancestor, or else the pelvis.
void fold_into_ancestors(const SourceRig& rig, BoneMap& map);

/// Turns the creature about its file's vertical to face +X, with its pelvis over the origin.
[[nodiscard]] TPose creature_pose(const SourceRig& rig, const BoneMap& map);

/// Stands the creature's lowest point on z = 0. It is sized by its longest side, which may be its length.
[[nodiscard]] BodyPlacement place_creature(const Model& model, const SourceRig& rig, const TPose& pose);

/// The mapped bones after the move. Each bone that is missing between them is put at its parent, inside the body.
[[nodiscard]] JointPositions creature_joints(JointPositions positions, const BodyPlacement& placement);

/// Binds each vertex that no joint moves to the joint nearest to it, and says how many there were.
std::size_t bind_loose_vertices(Model& model, const SourceRig& rig, const BoneMap& map, const StickFigure& figure);

/// Moves the weights to Bento's joints, and keeps each vertex's heaviest.
TrimReport move_weights(Model& model, const BoneMap& map, std::size_t most_influences);

/// All that retargeting did to a model.
struct RetargetChanges {
    const SourceRig& rig;
    const BoneMap& map;
    const TPose& pose;
    BodyPlacement placement;
    TrimReport trimmed;
    std::size_t loose_vertices = 0;
    std::vector<std::string> dropped_proxies;
};

/// Warns of each change and loss, and returns them in full for the manifest.
[[nodiscard]] RetargetReport report_of(const RetargetChanges& changes, Findings& warnings);

}  // namespace meshsmith::rig
