#include "mesh/fitting/transfer.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"
#include "mesh/fitting/influences.hpp"
#include "mesh/fitting/smoothing.hpp"
#include "mesh/rig/skeleton.hpp"

namespace meshsmith::fitting {
namespace {

// Lengths are in metres.

/// Cloth this near to the skin moves with it.
constexpr float skin_tight = 0.012F;
/// At this distance from the skin, weights are smoothed over the same distance. That grows as the distance's square.
constexpr double loose = 0.03;
/// Cloth that faces no skin is drawn to the nearest as weakly as this length implies, which matters only to a piece
/// that has nothing else to go by.
constexpr double widest_smoothing = 2;
/// Layers of a garment that are this close move together.
constexpr float layer_gap = 0.015F;
/// The cosine of the widest angle between two surfaces that face the same way.
constexpr float same_way = 0.5F;

/// The skin that a vertex takes its weights from.
struct SkinSource {
    ShellPoint point;
    bool faces_same_way = false;
};

std::vector<SkinSource> nearest_skin(const ShellSearch& body, const Shell& garment) {
    std::vector<SkinSource> sources;
    sources.reserve(garment.positions.size());
    for (const Vec3& position : garment.positions)
        sources.push_back(
            {.point = body.nearest(position, any_distance)
                          .value_or(ShellPoint{.triangle = 0, .shares = {1, 0, 0}, .distance = any_distance})});
    return sources;
}

/// A piece with a lining faces both ways in about equal parts, and is left as it is.
void turn_right_side_out(const Shell& body, Shell& garment, std::span<const SkinSource> sources) {
    const std::vector<Index> pieces = pieces_of(garment);
    std::vector<int> votes(pieces.size());
    for (std::size_t vertex = 0; vertex < pieces.size(); ++vertex) {
        const float agreement = glm::dot(garment.normals[vertex], body.face_normals[sources[vertex].point.triangle]);
        votes[pieces[vertex]] += agreement > same_way ? 3 : agreement < -same_way ? -1 : 0;
    }
    for (Triangle& triangle : garment.triangles)
        if (votes[pieces[triangle[0]]] < 0) std::swap(triangle[1], triangle[2]);
    update_normals(garment);
}

/// Between the thighs or the fingers, the skin that the cloth covers may be a little farther than its neighbour.
void prefer_facing_skin(const Shell& body, const ShellSearch& search, const Shell& garment,
                        std::vector<SkinSource>& sources) {
    for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
        const Vec3& normal = garment.normals[vertex];
        const auto faces = [&](Index triangle) {
            return normal == Vec3(0) || glm::dot(normal, body.face_normals[triangle]) > same_way;
        };
        SkinSource& source = sources[vertex];
        source.faces_same_way = faces(source.point.triangle);
        if (source.faces_same_way) continue;
        if (const auto other = search.nearest(garment.positions[vertex], source.point.distance + skin_tight, faces))
            source = {.point = *other, .faces_same_way = true};
    }
}

std::vector<double> vertex_areas(const Shell& shell) {
    constexpr double least_area = 1e-10;
    std::vector<double> areas(shell.positions.size(), least_area);
    for (const Triangle& triangle : shell.triangles)
        for (const Index vertex : triangle)
            areas[vertex] += glm::length(area_vector(at_corners(shell.positions, triangle))) / 3;
    return areas;
}

double pull_of(const SkinSource& source, double area) {
    const double distance = source.point.distance;
    if (source.faces_same_way && distance <= skin_tight) return pinned;
    const double width =
        source.faces_same_way ? std::min(distance * distance / loose, widest_smoothing) : widest_smoothing;
    return area / (width * width);
}

/// Cotangent weights make the smoothing independent of the tessellation. They are kept positive, so that no weight
/// overshoots.
std::vector<Spring> edge_springs(const Shell& shell) {
    std::vector<Spring> halves;
    for (const Triangle& triangle : shell.triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const auto [one, other] = std::minmax(triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]);
            const DVec3 to_one = shell.positions[one] - shell.positions[triangle[corner]];
            const DVec3 to_other = shell.positions[other] - shell.positions[triangle[corner]];
            const double cotangent = glm::dot(to_one, to_other) / (glm::length(glm::cross(to_one, to_other)) + 1e-20);
            halves.push_back({.one = one, .other = other, .stiffness = std::clamp(cotangent, 0.02, 50.0) / 2});
        }
    }
    std::ranges::stable_sort(halves, {}, [](const Spring& spring) { return std::pair(spring.one, spring.other); });
    std::vector<Spring> springs;
    for (const Spring& half : halves) {
        if (springs.empty() || springs.back().one != half.one || springs.back().other != half.other)
            springs.push_back({.one = half.one, .other = half.other});
        springs.back().stiffness += half.stiffness;
    }
    return springs;
}

/// Ties a lining to its outer cloth, and a button or a pocket to what it is sewn on. Two surfaces that face each other,
/// as trouser legs do, are never tied.
void add_layer_springs(const Shell& garment, std::span<const double> areas, std::span<const double> pulls,
                       std::vector<Spring>& springs) {
    const ShellSearch search(garment);
    const std::vector<Index> pieces = pieces_of(garment);
    for (Index vertex = 0; vertex < pieces.size(); ++vertex) {
        if (pulls[vertex] == pinned) continue;
        const Vec3& position = garment.positions[vertex];
        const auto is_other_layer = [&](Index triangle) {
            const Triangle& corners = garment.triangles[triangle];
            const Vec3& normal = garment.face_normals[triangle];
            if (glm::dot(normal, garment.normals[vertex]) > -same_way) return pieces[corners[0]] != pieces[vertex];
            return !std::ranges::contains(corners, vertex) &&
                   glm::dot(garment.positions[corners[0]] - position, normal) >= 0;
        };
        const std::optional<ShellPoint> layer = search.nearest(position, layer_gap, is_other_layer);
        for (int corner = 0; layer && corner < 3; ++corner)
            if (layer->shares[corner] > 0)
                springs.push_back({.one = vertex,
                                   .other = garment.triangles[layer->triangle][corner],
                                   .stiffness = layer->shares[corner] * areas[vertex] / (layer_gap * layer_gap / 4)});
    }
}

struct JointWeights {
    Index joint = 0;
    std::vector<float> by_vertex;
};

std::vector<JointWeights> source_weights(const Shell& body, std::span<const SkinSource> sources,
                                         std::size_t most_joints) {
    std::vector<double> totals(rig::bento().size());
    for (const SkinSource& source : sources)
        for (const auto& [joint, weight] : weights_at(body, source.point)) totals[joint] += weight;
    const std::vector<Index> targets = joints_within_budget(totals, most_joints);
    std::map<Index, std::vector<float>> by_joint;
    for (std::size_t vertex = 0; vertex < sources.size(); ++vertex)
        for (const auto& [joint, weight] : weights_at(body, sources[vertex].point))
            by_joint.try_emplace(targets[joint], sources.size()).first->second[vertex] += weight;
    std::vector<JointWeights> all;
    all.reserve(by_joint.size());
    for (auto& [joint, weights] : by_joint) all.push_back({.joint = joint, .by_vertex = std::move(weights)});
    return all;
}

}  // namespace

std::size_t transfer_weights(const Shell& body, Shell& garment, const WeightLimits& limits) {
    const ShellSearch search(body);
    std::vector<SkinSource> sources = nearest_skin(search, garment);
    turn_right_side_out(body, garment, sources);
    prefer_facing_skin(body, search, garment, sources);

    const std::vector<double> areas = vertex_areas(garment);
    std::vector<double> pulls(sources.size());
    std::ranges::transform(sources, areas, pulls.begin(), pull_of);
    std::vector<Spring> springs = edge_springs(garment);
    add_layer_springs(garment, areas, pulls, springs);
    const Smoother smoother(springs, pulls);
    std::vector<JointWeights> joints = source_weights(body, sources, limits.joints);
    parallel_for(joints.size(),
                 [&](std::size_t i) { joints[i].by_vertex = smoother.smoothed(std::move(joints[i].by_vertex)); });

    garment.influences.clear();
    for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
        std::vector<Influence> weights;
        for (const auto& [joint, by_vertex] : joints)
            if (by_vertex[vertex] > 0) weights.push_back({.joint = joint, .weight = by_vertex[vertex]});
        garment.influences.push_back(limited(std::move(weights), limits.influences));
    }
    return static_cast<std::size_t>(std::ranges::count(pulls, pinned));
}

}  // namespace meshsmith::fitting
