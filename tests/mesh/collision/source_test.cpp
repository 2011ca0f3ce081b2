#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/file.hpp"
#include "mesh/collision/scene.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/writer.hpp"
#include "mesh/formats/slmesh/quantise.hpp"
#include "mesh/formats/slmesh/writer.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {
namespace {

/// Far from the origin, so that the file must carry the centre.
Bytes doorway() {
    return glb_of(wall({100, 20, 0}, {100.6, 24, 3}, {{{20.7, 0}, {21.7, 2.2}}}));
}

Hull cuboid(const Vec3& from = Vec3(-0.5), const Vec3& to = Vec3(0.25, 0.5, 0)) {
    return collision::corners_of({.low = from, .high = to});
}

std::vector<std::string> refusal_codes(const auto& result) {
    return result ? std::vector<std::string>{} : codes(result.error().refusals);
}

Bytes viewer_mesh(const slmesh::Hull& bounding, const std::vector<slmesh::Hull>& hulls,
                  const slmesh::Level& physics = {}) {
    slmesh::Blocks blocks{
        .levels = {slmesh::write_level(decoded(converted(doorway()).renditions[0].bytes).levels[high], 1)}};
    if (!bounding.empty()) blocks.physics_convex = slmesh::write_convex(bounding, hulls);
    if (!physics.empty()) blocks.physics_mesh = slmesh::write_level(physics, 1);
    return slmesh::write_asset(blocks);
}

TEST(CollisionSource, TheFileStandsWhereTheModelDoesInAnyReader) {
    const Conversion conversion = converted(doorway(), {.collision = Collision::mesh});
    const Rendition& file = collision_file(conversion);
    ASSERT_EQ(file.file, "collision.glb");
    EXPECT_EQ(ask_oracle("gltf", {file.bytes}).root.items()[0].copy().compact(), "[]");
    // Read as any other model is, by its nodes and accessors.
    EXPECT_TRUE(has_bounds(drawn(converted(file.bytes)), {100, 20, 0}, {100.6, 24, 3}));

    const JsonDocument manifest = parse_json(conversion.manifest).value();
    const JsonView entry = manifest.root["collision"];
    EXPECT_EQ(entry["id"].text(), file.id);
    EXPECT_EQ(entry["policy"].text(), "mesh");
    EXPECT_EQ(entry["static"].text(), "trimesh");
    EXPECT_EQ(entry["dynamic"].text(), "hulls");
    EXPECT_EQ(entry["hulls"].whole_number(), 3);
}

TEST(CollisionSource, AnIndependentReaderFindsTheSameShapesInTheViewersBlocks) {
    const Conversion conversion = converted(doorway(), {.collision = Collision::mesh});
    const CollisionSource source = source_of(conversion);
    const JsonDocument theirs = ask_oracle("mesh", {conversion.renditions[0].bytes});
    const JsonView mesh = theirs.root.items()[0];
    const auto holds_all = [](JsonView list, const std::vector<Vec3>& points) {
        const std::vector<JsonView> items = list.items();
        bool all_found = items.size() == 3 * points.size();
        for (std::size_t i = 0; all_found && i < items.size(); i += 3) {
            const Vec3 point(*items[i].number(), *items[i + 1].number(), *items[i + 2].number());
            all_found = std::ranges::any_of(points, [&](const Vec3& ours) { return near(ours, point, 3e-5F); });
        }
        return all_found;
    };
    ASSERT_EQ(mesh["hulls"].items().size(), 3);
    for (std::size_t i = 0; i < 3; ++i) EXPECT_TRUE(holds_all(mesh["hulls"].items()[i], source.convex.hulls[i]));
    EXPECT_TRUE(holds_all(mesh["physics_mesh"].items().at(0)["positions"], source.mesh.positions));
    EXPECT_EQ(mesh["physics_mesh"].items()[0]["indices"].items().size(), 3 * source.mesh.triangles.size());
    EXPECT_TRUE(holds_all(mesh["hull"], cuboid(Vec3(-0.5), Vec3(0.5))));
}

TEST(CollisionSource, ABoxIsAnalyticAndNoneHasNoFile) {
    EXPECT_EQ(source_of(converted(doorway(), {.collision = Collision::box})).convex.analytic, Analytic::box);
    const Conversion none = converted(doorway(), {.collision = Collision::none});
    EXPECT_FALSE(std::ranges::contains(none.renditions, "collision", &Rendition::kind));
    EXPECT_EQ(none.collision.shape_type, "none");
}

TEST(CollisionSource, AThinTriangleShapeIsAWarning) {
    const Bytes thin = glb_of(wall({0, 0, 0}, {0.2, 4, 3}, {{{0.7, 0}, {1.7, 2.2}}}));
    EXPECT_THAT(codes(converted(thin, {.collision = Collision::mesh}).warnings), ElementsAre("thin_triangle_shape"));
    EXPECT_THAT(converted(doorway(), {.collision = Collision::mesh}).warnings, IsEmpty());
}

TEST(CollisionSource, AMorphingMeshCollidesAsItsDefaultWeightsShapeIt) {
    GlbBuilder builder;
    Json primitive = builder.primitive(block({1, 2, 3}, {2, 4, 7}));
    Json moved = builder.primitive(block({0, 0, 0}, {9, 9, 9}));
    primitive["targets"].push_back(Json::object({{"POSITION", moved["attributes"]["POSITION"]}}));
    builder.add_node(Json::object({{"mesh", builder.add_mesh({primitive})}, {"weights", Json::array({1.0})}}));
    EXPECT_TRUE(has_box(hull_boxes(converted(builder.glb())), {1, 2, 3}, {11, 13, 16}));
}

TEST(ViewerCollision, FlatHullsAreThickenedNeverRefused) {
    const Hull solid = cuboid(Vec3(-0.5), {0.5, 0.5, 0.375});
    const Conversion conversion =
        converted(viewer_mesh({solid.begin(), solid.end()}, {{{0, 0, 0.25}, {0.5, 0, 0.25}, {0, 0.25, 0.25}},
                                                             {{-0.25, -0.5, 0.25}, {-0.25, 0.25, 0.25}},
                                                             {{0.25, 0.25, -0.25}},
                                                             {solid.begin(), solid.end()}}),
                  {.size = 2});
    const std::vector<Box> boxes = hull_boxes(conversion);
    ASSERT_EQ(boxes.size(), 4);
    EXPECT_TRUE(has_box(boxes, {0, 0, 0.495}, {1, 0.5, 0.505}, 5e-4F));
    EXPECT_TRUE(has_box(boxes, {-0.505, -1, 0.495}, {-0.495, 0.5, 0.505}, 5e-4F));
    EXPECT_TRUE(has_box(boxes, {0.495, 0.495, -0.505}, {0.505, 0.505, -0.495}, 5e-4F));
    EXPECT_TRUE(has_box(boxes, {-1, -1, -1}, {1, 1, 0.75}, 5e-4F));
    ASSERT_THAT(codes(conversion.warnings), ElementsAre("collision_repaired"));
    EXPECT_EQ(conversion.warnings[0].found, Figure(3.0));
}

TEST(ViewerCollision, EachBlockServesItsKindOfBody) {
    const Hull solid = cuboid();
    const slmesh::Level triangle = slmesh::pack_bare_faces({{0, 0, 0}, {0.5, 0, 0}, {0, 0.25, 0}}, {{0, 1, 2}});
    const Conversion both = converted(viewer_mesh({solid.begin(), solid.end()}, {}, triangle));
    EXPECT_EQ(both.collision.triangles, 1);
    EXPECT_TRUE(has_box(hull_boxes(both), Vec3(-0.5), {0.25, 0.5, 0}));
    EXPECT_EQ(converted(viewer_mesh({solid.begin(), solid.end()}, {})).collision.as_static, ShapeKind::hull);

    const Conversion neither = converted(viewer_mesh({}, {}));
    EXPECT_EQ(neither.collision.policy, "auto");
    EXPECT_EQ(neither.collision.hulls, 3);
}

TEST(CollisionLimits, EachIsPublishedAndEnforced) {
    const Policy policy =
        parse_policy(R"({"limits": {"hulls": 2, "hullVertices": 10, "collisionTriangles": 200}})").value();
    EXPECT_EQ(parse_policy(to_json(policy)).value(), policy);
    EXPECT_THAT(refusal_codes(parse_policy(R"({"limits": {"hulls": 257, "hullVertices": 7}})")),
                ElementsAre("invalid_policy", "invalid_policy"));

    const Bytes glb = read_bytes(source_path("examples/gatehouse.glb"));
    const Conversion conversion = convert(glb, {.collision = Collision::mesh}, policy).value();
    EXPECT_THAT(check_collision(source_of(conversion), policy.collision), IsEmpty());
    EXPECT_GT(conversion.collision.triangles, 100);
    EXPECT_THAT(codes(conversion.warnings), Contains("collision_reduced"));
    EXPECT_THAT(refusal_codes(read_collision(collision_file(converted(glb)).bytes, policy.collision)),
                Contains("collision_too_large"));

    EXPECT_THAT(codes(check(glb, {}, {.collision = {.bytes = 1 << 20}}).refusals), ElementsAre("collision_too_large"));
    EXPECT_THAT(refusal_codes(convert(glb, {}, {.collision = {.milliseconds = 0}})), ElementsAre("collision_timeout"));
    EXPECT_THAT(codes(check(glb, {.max_hulls = 257}).refusals), ElementsAre("invalid_option"));
}

TEST(CollisionCheck, RefusesWhatAnEngineCouldNotUse) {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const std::vector<Vec3> points{{0, 0, 0}, {0.5, 0, 0}, {0.25, 0, 0}, {0, 0.5, 0}};
    EXPECT_THAT(check_collision({.convex = {.hulls = {cuboid()}}, .mesh = {points, {{0, 1, 3}}}}), IsEmpty());
    for (const CollisionSource& source : std::vector<CollisionSource>{
             {.convex = {.hulls = {points}}},
             {.convex = {.hulls = {cuboid(Vec3(nan))}}},
             {.convex = {.hulls = {cuboid(Vec3(-1e6))}}},
             {.convex = {.analytic = Analytic::box, .hulls = {{{0, 0, 0}, {0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}}}}},
             {.convex = {.hulls = {cuboid()}}, .mesh = {points, {{0, 1, 2}}}},
             {.convex = {.hulls = {cuboid()}}, .mesh = {points, {{0, 1, 4}}}},
             {.mesh = {points, {{0, 1, 3}}}}})
        EXPECT_THAT(codes(check_collision(source)), ElementsAre("invalid_collision"));
}

TEST(CollisionCheck, RefusesAFileThatIsNotWhatItClaims) {
    EXPECT_THAT(refusal_codes(read_collision(doorway())), ElementsAre("invalid_collision"));
    EXPECT_THAT(refusal_codes(read_collision(bytes_of("hulls"))), ElementsAre("invalid_collision"));

    const auto file_of = [](const Surface& shape, int version) {
        const std::vector<gltf::BareShape> shapes{{"hull-0", shape.positions, shape.triangles}};
        return gltf::write_glb(
            shapes, DVec3(0),
            json(concat(R"({"meshsmithCollision": {"version": )", version,
                        R"(, "referenceCenter": [0, 0, 0], "referenceExtent": [8, 8, 8], "analytic": "none"}})")));
    };
    EXPECT_TRUE(read_collision(file_of(block({0, 0, 0}, {1, 4, 3}), 1)));
    EXPECT_THAT(refusal_codes(read_collision(file_of(block({0, 0, 0}, {1, 4, 3}), 2))),
                ElementsAre("invalid_collision"));
    const auto arch = read_collision(file_of(wall({0, 0, 0}, {1, 4, 3}, {{{1, 0}, {3, 2}}}), 1));
    ASSERT_FALSE(arch);
    EXPECT_THAT(arch.error().refusals[0].message, HasSubstr("not convex"));
}

}  // namespace
}  // namespace meshsmith::testing
