// Real files, where MESHSMITH_CORPUS names a folder of them. See docs/development.md.

#include <map>

#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

std::string stem_of(const std::string& path) {
    const std::size_t start = path.rfind('/') + 1;
    return path.substr(start, path.rfind('.') - start);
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
    std::vector<Bytes> glbs;
    for (std::size_t i = GetParam(); i < files.size(); i += 2) {
        SCOPED_TRACE(files[i]);
        const auto conversion = convert(read_bytes(files[i]), {.collision = Collision::hull, .skip_textures = true});
        if (const auto reason = refused.find(stem_of(files[i])); reason != refused.end()) {
            ASSERT_FALSE(conversion);
            EXPECT_THAT(codes(conversion.error().refusals), ::testing::Each(reason->second));
            continue;
        }
        ASSERT_TRUE(conversion) << to_json(conversion.error());
        for (const LevelReport& level : conversion->levels) EXPECT_LE(level.pixels, 2);
        for (const Rendition& part : conversion->renditions) {
            if (part.kind != "sl-mesh") continue;
            meshes.push_back(part.bytes);
            glbs.push_back(converted(part.bytes).renditions[0].bytes);
        }
    }
    const JsonDocument errors = ask_oracle("gltf", glbs);
    for (const JsonView& of_one_file : errors.root.items()) EXPECT_EQ(of_one_file.copy().compact(), "[]");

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

TEST(Corpus, RiggedModelsAreRefusedByName) {
    const std::vector<std::string> files = corpus_files("rigged", ".glb");
    if (files.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    for (const std::string& file : files)
        EXPECT_THAT(codes(check(read_bytes(file)).refusals), Contains("skin_unsupported")) << file;
}

}  // namespace
}  // namespace meshsmith::testing
