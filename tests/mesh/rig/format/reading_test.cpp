#include <glm/ext/matrix_transform.hpp>

#include "mesh/formats/slmesh/writer.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/format/skinning.hpp"
#include "mesh/rig/skeleton.hpp"
#include "meshsmith/assemble.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr double close = 1e-5;

slmesh::Asset body(double height = 1) {
    std::vector<TestJoint> joints = bento_body();
    for (TestJoint& joint : joints) joint.position.z *= height;
    const Options options{.collision = Collision::none, .rig = height == 1 ? Rig::check : Rig::keep_proportions};
    return parts_of(converted(rigged(joints).glb(), options)).at(0);
}

Bytes file_of(const slmesh::Asset& asset) {
    return slmesh::write_asset(
        {.levels = {slmesh::write_level(asset.levels[high], 1)}, .skin = slmesh::write_skin(asset.skin)});
}

Conversion read_back(const slmesh::Asset& asset, Rig rig = Rig::check) {
    return converted(file_of(asset), {.collision = Collision::box, .rig = rig});
}

double gap_of(const slmesh::Asset& asset, const Conversion& conversion) {
    return worst_gap(viewer_motion({&asset, 1}), gltf_motion(conversion.renditions[0].bytes));
}

std::size_t place_of(const slmesh::Asset& asset, std::string_view joint) {
    return std::ranges::find(asset.skin.joint_names, joint) - asset.skin.joint_names.begin();
}

bool is_skinned(ByteView glb) {
    return json_in(glb).root["skins"].exists();
}

TEST(RiggedMeshBack, OverridesSurviveTheRoundTrip) {
    const slmesh::Asset asset = body(1.2);
    const Conversion conversion = read_back(asset);
    const Bytes& glb = conversion.renditions[0].bytes;
    EXPECT_THAT(conversion.warnings, IsEmpty());
    EXPECT_LT(gap_of(asset, conversion), close);
    EXPECT_EQ(ask_oracle("gltf", {glb}).root.copy().compact(), "[[]]");
    const JsonDocument written = json_in(glb);
    const JsonView extras = written.root["skins"].items().at(0)["extras"];
    EXPECT_NEAR(extras["pelvisOffset"].number().value(), asset.skin.pelvis_offset, close);
    EXPECT_EQ(extras["lockScaleIfJointPosition"].boolean(), true);

    const Conversion again = converted(glb, {.collision = Collision::none});
    EXPECT_NEAR(parts_of(again).at(0).skin.pelvis_offset, asset.skin.pelvis_offset, close);
    EXPECT_LT(worst_gap(viewer_motion({&asset, 1}), viewer_motion(parts_of(again))), 1e-4);
    EXPECT_LT(glm::distance(again.box.center, conversion.box.center), close);
    EXPECT_LT(glm::distance(again.box.extent, conversion.box.extent), close);
    EXPECT_THAT(parse_json(inspect(file_of(asset)).value())->root["skin"]["overrides"].copy().compact(),
                HasSubstr("mKneeLeft"));
}

TEST(RiggedMeshBack, AMeshThatIsBoundToAShapedBodyComesBackAsItWas) {
    for (const bool has_offset : {false, true}) {
        slmesh::Asset asset = body();
        const DMat4 yaw = rotation(90, {0, 0, 1});
        asset.skin.bind_shape = yaw * asset.skin.bind_shape;
        for (DMat4& inverse_bind : asset.skin.inverse_binds) inverse_bind *= glm::inverse(yaw);
        DMat4& elbow = asset.skin.inverse_binds[place_of(asset, "mElbowLeft")];
        elbow = glm::scale(translation({0, 0.05, 0}), {1, 0.85, 1}) * elbow;
        if (has_offset) {
            for (const std::string& name : asset.skin.joint_names)
                asset.skin.overrides.push_back(rig::bento()[rig::find_joint(name).value()].offset);
            asset.skin.pelvis_offset = 0.125;
        }
        const std::vector<slmesh::Asset> again =
            parts_of(converted(read_back(asset).renditions[0].bytes, {.collision = Collision::none}));
        EXPECT_LT(worst_gap(viewer_motion({&asset, 1}), viewer_motion(again)), 1e-4);
        EXPECT_EQ(again.at(0).skin.pelvis_offset, asset.skin.pelvis_offset);
        EXPECT_EQ(again.at(0).skin.overrides.empty(), !has_offset);
        EXPECT_FALSE(again.at(0).skin.lock_scale);
    }
}

TEST(RiggedMeshBack, ABindShapeMayTurnMirrorAndBeInCentimetres) {
    slmesh::Asset asset = body();
    const DVec3 extent = read_back(asset).box.extent;
    const DMat4 odd = glm::scale(rotation(30, {1, 2, 3}), DVec3(100, -100, 100));
    asset.skin.bind_shape = odd * asset.skin.bind_shape;
    for (DMat4& inverse_bind : asset.skin.inverse_binds) inverse_bind *= glm::inverse(odd);
    const Conversion conversion = read_back(asset);
    EXPECT_LT(gap_of(asset, conversion), close);
    EXPECT_LT(glm::distance(conversion.box.extent, extent), close);
}

TEST(RiggedMeshBack, OdditiesAreReadAsAViewerReadsThem) {
    const slmesh::Asset sound = body();
    const std::size_t elbow = place_of(sound, "mElbowLeft");
    const auto add_unused = [](slmesh::SkinBlock& skin, std::size_t count) {
        skin.joint_names.resize(skin.joint_names.size() + count, "mTail1");
        skin.inverse_binds.resize(skin.joint_names.size(), DMat4(std::nan("")));
    };
    const std::vector<std::pair<std::function<void(slmesh::SkinBlock&)>, std::string>> cases{
        {[&](auto& skin) { skin.joint_names[elbow] = "lForeArm"; }, ""},
        {[&](auto& skin) { add_unused(skin, 1); }, ""},
        {[&](auto& skin) { add_unused(skin, 100); }, "first 110"},
        {[&](auto& skin) { skin.joint_names[elbow] = "Elbow.L"; }, "mPelvis instead"},
        {[&](auto& skin) { skin.joint_names[elbow] = "mKneeRight"; }, "more than once"},
        {[&](auto& skin) { skin.overrides = {DVec3(0, 0, 2)}; }, "ignores those"},
        {[&](auto& skin) {
             skin.joint_names.pop_back();
             skin.inverse_binds.pop_back();
         },
         "past the skin's"}};
    std::vector<Bytes> glbs;
    for (const auto& [change, warning] : cases) {
        SCOPED_TRACE(glbs.size());
        slmesh::Asset asset = sound;
        change(asset.skin);
        const Conversion conversion = read_back(asset);
        EXPECT_LT(gap_of(decoded(file_of(asset)), conversion), close);
        ASSERT_EQ(conversion.warnings.size(), warning.empty() ? 0 : 1);
        if (!warning.empty()) {
            EXPECT_THAT(conversion.warnings[0].message, HasSubstr(warning));
        }
        glbs.push_back(conversion.renditions[0].bytes);
    }
    EXPECT_EQ(ask_oracle("gltf", glbs).root.copy().compact(), "[[],[],[],[],[],[],[]]");
}

TEST(RiggedMeshBack, ASkinThatCannotBeDrawnOrIsNotWantedLeavesTheUnitBox) {
    const slmesh::Asset sound = body();
    const Conversion still = read_back(sound, Rig::rest_pose);
    EXPECT_FALSE(is_skinned(still.renditions[0].bytes));
    EXPECT_EQ(still.box.extent, DVec3(1));
    EXPECT_THAT(codes(still.warnings), ElementsAre("skin_ignored"));

    std::vector damaged(5, sound);
    damaged[0].skin.inverse_binds.pop_back();
    damaged[1].skin.inverse_binds[3][1] = glm::dvec4(0);
    damaged[2].skin.inverse_binds[3][3].x = 1e30;
    damaged[3].skin.bind_shape = DMat4(0);
    damaged[4].levels[high][0].influences.clear();
    for (const slmesh::Asset& asset : damaged) {
        const Conversion conversion = read_back(asset);
        EXPECT_THAT(codes(conversion.warnings), Contains("skin_ignored"));
        EXPECT_EQ(conversion.renditions[0].id, still.renditions[0].id);
    }
}

TEST(RiggedMeshBack, MeshesAreAssembledAsWornOnlyWhenAskedAndAllAreRigged) {
    // The tall body's overrides move the standard one too.
    std::vector assets{body(), body(1.2)};
    const std::map<std::string, Bytes, std::less<>> files{
        {"a", file_of(assets[0])},
        {"b", file_of(assets[1])},
        {"still", converted(glb_of(lopsided_tetrahedron())).renditions[0].bytes}};
    const FindAsset find = [&](std::string_view id) { return files.find(id)->second; };
    std::vector<MeshPrim> prims{{.mesh = "a", .pose = {.position = {5, 0, 0}}}, {.mesh = "b"}};
    const Assembly worn = assemble_worn_glb(prims, find).value();
    EXPECT_THAT(worn.warnings, IsEmpty());
    EXPECT_EQ(ask_oracle("gltf", {worn.glb}).root.copy().compact(), "[[]]");
    for (const std::string& name : assets[0].skin.joint_names)
        assets[0].skin.overrides.push_back(assets[1].skin.overrides.at(place_of(assets[1], name)));
    EXPECT_LT(worst_gap(viewer_motion(assets), gltf_motion(worn.glb)), close);

    EXPECT_FALSE(is_skinned(assemble_glb(prims, find)->glb));
    prims.push_back({.mesh = "still"});
    const Assembly mixed = assemble_worn_glb(prims, find).value();
    EXPECT_EQ(mixed.glb, assemble_glb(prims, find)->glb);
    EXPECT_THAT(codes(mixed.warnings), ElementsAre("skin_ignored", "skin_ignored"));
}

TEST(Corpus, RiggedMeshesSkinAsAViewerDoes) {
    std::size_t rigged_meshes = 0;
    for (const std::string& file : corpus_files("slmesh", ".llmesh")) {
        const slmesh::Asset asset = decoded(read_bytes(file));
        if (asset.skin.joint_names.empty()) continue;
        ++rigged_meshes;
        EXPECT_LT(gap_of(asset, converted(read_bytes(file), {.collision = Collision::box})), 1e-4) << file;
    }
    if (rigged_meshes == 0) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
}

}  // namespace
}  // namespace meshsmith::testing
