#pragma once

#include <unordered_map>

#include <glm/ext/vector_int3.hpp>

#include "mesh/collision/upright_box.hpp"

namespace meshsmith::collision {

inline constexpr std::size_t most_blocks = 4;

/// Cuts a mesh into the few blocks whose boxes have least volume. Every order of cuts along a small grid is tried,
/// since the first cuts of a sofa or a table spare nothing by themselves.
class BlockSearch {
public:
    /// The mesh must have a point. The grid is square to the heading.
    BlockSearch(const TriangleMesh& mesh, const Heading& heading);

    /// The points of each of at most `count` blocks, which together hold the whole surface.
    [[nodiscard]] std::vector<std::vector<Vec3>> blocks(std::size_t count);

private:
    static constexpr int cells_along_a_side = 8;

    /// The cells from `low` up to, but not including, `high`.
    struct Range {
        glm::ivec3 low{0};
        glm::ivec3 high{cells_along_a_side};

        [[nodiscard]] std::uint32_t key() const;
        [[nodiscard]] std::array<Range, 2> divided(int axis, int plane) const;
        [[nodiscard]] int longest_axis() const;
    };

    /// The best way to cut a range. If `first_count` is zero, it is left whole.
    struct Choice {
        float volume = 0;
        int axis = 0;
        int plane = 0;
        std::size_t first_count = 0;
    };

    void choose_planes(const TriangleMesh& mesh);
    void share_out(const TriangleMesh& mesh, const Range& range);
    [[nodiscard]] std::vector<Vec3>& points_in(const glm::ivec3& cell);
    [[nodiscard]] Box bounds_in(const Range& range);
    [[nodiscard]] Choice best_choice(const Range& range, std::size_t count);
    void collect(const Range& range, std::size_t count, std::vector<std::vector<Vec3>>& blocks);

    Heading heading_;
    std::array<std::vector<float>, 3> planes_;  ///< Along each axis, the bounds of the cells.
    std::vector<std::vector<Vec3>> cells_;
    std::unordered_map<std::uint32_t, Box> bounds_;
    std::unordered_map<std::uint32_t, Choice> choices_;
};

}  // namespace meshsmith::collision
