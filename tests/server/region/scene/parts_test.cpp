#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include <glm/gtc/quaternion.hpp>

#include "mesh/collision/scene.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "physics/models.hpp"
#include "server/region/scene/fixtures.hpp"

namespace meshsmith::testing::scenes {
namespace {

constexpr DVec3 west{-1, 0, 0};
constexpr DVec3 south{0, -1, 0};
constexpr std::string_view in_the_air = R"("position": [100, 100, 5])";

class SceneParts : public Stage {
protected:
    /// Gives the item's id once its conversion is ready.
    std::string upload_converted(ByteView glb, std::string_view query = "") {
        const std::string item = upload(glb, query);
        site.start_worker();
        site.wait_for_jobs();
        site.stop_worker();
        return item;
    }

    static std::vector<std::string> viewer_prims(const Seen& object) {
        std::vector<std::string> paths;
        paths.reserve(object.at("prims/0/viewer").items().size());
        for (std::size_t part = 0; part < object.at("prims/0/viewer").items().size(); ++part)
            paths.push_back(concat("prims/0/viewer/", part, "/"));
        return paths;
    }

    static std::string path_of(const Seen& object, std::string_view name) {
        for (const std::string& path : viewer_prims(object))
            if (object[path + "name"] == name) return path;
        throw std::runtime_error(concat("no part is named ", name));
    }

    static Pose pose_at(const Seen& seen, const std::string& path) {
        const DVec3 axis = seen.vector(path + "rotation");
        return {seen.vector(path + "position"), glm::dquat(seen.number(path + "rotation/3"), axis),
                seen.vector(path + "scale")};
    }

    /// The farthest that any vertex of the GLB, placed by the scale rule, is from a vertex that a viewer draws.
    double gap_between_views(const Seen& object) {
        std::vector<DVec3> viewed;
        for (const std::string& path : viewer_prims(object)) {
            const Response mesh = call("GET", capability("ViewerAsset/?mesh_id=" + object[path + "meshId"], "Bo"));
            const Pose pose = pose_at(object, path);
            const slmesh::Asset levels = decoded(mesh.body.bytes);
            for (const slmesh::Face& face : levels.levels[high])
                for (const Vec3& point : slmesh::unpack(face, pose.scale).positions)
                    viewed.push_back(pose.position + pose.rotation * DVec3(point));
        }
        const ReferenceBox box{object.vector("prims/0/referenceCenter"), object.vector("prims/0/referenceExtent")};
        const Conversion whole = converted(asset(object["prims/0/modelId"]),
                                           {.collision = Collision::none, .lod_pixels = 2, .parts = Parts::one});
        double gap = 0;
        for (const Vec3& point : drawn(whole).positions) {
            const DVec3 placed = point_in_region(gltf_from_region(point), box, pose_at(object, "prims/0/"));
            const auto distance = [&](const DVec3& other) { return glm::distance(placed, other); };
            gap = std::max(gap, std::ranges::min(viewed | std::views::transform(distance)));
        }
        return gap;
    }

    llsd::Value ask_about(std::string_view name, const std::string& id) {
        return post_llsd(capability(name), {llsd::Map{{"object_ids", {llsd::Array{{llsd::uuid_from(id)}}}}}})[id];
    }
};

TEST_F(SceneParts, BothKindsOfClientAndTheRaysAgreeOnATurnedAndStretchedHouse) {
    const std::string item = upload_converted(house_glb());
    const Seen listed = ask("GET", "items/" + item);
    EXPECT_EQ(listed["prims/0/parts/1/name"], "Door");
    EXPECT_TRUE(near(listed.vector("prims/0/parts/1/position"), {2.9, 0, -0.2}));

    // A quarter turn takes the door to the north wall, where it spans X = 98.5 to 100.
    const std::string id =
        rez_item(item, R"("position": [100, 100, 5], "rotation": [0, 0, 0.707107, 0.707107], "scale": [12, 6, 3])");
    const Seen seen = settled(id);
    const std::string door = path_of(seen, "Door");
    EXPECT_TRUE(near(seen.vector(door + "position"), {5.8, 0, -0.2}));
    EXPECT_EQ(seen[door + "rootId"], id);
    EXPECT_LT(gap_between_views(seen), 0.002);

    const Seen hit = cast({99.25, 110, 5}, south);
    EXPECT_NEAR(hit.number("hit/position/1"), 105.86, 0.01);
    EXPECT_EQ(concat("prims/", hit["hit/prim"], "/viewer/", hit["hit/part"], "/"), door);
    EXPECT_EQ(cast({101, 110, 5}, south)["hit/part"], "0");

    // The region has its own copy of each part's collision, which any of its users may fetch.
    site.stop_grid();
    restart_region();
    EXPECT_TRUE(read_collision(asset(settled(id)[door + "collisionId"], "Bo")));
    EXPECT_NEAR(reach({99.25, 110, 5}, south), 4.14, 0.01);
}

TEST_F(SceneParts, AnUnevenScaleThatWouldShearAPartIsRefusedOrElseComesAsNearAsItCan) {
    const std::string item = upload(house_glb(45));
    const std::string stretch = R"("scale": [12, 4, 3])";
    const std::string early = rez_item(item, concat(in_the_air, ", ", stretch));
    site.start_worker();
    // Only the leaf's 6 cm of thickness is out of true.
    EXPECT_LT(gap_between_views(settled(early)), 0.04);
    // The leaf's middle plane now falls 1 m in Y for every 2 m in X, from the hinge at X = 105.8.
    EXPECT_NEAR(cast({104.8, 101.5, 5}, south).number("hit/position/1"), 100.54, 0.02);

    const std::string request = concat(R"({"itemId": ")", item, "\", ", in_the_air, ", ", stretch, "}");
    EXPECT_THAT(text_in(send("POST", "objects", request)), ::testing::AllOf(HasSubstr("Door"), HasSubstr("sheared")));
    EXPECT_THAT(text_in(send("PATCH", "objects/" + early, R"({"scale": [24, 8, 6]})")), HasSubstr("sheared"));
    // The door turns about the vertical, so the height alone may differ.
    EXPECT_LT(gap_between_views(change(early, R"({"scale": [12, 8, 9]})")), 0.002);
}

TEST_F(SceneParts, EqualPartsShareACookedShapeAndEachHasItsOwnCost) {
    const Conversion expected = converted(cart_glb(), {.collision = Collision::hull});
    const std::string id = rez_item(upload_converted(cart_glb(), "?collision=hull"), in_the_air);
    const Seen seen = settled(id);
    ASSERT_EQ(viewer_prims(seen).size(), 5);
    EXPECT_EQ(seen[path_of(seen, "Wheel_FL") + "collisionId"], seen[path_of(seen, "Wheel_RR") + "collisionId"]);
    EXPECT_THAT(text_in(call("GET", region->url() + "/metrics")), HasSubstr(R"(shapes{from="cooking"} 2)"));
    EXPECT_NEAR(height_at(98.8, 101.1), 5, 0.01);
    EXPECT_NEAR(height_at(100, 101.1), 0, 0.01);

    double physics = 0;
    for (const std::string& path : viewer_prims(seen)) {
        const double own = ask_about("GetObjectCost", seen[path + "id"])["physics_cost"].number();
        EXPECT_GT(own, 0);
        physics += own;
        EXPECT_EQ(ask_about("GetObjectPhysicsData", seen[path + "id"])["PhysicsShapeType"].number(), 2);
    }
    EXPECT_NEAR(physics, expected.land_impact.physics, 1e-3);
    EXPECT_NEAR(ask_about("GetObjectCost", id)["linked_set_resource_cost"].number(), 2.5, 1e-3);

    change(id, R"({"dynamic": true})");
    wait_until("it stands on its wheels", [&] { return std::abs(object(id).number("position/2") - 0.8) < 0.02; });
}

TEST_F(SceneParts, AnotherCollisionModeIsDerivedForEachPart) {
    const std::string id = rez_item(upload(cart_glb(), "?collision=none"), in_the_air);
    site.start_worker();
    settled(id);
    EXPECT_NEAR(height_at(100, 100), 0, 0.01);

    // One box round the whole cart would fill the gap between its wheels.
    const Seen boxed = change(id, R"({"collision": "box"})");
    EXPECT_NEAR(height_at(100, 101.1), 0, 0.01);
    const Seen hit = cast({98.8, 98.9, 9}, {0, 0, -1});
    EXPECT_NEAR(hit.number("hit/position/2"), 5, 0.01);
    const std::string wheel = path_of(boxed, "Wheel_RR");
    EXPECT_EQ(concat("prims/0/viewer/", hit["hit/part"], "/"), wheel);
    EXPECT_EQ(boxed[wheel + "shapeType"], "convex");
    EXPECT_GT(ask_about("GetObjectCost", boxed[wheel + "id"])["physics_cost"].number(), 0);
}

TEST_F(SceneParts, AModelThatIsLongerThanTheRegionIsSeveralLinksetsAtItsTrueSize) {
    const std::string id = rez_item(upload(glb_of(block({0, 0, 0}, {300, 4, 2}))), in_the_air);
    site.start_worker();
    const Seen seen = settled(id);
    EXPECT_EQ(seen.vector("scale"), DVec3(300, 4, 2));
    EXPECT_NEAR(reach({255, 100, 5}, west), 5, 0.02);
    for (int x = -45; x < 250; x += 15) EXPECT_NEAR(height_at(x, 100), 6, 0.02) << x;

    std::map<std::string, double> shares;
    for (const std::string& path : viewer_prims(seen)) {
        EXPECT_LE(seen.number(path + "scale/0"), 64);
        shares[seen[path + "rootId"]] += ask_about("GetObjectCost", seen[path + "id"])["resource_cost"].number();
    }
    EXPECT_GT(shares.size(), 1);
    for (const auto& [root, share] : shares)
        EXPECT_NEAR(ask_about("GetObjectCost", root)["linked_set_resource_cost"].number(), share, 1e-6);

    change(id, R"({"scale": [400, 4, 2]})");
    restart_region();
    settled(id);
    EXPECT_NEAR(reach({305, 100, 5}, west), 5, 0.02);
}

TEST_F(SceneParts, NoPartMayOutgrowAPrim) {
    const std::string id = rez_item(upload_converted(house_glb()), in_the_air);
    settled(id);
    EXPECT_THAT(text_in(send("PATCH", "objects/" + id, R"({"scale": [300, 4, 3]})")), HasSubstr("at most 256 m"));
}

TEST_F(SceneParts, AThinModelIsNotStretchedAndCollidesAsItIsDrawnOnceEnlarged) {
    const std::string sign = rez_item(upload(glb_of(block({0, 0, 0}, {3, 2, 0.002}))), in_the_air);
    const std::string bead = rez_item(upload(glb_of(block({0, 0, 0}, Vec3(0.007F)))), R"("position": [50, 50, 5])");
    site.start_worker();
    const Seen seen = settled(sign);
    EXPECT_NEAR(seen.number("scale/2"), 0.002, 1e-6);
    EXPECT_NEAR(seen.number("prims/0/viewer/0/scale/2"), 0.01, 1e-6);
    EXPECT_LT(gap_between_views(seen), 2e-4);
    EXPECT_NEAR(height_at(100, 100), 5.005, 1e-3);

    // The sign's collision fills its prim, and the bead's does not.
    EXPECT_LT(gap_between_views(change(sign, R"({"scale": [3, 2, 0.5]})")), 1e-3);
    EXPECT_NEAR(height_at(100, 100), 5.25, 0.01);
    settled(bead);
    change(bead, R"({"scale": [2, 2, 2]})");
    EXPECT_NEAR(height_at(50, 50), 6, 0.02);
}

TEST_F(SceneParts, PartsWithTooManyHullsForOneBodyCollideAsTheWholeModel) {
    region.reset();
    policy.collision.compound_children = 4;
    restart_region();
    const Seen seen = settled(rez_item(upload_converted(cart_glb(), "?collision=hull"), in_the_air));
    EXPECT_EQ(seen["prims/0/viewer/0/collisionId"], seen["prims/0/collisionId"]);
    EXPECT_NEAR(height_at(100, 100), 5.8, 0.02);
}

TEST_F(SceneParts, AWornModelListsItsParts) {
    const std::string item = upload_converted(cart_glb());
    const Seen worn = ask("POST", "attachments", concat(R"({"itemId": ")", item, "\"}"));
    EXPECT_EQ(worn.at("prims/0/parts").items().size(), 5);
    EXPECT_TRUE(read_collision(asset(worn["prims/0/parts/4/collisionId"], "Bo")));
}

TEST_F(SceneParts, ClientsDrawATurnedUploadTurned) {
    const std::string item = upload(house_glb(), "?turn=90");
    const std::string id = rez_item(item, in_the_air);
    EXPECT_EQ(object(id)["prims/0/modelId"], "null");
    site.start_worker();
    const Seen seen = settled(id);
    EXPECT_TRUE(near(seen.vector("scale"), {4, 6, 3}));
    EXPECT_EQ(ask("GET", "items/" + item)["prims/0/modelId"], seen["prims/0/modelId"]);
    EXPECT_LT(gap_between_views(seen), 0.002);
    EXPECT_NEAR(reach({99.5, 110, 5}, south), 7.07, 0.01);
}

}  // namespace
}  // namespace meshsmith::testing::scenes
