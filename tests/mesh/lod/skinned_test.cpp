#include <numbers>
#include <set>

#include <glm/ext/matrix_transform.hpp>

#include "mesh/lod/generate.hpp"
#include "mesh/model/posing.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::array generated_levels{medium, low, lowest};
constexpr double pixels = 2;

using Weigh = std::function<Influences(const Vec3&)>;

Influences shared_by(Index first, Index second, float second_share) {
    const float share = std::clamp(second_share, 0.0F, 1.0F);
    std::array weights{Influence{.joint = first, .weight = 1 - share}, Influence{.joint = second, .weight = share}};
    return heaviest(weights, viewer_influences).kept;
}

Weigh all_on(Index joint) {
    return [=](const Vec3&) { return shared_by(joint, joint, 0); };
}

/// Joint 1 takes over from joint 0 round the origin.
Influences elbow(const Vec3& position) {
    return shared_by(0, 1, 0.5F + position.x * 4);
}

Surface weighted(Surface surface, const Weigh& weigh, Index material = 0) {
    for (const Vec3& position : surface.positions) surface.influences.push_back(weigh(position));
    surface.material = material;
    return surface;
}

/// Along X, and perfectly straight: at rest, its ends alone would do.
Surface tube(float from, float to, int rings = 32) {
    return sheet(16, rings, [=](Vec2 uv) {
        const float around = 2 * std::numbers::pi_v<float> * (uv.x < 1 ? uv.x : 0);
        return Vec3(from + (to - from) * uv.y, 0.15F * std::cos(around), 0.15F * std::sin(around));
    });
}

/// Joint 0 is the root, and the others hang from it at `pivots`.
Model rigged(const Surfaces& surfaces, const std::vector<DVec3>& pivots) {
    Model model{.materials = std::vector<Material>(2), .groups = {{.levels = {surfaces}}}, .skin = Skin{}};
    model.skin->joints.emplace_back();
    for (const DVec3& pivot : pivots)
        model.skin->joints.push_back({.parent = 0, .rest = translation(pivot), .inverse_bind = translation(-pivot)});
    set_box(model, bounds_of(model));
    return model;
}

PerLevel<Surfaces> levels_of(const Model& model) {
    const auto source = lod::prepare(authored_surfaces(model, high), model, {}, pixels);
    const auto generated = lod::generate(*source, LevelSet().set(), pixels);
    PerLevel<Surfaces> levels{model.groups[0].levels[high]};
    for (const std::size_t level : generated_levels) levels[level] = generated[level].value().surfaces;
    return levels;
}

/// With one joint turned 75 degrees about Z.
Surface bent(const Model& model, const Surfaces& surfaces, Index joint) {
    std::vector moves(model.skin->joints.size(), DMat4(1));
    const DVec3 pivot = bind_position(model.skin->joints[joint]) - model.box.center;
    moves[joint] = glm::rotate(translation(pivot), glm::radians(75.0), DVec3(0, 0, 1)) * translation(-pivot);
    return skinned(joined(surfaces), moves);
}

/// The farthest that a triangle's centre in either is from the other, in the level's pixels.
double pixels_between(const Model& model, std::size_t level, const Surface& one, const Surface& other) {
    float most = 0;
    for (const auto& [from, to] : {std::pair(&one, &other), std::pair(&other, &one)})
        for (std::size_t i = 0; i < from->triangles.size(); i += from->triangles.size() / 200 + 1)
            most = std::max(most,
                            distance_to(*to, blend(at_corners(from->positions, from->triangles[i]), Vec3(1.0F / 3))));
    return most / radius_of(model.box) * lod::radius_in_pixels[level];
}

void expect_to_bend_alike(const Model& model, const PerLevel<Surfaces>& levels, Index joint) {
    const Surface source = bent(model, levels[high], joint);
    for (const std::size_t level : generated_levels)
        EXPECT_LT(pixels_between(model, level, source, bent(model, levels[level], joint)), 1.25 * pixels) << level;
}

std::set<Index> joints_of(const Surface& surface) {
    std::set<Index> joints;
    for (const Influences& influences : surface.influences)
        for (const Influence& influence : influences) joints.insert(influence.joint);
    return joints;
}

TEST(SkinnedLod, AStraightTubeKeepsRingsAtItsElbow) {
    // The finer one has enough triangles to be swept first.
    for (const int rings : {32, 128}) {
        const Model model = rigged({weighted(tube(-1, 1, rings), elbow)}, {DVec3(0)});
        const PerLevel<Surfaces> levels = levels_of(model);
        expect_to_bend_alike(model, levels, 1);
        EXPECT_LT(levels[medium][0].triangles.size(), 200);
        EXPECT_LT(levels[lowest][0].triangles.size(), 50);
    }
}

TEST(SkinnedLod, TheSameTubeSimplifiedWithoutItsWeightsCannotBend) {
    const Model model = rigged({weighted(tube(-1, 1), elbow)}, {DVec3(0)});
    const Surface rigid = weighted(levels_of(at_rest(model))[medium][0], elbow);
    for (const Vec3& position : rigid.positions) EXPECT_GT(std::abs(position.x), 0.9);
    EXPECT_GT(pixels_between(model, medium, bent(model, model.groups[0].levels[high], 1), bent(model, {rigid}, 1)),
              10 * pixels);
}

TEST(SkinnedLod, MaterialsKeepTheirOwnJointsAndTheirSeamStaysShut) {
    // The seam is wholly on joint 0. Each side blends from there into a joint that the other must not gain.
    const Model model = rigged({weighted(
                                    tube(-1, 0), [](const Vec3& p) { return shared_by(0, 1, -p.x / 8); }, 0),
                                weighted(
                                    tube(0, 1), [](const Vec3& p) { return shared_by(0, 2, p.x / 8); }, 1)},
                               {DVec3(0), DVec3(0)});
    const PerLevel<Surfaces> levels = levels_of(model);
    expect_to_bend_alike(model, levels, 2);
    for (const std::size_t level : generated_levels) {
        EXPECT_THAT(joints_of(levels[level][0]), ElementsAre(0, 1));
        EXPECT_THAT(joints_of(levels[level][1]), ElementsAre(0, 2));
        const std::size_t at_the_ends = open_edges(joined(levels[level]));
        EXPECT_LT(at_the_ends, open_edges(levels[level][0]) + open_edges(levels[level][1]));
        for (const Index joint : {1, 2}) EXPECT_EQ(open_edges(bent(model, levels[level], joint)), at_the_ends);
    }
}

TEST(SkinnedLod, PiecesThatOnlyTouchComeApart) {
    // They share four corners, so welding by position would tie them together.
    const Model model = rigged(
        {joined({weighted(box({-1, 0, 0}, {0, 1, 1}), all_on(0)), weighted(box({0, 0, 0}, {1, 1, 1}), all_on(1))})},
        {DVec3(0, 1, 0)});
    const PerLevel<Surfaces> levels = levels_of(model);
    expect_to_bend_alike(model, levels, 1);
    for (const std::size_t level : generated_levels) {
        const Surface& surface = levels[level][0];
        for (const Triangle& triangle : surface.triangles)
            EXPECT_THAT(at_corners(surface.influences, triangle), ::testing::Each(surface.influences[triangle[0]]));
    }
}

TEST(SkinnedLod, ASpeckInsideAnotherPieceStaysIfItSwingsOut) {
    // Just under the lid, it is an unseen speck that the lid could stand for.
    const Model model = rigged({joined({weighted(box({-1, -1, -1}, {1, 1, 1}), all_on(0)),
                                        weighted(box({0.9, 0.97, 0}, {0.93, 0.99, 0.03}), all_on(1))})},
                               {DVec3(-1, 1, 0)});
    EXPECT_THAT(joints_of(levels_of(model)[lowest][0]), ElementsAre(0, 1));
    EXPECT_EQ(levels_of(at_rest(model))[lowest][0].triangles.size(), 12);
}

TEST(SkinnedLod, NoVertexGathersMoreThanFourInfluences) {
    // Each ring has four joints, and no two neighbouring rings have the same four.
    const auto four_of_eight = [](const Vec3& position) {
        const auto ring = static_cast<Index>(std::lround((position.x + 1) * 16));
        std::array<Influence, 4> weights{{{.joint = 0, .weight = 1}}};
        for (Index k = 1; k < 4; ++k) weights[k] = {.joint = 1 + (ring + k) % 7, .weight = 0.01F};
        return heaviest(weights, viewer_influences).kept;
    };
    Surface source = tube(-1, 1);
    source = weighted(source, four_of_eight);
    for (Vec3& p : source.positions) p.y += 0.3F * std::sin(3 * p.x);  // So that vertices merge part way along edges.
    for (const Surfaces& level : levels_of(rigged({source}, std::vector(7, DVec3(0))))) {
        ASSERT_EQ(level[0].influences.size(), level[0].positions.size());
        for (const Influences& influences : level[0].influences) {
            float sum = 0;
            for (const Influence& influence : influences) sum += influence.weight;
            EXPECT_NEAR(sum, 1, 1e-5);
            EXPECT_LE(influences.size(), viewer_influences);
        }
    }
}

TEST(SkinnedLod, TheMeasuredErrorSeesWrongWeights) {
    const Model model = rigged({weighted(tube(-1, 1), elbow)}, {DVec3(0)});
    const auto error_of = [&](const Surface& level) {
        return lod::distance_between(lod::sample_surfaces(authored_surfaces(model, high), model),
                                     lod::sample_surfaces({&level}, model));
    };
    EXPECT_LT(error_of(weighted(tube(-1, 1), elbow)), 1e-4);
    EXPECT_GT(error_of(weighted(tube(-1, 1), all_on(0))), 0.5);
}

}  // namespace
}  // namespace meshsmith::testing
