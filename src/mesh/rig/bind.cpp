#include "mesh/rig/bind.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/rig/distortion.hpp"
#include "mesh/rig/fit.hpp"
#include "mesh/rig/proportions.hpp"

namespace meshsmith::rig {
namespace {

/// A joint of the file that has a Bento name.
struct Match {
    Index source = no_index;
    Index joint = no_index;
    bool used = false;
};

enum class PoseKind { bind, stored };

DVec3 position_in(PoseKind pose_kind, const Joint& joint) {
    return pose_kind == PoseKind::bind ? bind_position(joint) : origin_of(joint.rest);
}

/// Matches joints to Bento's by name, with the weighted ones first. Gives nothing if a weighted joint has no match.
std::optional<std::vector<Match>> match_names(const Model& model, const Skin& skin, Findings& refusals) {
    const std::vector<double> weights = joint_weights(model);
    std::vector<Match> matches;
    std::vector<const Joint*> unknown;
    for (Index source = 0; source < skin.joints.size(); ++source) {
        if (const auto joint = find_joint(skin.joints[source].name)) {
            matches.push_back({.source = source, .joint = *joint, .used = weights[source] > 0});
        } else if (weights[source] > 0) {
            unknown.push_back(&skin.joints[source]);
        }
    }
    std::ranges::stable_sort(matches, {}, [](const Match& match) { return std::pair(!match.used, match.joint); });
    if (unknown.empty()) return matches;
    report(refusals, unknown_joints(skin, unknown));
    return std::nullopt;
}

/// The rig in one of its two poses, turned to face +X.
struct PoseFit {
    PoseKind pose_kind{};
    Facing facing;
    Comparison used;
};

/// A file that declares its overrides has the viewer's joint frames, which tell its facing whatever its build.
std::optional<Facing> declared_facing(const Skin& skin, std::span<const Match> matches) {
    if (!skin.declares_overrides || matches.empty()) return std::nullopt;
    const Match& match = matches.front();
    glm::dmat3 to_gltf(1);
    for (int axis = 0; axis < 3; ++axis) to_gltf[axis] = gltf_from_region(to_gltf[axis]);
    for (int turns = 0; turns < 4; ++turns)
        if (turn_alike(glm::dmat3(turned_by(turns) * skin.joints[match.source].rest) * to_gltf,
                       glm::dmat3(rest_frame(bento()[match.joint]))))
            return Facing{.quarter_turns = turns};
    return std::nullopt;
}

PoseFit fit_pose(PoseKind pose_kind, const Skin& skin, std::span<const Match> matches) {
    std::vector<NamedJoint> named_joints;
    for (const Match& match : matches)
        named_joints.push_back({match.joint, position_in(pose_kind, skin.joints[match.source]), match.used});
    PoseFit fit{.pose_kind = pose_kind, .facing = declared_facing(skin, matches).value_or(find_facing(named_joints))};
    const DMat4 turn = turned_by(fit.facing.quarter_turns);
    for (std::size_t i = 0; i < matches.size() && matches[i].used; ++i) {
        const Joint& joint = skin.joints[matches[i].source];
        fit.used.push_back({joint.name, joint.node, matches[i].joint, transformed(turn, named_joints[i].position)});
    }
    return fit;
}

bool is_in_place(const PoseFit& fit) {
    return !fit.facing.mirrored && agreement_of(fit.used) != Agreement::disagrees;
}

/// How far apart two transforms put any point of the model.
double gap_between(const DMat4& a, const DMat4& b, const ReferenceBox& box) {
    double gap = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const DVec3 point = box.center + box.extent * (DVec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5);
        gap = std::max(gap, glm::distance(transformed(a, point), transformed(b, point)));
    }
    return gap;
}

double farthest_move(const Model& model, std::span<const DMat4> moves) {
    double farthest = 0;
    for (const Surface* surface : authored_surfaces(model, 0)) {
        for (std::size_t vertex = 0; vertex < surface->positions.size(); ++vertex) {
            const DVec3 point = DVec3(surface->positions[vertex]) + model.box.center;
            DVec3 shift(0);
            for (const auto& [joint, weight] : surface->influences[vertex])
                shift += double{weight} * (transformed(moves[joint], point) - point);
            farthest = std::max(farthest, glm::length(shift));
        }
    }
    return farthest;
}

/// A mesh has one matrix for each of Bento's joints, which must be able to stand for all the file's that are it.
void check_matrices(const Skin& skin, std::span<const Match> matches, std::span<const DMat4> moves, const PoseFit& fit,
                    const ReferenceBox& box, Findings& refusals) {
    for (std::size_t i = 0; i < fit.used.size(); ++i) {
        const Joint& joint = skin.joints[matches[i].source];
        const std::string where = place(joint.name, concat("/nodes/", joint.node));
        if (!(std::abs(glm::determinant(moves[matches[i].source])) > 1e-12))
            report(refusals, {.code = Code::invalid_skin,
                              .message = "This joint is scaled to nothing.",
                              .where = where,
                              .remedy = "Reset its scale, or delete the vertices that it hides."});
        if (i == 0 || matches[i].joint != matches[i - 1].joint) continue;
        const double gap = std::max(glm::distance(fit.used[i].position, fit.used[i - 1].position),
                                    gap_between(moves[matches[i].source], moves[matches[i - 1].source], box));
        if (gap <= joint_tolerance) continue;
        report(refusals, with_remedy({.code = Code::joint_conflict,
                                      .message = concat("This joint and ", in_quotes(fit.used[i - 1].name),
                                                        " are both ", bento()[matches[i].joint].name,
                                                        ", but differ by ", rounded(1000 * gap), " mm."),
                                      .where = where,
                                      .found = gap,
                                      .limit = joint_tolerance},
                                     Remedy("Export one armature, or use ", Fix{"rig", "static"}, ".")));
    }
}

/// The file's positions for only the weighted joints and their ancestors: an override moves all that the wearer has on.
/// A file that declares its overrides keeps them all.
JointPositions own_positions(const Skin& skin, std::span<const Match> matches, const DMat4& turn) {
    std::vector<bool> needed(bento().size(), skin.declares_overrides);
    JointPositions positions(bento().size());
    for (const Match& match : matches) {
        for (Index joint = match.joint; match.used && joint != no_index; joint = bento()[joint].parent)
            needed[joint] = true;
        if (needed[match.joint] && !positions[match.joint])
            positions[match.joint] = transformed(turn, origin_of(skin.joints[match.source].rest));
    }
    return positions;
}

void renumber_weights(Model& model, std::span<const Match> matches, std::size_t source_joints, Findings& warnings) {
    std::vector<Index> joint_of(source_joints);
    for (const Match& match : matches) joint_of[match.source] = match.joint;
    std::size_t unweighted = 0;
    std::size_t trimmed = 0;
    float most_lost = 0;
    std::vector<Influence> renumbered;
    for_each_surface(model, [&](Surface& surface) {
        for (Influences& influences : surface.influences) {
            renumbered.clear();
            for (const auto& [source, weight] : influences) renumbered.push_back({joint_of[source], weight});
            unweighted += renumbered.empty() ? 1 : 0;
            if (renumbered.empty()) renumbered.push_back({pelvis, 1});
            const Heaviest result = heaviest(renumbered, viewer_influences);
            influences = result.kept;
            trimmed += result.found > viewer_influences ? 1 : 0;
            most_lost = std::max(most_lost, result.lost);
        }
    });
    if (unweighted > 0)
        report(warnings, {.code = Code::unweighted_vertices,
                          .message = concat("Vertices with no weight and no bone above them follow mPelvis. There are ",
                                            grouped(unweighted), "."),
                          .found = figure(unweighted),
                          .remedy = "Weight them, parent their object to a bone, or leave it out."});
    if (trimmed > 0)
        report(warnings, {.code = Code::weights_trimmed,
                          .message = concat("A viewer blends four joints, so ", grouped(trimmed),
                                            " of the vertices keep their heaviest and lose up to ",
                                            rounded(100 * most_lost), "% of their weight."),
                          .found = figure(trimmed),
                          .remedy = "Limit each vertex to 4 weights."});
}

void report_binding(const Skin& skin, const PoseFit& fit, bool poses_differ, Findings& warnings) {
    if (agreement_of(fit.used) == Agreement::unproven)
        report(warnings, {.code = Code::rig_unproven,
                          .message = "The rig is unproven: each joint in use rests where another of Bento's does, so "
                                     "its position cannot show that it has the right name.",
                          .remedy = "Try it on, and watch it move."});
    if (poses_differ)
        report(warnings, {.code = Code::pose_differs,
                          .message = fit.pose_kind == PoseKind::bind
                                         ? "The file stores a pose that is not Bento's. It is left out: a viewer, the "
                                           "collision and bento.glb have the pose that the mesh was bound in."
                                         : "The pose that the file stores is not the one that the mesh was bound in. "
                                           "Worn, it rests in the stored one; on the ground a viewer shows the other.",
                          .remedy = "If that is not meant, export the armature in its rest pose."});
    if (const std::size_t overrides = std::ranges::count_if(skin.joints, &Joint::overridden); overrides > 0)
        report(warnings, {.code = Code::joints_overridden,
                          .message = concat("Wearing this moves ", overrides,
                                            " of the wearer's joints, and all else "
                                            "that is worn on them, and has a pelvis offset of ",
                                            rounded(1000 * skin.pelvis_offset), " mm."),
                          .found = figure(overrides),
                          .remedy = "That suits a body. Rig clothing for the standard body at Bento's own positions."});
}

/// A body's shape only scales and shifts its joints, where a pose turns them.
bool turns_a_joint(std::span<const Match> matches, std::span<const DMat4> moves) {
    return std::ranges::any_of(matches, [&](const Match& match) {
        return match.used && !turn_alike(glm::dmat3(moves[match.source]), glm::dmat3(1));
    });
}

/// The viewer discards a file's joint frames for its own, so each matrix is re-based onto those.
Skin rebased(const Skin& source, std::span<const Match> matches, std::span<const DMat4> moves, const PoseFit& fit,
             Proportions proportions, Findings& warnings) {
    const DMat4 turn = turned_by(fit.facing.quarter_turns);
    JointPositions positions;
    if (proportions == Proportions::own) positions = own_positions(source, matches, turn);
    if (proportions == Proportions::own && !source.declares_overrides) {
        report_implausible(positions, warnings);
        positions = with_spine_locked(with_gaps_filled(std::move(positions)));
    }
    Skin skin = bento_skin(positions);
    if (source.declares_overrides) {
        skin.pelvis_offset = source.pelvis_offset;
        skin.locks_scale = source.locks_scale;
    }
    skin.to_model = turned_by(-fit.facing.quarter_turns);
    for (Joint& joint : skin.joints) joint.inverse_bind *= turn;
    for (std::size_t i = 0; i < fit.used.size(); ++i)
        if (const Match& match = matches[i]; i == 0 || match.joint != matches[i - 1].joint)
            skin.joints[match.joint].inverse_bind *= moves[match.source];
    return skin;
}

/// For each of the file's joints, what a viewer does to its vertices at rest.
std::vector<DMat4> worn_moves(const Skin& skin, std::span<const Match> matches, std::size_t source_joints) {
    const std::vector<DMat4> by_bento = moves_to_rest(skin);
    std::vector<DMat4> moves(source_joints, DMat4(1));
    for (const Match& match : matches) moves[match.source] = by_bento[match.joint];
    return moves;
}

}  // namespace

Binding bind(Model& model, Proportions proportions, Verdict& verdict) {
    const Skin source = model.skin.value();
    const auto matches = match_names(model, source, verdict.refusals);
    if (!matches) return {};
    if (source.declares_overrides) proportions = Proportions::own;

    // The stored pose is what a glTF client shows, and turns its joints about. It is used if it is Bento's, whatever
    // shape of body the mesh was bound to. One that was only left on a sound rig by an animation is set aside.
    const PoseFit stored = fit_pose(PoseKind::stored, source, *matches);
    const PoseFit bound = fit_pose(PoseKind::bind, source, *matches);
    std::vector<DMat4> moves = moves_to_rest(source);
    const bool rests_as_bento = is_in_place(stored) && !(is_in_place(bound) && check_distortion(model, moves));
    const PoseFit& fit = proportions == Proportions::own || rests_as_bento ? stored : bound;
    const bool is_only_shaped = (rests_as_bento || source.declares_overrides) && !turns_a_joint(*matches, moves);
    const bool poses_differ = !is_only_shaped && farthest_move(model, moves) > joint_tolerance;
    if (fit.pose_kind == PoseKind::bind) std::ranges::fill(moves, DMat4(1));

    Findings refusals;
    if (fit.facing.mirrored) {
        refusals.push_back(mirrored_rig(fit.used));
    } else if (proportions == Proportions::standard && !is_in_place(fit)) {
        refusals.push_back(misplaced_joints(fit.used));
    } else {
        check_matrices(source, *matches, moves, fit, model.box, refusals);
    }
    verdict.refusals.append_range(refusals);
    if (!refusals.empty()) return {};

    Skin skin = rebased(source, *matches, moves, fit, proportions, verdict.warnings);
    if (auto distorted = check_distortion(model, worn_moves(skin, *matches, source.joints.size()))) {
        verdict.refusals.push_back(std::move(*distorted));
        return {};
    }
    renumber_weights(model, *matches, source.joints.size(), verdict.warnings);
    report_binding(skin, fit, poses_differ, verdict.warnings);
    RigReport joints = report_of(fit.used, skin, fit.facing.quarter_turns);
    model.skin = std::move(skin);
    // Its collision is of the rest pose, and shares the box.
    DBox bounds = bounds_of(model);
    bounds.add(bounds_of(at_rest(model)));
    set_box(model, bounds);
    return {.report = std::move(joints), .reposed = poses_differ && fit.pose_kind == PoseKind::bind};
}

RigReport describe_joints(const Model& model) {
    const Skin& skin = model.skin.value();
    const std::vector<double> weights = joint_weights(model);
    Comparison used;
    for (Index joint = 0; joint < skin.joints.size(); ++joint)
        if (weights[joint] > 0)
            used.push_back(
                {.name = skin.joints[joint].name, .joint = joint, .position = origin_of(skin.joints[joint].rest)});
    return report_of(used, skin, 0);
}

}  // namespace meshsmith::rig
