#include "mesh/formats/gltf/armature.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/primitive.hpp"

namespace meshsmith::gltf {
namespace {

/// The most joints that all skins may list. Each costs a few matrices, and two bytes of JSON can ask for one.
constexpr std::size_t max_listed_joints = 1 << 17;

bool is_modest(const DMat4& matrix) {
    for (int column = 0; column < 4; ++column)
        if (!is_finite(matrix[column]) || largest(glm::abs(matrix[column])) > max_coordinate) return false;
    return true;
}

bool is_invertible(const DMat4& matrix) {
    return is_modest(matrix) && is_modest(glm::inverse(matrix));
}

DMat4 inverse_bind_of(const Document& document, const SkinEntry& skin, std::size_t slot) {
    DMat4 matrix(1);
    if (skin.inverse_binds == no_index) return matrix;
    const std::array<float, 16> stored = read_matrix(document.accessors[skin.inverse_binds], slot);
    for (int column = 0; column < 4; ++column)
        for (int row = 0; row < 3; ++row) matrix[column][row] = stored[column * 4 + row];
    return matrix;
}

/// The skins' joints and their ancestors, at rest.
Armature gather_joints(const Document& document, const std::map<Index, SkinUse>& uses) {
    const std::size_t nodes = document.nodes.size();
    std::vector<Index> parents(nodes, no_index);
    for (Index node = 0; node < nodes; ++node)
        for (const Index child : document.nodes[node].children) parents[child] = node;
    std::vector<bool> is_bone(nodes);
    std::vector<bool> is_needed(nodes);
    for (const auto& [skin, use] : uses) {
        for (const Index joint : document.skins[skin].joints) {
            is_bone[joint] = true;
            for (Index node = joint; node != no_index && !is_needed[node]; node = parents[node]) is_needed[node] = true;
        }
    }

    Armature armature{.joint_of_node = std::vector(nodes, no_index), .bone_of_node = std::vector(nodes, no_index)};
    std::vector<Joint>& joints = armature.skin.joints;
    std::vector<Index> pending;
    for (auto node = static_cast<Index>(nodes); node-- > 0;)
        if (parents[node] == no_index) pending.push_back(node);
    while (!pending.empty()) {
        const Index node = pending.back();
        pending.pop_back();
        pending.insert(pending.end(), document.nodes[node].children.rbegin(), document.nodes[node].children.rend());
        if (parents[node] != no_index) armature.bone_of_node[node] = armature.bone_of_node[parents[node]];
        if (!is_needed[node]) continue;
        const Index parent = parents[node] == no_index ? no_index : armature.joint_of_node[parents[node]];
        armature.joint_of_node[node] = static_cast<Index>(joints.size());
        if (is_bone[node]) armature.bone_of_node[node] = armature.joint_of_node[node];
        const DMat4 rest = (parent == no_index ? axis_map() : joints[parent].rest) * document.nodes[node].transform;
        joints.push_back({.name = document.nodes[node].name, .parent = parent, .rest = rest, .node = node});
    }
    for (const auto& [skin, use] : uses) {
        const SkinEntry& entry = document.skins[skin];
        if (!entry.pelvis_offset) continue;
        armature.skin.pelvis_offset = *entry.pelvis_offset;
        armature.skin.locks_scale = entry.locks_scale;
        armature.skin.declares_overrides = true;
    }
    for (const auto& [name, node] : document.humanoid)
        if (armature.joint_of_node[node] != no_index)
            armature.skin.humanoid.emplace_back(name, armature.joint_of_node[node]);
    return armature;
}

struct JointSlot {
    Index joint = no_index;
    DMat4 inverse_bind{1};
    bool weighted = false;
};

/// Works out each joint's frame in the bind pose, in the region's space.
class BindPose {
public:
    explicit BindPose(const std::vector<Joint>& joints)
        : joints_(joints), frames_(joints.size()), hints_(joints.size()) {}

    /// Returns the transform from the skin's space to the region's.
    DMat4 add_skin(const std::vector<JointSlot>& slots, const DMat4& mesh_to_region) {
        std::vector<JointSlot> weighted;
        std::ranges::copy_if(slots, std::back_inserter(weighted), &JointSlot::weighted);
        if (weighted.empty()) return mesh_to_region;
        std::ranges::stable_sort(weighted, {}, &JointSlot::joint);
        const DMat4 to_region = is_first_ ? first_space(weighted, mesh_to_region) : later_space(weighted);
        is_first_ = false;
        for (const JointSlot& slot : slots) {
            std::optional<DMat4>& known = (slot.weighted ? frames_ : hints_)[slot.joint];
            if (const DMat4 frame = to_region * glm::inverse(slot.inverse_bind); !known && is_invertible(frame))
                known = frame;
        }
        return to_region;
    }

    /// A joint without weights often has a meaningless matrix, so that is believed only if it keeps
    /// the joint's distance from a neighbour. Otherwise the joint follows that neighbour.
    std::vector<DMat4> finish() {
        std::vector<Index> weighted_below(joints_.size(), no_index);
        for (auto joint = static_cast<Index>(joints_.size()); joint-- > 0;)
            if (const Index parent = joints_[joint].parent; parent != no_index)
                weighted_below[parent] =
                    std::min(weighted_below[parent], frames_[joint] ? joint : weighted_below[joint]);

        std::vector<DMat4> frames;
        std::vector<bool> under_weighted(joints_.size());
        for (Index joint = 0; joint < joints_.size(); ++joint) {
            const Index parent = joints_[joint].parent;
            const bool follows_parent =
                parent != no_index && (under_weighted[parent] || weighted_below[joint] == no_index);
            under_weighted[joint] = frames_[joint] || follows_parent;
            if (!frames_[joint]) frames_[joint] = settle(joint, follows_parent ? parent : weighted_below[joint]);
            frames.push_back(frames_[joint].value());
        }
        return frames;
    }

private:
    [[nodiscard]] DMat4 carried(Index joint, Index neighbour) const {
        const DMat4& rest = joints_[joint].rest;
        const DMat4 frame =
            neighbour == no_index ? rest : frames_[neighbour].value() * glm::inverse(joints_[neighbour].rest) * rest;
        if (is_invertible(frame)) return frame;
        return neighbour == no_index ? DMat4(1) : frames_[neighbour].value();
    }

    [[nodiscard]] DMat4 settle(Index joint, Index neighbour) const {
        const DMat4 frame = carried(joint, neighbour);
        const std::optional<DMat4>& hint = hints_[joint];
        if (!hint || neighbour == no_index) return frame;
        const DVec3 from = origin_of(frames_[neighbour].value());
        const double expected = glm::distance(origin_of(frame), from);
        return std::abs(glm::distance(origin_of(*hint), from) - expected) <= 0.25 * expected ? *hint : frame;
    }

    /// glTF does not say where the bind pose stands. Where the stored pose is the same, the topmost joint
    /// tells exactly. Otherwise that joint may be posed too, and the scene's or the mesh's space is likelier.
    [[nodiscard]] DMat4 first_space(const std::vector<JointSlot>& weighted, const DMat4& mesh_to_region) const {
        const DMat4 by_top = joints_[weighted.front().joint].rest * weighted.front().inverse_bind;
        const auto misfit = [&](const DMat4& to_region) {
            double sum = 0;
            for (const JointSlot& slot : weighted)
                sum += glm::distance(transformed(to_region, origin_of(glm::inverse(slot.inverse_bind))),
                                     origin_of(joints_[slot.joint].rest));
            return sum;
        };
        const auto is_posed = [&](const JointSlot& slot) {
            const DMat4 change = glm::inverse(by_top) * joints_[slot.joint].rest * slot.inverse_bind - DMat4(1);
            return length_squared(change[0]) + length_squared(change[1]) + length_squared(change[2]) > 1e-6;
        };
        if (!is_invertible(by_top)) return axis_map();
        const bool is_mesh_nearer = is_invertible(mesh_to_region) && misfit(mesh_to_region) < misfit(axis_map());
        const DMat4 likeliest = is_mesh_nearer ? mesh_to_region : axis_map();
        // A space that brings the joints this near to their places is the true one, even if the topmost is scaled.
        const double near = 0.2 * misfit(DMat4(0));
        const double growth = std::abs(glm::determinant(by_top) / glm::determinant(likeliest));
        if (std::ranges::any_of(weighted, is_posed) ? misfit(likeliest) < std::max(1.5 * misfit(by_top), near)
                                                    : misfit(likeliest) < near && (growth > 8 || growth < 0.125))
            return likeliest;
        return by_top;
    }

    [[nodiscard]] DMat4 later_space(const std::vector<JointSlot>& weighted) const {
        for (const auto* known : {&frames_, &hints_})
            for (const JointSlot& slot : weighted)
                if (const auto& frame = (*known)[slot.joint]) return *frame * slot.inverse_bind;
        Index above = weighted.front().joint;
        while (above != no_index && !frames_[above]) above = joints_[above].parent;
        return carried(weighted.front().joint, above) * weighted.front().inverse_bind;
    }

    const std::vector<Joint>& joints_;
    std::vector<std::optional<DMat4>> frames_;
    std::vector<std::optional<DMat4>> hints_;
    bool is_first_ = true;
};

bool check_size(const Document& document, const std::map<Index, SkinUse>& uses, Findings& refusals) {
    std::size_t listed = 0;
    for (const auto& [skin, use] : uses) listed += document.skins[skin].joints.size();
    if (listed <= max_listed_joints) return true;
    report(refusals, {.code = Code::invalid_skin,
                      .message = concat("The skins list ", counted(listed, "joint"), " in all; at most ",
                                        grouped(max_listed_joints), " are read."),
                      .where = "/skins",
                      .found = figure(listed),
                      .limit = figure(max_listed_joints),
                      .remedy = "Join the meshes, or let them share one skin."});
    return false;
}

}  // namespace

std::optional<Armature> read_armature(const Document& document, const std::map<Index, SkinUse>& uses,
                                      Findings& refusals) {
    if (!check_size(document, uses, refusals)) return std::nullopt;
    Armature armature = gather_joints(document, uses);
    std::vector<Joint>& joints = armature.skin.joints;

    std::vector<std::pair<Index, std::vector<JointSlot>>> skins;
    bool usable = true;
    for (const auto& [skin, use] : uses) {
        std::vector<JointSlot>& slots = skins.emplace_back(skin, std::vector<JointSlot>()).second;
        for (Index slot = 0; const Index node : document.skins[skin].joints) {
            const JointSlot& added =
                slots.emplace_back(armature.joint_of_node[node], inverse_bind_of(document, document.skins[skin], slot),
                                   use.weighted.contains(slot));
            ++slot;
            if (!added.weighted || (is_invertible(added.inverse_bind) && is_modest(joints[added.joint].rest))) continue;
            usable = false;
            report(refusals, {.code = Code::invalid_skin,
                              .message = concat("The joint ", place_of_node(document, node),
                                                " has a transform or an inverse bind matrix that is flat or absurd."),
                              .where = place_of_skin(document, skin),
                              .remedy = "Reset the joint's scale, bind the mesh again, and export again."});
        }
    }
    if (!usable) return std::nullopt;

    // The skin with the most joints in use has the most to say about the bind pose.
    std::ranges::stable_sort(skins, std::greater(),
                             [&](const auto& skin) { return uses.at(skin.first).weighted.size(); });
    BindPose pose(joints);
    std::vector<DMat4> spaces;
    spaces.reserve(skins.size());
    for (const auto& [skin, slots] : skins) spaces.push_back(pose.add_skin(slots, uses.at(skin).mesh_to_region));
    const std::vector<DMat4> frames = pose.finish();
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
        joints[joint].inverse_bind = glm::inverse(frames[joint]);
        if (!is_modest(joints[joint].rest)) joints[joint].rest = frames[joint];
    }
    for (std::size_t i = 0; i < skins.size(); ++i) {
        SkinMoves& moves = armature.moves[skins[i].first];
        for (const JointSlot& slot : skins[i].second) {
            moves.joints.push_back(slot.joint);
            moves.to_bind.push_back(frames[slot.joint] * slot.inverse_bind);
            moves.to_rest.push_back(joints[slot.joint].rest * slot.inverse_bind);
        }
        moves.to_bind.push_back(spaces[i]);
        moves.to_rest.push_back(spaces[i]);
    }
    return armature;
}

std::string place_of_skin(const Document& document, Index skin) {
    return place(document.skins[skin].name, concat("/skins/", skin));
}

}  // namespace meshsmith::gltf
