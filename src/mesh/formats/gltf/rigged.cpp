#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/armature.hpp"
#include "mesh/formats/gltf/fields.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::gltf {
namespace {

Influences only(Index joint) {
    return {.slots = {Influence{.joint = joint, .weight = 1}}};
}

bool has_weights(const Rigging& rigging) {
    return rigging.skin != no_index && !rigging.weights.influences.empty();
}

Surface moved(Surface surface, std::span<const DMat4> moves) {
    surface = skinned(std::move(surface), moves);
    return surface.normals.empty() ? flat_shaded(surface) : std::move(surface);
}

Surface moved_rigidly(Surface surface, DMat4 move, const Armature& armature) {
    move[3] -= glm::dvec4(armature.origin, 0);
    surface.influences.assign(surface.positions.size(), only(0));
    return moved(std::move(surface), std::span(&move, 1));
}

Surface moved_by_weights(Surface surface, const Weights& weights, std::span<const DMat4> moves) {
    surface.influences = weights.influences;
    std::ranges::replace(surface.influences, Influences(), only(static_cast<Index>(moves.size() - 1)));
    return moved(std::move(surface), moves);
}

std::optional<Finding> fault_of(const Weights& weights, const SkinEntry& skin) {
    if (weights.fault || weights.joints.empty() || weights.joints.back() < skin.joints.size()) return weights.fault;
    return Finding{.code = Code::invalid_skin,
                   .message = concat("A vertex is weighted to joint ", weights.joints.back(),
                                     ", but its skin has only ", skin.joints.size(), "."),
                   .found = figure(weights.joints.back()),
                   .limit = figure(skin.joints.size()),
                   .remedy = std::string(export_again)};
}

/// Posed vertices are floats, so those of a rig that stands far away must count from a point near it.
void choose_origin(Armature& armature, Skins skins) {
    constexpr double far = 256;
    const Joint& joint = armature.skin.joints[armature.moves.begin()->second.joints.front()];
    const DVec3 position = skins == Skins::kept ? bind_position(joint) : origin_of(joint.rest);
    if (!(largest(glm::abs(position)) > far)) return;
    armature.origin = glm::round(position);
    for (auto& [skin, moves] : armature.moves)
        for (std::vector<DMat4>* list : {&moves.to_bind, &moves.to_rest})
            for (DMat4& move : *list) move[3] -= glm::dvec4(armature.origin, 0);
}

}  // namespace

std::optional<Armature> armature_of(const Document& document, std::span<const Placement> placements,
                                    const DecodedMeshes& decoded, Skins skins, Findings& refusals) {
    std::map<Index, SkinUse> uses;
    bool usable = true;
    for (const Placement& placement : placements) {
        const Index skin = document.nodes[placement.node].skin;
        if (skin == no_index) continue;
        const auto [use, is_new] = uses.try_emplace(skin, SkinUse{.mesh_to_region = placement.to_region});
        if (document.skins[skin].joints.empty()) {
            usable = false;
            // The cause of an unreadable accessor, such as compression, has been given.
            const Index matrices = document.skins[skin].inverse_binds;
            if (is_new && (matrices == no_index || document.accessors[matrices].readable))
                report(refusals, {.code = Code::invalid_skin,
                                  .message = "A skin must list nodes as its joints, and any inverse bind matrices "
                                             "must be one of floats for each.",
                                  .where = place_of_skin(document, skin),
                                  .remedy = std::string(export_again)});
            continue;
        }
        for (std::size_t i = 0; i < decoded[placement.shape].size(); ++i) {
            const Weights& weights = decoded[placement.shape][i].weights;
            use->second.weighted.insert_range(weights.joints);
            std::optional<Finding> fault = fault_of(weights, document.skins[skin]);
            if (!fault) continue;
            usable = false;
            fault->where = place_of_primitive(document, placement.mesh, i);
            report(refusals, std::move(*fault));
        }
    }
    std::optional<Armature> armature = usable && !uses.empty() ? read_armature(document, uses, refusals) : std::nullopt;
    if (armature) choose_origin(*armature, skins);
    return armature;
}

Surface in_bind_pose(Surface surface, const Rigging& rigging) {
    if (!has_weights(rigging)) {
        const Index bone = rigging.armature.bone_of_node[rigging.placement.node];
        DMat4 move = rigging.placement.to_region;
        if (bone != no_index) {
            const Joint& joint = rigging.armature.skin.joints[bone];
            // Under a bone scaled to nothing there is nothing to see, in any pose.
            if (std::isnormal(glm::determinant(joint.rest)))
                move = glm::inverse(joint.rest * joint.inverse_bind) * move;
        }
        surface = moved_rigidly(std::move(surface), move, rigging.armature);
        std::ranges::fill(surface.influences, bone == no_index ? Influences() : only(bone));
        return surface;
    }
    const SkinMoves& moves = rigging.armature.moves.at(rigging.skin);
    surface = moved_by_weights(std::move(surface), rigging.weights, moves.to_bind);
    std::vector<Influence> renumbered;
    for (Influences& influences : surface.influences) {
        renumbered.clear();
        for (const auto& [slot, weight] : influences)
            if (slot < moves.joints.size()) renumbered.push_back({.joint = moves.joints[slot], .weight = weight});
        influences = heaviest(renumbered, influences.slots.size()).kept;
    }
    return surface;
}

Surface in_rest_pose(Surface surface, const Rigging& rigging) {
    surface = has_weights(rigging) ? moved_by_weights(std::move(surface), rigging.weights,
                                                      rigging.armature.moves.at(rigging.skin).to_rest)
                                   : moved_rigidly(std::move(surface), rigging.placement.to_region, rigging.armature);
    surface.influences = {};
    return surface;
}

}  // namespace meshsmith::gltf
