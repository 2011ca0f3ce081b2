#pragma once

#include "mesh/lod/mesh.hpp"

namespace meshsmith::lod {

/// Tries the collapse of one edge, and makes it only if the result keeps the source's shape and
/// look. It exists to reuse its buffers from edge to edge.
class EdgeCollapser {
public:
    EdgeCollapser(Mesh& mesh, const Reference& reference, float tolerance)
        : mesh_(mesh), reference_(reference), tolerance_(tolerance) {}

    /// Selects an edge, whose two fans must be up to date. Returns false if it cannot collapse anywhere.
    [[nodiscard]] bool open(Index kept, Index merged, const Fans& fans);

    /// Merges the edge's ends at `position`, if that passes every check.
    [[nodiscard]] bool collapse_to(const Vec3& position);

private:
    /// A triangle that has just one end of the edge, and so outlives it.
    struct Survivor {
        Index triangle = no_index;
        int corner = 0;
        Index next = no_index;           ///< The vertex after the moving corner.
        Index previous = no_index;       ///< The vertex before the moving corner.
        std::array<Vec2, 2> uv_range{};  ///< The corner's UV at the kept end and at the merged end.
        Vec3 old_area{0};
        bool was_sliver = false;

        // The rest describes the position that is being tried.
        Corners corners{};
        Vec3 facing{0};
        Vec2 uv{0};
        bool moved = false;
        float sample_facing = 0;  ///< The area of its samples, less that of those facing the other way.
    };

    /// Four survivors, laid out for comparing with a sample.
    struct Pack {
        TrianglePack shape;
        LaneVectors facing;
        LaneVectors to_first;  ///< Dotted with an offset from the origin, these give barycentric weights.
        LaneVectors to_second;
        std::array<Lanes, 3> u{};  ///< At the first corner, then the change along each edge.
        std::array<Lanes, 3> v{};
        LaneFlags material = LaneFlags{} - 1;  ///< Negative in an unused lane.
    };

    struct Move {
        Index sample = no_index;
        Index survivor = no_index;
        bool misdrawn = false;
    };

    [[nodiscard]] bool is_seen() const { return mesh_.histories[kept_].area + mesh_.histories[merged_].area > 0; }
    [[nodiscard]] Index material_of(const Survivor& survivor) const { return mesh_.looks[survivor.triangle].material; }

    void add_survivor(Index triangle, Index end);
    [[nodiscard]] bool place(const Vec3& position);
    [[nodiscard]] bool weigh();
    [[nodiscard]] bool keeps_coverage();
    void fill_packs();
    template <typename Locate>
    [[nodiscard]] Move best_survivor(Index index, const Locate& locate) const;
    [[nodiscard]] Move reassign_sample(Index sample) const;
    [[nodiscard]] bool keeps_samples();
    [[nodiscard]] bool stays_on_source();
    [[nodiscard]] bool is_near_its_material(const Survivor& survivor, const Vec3& point);
    [[nodiscard]] bool keeps_materials_in_place();
    [[nodiscard]] SkinPoint point_on(const Survivor& survivor, const Vec3& weights = {1, 0, 0}) const;
    [[nodiscard]] bool bends_with_source();
    [[nodiscard]] Vec3 moved_normal(const Survivor& survivor) const;
    void commit(const Vec3& position);

    Mesh& mesh_;
    const Reference& reference_;
    float tolerance_;
    TriangleTree::Hint hint_;

    Index kept_ = no_index;
    Index merged_ = no_index;
    std::vector<Index> dropped_;  ///< The triangles on the edge, and survivors that would be doubled.
    std::size_t on_edge_ = 0;
    std::vector<Survivor> survivors_;
    bool exposed_ = false;  ///< The fan ends at a border or wraps round something thin.
    float old_area_ = 0;
    float along_ = 0;        ///< How far along the edge the position being tried is, from 0 to 1.
    Influences influences_;  ///< The blended influences at that position.
    float new_area_ = 0;
    float lost_area_ = 0;
    std::vector<Pack> packs_;
    std::vector<Move> moves_;
};

}  // namespace meshsmith::lod
