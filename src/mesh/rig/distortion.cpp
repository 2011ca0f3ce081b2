#include "mesh/rig/distortion.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::rig {
namespace {

/// A sharply bent limb distorts a few edges in its crease, but far less than this share of their length.
constexpr double most_distorted_share = 0.1;

std::vector<DVec3> skinned_positions(const Surface& surface, const DVec3& center, std::span<const DMat4> moves) {
    std::vector<DVec3> positions;
    positions.reserve(surface.positions.size());
    for (std::size_t vertex = 0; vertex < surface.positions.size(); ++vertex) {
        const DVec3 point = DVec3(surface.positions[vertex]) + center;
        DVec3 sum = surface.influences[vertex].empty() ? point : DVec3(0);
        for (const auto& [joint, weight] : surface.influences[vertex])
            sum += double{weight} * transformed(moves[joint], point);
        positions.push_back(sum);
    }
    return positions;
}

}  // namespace

bool turn_alike(const glm::dmat3& one, const glm::dmat3& other) {
    constexpr double least_cosine = 0.93;
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return glm::dot(unit_or(one[axis], DVec3(0)), unit_or(other[axis], DVec3(0))) > least_cosine;
    });
}

std::optional<Finding> check_distortion(const Model& model, std::span<const DMat4> moves) {
    const Skin& skin = model.skin.value();
    double modelled_length = 0;
    double distorted_length = 0;
    std::vector<double> blame(skin.joints.size());
    for (const Surface* surface : authored_surfaces(model, 0)) {
        const std::vector<DVec3> worn = skinned_positions(*surface, model.box.center, moves);
        for (const Triangle& triangle : surface->triangles) {
            for (std::size_t corner = 0; corner < 3; ++corner) {
                const Index from = triangle[corner];
                const Index to = triangle[(corner + 1) % 3];
                const double before = glm::distance(surface->positions[from], surface->positions[to]);
                const double after = glm::distance(worn[from], worn[to]);
                modelled_length += before;
                if (std::max(before, after) <= most_stretch * std::min(before, after)) continue;
                distorted_length += std::max(before, after);
                for (const auto& [joint, weight] : surface->influences[from])
                    blame[joint] += weight * std::max(before, after);
            }
        }
    }
    if (!(modelled_length > 0) || distorted_length <= most_distorted_share * modelled_length) return std::nullopt;
    const Joint& worst = skin.joints[static_cast<std::size_t>(std::ranges::max_element(blame) - blame.begin())];
    return Finding{
        .code = Code::skin_distorted,
        .message = concat("Worn, the mesh would be stretched or crushed by more than ", rounded(most_stretch),
                          " times, since its joints are not scaled and placed as "
                          "they were when it was bound."),
        .where = place(worst.name, concat("/nodes/", worst.node)),
        .limit = most_stretch,
        .remedy =
            "If it was made for Second Life, convert its DAE instead. Otherwise export it in the "
            "armature's rest pose."};
}

}  // namespace meshsmith::rig
