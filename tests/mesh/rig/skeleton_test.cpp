#include "mesh/rig/skeleton.hpp"

#include <set>

#include "mesh/rig/fit.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

std::vector<rig::BentoJoint> bones_and_volumes() {
    std::vector<rig::BentoJoint> joints(rig::bento().begin(), rig::bento().end());
    std::erase_if(joints, [](const rig::BentoJoint& joint) { return joint.kind == rig::Kind::attachment; });
    return joints;
}

const rig::BentoJoint& joint_named(std::string_view name) {
    return rig::bento()[rig::find_joint(name).value()];
}

TEST(Skeleton, TheToleranceLiesBetweenItsAsymmetryAndItsClosestDistinctPair) {
    const std::vector<rig::BentoJoint> joints = bones_and_volumes();
    EXPECT_EQ(joints.size(), 159);

    std::size_t coincident_pairs = 0;
    std::set<std::string_view> coincident;
    double closest = 1;
    double asymmetry = 0;
    for (std::size_t a = 0; a < joints.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const double distance = glm::distance(joints[a].position, joints[b].position);
            if (distance > 1e-9) {
                closest = std::min(closest, distance);
                continue;
            }
            ++coincident_pairs;
            coincident.insert({joints[a].name, joints[b].name});
        }
        for (const auto& [left, right] : {std::pair("Left", "Right"), {"LEFT", "RIGHT"}, {"L_", "R_"}}) {
            std::string other(joints[a].name);
            const std::size_t at = other.find(left);
            if (at == std::string::npos) continue;
            const DVec3 opposite = joint_named(other.replace(at, std::string_view(left).size(), right)).position;
            asymmetry = std::max(asymmetry, glm::distance(joints[a].position * DVec3(1, -1, 1), opposite));
        }
    }
    EXPECT_EQ(coincident_pairs, 26);
    EXPECT_EQ(coincident.size(), 27);
    EXPECT_NEAR(closest, 0.00781, 0.000005);
    EXPECT_NEAR(asymmetry, 0.002, 0.000005);
    EXPECT_GT(rig::joint_tolerance, asymmetry);
    EXPECT_LT(rig::joint_tolerance, closest);

    for (Index joint = 0; joint < joints.size(); ++joint)
        EXPECT_EQ(rig::agreement_of(joint, joints[joint].position),
                  coincident.contains(joints[joint].name) ? rig::Agreement::unproven : rig::Agreement::agrees);
}

TEST(Skeleton, NamesAreCaseSensitiveAndHaveAliases) {
    EXPECT_EQ(joint_named("chest").name, "mChest");
    EXPECT_EQ(joint_named("CHEST").kind, rig::Kind::volume);
    EXPECT_EQ(joint_named("Chest").kind, rig::Kind::attachment);
    EXPECT_EQ(joint_named("avatar_mWing4Left").name, "mWing4Left");
    EXPECT_EQ(joint_named("Left_Ring_Finger").name, "Left Ring Finger");
    EXPECT_FALSE(rig::find_joint("mpelvis"));
}

TEST(Skeleton, AVolumesFrameHasItsRotationAndScale) {
    // As real fitted meshes carry it.
    const DMat4 expected(11.0030, 0, 0.9278, 0, 0, 7.6923, 0, 0, -1.5464, 0, 6.6018, 0, 1.5336, 0, -7.8887, 1);
    const DMat4 found = rig::bento_skin().joints[rig::find_joint("BELLY").value()].inverse_bind;
    for (int i = 0; i < 16; ++i) EXPECT_NEAR(found[i / 4][i % 4], expected[i / 4][i % 4], 1e-4) << i;
}

TEST(Skeleton, ThePolicyPublishesItWithTheRigLimits) {
    const JsonDocument policy = parse_json(to_json(Policy())).value();
    EXPECT_EQ(policy.root["limits"]["influences"].number(), 4);
    EXPECT_EQ(policy.root["limits"]["jointsPerMesh"].number(), 110);
    EXPECT_EQ(policy.root["rig"]["jointTolerance"].number(), 0.005);
    const std::vector<JsonView> joints = policy.root["rig"]["skeleton"].items();
    ASSERT_EQ(joints.size(), 206);
    EXPECT_EQ(joints[rig::find_joint("mWristLeft").value()].copy().compact(),
              R"({"name":"mWristLeft","kind":"bone","parent":"mElbowLeft","position":[-0.036,0.617,1.521],)"
              R"("aliases":["lHand","avatar_mWristLeft"]})");
}

}  // namespace
}  // namespace meshsmith::testing
