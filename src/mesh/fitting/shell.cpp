#include "mesh/fitting/shell.hpp"

#include <algorithm>

#include "mesh/model/numbering.hpp"

namespace meshsmith::fitting {

Shell shell_of(const Model& model) {
    constexpr double cells_per_metre = 1e5;
    const SurfaceRefs surfaces = authored_surfaces(model, 0);
    std::size_t vertices = 0;
    for (const Surface* surface : surfaces) vertices += surface->positions.size();
    Numbering<glm::ivec3> places(vertices);
    Numbering<Triangle> faces(triangle_count(surfaces));
    Shell shell;
    for (const Surface* surface : surfaces) {
        std::vector<Index> joined;
        for (std::size_t vertex = 0; vertex < surface->positions.size(); ++vertex) {
            const DVec3 position = DVec3(surface->positions[vertex]) + model.box.center;
            joined.push_back(places.number(glm::ivec3(glm::clamp(glm::round(position * cells_per_metre), -1e9, 1e9))));
            if (joined.back() < shell.positions.size()) continue;
            shell.positions.emplace_back(position);
            if (!surface->influences.empty()) shell.influences.push_back(surface->influences[vertex]);
        }
        for (const Triangle& own : surface->triangles) {
            const Triangle triangle = at_corners(joined, own);
            Triangle sorted = triangle;
            std::ranges::sort(sorted);
            if (sorted[0] != sorted[1] && sorted[1] != sorted[2] && faces.number(sorted) == shell.triangles.size())
                shell.triangles.push_back(triangle);
        }
    }
    update_normals(shell);
    return shell;
}

void update_normals(Shell& shell) {
    shell.normals.assign(shell.positions.size(), Vec3(0));
    shell.face_normals.clear();
    std::vector<float> areas(shell.positions.size());
    for (const Triangle& triangle : shell.triangles) {
        const Vec3 area = area_vector(at_corners(shell.positions, triangle));
        shell.face_normals.push_back(unit_or(area, Vec3(0)));
        for (const Index vertex : triangle) {
            shell.normals[vertex] += area;
            areas[vertex] += glm::length(area);
        }
    }
    for (std::size_t vertex = 0; vertex < areas.size(); ++vertex) {
        Vec3& normal = shell.normals[vertex];
        normal = glm::length(normal) > 0.1F * areas[vertex] ? unit_or(normal, Vec3(0)) : Vec3(0);
    }
}

Shell moved_shell(Shell shell, const DMat4& move) {
    for (Vec3& position : shell.positions) position = transformed(move, position);
    update_normals(shell);
    return shell;
}

Shell skinned_shell(Shell shell, std::span<const DMat4> moves) {
    for (std::size_t vertex = 0; vertex < shell.positions.size(); ++vertex) {
        DVec3 sum(0);
        for (const auto& [joint, weight] : shell.influences[vertex])
            sum += double{weight} * transformed(moves[joint], shell.positions[vertex]);
        shell.positions[vertex] = sum;
    }
    update_normals(shell);
    return shell;
}

std::vector<Index> pieces_of(const Shell& shell) {
    DisjointSets sets(shell.positions.size());
    for (const Triangle& triangle : shell.triangles) sets.join(triangle);
    std::vector<Index> pieces(shell.positions.size());
    for (Index vertex = 0; vertex < pieces.size(); ++vertex) pieces[vertex] = sets.find(vertex);
    return pieces;
}

std::vector<Influence> weights_at(const Shell& shell, const ShellPoint& point) {
    std::vector<Influence> weights;
    for (int corner = 0; corner < 3; ++corner)
        for (const auto& [joint, weight] : shell.influences[shell.triangles[point.triangle][corner]])
            if (point.shares[corner] > 0) weights.push_back({.joint = joint, .weight = weight * point.shares[corner]});
    return weights;
}

std::optional<ShellPoint> ShellSearch::point_on(Index triangle, const Vec3& point) const {
    if (triangle == no_index) return std::nullopt;
    const Corners corners = at_corners(shell_.positions, shell_.triangles[triangle]);
    TrianglePack pack;
    pack.set(0, corners);
    const NearestPoints found = nearest_points(pack, point);
    const Vec3 shares(1 - found.first[0] - found.second[0], found.first[0], found.second[0]);
    return ShellPoint{.triangle = triangle,
                      .shares = shares,
                      .position = blend(corners, shares),
                      .distance = std::sqrt(found.distance_squared[0])};
}

}  // namespace meshsmith::fitting
