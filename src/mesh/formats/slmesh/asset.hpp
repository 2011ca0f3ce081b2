#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mesh/model/skin.hpp"
#include "meshsmith/levels.hpp"

/// The Second Life mesh asset, type 49. docs/programmers/sl-mesh.md describes the format.
namespace meshsmith::slmesh {

inline constexpr std::size_t max_faces = 8;
/// The renderer rounds a face's vertex count up to a multiple of four, in 16 bits.
inline constexpr std::size_t max_face_vertices = 65532;
inline constexpr std::size_t max_header_bytes = 4096;
/// Only so many of a skin's joints get a matrix.
inline constexpr std::size_t max_joints = 110;
/// A viewer holds each weight between this and 1 less this, and then normalises them.
inline constexpr float least_weight = 0.001F;
/// The byte that ends a vertex's influences in `Weights`, unless it has four.
inline constexpr std::uint8_t end_of_influences = 0xff;

inline constexpr PerLevel<std::string_view> level_keys{"high_lod", "medium_lod", "low_lod", "lowest_lod"};

using Packed2 = std::array<std::uint16_t, 2>;
using Packed3 = std::array<std::uint16_t, 3>;

/// The range that 0 to 65535 spans.
template <typename Vector>
struct Domain {
    Vector low{0};
    Vector high{0};

    template <typename Packed>
    [[nodiscard]] Vector unpack(const Packed& packed) const {
        Vector value;
        for (int k = 0; k < Vector::length(); ++k) value[k] = low[k] + packed[k] / 65535.0 * (high[k] - low[k]);
        return value;
    }
};

inline constexpr Domain<DVec3> unit_box{.low = DVec3(-0.5), .high = DVec3(0.5)};
inline constexpr Domain<DVec3> normal_domain{.low = DVec3(-1), .high = DVec3(1)};

/// A face as it is stored: positions and normals in the unit box's space, V upward.
/// One without triangles is a slot that this level leaves empty.
struct Face {
    Domain<DVec3> position_domain = unit_box;
    Domain<glm::dvec2> uv_domain;
    std::vector<Packed3> positions;
    std::vector<Packed3> normals;  ///< One for each position, or none.
    std::vector<Packed2> uvs;      ///< One for each position, or none.
    std::vector<Packed3> triangles;
    std::vector<Influences> influences;  ///< One for each position, or none. Their joints index the skin's list.
    DVec3 normalized_scale{1};           ///< The size before normalising, from which the viewer builds tangents.
};

using Level = std::vector<Face>;

/// Points in the unit box's space.
using Hull = std::vector<DVec3>;

/// The `skin` block. Its lists have the same length, except that `overrides` may be empty, and `inverse_binds` is empty
/// where a viewer would drop the skin. The numbers in a block that was read are not checked.
struct SkinBlock {
    std::vector<std::string> joint_names;
    std::vector<DMat4> inverse_binds;
    std::vector<DVec3> overrides;  ///< Each joint's offset from its parent.
    DMat4 bind_shape{1};           ///< From the unit box to the space that `inverse_binds` start from.
    double pelvis_offset = 0;
    bool lock_scale = false;
};

struct Asset {
    PerLevel<Level> levels;  ///< A level that the asset lacks is empty.
    PerLevel<std::size_t> level_bytes{};
    Hull bounding_hull;
    std::vector<Hull> hulls;
    Level physics_mesh;
    SkinBlock skin;  ///< It has no joints if the mesh is not rigged.
};

[[nodiscard]] inline std::size_t triangle_count(const Level& level) {
    std::size_t count = 0;
    for (const Face& face : level) count += face.triangles.size();
    return count;
}

}  // namespace meshsmith::slmesh
