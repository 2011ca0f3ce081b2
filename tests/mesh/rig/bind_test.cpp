#include <glm/ext/matrix_transform.hpp>

#include "mesh/gate/gate.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/skeleton.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr DVec3 up(0, 0, 1);

struct Admission {
    Bytes file;
    Verdict verdict;
    gate::Glb glb;
    JsonDocument rig;

    [[nodiscard]] std::string outcome() const { return std::string(rig.root["outcome"].text().value_or("")); }
    [[nodiscard]] const Joint& joint(std::string_view name) const {
        return glb.model.skin.value().joints[rig::find_joint(name).value()];
    }
    /// Of the vertices as they rest when worn, in the avatar's axes.
    [[nodiscard]] DBox worn() const {
        Model model = glb.model;
        model.skin.value().to_model = DMat4(1);
        return bounds_of(at_rest(model));
    }
};

Admission admit(const GlbBuilder& builder, Rig mode = Rig::check) {
    Admission result{.file = builder.glb()};
    result.glb = gate::admit_glb(result.file, {.rig = mode}, {}, result.verdict).value();
    result.rig = parse_json(write_fields(result.glb.rig.report).compact()).value();
    return result;
}

std::vector<TestJoint> with_moved(std::vector<TestJoint> joints, std::string_view name, const DVec3& by) {
    std::ranges::find(joints, name, &TestJoint::name)->position += by;
    return joints;
}

void expect_near(const DVec3& found, const DVec3& expected) {
    EXPECT_LT(glm::distance(found, expected), 1e-5) << found.x << " " << found.y << " " << found.z;
}

TEST(Rig, ABentoBodyAgreesWhicheverWayItFaces) {
    for (int turns = 0; turns < 4; ++turns) {
        const Admission body = admit(rigged(bento_body(), {.placement = rotation(-90 * turns, up)}));
        ASSERT_THAT(codes(body.verdict.refusals), IsEmpty());
        EXPECT_THAT(codes(body.verdict.warnings), IsEmpty());
        EXPECT_EQ(body.outcome(), "agrees");
        EXPECT_EQ(body.rig.root["quarterTurns"].number(), turns);
        EXPECT_EQ(body.rig.root["overrides"].number(), 0);
        // The toes' boxes reach farthest forward; turned wrongly, a wrist's would, at 0.6 m.
        EXPECT_NEAR(body.worn().high.x, 0.25, 0.03);
    }
}

TEST(Rig, EveryUsedJointWithoutABentoNameIsListedAndUnusedOnesAreNot) {
    std::vector<TestJoint> joints = bento_body();
    for (int i = 0; i < 130; ++i) joints.push_back({concat("Strand", i), "mHead", {0, 0, 1.8}});
    const Surface weighted = flesh(joints);
    joints.push_back({"Control", "", {1, 1, 1}});
    GlbBuilder builder = armature(joints);
    add_skinned(builder, weighted);
    const Findings refusals = admit(builder).verdict.refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("unknown_joint"));
    for (int i = 0; i < 130; ++i) EXPECT_THAT(refusals[0].details, Contains(concat("\"Strand", i, "\"")));
    EXPECT_EQ(refusals[0].details.size(), 130);
    EXPECT_LT(refusals[0].message.size(), 120);
    EXPECT_THAT(refusals[0].remedy, HasSubstr("--rig retarget"));

    builder = armature(joints);
    add_skinned(builder, flesh(bento_body()));
    EXPECT_EQ(admit(builder).rig.root["joints"].items().size(), bento_body().size());
}

TEST(Rig, AliasesResolveToCanonicalNames) {
    std::vector<TestJoint> joints = bento_joints({"hip", "lShldr", "avatar_mKneeRight"});
    const Admission body = admit(rigged(joints));
    std::vector<std::string_view> names;
    for (const JsonView& joint : body.rig.root["joints"].items()) names.push_back(joint["name"].text().value());
    EXPECT_THAT(names, UnorderedElementsAre("mPelvis", "mShoulderLeft", "mKneeRight"));
}

TEST(Rig, AJointIsComparedAtFiveMillimetres) {
    EXPECT_EQ(admit(rigged(with_moved(bento_body(), "mElbowLeft", {0.0049, 0, 0}))).outcome(), "agrees");
    const Findings refusals = admit(rigged(with_moved(bento_body(), "mElbowLeft", {0.0051, 0, 0}))).verdict.refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("joint_misplaced"));
    EXPECT_THAT(refusals[0].message, HasSubstr("\"mElbowLeft\", by 5.1 mm"));
    EXPECT_THAT(refusals[0].remedy, HasSubstr("--rig keep-proportions"));
    EXPECT_EQ(refusals[0].found, Figure(0.0051));
}

TEST(Rig, AMirroredRigIsRefusedAtAnyProportions) {
    const std::vector<TestJoint> arms = bento_joints({"mChest", "mShoulderLeft", "mElbowLeft", "mShoulderRight"});
    for (std::vector<TestJoint> joints : {bento_body(), arms}) {
        for (TestJoint& joint : joints) joint.position.y *= -1;
        for (const Rig mode : {Rig::check, Rig::keep_proportions}) {
            const Findings refusals = admit(rigged(joints), mode).verdict.refusals;
            ASSERT_THAT(codes(refusals), ElementsAre("rig_mirrored"));
            EXPECT_THAT(refusals[0].details, Contains("\"mElbowLeft\" 824 mm"));
        }
    }
    const RigStyle small_and_mirrored{.placement = rotation(90, up) * glm::scale(DMat4(1), {0.7, -0.6, 0.8})};
    EXPECT_THAT(codes(admit(rigged(bento_body(), small_and_mirrored), Rig::keep_proportions).verdict.refusals),
                ElementsAre("rig_mirrored"));
}

TEST(Rig, OnCoincidentJointsAloneItIsUnproven) {
    const Admission belt = admit(rigged(bento_joints({"mPelvis", "mTorso", "mChest"})));
    EXPECT_TRUE(belt.verdict.accepted());
    EXPECT_EQ(belt.outcome(), "unproven");
    EXPECT_THAT(codes(belt.verdict.warnings), ElementsAre("rig_unproven"));
    EXPECT_EQ(admit(rigged(bento_joints({"mPelvis", "mTorso", "mNeck"}))).outcome(), "agrees");
    // A joint that has a twin can still be seen to be in the wrong place.
    EXPECT_FALSE(admit(rigged(with_moved(bento_joints({"mPelvis"}), "mPelvis", {0, 0, 0.1}))).verdict.accepted());
}

TEST(Rig, WhereUsedJointsCannotTellTheFacingUnusedOnesDoOrElseTheFixedMapHolds) {
    const RigStyle sideways{.placement = rotation(-90, up)};
    const std::vector<TestJoint> pelvis = bento_joints({"mPelvis"});
    EXPECT_EQ(admit(rigged(pelvis, sideways)).rig.root["quarterTurns"].number(), 0);
    GlbBuilder skirt = armature(bento_body(), sideways);
    add_skinned(skirt, flesh(pelvis, sideways));
    EXPECT_EQ(admit(skirt).rig.root["quarterTurns"].number(), 1);
}

TEST(Rig, KeptProportionsOverrideOnlyWhatHasMovedFromItsParent) {
    std::vector<TestJoint> joints = with_moved(bento_body(), "mHead", {0, 0, 0.1});
    for (TestJoint& joint : joints) joint.position.z += 0.2;
    const Admission tall = admit(rigged(joints, {.placement = rotation(90, up)}), Rig::keep_proportions);
    ASSERT_TRUE(tall.verdict.accepted());
    EXPECT_EQ(tall.outcome(), "disagrees");
    std::vector<std::string> overridden;
    for (const Joint& joint : tall.glb.model.skin.value().joints)
        if (joint.overridden) overridden.push_back(joint.name);
    EXPECT_THAT(overridden, ElementsAre("mPelvis", "mHead"));
    expect_near(origin_of(tall.joint("mHead").rest), {-0.025, 0, 1.983});
    EXPECT_EQ(tall.rig.root["pelvisOffset"].number(), 0.2);
    EXPECT_THAT(codes(tall.verdict.warnings), ElementsAre("joints_overridden"));
}

TEST(Rig, KeptProportionsWarnOfABodyThatCannotBeMeant) {
    const auto warnings = [](const DMat4& placement) {
        return codes(admit(rigged(bento_body(), {.placement = placement}), Rig::keep_proportions).verdict.warnings);
    };
    EXPECT_THAT(warnings(glm::scale(DMat4(1), DVec3(0.3))), ElementsAre("joints_overridden"));
    EXPECT_THAT(warnings(glm::scale(DMat4(1), DVec3(100))), Contains("size_doubtful"));
    EXPECT_THAT(warnings(rotation(90, {0, 1, 0}) * translation({0, 0, -1})), Contains("joint_misplaced"));
    EXPECT_THAT(warnings(translation({0, 1, 0})), Contains("joint_misplaced"));
}

TEST(Rig, AKnownFamilyIsNamedInPlaceOfItsJoints) {
    const std::vector<TestJoint> joints{{"mixamorig:Hips", "", {0, 0, 1}},
                                        {"mixamorig:LeftUpLeg", "mixamorig:Hips", {0, 0.1, 0.9}}};
    GlbBuilder builder = armature(joints);
    add_skinned(builder, flesh(joints));
    const Findings refusals = admit(builder).verdict.refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("unknown_joint"));
    EXPECT_THAT(refusals[0].message, HasSubstr("This is a Mixamo rig"));
    EXPECT_THAT(refusals[0].message, Not(HasSubstr("Hips")));
}

TEST(Rig, ATinyBodysMissingSpineJointsStayInsideIt) {
    const Admission tiny =
        admit(rigged(bento_body(), {.placement = glm::scale(DMat4(1), DVec3(0.1))}), Rig::keep_proportions);
    expect_near(origin_of(tiny.joint("mSpine1").rest), {0, 0, 0.1151});
    expect_near(origin_of(tiny.joint("mChest").rest), {-0.0015, 0, 0.1356});
}

// With the left arm turned forward, its wrist is 0.453 m ahead of the shoulder, and no longer the leftmost.
RigStyle reaching() {
    return {.stored_pose = {{"mShoulderLeft", rotation(-90, up)}}};
}

TEST(Rig, APoseLeftOnASoundRigIsSetAside) {
    const Admission body = admit(rigged(bento_body(), reaching()));
    EXPECT_EQ(body.outcome(), "agrees");
    EXPECT_THAT(codes(body.verdict.warnings), ElementsAre("pose_differs"));
    EXPECT_NEAR(body.worn().high.y, 0.617 + 0.03, 1e-5);

    // A glTF client is given that pose too, in the same box, although the rig faces sideways.
    RigStyle sideways = reaching();
    sideways.placement = rotation(-90, up);
    const Conversion conversion = converted(rigged(bento_body(), sideways).glb(), {.collision = Collision::box});
    ASSERT_EQ(conversion.renditions.back().file, "bento.glb");
    expect_near(
        converted(conversion.renditions.back().bytes, {.collision = Collision::box, .rig = Rig::rest_pose}).box.extent,
        conversion.box.extent);
}

/// A belt whose matrix for BELLY undoes that volume's scale, although its node has none. glTF draws it 2.3 m wide.
GlbBuilder belt_with_unscaled_volume(const DVec3& bound_away) {
    const std::vector<TestJoint> joints = bento_joints({"BELLY"});
    GlbBuilder builder = armature(joints, {.arbitrary_frames = false});
    const DMat4 matrix =
        glm::scale(DMat4(1), {7.7, 6.6, 11}) * translation(-gltf_from_region(joints[0].position + bound_away));
    std::ranges::copy(bytes_of(std::vector{glm::mat4(matrix)}), builder.binary.begin());
    Surface belt = box({-0.15, 1.14, -0.1}, {0.15, 1.24, 0.1});
    belt.influences.assign(belt.positions.size(), {.slots = {Influence{0, 1}}});
    add_skinned(builder, belt);
    return builder;
}

TEST(Rig, AMeshIsNeverWornAtManyTimesItsModelledSize) {
    const Admission belt = admit(belt_with_unscaled_volume({0, 0, 0}));
    ASSERT_THAT(codes(belt.verdict.refusals), IsEmpty());
    expect_near(belt.worn().extent(), {0.2, 0.3, 0.1});
    EXPECT_THAT(codes(admit(belt_with_unscaled_volume({0, 0, 0}), Rig::keep_proportions).verdict.refusals),
                ElementsAre("skin_distorted"));
    EXPECT_THAT(codes(admit(belt_with_unscaled_volume({0, 0, 0.03})).verdict.refusals), ElementsAre("skin_distorted"));
}

TEST(Rig, AMisplacedRigIsGivenTheOneModeThatSuitsIt) {
    std::vector<TestJoint> hanging = with_moved(bento_body(), "mWristLeft", {0, -0.13, -0.32});
    const Findings refusals = admit(rigged(with_moved(hanging, "mElbowLeft", {0, -0.07, -0.18}))).verdict.refusals;
    EXPECT_TRUE(refusals.at(0).fixes == (std::vector<Fix>{{"rig", "retarget"}}));
}

TEST(Rig, AModeThatFindsNoSkinSaysSo) {
    const Bytes glb = glb_of(lopsided_tetrahedron());
    EXPECT_THAT(codes(check(glb).warnings), IsEmpty());
    for (const Rig mode : {Rig::keep_proportions, Rig::retarget})
        EXPECT_THAT(codes(check(glb, {.rig = mode}).warnings), ElementsAre("nothing_rigged"));
}

TEST(Rig, StaticConvertsTheStoredPoseOfAnySkeleton) {
    std::vector<TestJoint> joints = bento_body();
    joints.push_back({"Antenna", "mHead", {0, 0, 1.9}});
    const Conversion statue = converted(rigged(joints, reaching()).glb(), {.rig = Rig::rest_pose});
    EXPECT_NEAR(statue.box.center.x + statue.box.extent.x / 2, -0.036 + 0.453 + 0.03, 1e-5);
    EXPECT_LT(statue.box.center.y + statue.box.extent.y / 2, 0.25);
    EXPECT_FALSE(parse_json(statue.manifest).value().root["rig"].exists());
}

TEST(Rig, SkinsWithSpacesOfTheirOwnAndRigidMeshesUnderBonesJoinOneRig) {
    GlbBuilder builder = rigged(bento_joints({"mPelvis", "mHead", "mWristLeft"}), {.arbitrary_frames = false});
    // In centimetres about the wrist, under a node whose transform glTF ignores.
    Surface glove = box({0, 0, 0}, {40, 1, 1});
    glove.influences.assign(glove.positions.size(), {.slots = {Influence{0, 1}}});
    const std::size_t node = add_skinned(builder, glove, "Glove");
    builder.document["nodes"].at(node)["skin"] = 1;
    builder.document["nodes"].at(node)["translation"] = json("[5, 5, 5]");
    const std::vector matrices{glm::scale(glm::mat4(1), Vec3(0.01F))};
    builder.document["skins"].push_back(Json::object(
        {{"joints", Json::array({2})},
         {"inverseBindMatrices",
          builder.add_accessor(bytes_of(matrices), json(R"({"componentType": 5126, "type": "MAT4", "count": 1})"))}}));
    const std::size_t hat = builder.add(box({0, 0, 0}, {0.1F, 0.3F, 0.1F}), "Hat", {}, false);
    builder.document["nodes"].at(hat)["translation"] = json("[0, 0.2, 0]");
    builder.document["nodes"].at(1)["children"].push_back(hat);

    const Admission body = admit(builder);
    ASSERT_THAT(codes(body.verdict.refusals), IsEmpty());
    EXPECT_THAT(codes(body.verdict.warnings), IsEmpty());
    expect_near(body.worn().high, {0.075, 0.617 + 0.4, 1.683 + 0.5});
    const Surface& surface = *authored_surfaces(body.glb.model, 0).front();
    const auto joint_at_most = [&](int axis) {
        const auto vertex = std::ranges::max_element(surface.positions, {}, [&](const Vec3& p) { return p[axis]; });
        return rig::bento()[surface.influences[vertex - surface.positions.begin()].slots[0].joint].name;
    };
    EXPECT_EQ(joint_at_most(1), "mWristLeft");
    EXPECT_EQ(joint_at_most(2), "mHead");
}

Admission with_weights(std::vector<Influence> weights, Rig mode = Rig::check) {
    Surface surface = flesh(bento_body());
    surface.influences.front() = {};
    std::ranges::copy(weights, surface.influences.front().slots.begin());
    GlbBuilder builder = armature(bento_body());
    add_skinned(builder, surface);
    return admit(builder, mode);
}

TEST(Rig, FlawedWeightsAreWarningsAndImpossibleOnesRefusals) {
    const Admission heavy = with_weights({{1, 0.5}, {3, 1.5}});
    EXPECT_THAT(codes(heavy.verdict.warnings), ElementsAre("unnormalised_weights"));
    EXPECT_THAT(authored_surfaces(heavy.glb.model, 0).front()->influences,
                Contains(Influences{.slots = {Influence{rig::find_joint("mChest").value(), 0.75},
                                              Influence{rig::find_joint("mTorso").value(), 0.25}}}));
    EXPECT_THAT(codes(with_weights({}).verdict.warnings), ElementsAre("unweighted_vertices"));
    EXPECT_THAT(codes(with_weights({{99, 1}}).verdict.refusals), ElementsAre("invalid_skin"));
    EXPECT_THAT(codes(with_weights({{0, NAN}}).verdict.refusals), ElementsAre("invalid_skin"));

    const std::vector<Influence> six{{0, 0.1F}, {1, 0.1F}, {2, 0.1F}, {3, 0.1F}, {4, 0.1F}, {5, 0.5F}};
    const Findings refusals = with_weights(six).verdict.refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("too_many_influences"));
    EXPECT_EQ(refusals[0].found, Figure(6.0));
    EXPECT_EQ(refusals[0].limit, Figure(4.0));
    EXPECT_TRUE(with_weights(six, Rig::rest_pose).verdict.accepted());
}

TEST(Rig, AFlatInverseBindMatrixIsRefusedOnlyIfItsJointIsUsed) {
    for (const bool used : {false, true}) {
        GlbBuilder builder = armature(bento_joints({"mNeck", "mHead"}));
        std::fill_n(builder.binary.begin() + sizeof(glm::mat4), sizeof(glm::mat4), 0);
        add_skinned(builder, flesh(used ? bento_joints({"mNeck", "mHead"}) : bento_joints({"mNeck"})));
        EXPECT_EQ(codes(admit(builder).verdict.refusals), std::vector<std::string>(used ? 1 : 0, "invalid_skin"));
    }
}

TEST(Rig, TwoJointsThatAreOneOfBentosMustCoincide) {
    std::vector<TestJoint> joints = bento_joints({"mHead", "head"});
    EXPECT_TRUE(admit(rigged(joints), Rig::keep_proportions).verdict.accepted());
    EXPECT_THAT(codes(admit(rigged(with_moved(joints, "head", {0, 0, 0.1})), Rig::keep_proportions).verdict.refusals),
                ElementsAre("joint_conflict"));
}

TEST(Rig, ABrokenAnimationIsAWarning) {
    GlbBuilder builder = rigged(bento_body());
    const std::size_t times =
        builder.add_accessor(Bytes(8), json(R"({"componentType": 5126, "type": "SCALAR", "count": 900})"));
    builder.document["animations"].push_back(
        Json::object({{"samplers", Json::array({Json::object({{"input", times}, {"output", 999}})})},
                      {"channels", json(R"([{"sampler": 0, "target": {"node": 999, "path": "rotation"}}])")}}));
    const Verdict verdict = admit(builder).verdict;
    EXPECT_TRUE(verdict.accepted());
    EXPECT_THAT(codes(verdict.warnings), UnorderedElementsAre("animation_flawed", "animation_ignored"));
}

TEST(Rig, TheCommandTakesAModeAndRecordsIt) {
    const Scratch scratch;
    const std::string file = scratch.write("tall.glb", rigged(with_moved(bento_body(), "mHead", {0, 0, 0.1})).glb());
    EXPECT_EQ(run_meshsmith({"check", file}).status, 1);
    EXPECT_EQ(run_meshsmith({"check", file, "--rig", "guess"}).status, 2);
    const std::string map = scratch.write("map.json", bytes_of(std::string_view(R"({"a": "mHead"})")));
    EXPECT_EQ(run_meshsmith({"check", file, "--rig-map", map}).status, 2);
    EXPECT_EQ(run_meshsmith({"check", file, "--rig", "retarget", "--rig-map", file}).status, 2);

    const Exit exit =
        run_meshsmith({"convert", file, "-o", scratch.path("out"), "--rig", "keep-proportions", "--json"});
    const JsonDocument manifest = parse_json(exit.out).value();
    EXPECT_EQ(manifest.root["options"]["rig"].text(), "keep-proportions");
    EXPECT_EQ(manifest.root["rig"]["overrides"].number(), 1);
}

TEST(Corpus, ForeignRigsAreRefusedByNameAndConvertAsStatues) {
    const std::vector<std::string> files = corpus_files("rigged", ".glb");
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (const std::string& file : files) {
        const Bytes glb = read_bytes(file);
        EXPECT_EQ(std::ranges::contains(codes(check(glb).refusals), "unknown_joint"), !file.contains("/sl-")) << file;
        for (const Finding& refusal : check(glb, {.rig = Rig::rest_pose}).refusals)
            EXPECT_EQ(refusal.code, Code::extension_not_allowed) << file;
    }
}

}  // namespace
}  // namespace meshsmith::testing
