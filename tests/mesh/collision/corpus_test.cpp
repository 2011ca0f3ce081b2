// Real files, where MESHSMITH_CORPUS names a folder of them. See docs/programmers/development.md.

#include "mesh/collision/scene.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {
namespace {

class CollisionCorpus : public ::testing::Test {
protected:
    void SetUp() override {
        if (corpus_files("glb", ".glb").empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    }

    static Bytes model(std::string_view name) {
        return read_bytes(corpus_files("glb", concat("/", name, ".glb")).at(0));
    }
    static Scene scene_of(const Bytes& glb) { return Scene(converted(glb, {.skip_textures = true})); }
};

TEST_F(CollisionCorpus, AnAvatarPassesAllFourDoorwaysOfARoom) {
    const Scene room = scene_of(model("room-doorways"));
    for (const float degrees : {0.0F, 90.0F, 180.0F, 270.0F}) {
        // A centimetre over the sills.
        const auto passes = [&](double aside) {
            return room.avatar_passes(turned(DVec3(6, aside, 0.09), degrees), turned(DVec3(4, aside, 0.09), degrees));
        };
        EXPECT_TRUE(passes(0) && passes(0.6) && passes(-0.6)) << degrees;
        EXPECT_FALSE(passes(3) || passes(-3)) << degrees;
    }
}

TEST_F(CollisionCorpus, ADoorLeafStopsAnAvatarAndItsDoorwayDoesNot) {
    const Bytes with_leaf = model("wall-doorway");
    EXPECT_FALSE(scene_of(with_leaf).avatar_passes({-2, 0, 0.01}, {2, 0, 0.01}));

    const gltf::Container parts = gltf::split_glb(with_leaf).value();
    Json document = json(parts.json);
    ASSERT_EQ(document["nodes"].at(0)["name"].compact(), R"("wall_doorway_door")");
    document["nodes"].at(1).erase("children");
    const Scene open = scene_of(gltf::join_glb(document.compact(), parts.binary));
    for (const double aside : {-0.4, 0.0, 0.4}) EXPECT_TRUE(open.avatar_passes({-2, aside, 0.01}, {2, aside, 0.01}));
    for (const double aside : {-1.5, 1.5}) EXPECT_FALSE(open.avatar_passes({-2, aside, 0.01}, {2, aside, 0.01}));
}

TEST_F(CollisionCorpus, ABallStaysInADish) {
    const Conversion dish = converted(model("candy-dish"), {.collision = Collision::hulls});
    const Surface surface = drawn(dish);
    for (int degrees = 0; degrees < 360; degrees += 15) {
        const DVec3 rest = Scene(dish).drop_ball(turned(DVec3(2.5, 0, 3), static_cast<float>(degrees)), 0.2);
        EXPECT_LT(glm::length(glm::dvec2(rest)), 3.5) << degrees;
        EXPECT_LT(distance_to(surface, rest), 0.3) << degrees;
    }
}

TEST_F(CollisionCorpus, ViewerUploadsYieldTheirOwnHulls) {
    for (const std::string& file : corpus_files("slmesh", ".llmesh")) {
        const Bytes asset = read_bytes(file);
        const Conversion conversion = converted(asset);
        EXPECT_EQ(source_of(conversion).convex.hulls.size(), std::max<std::size_t>(decoded(asset).hulls.size(), 1));
        const Scene scene(conversion);
        for (const slmesh::Hull& hull : decoded(asset).hulls)
            EXPECT_TRUE(scene.ball_stops(hull[0] + 2.0, hull[0], 0.001));
    }
}

/// Split in two, so that both cores have work.
class CollisionCorpusHalf : public CollisionCorpus, public ::testing::WithParamInterface<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(Halves, CollisionCorpusHalf, ::testing::Values(0, 1));

TEST_P(CollisionCorpusHalf, EveryModelIsCoveredByHullsThatCook) {
    const std::vector<std::string> files = corpus_files("glb", ".glb");
    std::vector<Bytes> sources;
    for (std::size_t i = GetParam(); i < files.size(); i += 2) {
        SCOPED_TRACE(files[i]);
        const auto conversion =
            convert(read_bytes(files[i]), {.collision = Collision::hulls, .lod_pixels = 2, .skip_textures = true});
        ASSERT_EQ(conversion.has_value(), check(read_bytes(files[i])).accepted());
        if (!conversion) continue;
        const Scene cooked(*conversion);
        sources.push_back(collision_file(*conversion).bytes);
        if (conversion->collision.policy != "hulls") continue;
        EXPECT_LT(farthest_uncovered(*conversion), 0.01 * glm::length(conversion->box.extent) / 2);
    }
    const JsonDocument errors = ask_oracle("gltf", sources);
    for (const JsonView& of_one_file : errors.root.items()) EXPECT_EQ(of_one_file.copy().compact(), "[]");
}

}  // namespace
}  // namespace meshsmith::testing
