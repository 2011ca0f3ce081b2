#include "mesh/fitting/poke_through.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/parallel.hpp"
#include "mesh/fitting/poses.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::fitting {
namespace {

// Lengths are in metres.

/// Skin that comes through by less than this hardly shows.
constexpr float least_depth = 0.002F;
/// How far from the skin the cloth that covers it may hang, and how far a pose may push the skin through that.
constexpr float cover_reach = 0.2F;
/// Skin that is farther than this outside the cloth as it was modelled is not meant to be under it.
constexpr float most_modelled_depth = 0.02F;
constexpr std::size_t most_places = 16;
/// Each test of whether a patch is enclosed visits the whole garment, so only the deepest get one.
constexpr std::size_t most_tested_patches = 100;

/// A vertex of the body, and where the cloth lay over it as it was modelled.
struct CoveredVertex {
    Index vertex = 0;
    Vec3 cloth{0};
};

/// How far a vertex is outside the nearest cloth that faces its way, which is negative if it is inside. There is no
/// answer if the vertex is beside the cloth's edge, as a neck is beside a collar.
struct ClothDepth {
    ShellPoint cloth;
    float depth = 0;
};

std::optional<ClothDepth> depth_of(const Shell& body, Index vertex, const Shell& garment, const ShellSearch& search,
                                   const auto& is_candidate) {
    const Vec3& position = body.positions[vertex];
    const std::optional<ShellPoint> cloth = search.nearest(position, cover_reach, [&](Index triangle) {
        return glm::dot(garment.face_normals[triangle], body.normals[vertex]) > 0 && is_candidate(triangle);
    });
    if (!cloth) return std::nullopt;
    const float depth = glm::dot(position - cloth->position, garment.face_normals[cloth->triangle]);
    if (std::abs(depth) < 0.9F * cloth->distance) return std::nullopt;
    return ClothDepth{.cloth = *cloth, .depth = depth};
}

std::vector<CoveredVertex> covered_vertices(const Shell& body, const Shell& garment) {
    const ShellSearch search(garment);
    std::vector<CoveredVertex> covered;
    for (Index vertex = 0; vertex < body.positions.size(); ++vertex)
        if (const auto found = depth_of(body, vertex, garment, search, [](Index) { return true; });
            found && found->depth < most_modelled_depth)
            covered.push_back({.vertex = vertex, .cloth = found->cloth.position});
    return covered;
}

/// Where a pose folds the garment into itself, skin can be outside one fold and still inside the whole. The cloth then
/// fills more than half of the view from it, which is to say that its winding number is over a half.
bool is_enclosed(const Shell& garment, const DVec3& point) {
    double solid_angle = 0;
    for (const Triangle& triangle : garment.triangles) {
        const auto towards = [&](Index vertex) { return unit_or(DVec3(garment.positions[vertex]) - point, DVec3(0)); };
        const auto [a, b, c] = std::array{towards(triangle[0]), towards(triangle[1]), towards(triangle[2])};
        solid_angle +=
            2 * std::atan2(glm::dot(a, glm::cross(b, c)), 1 + glm::dot(a, b) + glm::dot(b, c) + glm::dot(c, a));
    }
    return solid_angle > 2 * std::numbers::pi;
}

/// Whether other cloth lies straight out from a point, as it does in an armpit or behind a bent knee. Each step goes as
/// far as the nearest cloth allows.
bool is_hidden_by_cloth(const ShellSearch& search, Vec3 point, const Vec3& outwards) {
    constexpr int most_steps = 40;
    float remaining = cover_reach;
    for (int step = 0; step < most_steps && remaining > 0; ++step) {
        const std::optional<ShellPoint> cloth = search.nearest(point, remaining);
        if (!cloth) return false;
        if (cloth->distance < least_depth / 4) return true;
        point += outwards * cloth->distance;
        remaining -= cloth->distance;
    }
    return false;
}

/// Joins neighbouring vertices that come through into patches, the deepest first.
std::vector<rig::PokeThrough> patches_of(const Shell& body, const Skin& skin, std::span<const float> depths) {
    DisjointSets sets(depths.size());
    for (const Triangle& triangle : body.triangles)
        for (std::size_t corner = 0; corner < 3; ++corner)
            if (const Index next = triangle[(corner + 1) % 3]; depths[triangle[corner]] > 0 && depths[next] > 0)
                sets.join(triangle[corner], next);
    const auto to_tenths_of_a_millimetre = [](const auto& metres) { return glm::round(metres * 1e4) / 1e4 + 0.0; };
    std::map<Index, rig::PokeThrough> by_set;
    for (Index vertex = 0; vertex < depths.size(); ++vertex) {
        if (depths[vertex] == 0) continue;
        rig::PokeThrough& patch = by_set[sets.find(vertex)];
        ++patch.vertices;
        if (depths[vertex] <= patch.depth) continue;
        patch.joint = skin.joints[body.influences[vertex].slots[0].joint].name;
        patch.position = to_tenths_of_a_millimetre(DVec3(body.positions[vertex]));
        patch.depth = to_tenths_of_a_millimetre(double{depths[vertex]});
    }
    std::vector<rig::PokeThrough> patches;
    patches.reserve(by_set.size());
    for (auto& [set, patch] : by_set) patches.push_back(std::move(patch));
    std::ranges::stable_sort(patches, std::greater(), &rig::PokeThrough::depth);
    return patches;
}

rig::PoseReport report_on_pose(const TestPose& pose, const Shell& body, const Shell& garment, const Skin& skin,
                               std::span<const CoveredVertex> covered) {
    const std::vector<DMat4> moves = moves_in(pose, skin);
    const Shell posed_body = skinned_shell(body, moves);
    const Shell posed_garment = skinned_shell(garment, moves);
    const ShellSearch search(posed_garment);
    std::vector<float> depths(body.positions.size());
    for (const CoveredVertex& one : covered) {
        // A lowered arm lies outside the coat's side, but that cloth never covered it.
        const auto was_near = [&](Index triangle) {
            const Corners corners = at_corners(garment.positions, garment.triangles[triangle]);
            return glm::distance(corners[0], one.cloth) < cover_reach + std::sqrt(longest_edge_squared(corners));
        };
        const std::optional<ClothDepth> found = depth_of(posed_body, one.vertex, posed_garment, search, was_near);
        if (!found || found->depth < least_depth) continue;
        if (!is_hidden_by_cloth(search, posed_body.positions[one.vertex], posed_body.normals[one.vertex]))
            depths[one.vertex] = found->depth;
    }
    rig::PoseReport report{.pose = pose.name};
    for (std::size_t tested = 0; rig::PokeThrough& patch : patches_of(posed_body, skin, depths)) {
        if (tested++ < most_tested_patches && is_enclosed(posed_garment, patch.position)) continue;
        report.vertices += patch.vertices;
        if (report.places.size() < most_places) report.places.push_back(std::move(patch));
    }
    return report;
}

}  // namespace

void find_poke_through(const Shell& body, const Shell& garment, const Skin& skin, rig::FitReport& report) {
    const std::vector<CoveredVertex> covered = covered_vertices(body, garment);
    const std::vector<TestPose> poses = test_poses();
    report.covered = covered.size();
    report.poses.resize(poses.size());
    parallel_for(poses.size(),
                 [&](std::size_t i) { report.poses[i] = report_on_pose(poses[i], body, garment, skin, covered); });
}

}  // namespace meshsmith::fitting
