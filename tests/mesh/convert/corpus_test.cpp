// Real files, where MESHSMITH_CORPUS names a folder of them. See docs/programmers/development.md.

#include <map>

#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/header.hpp"
#include "meshsmith/assemble.hpp"
#include "support/pictures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

std::string stem_of(const std::string& path) {
    const std::size_t start = path.rfind('/') + 1;
    return path.substr(start, path.rfind('.') - start);
}

/// The linkset as one GLB again, which follows every id from face to material to texture.
Assembly assembled(const Conversion& conversion) {
    std::vector<MeshPrim> prims;
    prims.reserve(conversion.parts);
    for (const LinksetPart& part : conversion.linkset.parts)
        prims.push_back({.mesh = part.mesh.id, .pose = part.pose, .faces = looks_of(part)});
    return assemble_glb(prims, [&](std::string_view id) { return rendition_with_id(conversion, id); }).value();
}

/// Split in two, so that both cores have work.
class CorpusGlb : public ::testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Halves, CorpusGlb, ::testing::Values(0, 1));

TEST_P(CorpusGlb, ConvertsOrIsRefusedForTheRightReason) {
    const std::map<std::string, std::string> refused{
        {"gpu-instancing", "extension_not_allowed"},     {"refuse-draco", "draco_compression"},
        {"refuse-external-uri", "external_uri"},         {"refuse-gltf1", "unsupported_version"},
        {"refuse-ktx2-undeclared", "unsupported_image"}, {"refuse-meshopt", "extension_not_allowed"},
        {"refuse-points-only", "no_triangles"},          {"refuse-vendor-extension", "extension_not_allowed"}};
    const std::vector<std::string> files = corpus_files("glb", ".glb");
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    std::vector<Bytes> meshes;
    std::vector<Bytes> materials;
    std::vector<Bytes> glbs;
    for (std::size_t i = GetParam(); i < files.size(); i += 2) {
        SCOPED_TRACE(files[i]);
        const auto conversion = convert(read_bytes(files[i]), {.collision = Collision::hull, .max_texture_size = 128});
        if (const auto reason = refused.find(stem_of(files[i])); reason != refused.end()) {
            ASSERT_FALSE(conversion);
            EXPECT_THAT(codes(conversion.error().refusals), ::testing::Each(reason->second));
            continue;
        }
        ASSERT_TRUE(conversion) << to_json(conversion.error());
        for (const LevelReport& level : conversion->levels) EXPECT_TRUE(level.changed || level.pixels <= 2);
        for (const Rendition& part : conversion->renditions) {
            if (part.kind != "sl-mesh") continue;
            meshes.push_back(part.bytes);
            glbs.push_back(converted(part.bytes).renditions[0].bytes);
        }
        for (const LinksetPart& part : conversion->linkset.parts)
            for (const LinksetFace& face : part.faces)
                materials.push_back(rendition_with_id(*conversion, face.look.material));
        const Assembly assembly = assembled(*conversion);
        EXPECT_THAT(codes(assembly.warnings), IsEmpty());
        glbs.push_back(assembly.glb);
    }
    const JsonDocument errors = ask_oracle("gltf", glbs);
    for (const JsonView& of_one_file : errors.root.items()) EXPECT_EQ(of_one_file.copy().compact(), "[]");

    const JsonDocument assets = ask_oracle("material", materials);
    for (const JsonView& asset : assets.root.items()) EXPECT_EQ(asset["data"]["materials"].items().size(), 1);

    const JsonDocument counts = ask_oracle("triangles", meshes);
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        const slmesh::Asset ours = decoded(meshes[i]);
        for (std::size_t level = 0; level < level_count; ++level)
            EXPECT_EQ(counts.root.items()[i][slmesh::level_keys[level]].whole_number(),
                      triangle_count(ours.levels[level]));
    }
}

TEST(Corpus, ViewerUploadsBecomeValidGlbs) {
    std::vector<Bytes> meshes;
    std::vector<Bytes> glbs;
    for (const std::string& file : corpus_files("slmesh", ".llmesh")) {
        meshes.push_back(read_bytes(file));
        glbs.push_back(converted(meshes.back()).renditions[0].bytes);
    }
    if (meshes.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    const JsonDocument errors = ask_oracle("gltf", glbs);
    const JsonDocument counts = ask_oracle("triangles", meshes);
    for (std::size_t i = 0; i < meshes.size(); ++i) {
        EXPECT_EQ(errors.root.items()[i].copy().compact(), "[]");
        EXPECT_EQ(counts.root.items()[i]["high_lod"].whole_number(), converted(glbs[i]).levels[high].triangles);
    }
}

TEST(Corpus, ViewersTexturesAndMaterialsReadBack) {
    const std::vector<std::string> textures = corpus_files("viewer-assets", ".j2c");
    if (textures.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (const std::string& file : textures) {
        const Bytes asset = read_bytes(file);
        const Picture picture = image::decode_png(converted(asset).renditions[0].bytes).value();
        EXPECT_EQ(picture.size, image::declared_size(asset)) << file;
        EXPECT_LT(decibels_between(picture, filled_picture(picture.size, picture.texels[0])), 40)
            << file << " is blank";
    }
    for (const std::string& file : corpus_files("viewer-assets", ".llmat")) {
        const std::string ours(text_of(converted(read_bytes(file)).renditions[0].bytes));
        const JsonDocument theirs = ask_oracle("material", {read_bytes(file)});
        for (const JsonView& image : theirs.root.items()[0]["data"]["images"].items())
            EXPECT_THAT(ours, HasSubstr(concat(image["uri"].text().value(), ".png")));
    }
}

}  // namespace
}  // namespace meshsmith::testing
