#include "mesh/prim/sweep.hpp"

#include "mesh/prim/grid.hpp"
#include "mesh/prim/path.hpp"
#include "mesh/prim/profile.hpp"

namespace meshsmith::prim {
namespace {

Surface side(const Strip& strip, const Path& path, bool has_poles) {
    Grid grid{.columns = static_cast<Index>(strip.size()), .has_poles = has_poles};
    for (const Frame& frame : path.frames) {
        for (const ProfilePoint& point : strip) {
            grid.positions.push_back(frame.place(point.position));
            grid.uvs.emplace_back(point.u, 1 - frame.t);
        }
    }
    return surface_of(std::move(grid));
}

Face cap(Role role, std::span<const DVec2> loop, std::vector<Triangle> triangles, const Frame& frame) {
    const double facing = role == Role::top ? 1 : -1;
    Surface surface{.triangles = std::move(triangles)};
    for (const DVec2& point : loop) {
        surface.positions.push_back(frame.place(point));
        surface.normals.emplace_back(frame.forward * facing);
        surface.uvs.emplace_back(0.5 + point.x, 0.5 - point.y * facing);
    }
    if (role == Role::bottom)
        for (Triangle& triangle : surface.triangles) std::swap(triangle[1], triangle[2]);
    return {.role = role, .surface = without_empty_triangles(std::move(surface))};
}

bool is_flat(const DVec2& from, const DVec2& to, const Frame& before, const Frame& after) {
    const DVec3 corner = before.place(from);
    const DVec3 normal = glm::cross(DVec3(after.place(to)) - corner, DVec3(after.place(from) - before.place(to)));
    return std::abs(glm::dot(DVec3(before.place(to)) - corner, normal)) <= 1e-5 * glm::length(normal);
}

}  // namespace

std::vector<Face> sweep(const Parameters& parameters, float detail) {
    const Profile profile = profile_of(parameters, detail);
    const Path path = path_of(parameters, detail);
    const std::vector<DVec2> loop = boundary_of(profile);
    const std::vector<Triangle> filling = path.capped ? triangulate(loop) : std::vector<Triangle>();
    const bool is_sphere = parameters.outline == Outline::half_circle && parameters.path_kind == PathKind::circle;

    std::vector<Face> faces;
    if (path.capped) faces.push_back(cap(Role::top, loop, filling, path.frames.back()));
    for (const Strip& strip : profile.outer) faces.push_back({Role::outer, side(strip, path, is_sphere)});
    if (!profile.inner.empty()) faces.push_back({.role = Role::inner});
    for (const Strip& strip : profile.inner)
        append(faces.back().surface, side(strip, path, is_sphere && profile.hole.round));
    if (path.capped) faces.push_back(cap(Role::bottom, loop, filling, path.frames.front()));
    if (!profile.cuts.empty()) {
        faces.push_back({Role::begin_cut, side(profile.cuts.front(), path, false)});
        faces.push_back({Role::end_cut, side(profile.cuts.back(), path, false)});
    }
    return faces;
}

Parameters without_needless_splits(const Parameters& parameters, float detail) {
    Parameters unsplit = parameters;
    unsplit.split_edges = false;
    const Profile profile = profile_of(unsplit, detail);
    const std::vector<Frame> frames = path_of(unsplit, detail).frames;
    for (const auto* strips : {&profile.outer, &profile.inner, &profile.cuts})
        for (const Strip& strip : *strips)
            for (std::size_t i = 1; i < strip.size(); ++i)
                for (std::size_t j = 1; j < frames.size(); ++j)
                    if (!is_flat(strip[i - 1].position, strip[i].position, frames[j - 1], frames[j])) return parameters;
    return unsplit;
}

}  // namespace meshsmith::prim
