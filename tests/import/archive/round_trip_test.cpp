#include "import/fixtures.hpp"
#include "import/reader/archive/read_archive.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/gate/gate.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing {
namespace {

Import exported_and_imported(ByteView glb, std::string_view ending) {
    const Scratch scratch;
    const std::string archive = scratch.path(concat("model.", ending));
    const Exit exit = run_meshsmith({"export", scratch.write("model.glb", glb), "-o", archive, "--lod-pixels", "2"});
    if (exit.status != 0) throw std::runtime_error(exit.out + exit.err);
    return run_import(archive);
}

/// It points into the file.
Model model_of(ByteView glb) {
    Verdict verdict;
    return gate::admit_glb(glb, {}, {}, verdict).value().model;
}

class ArchiveRoundTrip : public ::testing::TestWithParam<std::string> {};

TEST_P(ArchiveRoundTrip, ALopsidedModelKeepsItsSizeFacingAndTexture) {
    GlbBuilder builder;
    builder.add_image(image::encode_png(chart()));
    builder.document["textures"] = json(R"([{"source": 0}])");
    builder.document["materials"] = json(R"([{"pbrMetallicRoughness":
        {"baseColorTexture": {"index": 0}, "metallicFactor": 0.25, "roughnessFactor": 0.75}}])");
    Surface shape = lopsided_tetrahedron();
    for (std::size_t vertex = 0; vertex < shape.uvs.size(); ++vertex)
        shape.uvs[vertex] = Vec2(0.125F + 0.25F * static_cast<float>(vertex % 3), vertex % 2 == 0 ? 0.125F : 0.625F);
    builder.add(shape, "Wedge", 0);
    const Bytes glb = builder.glb();
    const Import back = exported_and_imported(glb, GetParam());
    ASSERT_EQ(back.status, 0) << back.text();
    EXPECT_THAT(back.codes(), IsEmpty()) << back.text();

    const Model before = model_of(glb);
    const Model after = model_of(back.glb);
    EXPECT_TRUE(near(after.box.extent, before.box.extent));
    const Material& material = after.materials.at(0);
    EXPECT_EQ(material.metallic, 0.25F);
    EXPECT_EQ(material.roughness, 0.75F);
    const Map& map = material.map(Slot::colour).value();
    const Picture picture = image::decode(after.images.at(map.image)).value();
    const Surface& was = before.groups.at(0).levels[0].at(0);
    const Surface& is = after.groups.at(0).levels[0].at(0);
    for (std::size_t old = 0; old < was.positions.size(); ++old) {
        bool is_kept = false;
        for (std::size_t now = 0; now < is.positions.size(); ++now)
            is_kept |= near(is.positions[now], was.positions[old]) && near(is.normals[now], was.normals[old], 0.01F) &&
                       near(texel_at(picture, map.transform.apply(is.uvs[now])), texel_at(chart(), was.uvs[old]), 12);
        EXPECT_TRUE(is_kept) << "vertex " << old;
    }
}

TEST_P(ArchiveRoundTrip, ElevenMaterialsStayOnTheirOwnBoxesAndTheProxyComesBack) {
    // They take two prims. Each box is taller and redder than the last.
    GlbBuilder builder;
    for (int k = 1; k <= 11; ++k)
        builder.add(box(Vec3(k, 0, 0), Vec3(k + 0.5, k, 1)), concat("Box ", k),
                    builder.add_material(concat("Red ", k), k / 16.0));
    builder.add(box({1, 0, 0}, {5, 4, 1}), "Steps_PHYS");
    // The proxy is named for the node above all the boxes, so it stands in for them all.
    Json& roots = builder.document["scenes"].at(0)["nodes"];
    const Json nodes = std::exchange(roots, Json::array());
    builder.add_node(Json::object({{"name", "Steps"}, {"children", nodes}}));
    const Import back = exported_and_imported(builder.glb(), GetParam());
    ASSERT_EQ(back.status, 0) << back.text();

    const Model after = model_of(back.glb);
    EXPECT_TRUE(near(after.box.extent, {1, 10.5, 11}));
    ASSERT_EQ(after.materials.size(), 11U);
    for (const Surface* surface : authored_surfaces(after, 0))
        EXPECT_NEAR(after.materials[surface->material].colour.r * 16, bounds(*surface).extent().z, 0.01);
    ASSERT_EQ(after.proxies.size(), 1U);
    EXPECT_TRUE(has_bounds({.positions = after.proxies[0].mesh.positions, .triangles = after.proxies[0].mesh.triangles},
                           {-0.5, -5.25, -5.5}, {0.5, -1.25, -1.5}, 0.01F));
}

INSTANTIATE_TEST_SUITE_P(Both, ArchiveRoundTrip, ::testing::Values("oar", "iar"));

TEST(ArchiveCorpus, EveryArchiveGivesAValidGlb) {
    std::vector<Bytes> glbs;
    for (const std::string& file : corpus_files("opensim", "ar")) {
        const Import result = run_import(file);
        ASSERT_EQ(result.status, 0) << file << result.text();
        glbs.push_back(result.glb);
    }
    if (glbs.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    const JsonDocument errors = ask_oracle("gltf", glbs);
    for (const JsonView& of_one_file : errors.root.items()) EXPECT_EQ(of_one_file.copy().compact(), "[]");
}

TEST(ArchiveCorpus, TheWedgeStandsAsASimulatorPlacesIt) {
    const std::vector<std::string> files = corpus_files("opensim", ".oar");
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (const std::string& file : files) {
        EXPECT_THAT(archive::list_archive(file, {}).value().compact(),
                    HasSubstr(R"("prims":2,"meshes":1,"sculpts":0,"position":[128.0,120.0,30.0])"));
        const Import wedge = run_import(file, {"--object", "Wedge"});
        // The child, turned with the root, is 3 m north of it and 1 m up.
        Box root;
        Box child;
        for (const Vec3& position : drawn(converted(wedge.glb)).positions)
            (position.y < 0 ? root : child).add(position);
        EXPECT_TRUE(near(root.extent(), {3, 2, 4})) << file;
        EXPECT_TRUE(near(child.center() - root.center(), {0, 3, 1}, 0.1F)) << file;
    }
}

}  // namespace
}  // namespace meshsmith::testing
