#pragma once

#include <algorithm>

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/material.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::slmesh {

/// How far a position may lie outside the unit box. Anything further out is pressed in.
inline constexpr double max_overhang = 0.0009;

template <typename Vector>
[[nodiscard]] inline auto pack(const Vector& value, const Domain<Vector>& domain, double steps = 65535) {
    std::array<std::uint16_t, Vector::length()> packed{};
    for (int k = 0; k < Vector::length(); ++k) {
        const double range = domain.high[k] - domain.low[k];
        const double rounded = range > 0 ? (value[k] - domain.low[k]) / range * steps + 0.5 : 0;
        packed[k] = static_cast<std::uint16_t>(std::clamp(rounded, 0.0, 65535.0));
    }
    return packed;
}

enum class Precision {
    full,
    /// For positions and UVs already rounded to binary fractions: those are stored with trailing
    /// zeros, which compress, and normals and weights lose the digits that a distant level cannot show.
    rounded,
};

/// What all the faces of a level share, so that their common edges quantise alike and do not crack.
struct Frame {
    DVec3 extent{1};
    Domain<DVec3> domain = unit_box;
    Precision precision = Precision::full;
};

[[nodiscard]] Frame frame_for(const SurfaceRefs& surfaces, const DVec3& extent, Precision precision);

/// Quantises, welds and orders a surface, as one face or as many as the vertex limit needs.
/// Every triangle is kept. Influences keep the joint numbers of the surface.
[[nodiscard]] std::vector<Face> pack_faces(const Surface& surface, const Material& material, const Frame& frame);

/// Triangles in the unit box as faces of positions alone, which is all that a physics mesh needs.
[[nodiscard]] Level pack_bare_faces(const std::vector<Vec3>& positions, const std::vector<Triangle>& triangles);

/// An upper bound on what `pack_faces` returns for a surface of this size.
[[nodiscard]] std::size_t most_faces_for(std::size_t vertices, std::size_t triangles);

}  // namespace meshsmith::slmesh
