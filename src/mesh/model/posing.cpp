#include "mesh/model/posing.hpp"

#include <algorithm>

#include <glm/mat3x3.hpp>

namespace meshsmith {

Surface skinned(Surface surface, std::span<const DMat4> moves) {
    std::vector<std::uint8_t> mirrored(surface.positions.size());
    for (std::size_t vertex = 0; vertex < surface.influences.size(); ++vertex) {
        if (surface.influences[vertex].empty()) continue;
        DMat4 move(0);
        double total = 0;
        for (const auto& [joint, weight] : surface.influences[vertex]) {
            move += moves[joint] * double{weight};
            total += weight;
        }
        move /= total;
        surface.positions[vertex] = transformed(move, surface.positions[vertex]);

        const glm::dmat3 linear(move);
        mirrored[vertex] = glm::determinant(linear) < 0 ? 1 : 0;
        if (surface.normals.empty()) continue;
        const DVec3 normal = cofactors_of(linear) * DVec3(surface.normals[vertex]);
        surface.normals[vertex] = unit_or(mirrored[vertex] != 0 ? -normal : normal, DVec3(0));
    }
    for (Triangle& triangle : surface.triangles)
        if (mirrored[triangle[0]] + mirrored[triangle[1]] + mirrored[triangle[2]] == 3)
            std::swap(triangle[1], triangle[2]);
    if (std::ranges::contains(surface.normals, Vec3(0))) rebuild_lost_normals(surface);
    return surface;
}

void pose(Model& model, std::span<const DMat4> moves) {
    std::vector<DMat4> from_center;
    for (const DMat4& move : moves)
        from_center.push_back(translation(-model.box.center) * move * translation(model.box.center));
    for_each_surface(model, [&](Surface& surface) { surface = skinned(std::move(surface), from_center); });
}

std::vector<DMat4> moves_to_rest(const Skin& skin) {
    std::vector<DMat4> moves;
    moves.reserve(skin.joints.size());
    for (const Joint& joint : skin.joints) moves.push_back(skin.to_model * joint.rest * joint.inverse_bind);
    return moves;
}

Model at_rest(Model model) {
    if (!model.skin) return model;
    pose(model, moves_to_rest(*model.skin));
    for_each_surface(model, [](Surface& surface) { surface.influences = {}; });
    model.skin.reset();
    model.joint_sets.clear();
    return model;
}

DBox bounds_of(const Model& model) {
    DBox bounds;
    const auto add = [&](const std::vector<Vec3>& positions) {
        for (const Vec3& position : positions) bounds.add(DVec3(position) + model.box.center);
    };
    for_each_surface(model, [&](const Surface& surface) { add(surface.positions); });
    for (const Proxy& proxy : model.proxies) add(proxy.mesh.positions);
    return bounds;
}

void set_box(Model& model, const DBox& bounds) {
    if (bounds.empty()) return;
    const DVec3 shift = model.box.center - bounds.center();
    const auto move = [&](std::vector<Vec3>& positions) {
        for (Vec3& position : positions) position = DVec3(position) + shift;
    };
    for_each_surface(model, [&](Surface& surface) { move(surface.positions); });
    for (Proxy& proxy : model.proxies) move(proxy.mesh.positions);
    model.box = {.center = bounds.center(), .extent = glm::max(bounds.extent(), min_reference_extent)};
}

std::vector<double> joint_weights(const Model& model) {
    std::vector<double> sums(model.skin ? model.skin->joints.size() : 0);
    for_each_surface(model, [&](const Surface& surface) {
        for (const Influences& influences : surface.influences)
            for (const auto& [joint, weight] : influences) sums[joint] += weight;
    });
    return sums;
}

}  // namespace meshsmith
