#include "mesh/rig/fixtures.hpp"

#include <algorithm>

#include <glm/ext/matrix_transform.hpp>

#include "base/text.hpp"
#include "mesh/rig/skeleton.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing {
namespace {

/// Region (x, y, z) is glTF (y, z, x).
constexpr DMat4 to_gltf({0, 0, 1, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 1});

Index parent_of(const std::vector<TestJoint>& joints, std::size_t joint) {
    const auto found = std::ranges::find(joints, joints[joint].parent, &TestJoint::name);
    return found == joints.end() ? no_index : static_cast<Index>(found - joints.begin());
}

Json json_of(const DMat4& matrix) {
    Json numbers;
    for (int i = 0; i < 16; ++i) numbers.push_back(i % 4 == 3 ? (i == 15 ? 1.0 : 0.0) : matrix[i / 4][i % 4]);
    return numbers;
}

}  // namespace

DMat4 rotation(double degrees, const DVec3& axis) {
    return glm::rotate(DMat4(1), glm::radians(degrees), glm::normalize(axis));
}

std::vector<TestJoint> bento_joints(const std::vector<std::string>& names) {
    std::vector<TestJoint> joints;
    for (const std::string& name : names) {
        const rig::BentoJoint& joint = rig::bento()[rig::find_joint(name).value()];
        Index parent = joint.parent;
        while (parent != no_index && !std::ranges::contains(names, rig::bento()[parent].name))
            parent = rig::bento()[parent].parent;
        joints.push_back({name, parent == no_index ? "" : std::string(rig::bento()[parent].name), joint.position});
    }
    return joints;
}

std::vector<TestJoint> bento_body() {
    std::vector<std::string> names{"mPelvis", "mTorso", "BELLY", "mChest", "mNeck", "mHead"};
    for (const std::string_view side : {"Left", "Right"})
        for (const std::string_view bone :
             {"mCollar", "mShoulder", "mElbow", "mWrist", "mHip", "mKnee", "mAnkle", "mFoot", "mToe"})
            names.push_back(concat(bone, side));
    return bento_joints(names);
}

GlbBuilder armature(const std::vector<TestJoint>& joints, const RigStyle& style) {
    GlbBuilder builder;
    std::vector<DMat4> posing;
    std::vector<DMat4> stored;
    std::vector<glm::mat4> inverse_binds;
    Json listed;
    for (std::size_t i = 0; i < joints.size(); ++i) {
        const auto seed = static_cast<double>(i);
        const DMat4 frame = style.arbitrary_frames
                                ? rotation(40 + 67 * seed, {1, std::sin(seed), 2 * std::cos(3 * seed)})
                                : glm::inverse(to_gltf * style.placement);
        const DMat4 place = translation(joints[i].position);
        const Index parent = parent_of(joints, i);
        const auto turn = style.stored_pose.find(joints[i].name);
        posing.push_back((parent == no_index ? DMat4(1) : posing[parent]) *
                         (turn == style.stored_pose.end() ? DMat4(1) : place * turn->second * glm::inverse(place)));
        stored.push_back(to_gltf * style.placement * posing[i] * place * frame);
        inverse_binds.emplace_back(glm::inverse(to_gltf * style.placement * place * frame));
        const DMat4 local = parent == no_index ? stored[i] : glm::inverse(stored[parent]) * stored[i];
        listed.push_back(
            builder.add_node(Json::object({{"name", joints[i].name}, {"matrix", json_of(local)}}), parent == no_index));
        if (parent != no_index) builder.document["nodes"].at(parent)["children"].push_back(i);
    }
    const std::size_t matrices = builder.add_accessor(
        bytes_of(inverse_binds), Json::object({{"componentType", 5126}, {"type", "MAT4"}, {"count", joints.size()}}));
    builder.document["skins"].push_back(
        Json::object({{"name", "Armature"}, {"joints", listed}, {"inverseBindMatrices", matrices}}));
    return builder;
}

std::size_t add_skinned(GlbBuilder& builder, const Surface& surface, std::string_view name, Json material) {
    Json primitive = builder.primitive(surface, std::move(material));
    const bool has_many = std::ranges::any_of(surface.influences, [](const Influences& one) { return one.size() > 4; });
    for (std::size_t set = 0; set < (has_many ? 2 : 1); ++set) {
        std::vector<std::uint16_t> joints;
        std::vector<float> weights;
        for (const Influences& influences : surface.influences) {
            for (const Influence& influence : std::span(influences.slots).subspan(4 * set, 4)) {
                joints.push_back(static_cast<std::uint16_t>(influence.joint));
                weights.push_back(influence.weight);
            }
        }
        const auto add = [&](ByteView bytes, int component) {
            return builder.add_accessor(
                bytes,
                Json::object({{"componentType", component}, {"type", "VEC4"}, {"count", surface.positions.size()}}));
        };
        primitive["attributes"][concat("JOINTS_", set)] = add(bytes_of(joints), 5123);
        primitive["attributes"][concat("WEIGHTS_", set)] = add(bytes_of(weights), 5126);
    }
    return builder.add_node(Json::object({{"name", name}, {"mesh", builder.add_mesh({primitive}, name)}, {"skin", 0}}));
}

Surface flesh(const std::vector<TestJoint>& joints, const RigStyle& style) {
    Surface whole;
    for (Index joint = 0; joint < joints.size(); ++joint) {
        const Vec3 at = transformed(to_gltf * style.placement, joints[joint].position);
        Surface piece = box(at + Vec3(-0.01, 0.005, -0.02), at + Vec3(0.03, 0.035, 0.05));
        const Index parent = parent_of(joints, joint);
        for (const Vec3& position : piece.positions) {
            Influences& influences = piece.influences.emplace_back();
            const float share = parent == no_index || position.z > at.z ? 1 : position.x > at.x ? 0.8F : 0.6F;
            influences.slots[0] = {.joint = joint, .weight = share};
            if (share < 1) influences.slots[1] = {.joint = parent, .weight = 1 - share};
        }
        append(whole, piece);
    }
    return whole;
}

GlbBuilder rigged(const std::vector<TestJoint>& joints, const RigStyle& style) {
    GlbBuilder builder = armature(joints, style);
    add_skinned(builder, flesh(joints, style));
    return builder;
}

}  // namespace meshsmith::testing
