#include "mesh/collision/polytope.hpp"

#include <algorithm>

#include "mesh/model/nearest.hpp"

namespace meshsmith::collision {

float volume_of(const Polytope& shape) {
    float volume = 0;
    for (const Triangle& face : shape.faces) {
        const Corners corners = at_corners(shape.vertices, face);
        volume += glm::dot(area_vector(corners), corners[0] - shape.vertices.front()) / 3;
    }
    return volume;
}

float area_of(const Polytope& shape) {
    float area = 0;
    for (const Triangle& face : shape.faces) area += glm::length(area_vector(at_corners(shape.vertices, face)));
    return area;
}

float distance_to(const Polytope& shape, const Vec3& point, float enough) {
    float highest = std::numeric_limits<float>::lowest();
    for (const Plane& plane : shape.planes) {
        highest = std::max(highest, plane.height_of(point));
        if (highest >= enough) return highest;
    }
    if (highest <= 0) return highest;
    float nearest = enough;
    for (std::size_t face = 0; face < shape.faces.size(); ++face) {
        if (shape.planes[face].height_of(point) <= 0) continue;
        const Vec3 on_face = nearest_on_triangle(at_corners(shape.vertices, shape.faces[face]), point);
        nearest = std::min(nearest, glm::distance(on_face, point));
    }
    return nearest;
}

Vec3 nearest_on_triangle(const Corners& corners, const Vec3& point) {
    TrianglePack pack;
    pack.set(0, corners);
    const NearestPoints nearest = nearest_points(pack, point);
    return corners[0] + (corners[1] - corners[0]) * nearest.first[0] + (corners[2] - corners[0]) * nearest.second[0];
}

}  // namespace meshsmith::collision
