#include "mesh/parts/piece.hpp"

#include <map>

#include "mesh/model/posing.hpp"

namespace meshsmith::parts {
namespace {

/// Some exporters put each material of an object in a node of its own, such as "Object_4" or "Door_Wood_0".
Index authored_object(const Model& model, Index object, const std::vector<bool>& draws) {
    const SceneObject& own = model.objects[object];
    if (own.parent == no_index || draws[own.parent] || model.objects[own.parent].frame != own.frame) return object;
    const std::string_view stem = std::string_view(own.name).substr(0, own.name.find_last_not_of("0123456789") + 1);
    const std::string& above = model.objects[own.parent].name;
    const bool is_numbered = stem.size() < own.name.size() && stem.ends_with('_');
    const bool names_a_material = !above.empty() && stem.size() > above.size() + 1 && stem.starts_with(above + "_");
    return is_numbered && (stem == "Object_" || names_a_material) ? own.parent : object;
}

}  // namespace

double area_of(const LodGroup& group) {
    double area = 0;
    for (const Surface& surface : group.levels.front())
        for (const Triangle& triangle : surface.triangles)
            area += glm::length(DVec3(area_vector(at_corners(surface.positions, triangle))));
    return area;
}

std::vector<Selection> each_object(const Model& model, std::span<const Index> groups) {
    std::vector<bool> draws(model.objects.size());
    for (const LodGroup& group : model.groups) draws[group.object] = true;
    std::map<Index, std::pair<double, Selection>> by_object;
    for (const Index group : groups) {
        const Index object = authored_object(model, model.groups[group].object, draws);
        auto& [area, selection] = by_object[object];
        area += area_of(model.groups[group]);
        selection.name = model.objects[object].name;
        selection.object = object;
        selection.groups.push_back(group);
    }
    std::vector<std::pair<double, Selection>> sized(std::from_range, by_object | std::views::values);
    std::ranges::stable_sort(sized, std::greater(), [](const auto& entry) { return entry.first; });
    // What has no area cannot be a prim.
    for (; sized.size() > 1 && sized.back().first == 0; sized.pop_back())
        sized.front().second.groups.append_range(sized.back().second.groups);
    return {std::from_range, sized | std::views::values};
}

void share_proxies(const Model& model, std::span<Selection> selections) {
    // An empty node goes with the first selection that has something under it.
    std::vector<Index> owners(model.objects.size(), no_index);
    for (Index number = 0; number < selections.size(); ++number)
        for (const Index group : selections[number].groups) owners[model.groups[group].object] = number;
    std::vector<Index> below = owners;
    for (const Index object : parents_first(model.objects) | std::views::reverse)
        if (const Index parent = model.objects[object].parent; parent != no_index && owners[parent] == no_index)
            below[parent] = std::min(below[parent], below[object]);
    for (Index proxy = 0; proxy < model.proxies.size(); ++proxy) {
        const Index object = model.proxies[proxy].object;
        selections[object == no_index || below[object] == no_index ? 0 : below[object]].proxies.push_back(proxy);
    }
}

glm::dquat upright_rotation(const DMat4& frame) {
    const DVec3 x = unit_or(DVec3(frame[0]), DVec3(0));
    const DVec3 z = unit_or(glm::cross(x, DVec3(frame[1])), DVec3(0));
    if (z == DVec3(0)) return {1, 0, 0, 0};
    const glm::dmat3 axes(x, glm::cross(z, x), z);
    // Of the six directions along its own axes, the nearest to up becomes Z, and then the nearest to forward becomes X.
    const auto nearest = [&](int component, int taken) {
        int best = taken == 0 ? 1 : 0;
        for (int axis = 0; axis < 3; ++axis)
            if (axis != taken && std::abs(axes[axis][component]) > std::abs(axes[best][component]) + 1e-9) best = axis;
        return std::pair(best, axes[best][component] < 0 ? -axes[best] : axes[best]);
    };
    const auto [vertical, up] = nearest(2, -1);
    const DVec3 forward = nearest(0, vertical).second;
    const glm::dquat rotation = glm::normalize(glm::quat_cast(glm::dmat3(forward, glm::cross(up, forward), up)));
    // Files hold quarter turns in single precision.
    return std::abs(rotation.w) > 1 - 1e-11 ? glm::dquat(1, 0, 0, 0) : rotation;
}

Piece piece_of(const Model& model, const Selection& selection) {
    Piece piece{
        .name = selection.name, .apart = selection.apart, .linkset = selection.linkset, .collides = selection.collides};
    for (const Index group : selection.groups) piece.geometry.groups.push_back(model.groups[group]);
    for (const Index proxy : selection.proxies) piece.geometry.proxies.push_back(model.proxies[proxy]);
    if (selection.object != no_index && !model.skin)
        piece.rotation = upright_rotation(model.objects[selection.object].frame);
    piece.rotation = selection.rotation.value_or(piece.rotation);

    const glm::dmat3 to_own_axes = glm::mat3_cast(glm::conjugate(piece.rotation));
    const auto turn = [&](std::vector<Vec3>& vectors) {
        for (Vec3& vector : vectors) vector = to_own_axes * DVec3(vector);
    };
    if (piece.rotation.w != 1) {
        for_each_surface(piece.geometry, [&](Surface& surface) {
            turn(surface.positions);
            turn(surface.normals);
        });
        for (Proxy& proxy : piece.geometry.proxies) turn(proxy.mesh.positions);
    }
    if (selection.pivot) {
        const DVec3 pivot = to_own_axes * *selection.pivot;
        const DBox bounds = bounds_of(piece.geometry);
        const DVec3 reach = glm::max(glm::max(bounds.high - pivot, pivot - bounds.low), selection.least_size / 2.0);
        piece.box = DBox{.low = pivot - reach, .high = pivot + reach};
    }
    return piece;
}

}  // namespace meshsmith::parts
