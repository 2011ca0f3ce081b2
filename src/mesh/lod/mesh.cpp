#include "mesh/lod/mesh.hpp"

#include <numeric>

namespace meshsmith::lod {

namespace {

EdgeKind kind_of(const Mesh& mesh, const Fans& fans, const std::vector<Vec3>& facings, Index triangle, int corner) {
    const int next = corner_after(corner);
    const Index from = mesh.triangles[triangle][corner];
    const Index to = mesh.triangles[triangle][next];
    const std::span<const Index> fan = fans.around(fans.around(from).size() < fans.around(to).size() ? from : to);
    if (fan.size() > most_fan_triangles) return EdgeKind::inner;
    const Look& look = mesh.looks[triangle];
    EdgeKind kind = EdgeKind::border;
    for (const Index other : fan) {
        const int other_from = corner_of(mesh.triangles[other], from);
        const int other_to = corner_of(mesh.triangles[other], to);
        // A sheet modelled as two sides back to back has its border where they meet.
        if (other == triangle || other_from == 3 || other_to == 3 ||
            glm::dot(facings[triangle], facings[other]) < -0.95F)
            continue;
        const Look& beside = mesh.looks[other];
        if (beside.material == look.material && beside.uvs[other_from] == look.uvs[corner] &&
            beside.uvs[other_to] == look.uvs[next])
            return glm::dot(facings[triangle], facings[other]) > 0.7F ? EdgeKind::inner : EdgeKind::crease;
        kind = EdgeKind::seam;
    }
    return kind;
}

}  // namespace

EdgeKinds classify_edges(const Mesh& mesh, const std::vector<Vec3>& facings) {
    const Fans fans(mesh);
    EdgeKinds kinds(mesh.triangles.size());
    for (Index triangle = 0; triangle < kinds.size(); ++triangle)
        for (int corner = 0; corner < 3; ++corner)
            kinds[triangle][corner] = kind_of(mesh, fans, facings, triangle, corner);
    return kinds;
}

void compact(Mesh& mesh) {
    std::vector<Index> numbers(mesh.positions.size(), no_index);
    Index triangles = 0;
    for (Index triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        if (!mesh.is_live(triangle)) continue;
        for (const Index vertex : mesh.triangles[triangle]) numbers[vertex] = 0;
        mesh.triangles[triangles] = mesh.triangles[triangle];
        mesh.looks[triangles] = mesh.looks[triangle];
        mesh.first_samples[triangles] = mesh.first_samples[triangle];
        mesh.refused_edges[triangles++] = mesh.refused_edges[triangle];
    }
    mesh.triangles.resize(triangles);
    mesh.looks.resize(triangles);
    mesh.first_samples.resize(triangles);
    mesh.refused_edges.resize(triangles);

    Index vertices = 0;
    for (Index vertex = 0; vertex < numbers.size(); ++vertex) {
        if (numbers[vertex] == no_index) continue;
        mesh.positions[vertices] = mesh.positions[vertex];
        mesh.histories[vertices] = mesh.histories[vertex];
        if (mesh.is_skinned()) mesh.influences[vertices] = mesh.influences[vertex];
        numbers[vertex] = vertices++;
    }
    mesh.positions.resize(vertices);
    mesh.histories.resize(vertices);
    if (mesh.is_skinned()) mesh.influences.resize(vertices);
    for (Triangle& triangle : mesh.triangles) triangle = at_corners(numbers, triangle);
}

Fans::Fans(std::span<const Triangle> triangles, std::size_t vertex_count) : starts_(vertex_count + 2) {
    for (const Triangle& triangle : triangles)
        if (triangle[0] != no_index)
            for (const Index vertex : triangle) ++starts_[vertex + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    triangles_.resize(starts_.back());
    for (Index triangle = 0; triangle < triangles.size(); ++triangle)
        if (triangles[triangle][0] != no_index)
            for (const Index vertex : triangles[triangle]) triangles_[starts_[vertex + 1]++] = triangle;
}

float uv_density(const Corners& corners, const std::array<Vec2, 3>& uvs, const Material& material) {
    float most = 0;
    for (int k = 0; k < 3; ++k) {
        const int next = (k + 1) % 3;
        most = std::max(
            most, length_squared(uvs[next] - uvs[k]) / std::max(length_squared(corners[next] - corners[k]), 1e-10F));
    }
    // A face without a texture may be given one in the world, so its UVs matter, but less.
    return std::sqrt(most) * (is_textured(material) ? 1.0F : 4.0F);
}

}  // namespace meshsmith::lod
