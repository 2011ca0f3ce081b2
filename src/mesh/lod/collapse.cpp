#include <algorithm>
#include <utility>

#include "mesh/lod/edge_collapser.hpp"
#include "mesh/lod/passes.hpp"

namespace meshsmith::lod {
namespace {

struct Candidate {
    float error;
    Index slot;  ///< Triangle * 3 + the corner that the edge leaves.
    Index from;
    Index to;
};

void refuse(Mesh& mesh, Index slot) {
    mesh.refused_edges[slot / 3] |= static_cast<std::uint8_t>(1 << slot % 3);
}

Quadric joint_quadric(const Mesh& mesh, Index from, Index to) {
    QuadricOf<Vec3> sum = mesh.histories[from].quadric;
    return (sum += mesh.histories[to].quadric).as<DVec3>();
}

DVec3 best_on_edge(const Quadric& quadric, const DVec3& from, const DVec3& to) {
    const double along = quadric.best_along(from, to);
    return along < 0.01 ? from : along > 0.99 ? to : from + (to - from) * along;
}

/// How far an edge's middle is, when bent, from where a vertex there would be. Quadrics cannot see
/// this, and without it the rings at a joint would go as early as those along a bone.
float sag_of(const Mesh& mesh, const Reference& reference, Index from, Index to) {
    if (!mesh.is_skinned() || mesh.influences[from] == mesh.influences[to]) return 0;
    const SkinPoint middle = point_at(mesh, {from, to, to}, {0.5F, 0.5F, 0});
    const Influences blended = mixed(mesh.influences[from], mesh.influences[to], 0.5F, [](Index) { return true; });
    return bending_between(reference.pivots, middle, lone_point(middle.position(), blended));
}

/// Lists, once each, the edges that have not been refused since their surroundings last changed.
std::vector<Candidate> find_candidates(Mesh& mesh, const Reference& reference, const Fans& fans, float tolerance) {
    std::vector<Candidate> candidates;
    std::vector<Index> seen_from(mesh.positions.size(), no_index);
    for (Index from = 0; from < mesh.positions.size(); ++from) {
        for (const Index triangle : fans.around(from)) {
            const int corner = corner_of(mesh.triangles[triangle], from);
            for (const int step : {1, 2}) {
                const int other = (corner + step) % 3;
                const Index to = mesh.triangles[triangle][other];
                const int leaving = step == 1 ? corner : other;
                if (to < from || std::exchange(seen_from[to], from) == from ||
                    (mesh.refused_edges[triangle] >> leaving & 1))
                    continue;
                if (fans.around(from).size() + fans.around(to).size() > most_fan_triangles) continue;

                const Quadric quadric = joint_quadric(mesh, from, to);
                const auto error = static_cast<float>(
                    quadric.mean_error(best_on_edge(quadric, mesh.positions[from], mesh.positions[to])));
                // Among edges that cost nothing, short ones first: that keeps triangles well shaped.
                const float tie_break = 1e-4F * length_squared(mesh.positions[from] - mesh.positions[to]);
                if (error < tolerance * tolerance) {
                    const float sag = sag_of(mesh, reference, from, to);
                    candidates.push_back({.error = error + tie_break + sag * sag,
                                          .slot = triangle * 3 + leaving,
                                          .from = from,
                                          .to = to});
                } else {
                    refuse(mesh, triangle * 3 + leaving);
                }
            }
        }
    }
    return candidates;
}

/// Whether a vertex may be merged into one that is pinned. One that is pinned too must lie on a straight stretch of
/// seam.
bool may_merge_into(const Mesh& mesh, const Fans& fans, Index vertex, Index pinned) {
    if (!mesh.histories[vertex].is_pinned) return true;
    const Vec3 back = unit_or(mesh.positions[pinned] - mesh.positions[vertex], Vec3(0));
    std::vector<Index> neighbours;
    for (const Index triangle : fans.around(vertex))
        if (mesh.is_live(triangle)) neighbours.append_range(mesh.triangles[triangle]);
    const auto ends_a_border = [&](Index other) { return std::ranges::count(neighbours, other) == 1; };
    return ends_a_border(pinned) && std::ranges::any_of(neighbours, [&](Index other) {
               const Vec3 onward = unit_or(mesh.positions[other] - mesh.positions[vertex], Vec3(0));
               return mesh.histories[other].is_pinned && ends_a_border(other) && length_squared(back + onward) < 1e-7F;
           });
}

bool try_collapse(const Mesh& mesh, const Reference& reference, const Fans& fans, const Candidate& edge,
                  EdgeCollapser& collapser) {
    if (!collapser.open(edge.from, edge.to, fans)) return false;
    const Vec3 from = mesh.positions[edge.from];
    const Vec3 to = mesh.positions[edge.to];
    if (mesh.histories[edge.from].is_pinned || mesh.histories[edge.to].is_pinned) {
        const auto collapses_to = [&](Index kept, Index merged) {
            return mesh.histories[kept].is_pinned && may_merge_into(mesh, fans, merged, kept) &&
                   collapser.collapse_to(Vec3(mesh.positions[kept]));
        };
        return collapses_to(edge.from, edge.to) || collapses_to(edge.to, edge.from);
    }
    const Quadric quadric = joint_quadric(mesh, edge.from, edge.to);
    const DVec3 on_edge = best_on_edge(quadric, from, to);
    constexpr double spring = 0.01;
    Vec3 best = glm::clamp(Vec3(quadric.best_near(on_edge, spring)), -reference.half_extent, reference.half_extent);
    // Staying on an old vertex keeps flat walls exactly flat, and leaves less to check.
    if (length_squared(best - Vec3(on_edge)) < 1e-8F) best = on_edge;
    if (collapser.collapse_to(best)) return true;
    const bool from_is_better = best == to || (best != from && quadric.error(from) <= quadric.error(to));
    return collapser.collapse_to(from_is_better ? from : to);
}

/// Tries the cheaper candidates, no two at one vertex, so that the fans stay true throughout.
bool run_pass(Mesh& mesh, const Reference& reference, float tolerance, EdgeCollapser& collapser,
              std::size_t& collapses) {
    const Fans fans(mesh);
    std::vector<Candidate> candidates = find_candidates(mesh, reference, fans, tolerance);
    if (candidates.empty()) return false;
    const auto cheaper = [](const Candidate& a, const Candidate& b) {
        return a.error < b.error || (a.error == b.error && a.slot < b.slot);
    };
    const auto last_tried =
        candidates.begin() + std::min(std::ssize(candidates), std::ssize(mesh.triangles) * 3 / 4 + 4);
    std::ranges::nth_element(candidates, last_tried, cheaper);
    candidates.erase(last_tried, candidates.end());
    std::ranges::sort(candidates, cheaper);

    std::vector<bool> changed(mesh.positions.size());
    for (const Candidate& edge : candidates) {
        if (changed[edge.from] || changed[edge.to]) continue;
        if (try_collapse(mesh, reference, fans, edge, collapser)) {
            changed[edge.from] = changed[edge.to] = true;
            ++collapses;
        } else {
            refuse(mesh, edge.slot);
        }
    }
    return true;
}

}  // namespace

void start_histories(Mesh& mesh, const EdgeKinds& kinds) {
    for (Index triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const Corners corners = mesh.corners(triangle);
        const Vec3 area = area_vector(corners);
        if (is_sliver(corners, area)) continue;
        const DVec3 facing = glm::normalize(DVec3(area));
        const auto plane = Quadric::of_plane(facing, corners[0], glm::length(area)).as<Vec3>();
        const float seen_area = mesh.seen_area(triangle);
        for (int corner = 0; corner < 3; ++corner) {
            History& history = mesh.histories[mesh.triangles[triangle][corner]];
            history.quadric += plane;
            history.area += seen_area / 3;

            const EdgeKind kind = kinds[triangle][corner];
            if (kind != EdgeKind::seam && kind != EdgeKind::border) continue;
            const int next = (corner + 1) % 3;
            const DVec3 edge = corners[next] - corners[corner];
            const double weight = length_squared(edge) * (kind == EdgeKind::border ? 2 : 0.5);
            const auto wall =
                Quadric::of_plane(unit_or(glm::cross(edge, facing), facing), corners[corner], weight).as<Vec3>();
            history.quadric += wall;
            mesh.histories[mesh.triangles[triangle][next]].quadric += wall;
        }
    }
}

void collapse_edges(Mesh& mesh, const Reference& reference, float tolerance) {
    std::ranges::fill(mesh.refused_edges, 0);
    EdgeCollapser collapser(mesh, reference, tolerance);
    for (std::size_t collapses = 0; run_pass(mesh, reference, tolerance, collapser, collapses);) {
        if (collapses * 16 < mesh.triangles.size()) continue;
        compact(mesh);
        collapses = 0;
    }
    compact(mesh);
}

}  // namespace meshsmith::lod
