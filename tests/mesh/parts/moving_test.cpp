#include "mesh/parts/fixtures.hpp"

namespace meshsmith::testing {
namespace {

/// A wall that stands off the origin, so that no pivot is right by chance.
GlbBuilder with_wall() {
    GlbBuilder builder;
    builder.add(box({1, 0, 2}, {7, 3, 2.3}), "Front");
    return builder;
}

/// The leaf of a door that is hinged at its origin.
Surface leaf() {
    return box({0, 0, -0.02}, {0.9, 2.1, 0.02});
}

Surface wheel() {
    return ellipsoid({0.1, 0.4, 0.4}, 16, 8);
}

void animate(GlbBuilder& builder, std::size_t node, const std::vector<Vec4>& rotations) {
    const auto accessor = [&](const auto& values, std::string_view type) {
        return builder.add_accessor(bytes_of(values),
                                    Json::object({{"componentType", 5126}, {"count", values.size()}, {"type", type}}));
    };
    const Json sampler = Json::object(
        {{"input", accessor(std::vector<float>{0, 1}, "SCALAR")}, {"output", accessor(rotations, "VEC4")}});
    const Json channel =
        Json::object({{"sampler", 0}, {"target", Json::object({{"node", node}, {"path", "rotation"}})}});
    append(builder.document["animations"],
           Json::object({{"samplers", Json::array({sampler})}, {"channels", Json::array({channel})}}));
}

TEST(MovingParts, ADoorIsCentredOnItsHingeAndDrawnWhereItWas) {
    GlbBuilder builder = with_wall();
    add_at(builder, leaf(), "SM_FrontDoor.001", {3, 0.1, 2.5});

    const Conversion conversion = converted(builder.glb(), quickly());

    EXPECT_THAT(names_of(conversion), ElementsAre("Front", "SM_FrontDoor.001"));
    EXPECT_EQ(conversion.linkset.parts[1].apart, "name");
    EXPECT_TRUE(near(center_of(conversion, "SM_FrontDoor.001"), {3, 0.1, 2.5}));
    EXPECT_TRUE(near(conversion.linkset.parts[1].pose.scale, {0.04, 1.8, 4.2}));
    EXPECT_TRUE(has_bounds(drawn_faces(conversion)[1], {2.48, 3, 0.1}, {2.52, 3.9, 2.2}));
    EXPECT_THAT(names_of(converted(builder.glb(), quickly({.parts = Parts::one}))), ElementsAre("Front"));
}

TEST(MovingParts, ADoorKeepsItsAngleAndStandsUprightWhateverTheExportersAxes) {
    // The door's own Z is up, as in a file from a Z-up program, and it stands open by 30 degrees.
    GlbBuilder builder = with_wall();
    const std::size_t node = add_at(builder, box({0, -0.02, 0}, {0.9, 0.02, 2.1}), "Door", {3, 0, 2.5});
    const glm::dquat open = glm::angleAxis(std::numbers::pi / 6, DVec3(0, 1, 0));
    builder.document["nodes"][node]["rotation"] = open * glm::angleAxis(-std::numbers::pi / 2, DVec3(1, 0, 0));

    const Conversion conversion = converted(builder.glb(), quickly());

    const Pose& pose = part_named(conversion, "Door").pose;
    EXPECT_TRUE(near(pose.rotation * DVec3(0, 0, 1), {0, 0, 1}));
    EXPECT_TRUE(near(pose.rotation * DVec3(1, 0, 0), {0.866, 0.5, 0}));
    EXPECT_TRUE(near(pose.scale, {0.04, 1.8, 4.2}));
    EXPECT_TRUE(has_bounds(drawn_faces(conversion)[1], {2.033, 2.99, 0}, {2.517, 3.789, 2.1}));
}

TEST(MovingParts, WithTransformsAppliedTheHingeIsAwayFromTheHandleWhichGoesAlong) {
    for (const float handle : {3.1F, 3.8F}) {
        GlbBuilder builder = with_wall();
        builder.add(moved(leaf(), {3, 0, 2.5}), "Door");
        builder.add(moved(ellipsoid(Vec3(0.03F), 8, 4), {handle, 1, 2.55}), "Handle");
        builder.add(box({2.9, 2.1, 2.4}, {4, 2.2, 2.6}), "Door_Frame");

        const Conversion conversion = converted(builder.glb(), quickly());

        EXPECT_THAT(names_of(conversion), ElementsAre("Front", "Door"));
        EXPECT_NEAR(center_of(conversion, "Door").x, handle < 3.5 ? 3.9 : 3, 1e-3);
        EXPECT_GT(part_named(conversion, "Door").levels[high].triangles, 12);
    }
}

TEST(MovingParts, DoubleDoorsAreHingedAtTheirOuterEdges) {
    GlbBuilder applied = with_wall();
    applied.add(moved(leaf(), {4.6, 0, 2.5}), "Tower_Door_L");
    applied.add(moved(leaf(), {5.5, 0, 2.5}), "Tower_Door_R");

    GlbBuilder grouped = with_wall();
    const Json leaves = Json::array(
        {grouped.add(leaf(), "Left", {}, false), grouped.add(moved(leaf(), {-0.9, 0, 0}), "Right", {}, false)});
    grouped.document["nodes"][1]["translation"] = Vec3(-0.9, 0, 0);
    grouped.document["nodes"][2]["translation"] = Vec3(0.9, 0, 0);
    grouped.add_node(Json::object({{"name", "DoubleDoor"}, {"translation", Vec3(5.5, 0, 2.5)}, {"children", leaves}}));

    for (const GlbBuilder& builder : {applied, grouped}) {
        const Conversion conversion = converted(builder.glb(), quickly());
        std::vector<long> hinges;
        for (const std::string& name : names_of(conversion) | std::views::drop(1))
            hinges.push_back(std::lround(100 * center_of(conversion, name).x));
        EXPECT_THAT(hinges, UnorderedElementsAre(460, 640));
    }
}

TEST(MovingParts, ADoorThatOnlyItsPivotShowsTakesItsChildren) {
    GlbBuilder builder = with_wall();
    const std::size_t door = add_at(builder, leaf(), "Cube.001", {3, 0, 2.5});
    const std::size_t knob = builder.add(box({0.7, 1, 0.02}, {0.8, 1.1, 0.1}), "Cube.002", {}, false);
    builder.document["nodes"][door]["children"] = Json::array({knob});

    EXPECT_EQ(part_named(converted(builder.glb(), quickly()), "Cube.001").levels[high].triangles, 24);
}

TEST(MovingParts, AProxyMovesWithItsDoorByANumberedNameOrByItsPlace) {
    for (const char* proxy : {"UCX_SM_Door_01_00", "UCX_SM_Door_01_LOD0_00", "UCX_Leaf"}) {
        GlbBuilder builder = with_wall();
        add_at(builder, leaf(), "SM_Door_01", {3, 0, 2.5});
        add_at(builder, leaf(), proxy, {3, 0, 2.5});

        const Conversion conversion = converted(builder.glb(), {.collision = Collision::none, .lod_pixels = 8});

        EXPECT_NE(part_named(conversion, "SM_Door_01").shape_type, "none") << proxy;
        EXPECT_EQ(part_named(conversion, "Front").shape_type, "none") << proxy;
    }
}

TEST(MovingParts, ACarsDoorIsHingedTowardsItsMirror) {
    GlbBuilder builder;
    builder.add(box({-0.8, 0.3, -2}, {0.8, 1.2, 2}), "Body");
    builder.add(box({0.8, 0.4, -1}, {0.85, 1.2, 0.1}), "Door");
    builder.add(moved(ellipsoid(Vec3(0.04F), 8, 4), {0.9, 1, -0.9}), "Mirror");
    for (const float along : {-1.5F, 1.5F}) builder.add(moved(wheel(), {0.9, 0.4, along}), "Wheel");

    EXPECT_NEAR(center_of(converted(builder.glb(), quickly()), "Door").z, -1, 1e-3);
}

TEST(MovingParts, NamesThatOnlyMentionADoorOrAWheelStayJoined) {
    for (const char* name : {"Doorway", "door_frame", "Wall_Door", "Outdoor", "WheelArch", "Wheelchair", "Door_Sign"}) {
        GlbBuilder builder = with_wall();
        builder.add(moved(leaf(), {3, 0, 2.5}), name);
        EXPECT_THAT(names_of(converted(builder.glb(), quickly())), ElementsAre("Front")) << name;
    }
}

TEST(MovingParts, EqualWheelsShareAMeshAndKeepTheirOwnNamesForFaces) {
    GlbBuilder builder;
    builder.add(box({-0.8, 0.3, -2}, {0.8, 1.2, 2}), "Body");
    // One has its origin at its centre. The other has had its transform applied, and has a copy of the material.
    add_at(builder, wheel(), "wheel_front", {0.9, 0.4, 1.3}, builder.add_material("Tyre", 0.1));
    builder.add(moved(wheel(), {0.9, 0.4, -1.3}), "wheel_back", builder.add_material("Tyre.001", 0.1));

    const Conversion conversion = converted(builder.glb(), quickly());

    EXPECT_TRUE(near(center_of(conversion, "wheel_front"), {0.9, 0.4, 1.3}));
    EXPECT_TRUE(near(center_of(conversion, "wheel_back"), {0.9, 0.4, -1.3}));
    EXPECT_EQ(part_named(conversion, "wheel_front").mesh.id, part_named(conversion, "wheel_back").mesh.id);
    EXPECT_EQ(std::ranges::count(conversion.renditions, "sl-mesh", &Rendition::kind), 2);
    EXPECT_EQ(part_named(conversion, "wheel_front").faces[0].name, "Tyre");
    EXPECT_EQ(part_named(conversion, "wheel_back").faces[0].name, "Tyre.001");
}

TEST(MovingParts, AnEmptyNodeGivesItsNameAndPivotToTheMeshesUnderIt) {
    GlbBuilder builder = with_wall();
    const Json children = Json::array({builder.add(leaf(), "Object_4", {}, false),
                                       builder.add(box({0.2, 1, -0.03}, {0.7, 2, 0.03}), "Object_5", {}, false)});
    builder.add_node(Json::object({{"name", "Door_2"}, {"translation", Vec3(3, 0, 2.5)}, {"children", children}}));

    const Conversion conversion = converted(builder.glb(), quickly());

    EXPECT_THAT(names_of(conversion), ElementsAre("Front", "Door_2"));
    EXPECT_EQ(part_named(conversion, "Door_2").levels[high].triangles, 24);
    EXPECT_TRUE(near(center_of(conversion, "Door_2"), {3, 0, 2.5}));
}

TEST(MovingParts, APivotAloneShowsADoorAndWheels) {
    GlbBuilder house = with_wall();
    add_at(house, leaf(), "Cube.001", {3, 0, 2.5});
    add_at(house, moved(leaf(), {-0.45, 0, 0}), "Cube.002", {5, 0, 2.5});  // A panel, with its origin in the middle.
    add_at(house, joined({box({0, 0, 0}, {0.1, 2.2, 0.1}), box({0.9, 0, 0}, {1, 2.2, 0.1})}), "Cube.003", {6, 0, 2.5});
    const Conversion conversion = converted(house.glb(), quickly());
    EXPECT_THAT(names_of(conversion), ElementsAre("Front", "Cube.001"));
    EXPECT_EQ(conversion.linkset.parts[1].apart, "pivot");

    GlbBuilder cart;
    cart.add(box({-0.8, 0.3, -2}, {0.8, 1.2, 2}), "Cube");
    add_at(cart, wheel(), "Circle", {0.9, 0.4, 0});
    add_at(cart, wheel(), "Circle", {-0.9, 0.4, 0});
    add_at(cart, wheel(), "Shield", {0.9, 1.2, 1});  // It is off the ground.
    EXPECT_THAT(names_of(converted(cart.glb(), quickly())), ElementsAre("Cube", "Circle", "Circle 2"));
}

TEST(MovingParts, OnlyAnAnimationThatChangesSomethingKeepsAnObjectApart) {
    GlbBuilder builder = with_wall();
    animate(builder, add_at(builder, box({0, 0, 0}, {1, 0.2, 0.2}), "Arm", {2, 2, 3}), {{0, 0, 0, 1}, {0, 1, 0, 0}});
    animate(builder, add_at(builder, box({0, 0, 0}, {1, 0.2, 0.2}), "Shelf", {4, 2, 3}), {{0, 0, 0, 1}, {0, 0, 0, 1}});

    const Conversion conversion = converted(builder.glb(), quickly());

    EXPECT_THAT(names_of(conversion), ElementsAre("Front", "Arm"));
    EXPECT_EQ(conversion.linkset.parts[1].apart, "animation");
    EXPECT_TRUE(near(center_of(conversion, "Arm"), {2, 2, 3}));
}

TEST(MovingParts, AModelThatIsADoorOrIsOnATurntableIsOnePart) {
    GlbBuilder door;
    animate(door, door.add(leaf(), "Door"), {{0, 0, 0, 1}, {0, 1, 0, 0}});
    const Conversion conversion = converted(door.glb(), quickly());
    ASSERT_THAT(names_of(conversion), ElementsAre("Door"));
    EXPECT_TRUE(near(center_of(conversion, "Door"), {0, 0, 0}));
    // The whole model's collision fills the model's box, though the part's does not fill the part's.
    const auto whole = std::ranges::find(conversion.renditions, "collision", &Rendition::kind);
    EXPECT_TRUE(near(bounds_of(read_collision(whole->bytes).value().convex.hulls.at(0)).extent(), Vec3(1), 0.01F));
}

TEST(MovingParts, ADoorTakesItsOwnLevelsAndItsOwnProxy) {
    GlbBuilder builder = with_wall();
    add_at(builder, joined({leaf(), box({0.7, 1, 0.02}, {0.8, 1.1, 0.1})}), "Door", {3, 0, 2.5});
    add_at(builder, leaf(), "Door_LOD1", {3, 0, 2.5});
    add_at(builder, leaf(), "UCX_Door_01", {3, 0, 2.5});

    const Conversion conversion = converted(builder.glb(), {.collision = Collision::none, .lod_pixels = 2});

    const LinksetPart& door = part_named(conversion, "Door");
    EXPECT_TRUE(door.levels[medium].authored);
    EXPECT_EQ(door.levels[medium].triangles, 12);
    EXPECT_NE(door.shape_type, "none");
    EXPECT_FALSE(part_named(conversion, "Front").levels[medium].authored);
    EXPECT_EQ(part_named(conversion, "Front").shape_type, "none");
}

TEST(MovingParts, PastTheLimitOnPartsTheSmallestStayJoined) {
    GlbBuilder builder = with_wall();
    for (int i = 1; i <= 4; ++i)
        add_at(builder, box({0, 0, 0}, {0.1 * i, 0.1, 0.3}), concat("Drawer", i), {i + 1, 1, 3});

    const Conversion conversion = convert(builder.glb(), quickly(), {.max_parts = 3}).value();

    EXPECT_THAT(names_of(conversion), ElementsAre("Front", "Drawer4", "Drawer3"));
    EXPECT_THAT(codes(conversion.warnings), Contains("parts_joined"));
    EXPECT_EQ(drawn(conversion).triangles.size(), 5 * 12);
}

TEST(MovingParts, EachObjectIsAPrimWhenAsked) {
    GlbBuilder builder = with_wall();
    add_at(builder, lopsided_tetrahedron(), "Rock", {0, 0, 9});
    builder.add(box({0, 0, 0}, {0.2, 0.2, 0.2}), "Stone");

    const Conversion apart = converted(builder.glb(), quickly({.parts = Parts::objects}));

    EXPECT_THAT(names_of(apart), UnorderedElementsAre("Front", "Rock", "Stone"));
    const Box whole = bounds(drawn(converted(builder.glb(), quickly())));
    EXPECT_TRUE(has_bounds(drawn(apart), whole.low, whole.high));
}

}  // namespace
}  // namespace meshsmith::testing
