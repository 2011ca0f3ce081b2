#include "mesh/collision/clutter.hpp"

#include "mesh/collision/triangles.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::collision {
namespace {

/// A connected piece, in metres.
struct LoosePiece {
    Box bounds;
    float area = 0;

    [[nodiscard]] bool is_small() const {
        constexpr float longest = 0.25F;
        return largest(bounds.extent()) < longest;
    }

    /// It slants too far up to be a handrail, and too far aside to be a post.
    [[nodiscard]] bool is_rope() const {
        constexpr float greatest_girth = 0.3F;
        constexpr float least_rise = 2;
        const Vec3 size = bounds.extent();
        const float run = glm::length(Vec2(size));
        return area < greatest_girth * glm::length(size) && size.z > std::max(least_rise, run) &&
               run > 0.25F * std::sqrt(size.z);
    }
};

}  // namespace

TriangleMesh without_clutter(const TriangleMesh& mesh, float metre) {
    constexpr float most_share = 0.2F;
    DisjointSets sets(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) sets.join(triangle);
    std::vector<LoosePiece> pieces(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) {
        const Corners corners = at_corners(mesh.positions, triangle);
        LoosePiece& piece = pieces[sets.find(triangle[0])];
        for (const Vec3& corner : corners) piece.bounds.add(corner / metre);
        piece.area += glm::length(area_vector(corners)) / (metre * metre);
    }
    float total = 0;
    float small = 0;
    float ropes = 0;
    for (const LoosePiece& piece : pieces) {
        if (piece.bounds.empty()) continue;
        total += piece.area;
        small += piece.is_small() ? piece.area : 0;
        ropes += piece.is_rope() ? piece.area : 0;
    }
    TriangleMesh kept;
    std::vector<Index> numbers(mesh.positions.size(), no_index);
    for (const Triangle& triangle : mesh.triangles) {
        const LoosePiece& piece = pieces[sets.find(triangle[0])];
        const bool is_clutter =
            (piece.is_small() && small < most_share * total) || (piece.is_rope() && ropes < most_share * total);
        if (!is_clutter) add_triangle(kept, triangle, mesh.positions, numbers);
    }
    return kept;
}

}  // namespace meshsmith::collision
