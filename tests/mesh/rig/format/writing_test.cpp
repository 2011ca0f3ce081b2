#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/format/skinning.hpp"
#include "mesh/rig/skeleton.hpp"
#include "support/pictures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr double millimetre = 0.001;
const Options as_rigged{.collision = Collision::box};
const Options own_proportions{.collision = Collision::box, .rig = Rig::keep_proportions};

/// By our reading of the viewer, and by the reference's where there is one.
void expect_skins_alike(ByteView glb, const Conversion& conversion) {
    const Motion source = gltf_motion(glb, true);
    const double gap = worst_gap(source, viewer_motion(parts_of(conversion)));
    EXPECT_LT(gap, millimetre);
    std::cout << "Worst gap: " << gap / millimetre << " mm\n";
    if (const auto reference = reference_motion(conversion)) {
        EXPECT_LT(worst_gap(source, *reference), millimetre);
    }
}

std::vector<TestJoint> taller(std::vector<TestJoint> joints) {
    for (TestJoint& joint : joints) joint.position *= DVec3(1, 1.1, 1.2);
    return joints;
}

/// All 159 bones and collision volumes.
std::vector<TestJoint> whole_skeleton() {
    std::vector<std::string> names;
    for (const rig::BentoJoint& joint : rig::bento())
        if (joint.kind != rig::Kind::attachment) names.emplace_back(joint.name);
    return bento_joints(names);
}

TEST(RiggedMesh, SkinsAsGltfDoesWithArbitraryBoneFramesAndACollisionVolume) {
    for (const double yaw : {0.0, 90.0}) {
        const Bytes glb = rigged(bento_body(), {.placement = rotation(yaw, {0, 0, 1})}).glb();
        const Conversion conversion = converted(glb, as_rigged);
        expect_skins_alike(glb, conversion);
        const slmesh::SkinBlock skin = parts_of(conversion).at(0).skin;
        EXPECT_EQ(skin.joint_names.size(), bento_body().size());
        EXPECT_THAT(skin.joint_names, Contains("BELLY"));
        EXPECT_THAT(skin.overrides, IsEmpty());
    }
}

TEST(RiggedMesh, ConjugationAloneFailsTheSameComparison) {
    // With nodes in the viewer's frames it is right for bones, so the comparison does not fail for some other reason.
    const auto gap_by_conjugation = [](const std::vector<TestJoint>& joints, bool arbitrary_frames) {
        GlbBuilder builder = rigged(joints, {.arbitrary_frames = arbitrary_frames});
        const Bytes glb = builder.glb();
        std::vector<slmesh::Asset> parts = parts_of(converted(glb, as_rigged));
        const DMat4 axis_map({0, 1, 0, 0}, {0, 0, 1, 0}, {1, 0, 0, 0}, {0, 0, 0, 1});
        slmesh::SkinBlock& skin = parts.at(0).skin;
        for (std::size_t place = 0; place < skin.joint_names.size(); ++place) {
            const auto joint = std::ranges::find(joints, skin.joint_names[place], &TestJoint::name) - joints.begin();
            const DMat4 own = load<glm::mat4>(&builder.binary[joint * sizeof(glm::mat4)]);
            skin.inverse_binds[place] = axis_map * own * glm::inverse(axis_map);
        }
        return worst_gap(gltf_motion(glb), viewer_motion(parts));
    };
    std::vector<TestJoint> bones = bento_body();
    std::erase_if(bones, [](const TestJoint& joint) { return joint.name == "BELLY"; });
    EXPECT_LT(gap_by_conjugation(bones, false), millimetre);
    EXPECT_GT(gap_by_conjugation(bones, true), 10 * millimetre);
    EXPECT_GT(gap_by_conjugation(bento_body(), false), 10 * millimetre);
}

TEST(RiggedMesh, OtherProportionsBecomeOverrides) {
    const Bytes glb = rigged(taller(bento_body())).glb();
    const Conversion conversion = converted(glb, own_proportions);
    expect_skins_alike(glb, conversion);
    const slmesh::SkinBlock skin = parts_of(conversion).at(0).skin;
    EXPECT_EQ(skin.overrides.size(), skin.joint_names.size());
    // The viewer allows for all of the longer legs but their 0.088 m from the sole and the hip.
    EXPECT_NEAR(skin.pelvis_offset, 0.2 * 0.088, 1e-5);
    EXPECT_TRUE(skin.lock_scale);
    EXPECT_EQ(parse_json(conversion.manifest)->root["parts"].items().at(0)["joints"].copy().compact(),
              Json(skin.joint_names).compact());
}

TEST(RiggedMesh, EveryLevelHasWeightsAndTheSkinIsInTheFirstFetch) {
    const Conversion conversion = converted(rigged(bento_body()).glb(), as_rigged);
    const slmesh::Asset asset = parts_of(conversion).at(0);
    for (const slmesh::Level& level : asset.levels)
        for (const slmesh::Face& face : level) EXPECT_EQ(face.influences.size(), face.positions.size());
    const auto header = llsd::parse_binary(conversion.renditions[0].bytes).value();
    EXPECT_EQ(header.value["skin"]["offset"].number(), 0);
    EXPECT_LE(static_cast<double>(header.size) + header.value["skin"]["size"].number(), 4096);
}

TEST(RiggedMesh, VerticesThatDifferOnlyInWeightsAreNotWelded) {
    // Two boxes in one place, one on each shoulder, part company in a pose.
    const std::vector<TestJoint> joints =
        bento_joints({"mPelvis", "mTorso", "mChest", "mShoulderLeft", "mShoulderRight"});
    Surface both;
    for (const Index joint : {3, 4}) {
        Surface piece = box({0, 1.4, 0}, {0.1, 1.5, 0.2});
        piece.influences.resize(piece.positions.size(), {.slots = {{{.joint = joint, .weight = 1}}}});
        append(both, piece);
    }
    GlbBuilder builder = armature(joints);
    add_skinned(builder, both);
    expect_skins_alike(builder.glb(), converted(builder.glb(), as_rigged));
}

TEST(RiggedMesh, FourInfluencesAndFaintOnesSurviveOnATinyItem) {
    // A viewer would raise the three faint weights to a thousandth each, and move the vertex by over 1 mm.
    const std::vector<TestJoint> joints =
        bento_joints({"mPelvis", "mHipRight", "mKneeRight", "mAnkleRight", "mShoulderLeft", "mShoulderRight"});
    Surface speck = box({0.2, 1.8, 0}, {0.2002, 1.8003, 0.0004});
    for (std::size_t vertex = 0; vertex < speck.positions.size(); ++vertex) {
        const float other = vertex % 2 == 0 ? 0.2F : 1e-5F;
        speck.influences.push_back({.slots = {{{0, 1 - 3 * other}, {1, other}, {2, other}, {3, other}}}});
    }
    GlbBuilder builder = armature(joints);
    add_skinned(builder, speck);
    const Conversion conversion = converted(builder.glb(), as_rigged);
    expect_skins_alike(builder.glb(), conversion);
    EXPECT_THAT(parts_of(conversion).at(0).skin.joint_names,
                ElementsAre("mPelvis", "mHipRight", "mKneeRight", "mAnkleRight"));
}

TEST(RiggedMesh, ABodyOverTheJointBudgetIsCutIntoPartsThatSkinAlone) {
    for (const auto& [joints, options] :
         {std::pair(whole_skeleton(), as_rigged), std::pair(taller(whole_skeleton()), own_proportions)}) {
        GlbBuilder builder = armature(joints);
        add_skinned(builder, flesh(joints), "Body", builder.add_material("Skin", 0.5));
        const Conversion conversion = converted(builder.glb(), options);
        EXPECT_THAT(codes(conversion.warnings), Contains("rig_split"));
        ASSERT_EQ(conversion.parts, 2);
        EXPECT_EQ(conversion.faces, 2);
        EXPECT_EQ(conversion.levels[high].triangles, 159 * 12);
        for (const slmesh::Asset& part : parts_of(conversion)) EXPECT_LE(part.skin.joint_names.size(), 110);
        expect_skins_alike(builder.glb(), conversion);

        ASSERT_EQ(conversion.looks.size(), 9);
        EXPECT_EQ(conversion.looks[8].material, conversion.looks[0].material);
        EXPECT_EQ(parse_json(conversion.manifest)->root["materials"].items().size(), 1);
    }
}

TEST(RiggedMesh, APolicysBudgetHoldsOrTheTriangleThatBreaksItIsNamed) {
    const Bytes glb = rigged(taller(bento_body())).glb();
    const Conversion conversion = convert(glb, own_proportions, {.max_joints_per_mesh = 12}).value();
    for (const slmesh::Asset& part : parts_of(conversion)) EXPECT_LE(part.skin.joint_names.size(), 12);
    expect_skins_alike(glb, conversion);

    const Findings refusals = check(glb, own_proportions, {.max_joints_per_mesh = 4}).refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("too_many_joints"));
    EXPECT_THAT(refusals[0].message, HasSubstr("mPelvis"));
}

TEST(RiggedMesh, ASplitBodyExportsAndKeepsItsRigOnImport) {
    const Scratch scratch;
    const std::string glb = scratch.write("body.glb", rigged(whole_skeleton()).glb());
    for (const std::string& archive : {scratch.path("body.oar"), scratch.path("body.iar")}) {
        ASSERT_EQ(run_meshsmith({"export", glb, "--collision", "box", "-o", archive}).status, 0);
        const Exit exit = run_meshsmith({"import", archive, "-o", archive + ".glb", "--json"});
        EXPECT_THAT(exit.out, Not(HasSubstr("skin_ignored")));
        const Conversion back = converted(read_bytes(archive + ".glb"), as_rigged);
        EXPECT_EQ(back.levels[high].triangles, 159 * 12);
        EXPECT_THAT(back.linkset.parts.at(0).joints, Not(IsEmpty()));
    }
}

TEST(BentoGlb, ItKeepsTheLookAndSkinsAsTheViewersMeshDoes) {
    const std::vector<TestJoint> joints = taller(bento_body());
    GlbBuilder builder = armature(joints);
    builder.add_image(image::encode_png(chart({8, 8})), "Unused");
    builder.add_image(image::encode_png(chart()));
    builder.document["samplers"] = json(R"([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}])");
    builder.document["textures"] = json(R"([{"source": 1, "sampler": 0}, {"source": 1}])");
    builder.document["materials"] = json(R"([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "normalTexture": {"index": 1, "scale": 0.5}, "occlusionTexture": {"index": 1, "strength": 0.25},
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.75}}}])");
    add_skinned(builder, flesh(joints), "Body", 0);
    const Conversion conversion = converted(builder.glb(), {.collision = Collision::box, .rig = Rig::retarget});
    const JsonDocument manifest = parse_json(conversion.manifest).value();
    EXPECT_EQ(manifest.root["model"]["file"].text(), "bento.glb");
    const Bytes& bento = rendition_with_id(conversion, manifest.root["model"]["id"].text().value());
    EXPECT_EQ(ask_oracle("gltf", {bento}).root.copy().compact(), "[[]]");
    expect_skins_alike(bento, conversion);
    expect_skins_alike(bento, converted(bento, own_proportions));

    const JsonDocument written = json_in(bento);
    const JsonView material = written.root["materials"].items().at(0);
    const auto sampler_of = [&](JsonView map) {
        return written.root["textures"].items().at(*map["index"].whole_number())["sampler"];
    };
    EXPECT_EQ(written.root["images"].items().size(), 1);
    EXPECT_EQ(written.root["samplers"].copy().compact(), R"([{"wrapS":33071,"wrapT":33648,"magFilter":9728}])");
    EXPECT_TRUE(sampler_of(material["pbrMetallicRoughness"]["baseColorTexture"]).exists());
    EXPECT_FALSE(sampler_of(material["normalTexture"]).exists());
    EXPECT_EQ(material["normalTexture"]["scale"].number(), 0.5);
    EXPECT_EQ(material["occlusionTexture"]["strength"].number(), 0.25);
    EXPECT_EQ(material["extensions"]["KHR_materials_transmission"]["transmissionFactor"].number(), 0.75);
}

TEST(Corpus, LindensBodiesSkinAsGltfDoes) {
    std::vector<std::string> files = corpus_files("rigged-bento", ".dae");
    files.append_range(corpus_files("rigged-bento", ".glb"));
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (const std::string& file : files) {
        SCOPED_TRACE(file);
        const Scratch scratch;
        ASSERT_EQ(run_meshsmith({"import", file, "-o", scratch.path("body.glb")}).status, 0);
        const Bytes glb = read_bytes(scratch.path("body.glb"));
        expect_skins_alike(glb, converted(glb, own_proportions));
    }
}

}  // namespace
}  // namespace meshsmith::testing
