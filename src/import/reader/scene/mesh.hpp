#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mesh/model/geometry.hpp"

namespace meshsmith::import {

/// A value at each corner of a mesh.
template <typename Value>
struct CornerAttribute {
    std::vector<Value> values;
    std::vector<Index> indices;  ///< By corner. A corner past the end, or with an index out of range, has no value.

    /// Null if the corner has no value.
    [[nodiscard]] const Value* at(Index corner) const {
        return corner < indices.size() && indices[corner] < values.size() ? &values[indices[corner]] : nullptr;
    }

    /// Corners may be left out, but must be set in rising order.
    void set(std::size_t corner, Index index) {
        indices.resize(corner, no_index);
        indices.push_back(index);
    }
};

struct UvSet {
    std::string name;
    CornerAttribute<Vec2> uvs;  ///< V is up.
};

/// A polygon whose file does not say how it is shaded.
inline constexpr Index unknown_smoothing = no_index;

struct Polygon {
    Index end = 0;   ///< Its corners run from the end of the polygon before it to here.
    Index slot = 0;  ///< Which of an instance's materials it has. Slots are few, and numbered from 0.
    /// Where the file has no normals, polygons of one group shade smoothly into each other. Group 0 is flat.
    Index smoothing = unknown_smoothing;
};

struct SkinWeight {
    Index position = 0;
    Index joint = 0;  ///< Among an instance's joints.
    float weight = 0;
};

/// Geometry as a reader gives it, in the file's own unit and axes.
struct Mesh {
    std::vector<DVec3> positions;
    std::vector<Index> corners;  ///< The position of each, which must exist.
    std::vector<Polygon> polygons;
    CornerAttribute<Vec3> normals;
    std::vector<UvSet> uv_sets;
    CornerAttribute<Vec3> colours;  ///< sRGB, from 0 to 1.
    std::vector<SkinWeight> weights;

    // `finish_mesh` fills in the rest, and empties `polygons`.
    std::vector<std::vector<Triangle>> triangles;  ///< By slot, as triples of corners.
    DBox bounds;

    /// Makes a polygon of the corners that have been added since the last.
    void end_polygon(Index slot, Index smoothing = unknown_smoothing) {
        polygons.push_back({static_cast<Index>(corners.size()), slot, smoothing});
    }
};

/// A normal, a UV or a colour from a file. What a float cannot hold becomes NaN.
[[nodiscard]] Vec3 as_floats(const DVec3& values);

/// Divides colours by 255 if they plainly run to that, and not to 1.
void scale_byte_colours(std::vector<Vec3>& colours);

/// Triangulates the polygons, and gives a normal to each corner that should be smooth and has none. Polygons of
/// unknown smoothing are smooth across edges of up to `crease_degrees`, or of a larger angle if the mesh is dense.
[[nodiscard]] std::shared_ptr<const Mesh> finish_mesh(Mesh mesh, double crease_degrees = 0);

/// For each slot, whether much of it is an open sheet, such as a leaf or a flag, and not the skin of a solid.
[[nodiscard]] std::vector<bool> sheet_slots(const Mesh& mesh);

}  // namespace meshsmith::import
