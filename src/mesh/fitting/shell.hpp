#pragma once

#include <optional>

#include "mesh/model/model.hpp"
#include "mesh/model/triangle_tree.hpp"

namespace meshsmith::fitting {

/// A model's high level as one surface without seams. Positions are in metres, and do not count from a box.
struct Shell {
    std::vector<Vec3> positions;
    std::vector<Triangle> triangles;
    std::vector<Influences> influences;  ///< One for each position, or none.
    std::vector<Vec3> normals;           ///< Zero where the surface faces both ways.
    std::vector<Vec3> face_normals;
};

/// Joins the vertices that coincide, and keeps one side of each doubled triangle.
[[nodiscard]] Shell shell_of(const Model& model);

/// Works out both kinds of normal from the triangles.
void update_normals(Shell& shell);

[[nodiscard]] Shell moved_shell(Shell shell, const DMat4& move);

/// Moves each vertex by the weighted sum of its joints' `moves`.
[[nodiscard]] Shell skinned_shell(Shell shell, std::span<const DMat4> moves);

/// For each vertex, the least vertex of the connected piece that it is in.
[[nodiscard]] std::vector<Index> pieces_of(const Shell& shell);

struct ShellPoint {
    Index triangle = no_index;
    Vec3 shares{0};  ///< Its barycentric weights.
    Vec3 position{0};
    float distance = 0;
};

/// The weights at a point, blended from its triangle's corners. A joint may be listed more than once.
[[nodiscard]] std::vector<Influence> weights_at(const Shell& shell, const ShellPoint& point);

/// Finds the nearest points of a shell, which must outlive it.
class ShellSearch {
public:
    explicit ShellSearch(const Shell& shell) : shell_(shell), tree_(shell.positions, shell.triangles) {}

    /// The nearest point within `reach`, on a triangle that `accept` takes.
    [[nodiscard]] std::optional<ShellPoint> nearest(const Vec3& point, float reach, const auto& accept) const {
        constexpr int most_steps = 4000;
        TriangleTree::Hint hint;
        return point_on(tree_.nearest(point, reach, 0, hint, accept, most_steps).triangle, point);
    }

    [[nodiscard]] std::optional<ShellPoint> nearest(const Vec3& point, float reach) const {
        return nearest(point, reach, [](Index) { return true; });
    }

private:
    [[nodiscard]] std::optional<ShellPoint> point_on(Index triangle, const Vec3& point) const;

    const Shell& shell_;
    TriangleTree tree_;
};

/// A reach that is beyond any part of an avatar, in metres.
inline constexpr float any_distance = 100;

}  // namespace meshsmith::fitting
