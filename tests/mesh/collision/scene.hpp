#pragma once

#include "meshsmith/physics.hpp"
#include "support/testing.hpp"

/// Buildings to convert, and their collision as Jolt meets it. Everything is in metres and region axes.
namespace meshsmith::testing {

/// In glTF's axes, ready for a GLB.
[[nodiscard]] Surface block(const Vec3& from, const Vec3& to);

struct Hole {
    Vec2 from;  ///< Y and Z.
    Vec2 to;
};

/// One connected surface across X, with holes through it. With no thickness it is a lone sheet facing +X.
[[nodiscard]] Surface wall(const Vec3& from, const Vec3& to, const std::vector<Hole>& holes);

/// About the vertical axis.
[[nodiscard]] Surface turned(Surface surface, float degrees);
[[nodiscard]] DVec3 turned(const DVec3& point, float degrees);

/// Throws if there is none.
[[nodiscard]] const Rendition& collision_file(const Conversion& conversion);

/// Read back from the `collision` rendition. Throws if there is none, or it is refused.
[[nodiscard]] CollisionSource source_of(const Conversion& conversion);

/// The box of each hull, where the model was authored.
[[nodiscard]] std::vector<Box> hull_boxes(const Conversion& conversion);
[[nodiscard]] bool has_box(const std::vector<Box>& boxes, const Vec3& from, const Vec3& to, float slack = 0.005F);

/// How far points of the high level stand outside every hull, by qhull.
[[nodiscard]] double farthest_uncovered(const Conversion& conversion);

/// A converted model as a static body with no ground, where it was authored.
class Scene {
public:
    explicit Scene(const Conversion& conversion);

    /// Whether a capsule 0.6 m wide and 1.9 m tall gets from one foothold to another.
    [[nodiscard]] bool avatar_passes(const DVec3& from, const DVec3& to) const;
    /// Walks that capsule along a path, with steps up of 0.3 m. Gives the height of its feet at the end, unless it is
    /// stopped or drops over a metre.
    [[nodiscard]] std::optional<double> walk(DVec3 foot, const std::vector<DVec2>& path) const;
    /// How far a ball's centre gets, if it is stopped.
    [[nodiscard]] std::optional<double> ball_stops(const DVec3& from, const DVec3& to, double radius) const;
    /// Where a ball is after ten seconds.
    [[nodiscard]] DVec3 drop_ball(const DVec3& from, double diameter);

private:
    physics::World world_;
};

}  // namespace meshsmith::testing
