#include "mesh/fitting/garment.hpp"

#include <numbers>
#include <set>

#include <glm/ext/matrix_transform.hpp>

#include "base/parallel.hpp"
#include "mesh/fitting/influences.hpp"
#include "mesh/fitting/poses.hpp"
#include "mesh/fitting/shell.hpp"
#include "mesh/gate/gate.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/skeleton.hpp"
#include "support/programs.hpp"
#include "support/shapes.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

// Fixtures are in glTF's axes: X is the avatar's left, Y is up, and Z is forward.

/// An upright tube, whose radius changes evenly from its bottom to its top.
Surface tube(float x, Vec2 heights, Vec2 radii) {
    return sheet(24, 24, [=](Vec2 uv) {
        const float angle = 2 * std::numbers::pi_v<float> * (uv.x < 1 ? uv.x : 0);
        const float radius = glm::mix(radii.x, radii.y, uv.y);
        return Vec3(x + radius * std::sin(angle), glm::mix(heights.x, heights.y, uv.y), radius * std::cos(angle));
    });
}

std::vector<TestJoint> lower_body_joints() {
    return bento_joints({"mPelvis", "PELVIS", "mHipLeft", "mKneeLeft", "mHipRight", "mKneeRight"});
}

/// Gives a leg to its knee, then its hip, and at the top to PELVIS.
Surface weighted_leg(float x, Index hip) {
    Surface leg = tube(x, {0.1, 1.02}, {0.07, 0.07});
    for (const Vec3& position : leg.positions) {
        const float knee = glm::smoothstep(0.6F, 0.45F, position.y);
        const float top = glm::smoothstep(0.9F, 1.02F, position.y);
        std::array<Influence, 3> weights{{{hip + 1, knee}, {hip, 1 - knee - top}, {1, top}}};
        leg.influences.push_back(heaviest(weights, 4).kept);
    }
    return leg;
}

/// Two legs with 2 cm between them, under a trunk.
Bytes lower_body(double knee_rise = 0) {
    Surface whole = tube(0, {1.02, 1.3}, {0.15, 0.15});
    whole.influences.assign(whole.positions.size(), {.slots = {Influence{1, 1}}});
    append(whole, weighted_leg(0.08F, 2));
    append(whole, weighted_leg(-0.08F, 4));
    std::vector<TestJoint> joints = lower_body_joints();
    joints.back().position.z += knee_rise;
    GlbBuilder builder = armature(joints);
    add_skinned(builder, whole);
    return builder.glb();
}

Surface flared_skirt() {
    return tube(0, {0.5, 1.15}, {0.3, 0.155});
}

/// A fitted garment, as the gate's default check reads its GLB.
struct Dressed {
    fitting::FittedGarment fitted;
    fitting::Shell shell;
    Skin skin;

    [[nodiscard]] fitting::Shell posed(std::string_view name) const {
        const std::vector<fitting::TestPose> poses = fitting::test_poses();
        return skinned_shell(shell, moves_in(*std::ranges::find(poses, name, &fitting::TestPose::name), skin));
    }

    [[nodiscard]] float weight(std::size_t vertex, std::string_view joint) const {
        float sum = 0;
        for (const Influence& one : shell.influences[vertex])
            sum += skin.joints[one.joint].name.contains(joint) ? one.weight : 0;
        return sum;
    }

    [[nodiscard]] const rig::PoseReport& report_on(std::string_view pose) const {
        return *std::ranges::find(fitted.report.poses, pose, &rig::PoseReport::pose);
    }
};

Dressed dress(ByteView garment, ByteView body = lower_body(), const Policy& policy = {}) {
    Dressed dressed{.fitted = fitting::fit_garment(garment, body, policy).value()};
    Verdict verdict;
    const gate::Glb glb = gate::admit_glb(dressed.fitted.glb, {}, {}, verdict).value();
    EXPECT_THAT(codes(verdict.refusals), IsEmpty());
    dressed.shell = fitting::shell_of(glb.model);
    dressed.skin = glb.model.skin.value();
    return dressed;
}

float most_stretch(const Dressed& dressed, std::string_view pose) {
    const fitting::Shell posed = dressed.posed(pose);
    float most = 0;
    for (const Triangle& triangle : posed.triangles)
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const auto length = [&](const fitting::Shell& shell) {
                return glm::distance(shell.positions[triangle[corner]], shell.positions[triangle[(corner + 1) % 3]]);
            };
            most = std::max(most, length(posed) / length(dressed.shell));
        }
    return most;
}

TEST(Fitting, AStockingTakesItsOwnLegsWeightsEvenWhereTheOtherLegIsNearer) {
    // On the inner side it is 11 mm from its own leg and 9 mm from the other.
    const Dressed stocking = dress(glb_of(tube(0.08F, {0.2, 0.85}, {0.081, 0.081})));
    EXPECT_EQ(stocking.fitted.report.filled, 0);
    for (std::size_t vertex = 0; vertex < stocking.shell.positions.size(); ++vertex) {
        EXPECT_EQ(stocking.weight(vertex, "Right"), 0);
        EXPECT_NEAR(stocking.weight(vertex, "mKneeLeft"),
                    glm::smoothstep(0.6F, 0.45F, stocking.shell.positions[vertex].z), 0.05);
    }
}

TEST(Fitting, AGarmentMayBeModelledOnTheBoundShapeOrOnTheRestingOne) {
    // The leg rests 5% thicker than it was bound, so each stocking lies outside both of its shapes.
    const std::vector<TestJoint> joints = bento_joints({"mPelvis", "mHipLeft"});
    const DVec3 hip = joints[1].position;
    GlbBuilder builder = armature(joints, {.stored_pose = {{"mHipLeft", glm::scale(DMat4(1), {1.05, 1, 1})}}});
    Surface leg = tube(static_cast<float>(hip.y), {0.5, 1}, {0.07, 0.07});
    leg.influences.assign(leg.positions.size(), {.slots = {Influence{1, 1}}});
    Surface trunk = tube(0, {1.1, 1.3}, {0.15, 0.15});
    trunk.influences.assign(trunk.positions.size(), {.slots = {Influence{0, 1}}});
    append(leg, trunk);
    add_skinned(builder, leg);
    for (const bool is_on_resting_shape : {false, true}) {
        Surface stocking = tube(static_cast<float>(hip.y), {0.6, 0.9}, {0.078, 0.078});
        for (Vec3& position : stocking.positions)
            if (is_on_resting_shape) position.z = static_cast<float>(hip.x + 1.05 * (position.z - hip.x));
        const fitting::Shell worn = dress(glb_of(stocking), builder.glb()).posed("rest");
        EXPECT_NEAR(bounds_of(worn.positions).extent().x, 2 * 0.078 * 1.05, 1e-4) << is_on_resting_shape;
    }
}

TEST(Fitting, ASkirtFollowsBothLegsWithoutTearingBetweenThem) {
    const Dressed skirt = dress(glb_of(flared_skirt()));
    // With the nearest skin's weights, the edges down the middle would stretch more than five times.
    EXPECT_LT(most_stretch(skirt, "walk"), 1.8);
    const auto farthest = [&](const Vec3& direction) {
        return static_cast<std::size_t>(
            std::ranges::max_element(skirt.shell.positions, {}, [&](const Vec3& p) { return glm::dot(p, direction); }) -
            skirt.shell.positions.begin());
    };
    const std::size_t front = farthest({1, 0, 0});
    EXPECT_NEAR(skirt.weight(front, "Left"), skirt.weight(front, "Right"), 0.1);
    const std::size_t left = farthest({0, 1, 0});
    EXPECT_GT(skirt.weight(left, "Left"), 1.5 * skirt.weight(left, "Right"));
    EXPECT_GT(skirt.weight(farthest({0, 0, 1}), "PELVIS"), 0.99);
    EXPECT_EQ(ask_oracle("gltf", {skirt.fitted.glb}).root.copy().compact(), "[[]]");
}

TEST(Fitting, ALooseTrouserLegDoesNotStickToTheLegBesideIt) {
    // Its inner side touches the right leg, which faces the other way.
    const Dressed leg = dress(glb_of(tube(0.11F, {0.2, 0.85}, {0.118, 0.118})));
    for (std::size_t vertex = 0; vertex < leg.shell.positions.size(); ++vertex)
        EXPECT_LT(leg.weight(vertex, "Right"), 0.01);
}

TEST(Fitting, ALiningAndAButtonMoveWithTheirCloth) {
    Surface lining = tube(0, {0.5, 1.15}, {0.296, 0.151});
    for (Triangle& triangle : lining.triangles) std::swap(triangle[1], triangle[2]);
    const Dressed skirt = dress(glb_of(joined({flared_skirt(), lining, box({0.29, 0.52, 0}, {0.3, 0.53, 0.01})})));
    const fitting::Shell walking = skirt.posed("walk");
    const std::vector<Vec3>& rest = skirt.shell.positions;
    for (std::size_t one = 0; one < rest.size(); ++one)
        for (std::size_t other = 0; other < one; ++other)
            if (glm::distance(rest[one], rest[other]) < 0.015) {
                EXPECT_LT(glm::distance(walking.positions[one], walking.positions[other]), 0.025);
            }
}

TEST(Fitting, NodesKeepTheirPlacesAndATurnedGarmentIsRecognised) {
    // One mesh is shown on each leg, by nodes under a root that makes the pair face +X.
    GlbBuilder builder;
    const std::size_t mesh = builder.add_mesh({builder.primitive(tube(0, {0.4, 1.7}, {0.15, 0.15}))});
    Json children;
    for (const double x : {0.08, -0.08})
        children.push_back(builder.add_node(
            Json::object({{"mesh", mesh}, {"translation", DVec3(x, 0, 0)}, {"scale", DVec3(0.5)}}), false));
    builder.add_node(Json::object({{"children", children}, {"rotation", json("[0, 0.70710678, 0, 0.70710678]")}}));
    const Dressed pair = dress(builder.glb());
    EXPECT_THAT(codes(check(pair.fitted.glb).warnings), Not(Contains("attribute_ignored")));
    const fitting::Shell worn = pair.posed("rest");
    EXPECT_NEAR(bounds_of(worn.positions).high.y, 0.155, 1e-4);
    EXPECT_NEAR(bounds_of(worn.positions).high.z, 0.85, 1e-4);
    for (std::size_t vertex = 0; vertex < worn.positions.size(); ++vertex)
        EXPECT_NEAR(pair.weight(vertex, worn.positions[vertex].y > 0 ? "Left" : "Right"), 1, 1e-4);
}

TEST(Fitting, ReportsSkinThatComesThroughAndNotSkinBesideAHem) {
    Surface stocking = tube(0.08F, {0.2, 0.85}, {0.075, 0.075});
    EXPECT_EQ(dress(glb_of(stocking)).report_on("rest").vertices, 0);

    for (Vec3& position : stocking.positions)
        if (position.y > 0.7 && position.y < 0.8 && position.z > 0.05) position.z -= 0.013F;
    const Dressed dented = dress(glb_of(stocking));
    EXPECT_THAT(codes(dented.fitted.warnings), ElementsAre("body_pokes_through"));
    const rig::PokeThrough& resting = dented.report_on("rest").places.at(0);
    EXPECT_EQ(resting.joint, "mHipLeft");
    EXPECT_NEAR(resting.depth, 0.008, 0.002);
    EXPECT_LT(glm::distance(resting.position, DVec3(0.07, 0.08, 0.75)), 0.05);
    // Sitting, the front of the thigh is on top.
    EXPECT_GT(dented.report_on("sit").places.at(0).position.z, 1);
}

TEST(Fitting, SkinThatAnOuterLayerHidesIsNotReported) {
    const Surface sunken = tube(0.08F, {0.4, 0.7}, {0.065, 0.065});
    EXPECT_GT(dress(glb_of(sunken)).report_on("rest").vertices, 0);
    EXPECT_EQ(dress(glb_of(joined({sunken, tube(0, {0.1, 1}, {0.3, 0.3})}))).report_on("rest").vertices, 0);
}

TEST(Fitting, KeepsWithinThePolicysJointsAndInfluences) {
    Policy policy;
    policy.max_joints_per_mesh = 3;
    policy.max_influences = 2;
    std::set<Index> used;
    for (const Influences& influences : dress(glb_of(flared_skirt()), lower_body(), policy).shell.influences) {
        EXPECT_LE(influences.size(), 2);
        for (const Influence& one : influences) used.insert(one.joint);
    }
    EXPECT_EQ(used.size(), 3);
}

TEST(Fitting, DroppingAFifthJointLeavesNoStep) {
    const auto left_knee_weight = [](float lead) {
        const auto named = [](std::string_view name) { return rig::find_joint(name).value(); };
        const Influences kept = fitting::limited({{named("mPelvis"), 0.3F},
                                                  {named("mHipLeft"), 0.2F},
                                                  {named("mHipRight"), 0.2F},
                                                  {named("mKneeLeft"), 0.15F + lead},
                                                  {named("mKneeRight"), 0.15F - lead}},
                                                 4);
        const Influence* knee = std::ranges::find(kept, named("mKneeLeft"), &Influence::joint);
        return knee == kept.end() ? 0 : knee->weight;
    };
    // A plain cut would step from nothing to 0.18.
    EXPECT_EQ(left_knee_weight(-0.0002F), 0);
    EXPECT_LT(left_knee_weight(0.0002F), 0.02);
    EXPECT_GT(left_knee_weight(0.1F), 0.2);
}

TEST(Fitting, ABodysOverridesPassToItsGarment) {
    const Dressed skirt = dress(glb_of(flared_skirt()), lower_body(0.05));
    EXPECT_NEAR(origin_of(skirt.skin.joints[rig::find_joint("mKneeRight").value()].rest).z, 0.585, 1e-5);
}

TEST(Fitting, GivesTheSameBytesOnAnyNumberOfThreads) {
    Bytes alone;
    with_threads(1, [&] { alone = dress(glb_of(flared_skirt())).fitted.glb; });
    EXPECT_EQ(dress(glb_of(flared_skirt())).fitted.glb, alone);
}

TEST(Fitting, RefusesWhatCannotBeFitted) {
    const auto refusals = [](ByteView garment, ByteView body) {
        return codes(fitting::fit_garment(garment, body, {}).error().refusals);
    };
    const Bytes skirt = glb_of(flared_skirt());
    EXPECT_THAT(refusals(skirt, skirt), ElementsAre("body_unusable"));
    EXPECT_THAT(refusals(skirt, rigged({{"Hips", "", {0, 0, 1}}}).glb()), ElementsAre("body_unusable"));
    EXPECT_THAT(refusals(lower_body(), lower_body()), ElementsAre("garment_unusable"));
    EXPECT_THAT(refusals(glb_of(tube(0, {50, 115}, {30, 15})), lower_body()), ElementsAre("garment_unusable"));
    EXPECT_THAT(refusals(glb_of(tube(0, {-0.3, 0.3}, {0.3, 0.155})), lower_body()), ElementsAre("garment_unusable"));
    EXPECT_THAT(codes(check(skirt, {.rig = Rig::fit}).refusals), ElementsAre("invalid_option"));
}

TEST(Fitting, TheCommandWritesAGlbThatPassesTheGate) {
    const Scratch scratch;
    const std::string skirt = scratch.write("skirt.glb", glb_of(flared_skirt()));
    const std::string body = scratch.write("body.glb", lower_body());
    const std::string out = scratch.path("out");
    EXPECT_EQ(run_meshsmith({"convert", skirt, "-o", out, "--rig", "fit"}).status, 2);
    EXPECT_EQ(run_meshsmith({"convert", skirt, "-o", out, "--body", body}).status, 2);
    const Exit exit = run_meshsmith({"convert", skirt, "-o", out, "--rig", "fit", "--body", body});
    ASSERT_EQ(exit.status, 0) << exit.out << exit.err;
    EXPECT_THAT(exit.out, HasSubstr("worn: 1,152 triangles"));
    EXPECT_THAT(exit.out, HasSubstr("as an animated object"));
    EXPECT_EQ(run_meshsmith({"check", out + "/rigged.glb"}).status, 0);
    const JsonDocument manifest = parse_json(text_of(read_bytes(out + "/manifest.json"))).value();
    EXPECT_EQ(manifest.root["rig"]["mode"].text(), "fit");
    EXPECT_EQ(manifest.root["rig"]["fit"]["poses"].items().size(), 6);
}

}  // namespace
}  // namespace meshsmith::testing
