#include "mesh/convert/manifest.hpp"

#include "base/hash.hpp"
#include "mesh/rig/fixtures.hpp"
#include "meshsmith/prim.hpp"
#include "meshsmith/version.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// The typed manifest of a conversion's text. Writing it again must give the same text.
Manifest read_back(const Conversion& conversion) {
    Manifest manifest = read_manifest(parse_json(conversion.manifest).value().root);
    EXPECT_EQ(json_of(manifest).pretty(), conversion.manifest);
    EXPECT_EQ(manifest.generator, generator());
    return manifest;
}

std::vector<std::string> files_of(const Manifest& manifest) {
    std::vector<std::string> files;
    files.reserve(manifest.renditions.size());
    for (const ManifestRendition& rendition : manifest.renditions)
        files.push_back(concat(rendition.kind, " ", rendition.file));
    return files;
}

/// A box with three different sides and a texture that is wider than tall, inside a proxy that is never drawn.
Bytes painted_crate() {
    GlbBuilder builder = textured_quad(
        R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 1, 1], "baseColorTexture": {"index": 0}}})",
        {chart({64, 32})});
    builder.document["scenes"].at(0)["nodes"] = Json::array();
    builder.add(box({1, 2, 3}, {2, 4, 7}), "Crate", 0);
    builder.add(box({1, 2, 3}, {2, 4, 7}), "UCX_Crate");
    builder.document["animations"] = json(R"([{"channels": [], "samplers": []}])");
    return builder.glb();
}

const Conversion& crate() {
    static const Conversion conversion = converted(painted_crate(), {.size = 2});
    return conversion;
}

TEST(Manifest, OfATexturedGlb) {
    const Manifest manifest = read_back(crate());
    EXPECT_EQ(manifest.source.format, "glb");
    EXPECT_EQ(manifest.source.bytes, painted_crate().size());
    EXPECT_EQ(manifest.source.sha256, sha256(painted_crate()));
    EXPECT_TRUE(manifest.options == Options{.size = 2});
    EXPECT_EQ(manifest.size.value().box.extent, DVec3(4, 1, 2));
    EXPECT_EQ(manifest.size.value().box.center, DVec3(5, 1.5, 3));
    EXPECT_EQ(manifest.size.value().scale, DVec3(2, 0.5, 1));
    EXPECT_THAT(manifest.hidden_nodes, ElementsAre(2));
    EXPECT_THAT(codes(manifest.warnings), ElementsAre("animation_ignored"));
    ASSERT_THAT(files_of(manifest), ElementsAre("sl-mesh part-0.llmesh", "j2c-texture texture-0.j2c",
                                                "sl-material material-0.llmat", "collision collision.glb"));

    ASSERT_EQ(manifest.linkset.parts.size(), 1);
    const LinksetPart& part = manifest.linkset.parts[0];
    EXPECT_EQ(part.mesh.id, crate().renditions[0].id);
    EXPECT_EQ(part.pose.scale, DVec3(2, 0.5, 1));
    EXPECT_EQ(part.shape_type, "convex");
    EXPECT_EQ(part.levels[high].triangles, 12);
    EXPECT_TRUE(part.levels[high].authored);
    EXPECT_FALSE(part.levels[lowest].authored);
    ASSERT_EQ(part.faces.size(), 1);
    EXPECT_EQ(part.faces[0].name, "Paint");
    EXPECT_EQ(part.faces[0].source, 0);
    EXPECT_EQ(part.faces[0].look.material, crate().renditions[2].id);
    EXPECT_EQ(part.faces[0].look.fallback.texture, crate().renditions[1].id);
    EXPECT_EQ(part.faces[0].look.fallback.tint, Vec4(1, 0, 1, 1));
    EXPECT_EQ(manifest.textures.at(0).width, 64);
    EXPECT_EQ(manifest.textures.at(0).height, 32);
    EXPECT_EQ(manifest.materials.at(0).asset.file, "material-0.llmat");

    const CollisionReport& collision = manifest.collision.value().report;
    EXPECT_EQ(collision.policy, "authored");
    EXPECT_EQ(collision.hulls, 1);
    EXPECT_EQ(collision.vertices, 8);
    EXPECT_EQ(collision.as_dynamic, ShapeKind::hull);
    // A hull and its eight vertices weigh 0.04 each.
    EXPECT_EQ(manifest.land_impact.value().physics, 0.36);
    EXPECT_EQ(manifest.land_impact.value().server, 0.5);
    EXPECT_EQ(manifest.land_impact.value().total, 1);
    EXPECT_FALSE(manifest.rig || manifest.model || manifest.levels || manifest.material);
}

TEST(Manifest, OfARetargetedGlb) {
    std::vector<TestJoint> joints = bento_body();
    joints.push_back({"Ponytail", "mHead", {-0.2, 0, 1.7}});
    const Options options{.collision = Collision::none, .rig = Rig::retarget, .rig_map = {{"mHead", "mHead"}}};
    const Manifest manifest = read_back(converted(rigged(joints).glb(), options));
    EXPECT_TRUE(manifest.options == options);
    EXPECT_EQ(manifest.model.value().file, "bento.glb");
    EXPECT_FALSE(manifest.collision.value().asset);
    EXPECT_EQ(manifest.collision.value().report.as_static, ShapeKind::none);
    EXPECT_EQ(manifest.linkset.parts.at(0).shape_type, "none");
    EXPECT_THAT(manifest.linkset.parts.at(0).joints, Contains("mWristLeft"));

    const rig::RigReport& report = manifest.rig.value();
    EXPECT_EQ(report.mode, "retarget");
    EXPECT_EQ(report.joints.at(0).name, "mPelvis");
    const rig::RetargetReport& retarget = report.retarget.value();
    EXPECT_EQ(retarget.convention, "bento");
    EXPECT_EQ(retarget.scale, 1);
    ASSERT_EQ(retarget.map.size(), bento_body().size());
    for (const rig::MappedJoint& joint : retarget.map) {
        EXPECT_EQ(joint.from, joint.to);
        EXPECT_EQ(joint.by, joint.from == "mHead" ? "given" : "name");
    }
    ASSERT_EQ(retarget.folded.size(), 1);
    EXPECT_EQ(retarget.folded[0].from, "Ponytail");
    EXPECT_EQ(retarget.folded[0].to, "mHead");
}

TEST(Manifest, OfAViewersMesh) {
    const Manifest manifest = read_back(converted(crate().renditions[0].bytes));
    EXPECT_EQ(manifest.source.format, "sl-mesh");
    EXPECT_EQ(manifest.size.value().box.extent, DVec3(1));
    EXPECT_EQ(manifest.model.value().file, "model.glb");
    EXPECT_EQ(manifest.levels.value()[high].triangles, 12);
    EXPECT_TRUE(manifest.levels.value()[lowest].authored);
    EXPECT_EQ(total_levels(manifest)[high].triangles, 12);
    EXPECT_TRUE(manifest.linkset.parts.empty());
    EXPECT_THAT(files_of(manifest), ElementsAre("gltf model.glb", "collision collision.glb"));
}

TEST(Manifest, OfAViewersMaterial) {
    const Manifest manifest = read_back(converted(crate().renditions[2].bytes));
    EXPECT_EQ(manifest.source.format, "sl-material");
    EXPECT_EQ(manifest.material.value().asset.file, "material.gltf");
    EXPECT_THAT(manifest.material.value().texture_ids, ElementsAre(crate().renditions[1].id));
    EXPECT_FALSE(manifest.size || manifest.collision || manifest.land_impact);
}

TEST(Manifest, OfAViewersTexture) {
    const Manifest manifest = read_back(converted(crate().renditions[1].bytes));
    EXPECT_EQ(manifest.source.format, "j2c-texture");
    ASSERT_EQ(manifest.textures.size(), 1);
    EXPECT_EQ(manifest.textures[0].asset.file, "texture.png");
    EXPECT_EQ(manifest.textures[0].width, 64);
    EXPECT_EQ(manifest.textures[0].height, 32);
    EXPECT_FALSE(manifest.size || manifest.material);
}

TEST(Manifest, OfAPrim) {
    const Manifest manifest = read_back(convert_prim(bytes_of(R"({"scale_x": 3, "scale_z": 2})")).value());
    EXPECT_EQ(manifest.source.format, "prim");
    EXPECT_EQ(manifest.size.value().scale, DVec3(3, 1, 2));
    EXPECT_EQ(manifest.model.value().file, "model.glb");
    EXPECT_EQ(manifest.collision.value().report.policy, "prim");
    EXPECT_EQ(manifest.collision.value().report.as_static, ShapeKind::box);
    EXPECT_FALSE(manifest.options || manifest.sculpt_map || manifest.land_impact);
}

}  // namespace
}  // namespace meshsmith::testing
