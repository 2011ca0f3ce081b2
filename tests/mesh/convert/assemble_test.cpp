#include "meshsmith/assemble.hpp"

#include "support/pictures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// A viewer's assets for a chart on a quad, and a prim that wears them.
class Assemble : public ::testing::Test {
protected:
    Conversion assets = converted(
        textured_quad(R"({"normalTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1],
        "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.3, 0.1], "scale": [1.5, 1.5], "rotation": 0.7}}}}})",
                      {chart()})
            .glb());
    MeshPrim prim{.mesh = assets.renditions[0].id,
                  .pose = {.position = assets.box.center, .scale = assets.box.extent},
                  .faces = assets.looks};
    std::string missing;

    Result<Assembly> assemble(const std::vector<MeshPrim>& prims) {
        return assemble_glb(prims, [&](std::string_view id) {
            return id == missing ? std::nullopt : std::optional(rendition_with_id(assets, id));
        });
    }

    /// The sampling tests pin the way in, so going in again shows the way out.
    void expect_same_look(const Bytes& glb) const {
        const ViewerMaterial before(assets);
        const ViewerMaterial after(converted(glb));
        EXPECT_TRUE(near(after.factor("baseColorFactor"), {0.5, 1, 1}));
        for (const Vec2 at : {Vec2(0.1, 0.15), Vec2(0.8, 0.2), Vec2(0.35, 0.9)})
            EXPECT_EQ(after.sample("baseColorTexture", after.stored_uv_at(at)),
                      before.sample("baseColorTexture", before.stored_uv_at(at)));
        EXPECT_EQ(ask_oracle("gltf", {glb}).root.copy().compact(), "[[]]");
    }
};

TEST_F(Assemble, APbrFaceKeepsItsMapsAndTransform) {
    const Assembly assembly = assemble({prim}).value();
    EXPECT_THAT(assembly.warnings, IsEmpty());
    EXPECT_TRUE(ViewerMaterial(converted(assembly.glb))["normalTexture"].exists());
    expect_same_look(assembly.glb);
}

TEST_F(Assemble, ALegacyFaceKeepsItsTextureTintAndPlacing) {
    prim.faces[0].material.clear();
    const Assembly assembly = assemble({prim}).value();
    EXPECT_EQ(ViewerMaterial(converted(assembly.glb)).factor("metallicFactor").x, 0);
    expect_same_look(assembly.glb);
}

TEST_F(Assemble, PrimsStandWhereTheirPosesPutThem) {
    assets = converted(glb_of(lopsided_tetrahedron()));
    // A quarter turn about Z takes the box's 8 m side from X to Y.
    const MeshPrim turned{
        .mesh = assets.renditions[0].id,
        .pose = {.position = {10, 20, 30}, .rotation = {std::sqrt(0.5), 0, 0, std::sqrt(0.5)}, .scale = {8, 2, 4}}};
    const Surface surface = drawn(converted(assemble({turned}).value().glb));
    EXPECT_TRUE(has_bounds(surface, {9, 16, 28}, {11, 24, 32}));
    EXPECT_LT(distance_to(surface, {11, 24, 28}), 1e-3);
    EXPECT_GT(worst_normal_agreement(surface), 0.9999);
}

TEST_F(Assemble, AMissingTextureIsAWarningAndAMissingMeshARefusal) {
    missing = prim.faces[0].fallback.texture;
    const Assembly assembly = assemble({prim, prim}).value();
    ASSERT_THAT(codes(assembly.warnings), ElementsAre("asset_missing"));
    EXPECT_THAT(assembly.warnings[0].where, HasSubstr(missing));
    missing = prim.mesh;
    EXPECT_THAT(codes(assemble({prim}).error().refusals), ElementsAre("asset_missing"));
    EXPECT_THAT(codes(assemble({}).error().refusals), ElementsAre("no_triangles"));
}

}  // namespace
}  // namespace meshsmith::testing
