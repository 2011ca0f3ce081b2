#include "base/bytes.hpp"
#include "mesh/rig/fixtures.hpp"
#include "server/grid/tables/assets.hpp"
#include "server/grid/tasks.hpp"
#include "server/region/scene/fixtures.hpp"

namespace meshsmith::testing::scenes {
namespace {

constexpr DVec3 down{0, 0, -1};

std::string wearing(std::string_view item, std::string_view more = "") {
    return concat(R"({"itemId": ")", item, "\"", more.empty() ? "" : ", ", more, "}");
}

const Bytes& body_glb() {
    static const Bytes glb = rigged(bento_body()).glb();
    return glb;
}

/// Its left wrist is farther out than Bento's.
Bytes long_armed_glb(double more) {
    std::vector<TestJoint> joints = bento_body();
    std::ranges::find(joints, "mWristLeft", &TestJoint::name)->position.y += more;
    return rigged(joints).glb();
}

Bytes long_armed_mesh(double more) {
    const Options options{.collision = Collision::mesh, .rig = Rig::keep_proportions};
    return converted(long_armed_glb(more), options).renditions.front().bytes;
}

bool is_skinned(ByteView glb) {
    return text_of(glb).contains("inverseBindMatrices");
}

class Wearing : public Stage {
protected:
    Seen wear(std::string_view item, std::string_view more = "") {
        return ask("POST", "attachments", wearing(item, more));
    }
    Seen listed_for_bo() { return {json_in(send("GET", "attachments?user=Ada", "", "Bo"))}; }
    std::size_t count_worn() { return ask("GET", "attachments").at("attachments").items().size(); }

    /// So that the avatar's own coordinates are the region's, less `origin`.
    std::string rez_standing(const std::string& item, const DVec3& origin) {
        const DVec3 center = ask("GET", "items/" + item).vector("prims/0/referenceCenter");
        return rez_item(item, concat(R"("position": )", Json(origin + center).compact()));
    }
};

TEST_F(Wearing, AnItemIsPutOnMovedListedAndTakenOff) {
    const std::string item = upload(post_glb(), "?name=Hat");
    const Seen held = wear(item);
    EXPECT_EQ(held["point"], "Right Hand");
    EXPECT_EQ(held["rigged"], "false");
    EXPECT_EQ(held["prims"], ask("GET", "items/" + item)["prims"]);

    const Response moved =
        send("POST", "attachments",
             wearing(item, R"("point": "alt_LEFT ear", "position": [0, 0.5, 1], "rotation": [0, 0, 1, 0])"));
    EXPECT_EQ(moved.status, 201);
    restart_region();
    const Seen seen = listed_for_bo();
    ASSERT_EQ(seen.at("attachments").items().size(), 1);
    EXPECT_EQ(seen["attachments/0"], json_in(moved).root.copy().compact());
    EXPECT_EQ(seen["attachments/0/id"], held["id"]);
    EXPECT_EQ(seen["attachments/0/name"], "Hat");
    EXPECT_EQ(seen["attachments/0/point"], "Alt Left Ear");
    EXPECT_EQ(seen["attachments/0/pointNumber"], "48");
    EXPECT_EQ(seen.vector("attachments/0/position"), DVec3(0, 0.5, 1));
    EXPECT_EQ(seen.vector("attachments/0/rotation"), DVec3(0, 0, 1));
    EXPECT_TRUE(json_in(send("GET", "attachments", "", "Bo")).root["attachments"].items().empty());

    EXPECT_EQ(wear(item, R"("position": [0, 0, 1])")["point"], "Alt Left Ear");

    const std::string model = seen["attachments/0/prims/0/modelId"];
    EXPECT_EQ(asset(model, "Bo"), post_glb());
    const std::string path = "attachments/" + held["id"];
    EXPECT_EQ(refusal_in(send("DELETE", path, "", "Bo")), "403 not_yours");
    EXPECT_EQ(send("DELETE", path).status, 204);
    EXPECT_EQ(refusal_in(send("DELETE", path)), "404 not_found");
    EXPECT_EQ(refusal_in(send("GET", "assets/" + model, "", "Bo")), "403 not_yours");

    // The list that the region last had still names it.
    site.stop_grid();
    EXPECT_EQ(refusal_in(send("GET", "attachments")), "503 grid_unavailable");
}

TEST_F(Wearing, WrongRequestsChangeNothing) {
    const std::string item = upload(post_glb());
    EXPECT_EQ(refusal_in(send("POST", "attachments", wearing(item), "Bo")), "403 not_yours");
    EXPECT_EQ(refusal_in(send("POST", "attachments", wearing(some_id))), "404 not_found");
    for (const std::string_view more : {R"("point": "mHead")", R"("point": 31)", R"("point": [])", R"("point": "")",
                                        R"("position": [0, 0, 4])", R"("rotation": [0, 0, 0, 0])", R"("scale": 2)"})
        EXPECT_EQ(refusal_in(send("POST", "attachments", wearing(item, more))), "400 invalid_request") << more;
    for (const std::string_view body : {"", "{", "[]", "{}"})
        EXPECT_EQ(refusal_in(send("POST", "attachments", body)), "400 invalid_request") << body;
    EXPECT_THAT(text_in(send("POST", "attachments", wearing(item, R"("point": "Head")"))),
                ::testing::AllOf(HasSubstr("Chest, Skull"), HasSubstr("Right Hind Foot")));
    for (const std::string_view query : {"?user=", "?user=a%00", "?users=Ada", "?user=a&user=b"})
        EXPECT_EQ(refusal_in(send("GET", concat("attachments", query))), "400 invalid_request") << query;

    const std::string texture = upload_texture(texture_of_side(32));
    const auto of_texture = site.store().database.first("SELECT id FROM items WHERE asset_id = $1", {texture});
    EXPECT_EQ(refusal_in(send("POST", "attachments", wearing(of_texture.value()[0]))), "400 invalid_request");
    EXPECT_EQ(count_worn(), 0);
}

TEST_F(Wearing, ThePointsArePublishedWithTheViewersNumbers) {
    const Seen published{json_in(call("GET", region->url() + "/capabilities"))};
    EXPECT_EQ(published["limits/maxAttachments"], "38");
    std::map<std::string, double> numbers;
    for (const JsonView& point : published.at("attachmentPoints").items())
        numbers[std::string(point["name"].text().value())] = point["number"].number().value();
    EXPECT_EQ(numbers.size(), 47);
    for (const auto& [name, number] :
         {std::pair{"Chest", 1}, {"Right Pec", 30}, {"Neck", 39}, {"Avatar Center", 40}, {"Right Hind Foot", 55}})
        EXPECT_EQ(numbers[name], number) << name;
    // A quarter turn about Z, on top of the head.
    EXPECT_EQ(published["attachmentPoints/1/joint"], "mHead");
    EXPECT_NEAR(published.number("attachmentPoints/1/rotation/2"), std::sqrt(0.5), 1e-9);
    EXPECT_EQ(wear(upload(post_glb()), R"("point": 2)")["point"], "Skull");
}

TEST_F(Wearing, WhatIsWornDoesNotCollideAndWhatIsRezzedCollidesAsItRests) {
    // It was bound with its arms out, and rests with the left one straight ahead.
    const Bytes glb = rigged(bento_body(), {.stored_pose = {{"mShoulderLeft", rotation(-90, {0, 0, 1})}}}).glb();
    site.start_worker();
    const Seen receipt = ask("POST", "uploads/mesh?rig=keep-proportions&collision=mesh", text_of(glb));
    EXPECT_EQ(receipt["rigged"], "true");
    const Seen worn = wear(receipt["itemId"]);
    EXPECT_EQ(worn["point"], "null");
    EXPECT_EQ(worn["rig/mode"], "keep-proportions");
    site.wait_for_jobs();

    // The middle of the wrist's box in each pose, for an avatar at the region's origin.
    const glm::dvec2 bound(-0.021, 0.627);
    const glm::dvec2 resting(0.443, 0.165);
    EXPECT_EQ(cast({bound, 5}, down, 2)["hit/objectId"], "null");
    EXPECT_TRUE(ask("GET", "objects").at("objects").items().empty());

    const std::string id = rez_standing(receipt["itemId"], {20, 30, 0});
    for (const std::string_view mode : {"default", "hulls"}) {
        change(id, concat(R"({"collision": ")", mode, "\"}"));
        EXPECT_NEAR(height_at(20 + resting.x, 30 + resting.y), 1.556, 0.02) << mode;
        EXPECT_NEAR(height_at(20 + bound.x, 30 + bound.y), 0, 1e-3) << mode;
    }
    EXPECT_EQ(count_worn(), 1);
}

TEST_F(Wearing, EachRigModeIsAnAssetOfItsOwn) {
    const Bytes glb = long_armed_glb(0.1);
    EXPECT_EQ(refusal_in(send("POST", "uploads/mesh", text_of(glb))), "422 refused");
    EXPECT_EQ(refusal_in(send("POST", "uploads/mesh?rig=guess", text_of(glb))), "400 invalid_option");
    EXPECT_EQ(ask("POST", "uploads/mesh?collision=box", text_of(body_glb()))["rig/outcome"], "agrees");
    const Seen kept = ask("POST", "uploads/mesh?collision=box&rig=keep-proportions", text_of(glb));
    const Seen still = ask("POST", "uploads/mesh?collision=box&rig=static", text_of(glb));
    EXPECT_EQ(still["rigged"], "false");
    EXPECT_EQ(wear(still["itemId"])["point"], "Right Hand");

    // They share a blob from here on, and are converted only now.
    EXPECT_EQ(grid::dedup(site.store())["blobsRemoved"].compact(), "1");
    site.start_worker();
    site.wait_for_jobs();
    const auto mesh_of = [&](const Seen& upload) {
        return ask("GET", concat("assets/", upload["assetId"], "/renditions"))["manifest/parts/0/id"];
    };
    EXPECT_EQ(mesh_of(kept),
              converted(glb, {.collision = Collision::box, .rig = Rig::keep_proportions}).renditions[0].id);
    EXPECT_EQ(mesh_of(still), converted(glb, {.collision = Collision::box, .rig = Rig::rest_pose}).renditions[0].id);
}

TEST_F(Wearing, ARetargetedBodyIsDrawnFromItsRendition) {
    // In centimetres, so that the upload is far outside the published box. Only the map can tell its joints.
    std::vector<TestJoint> joints = bento_body();
    std::erase_if(joints, [](const TestJoint& joint) { return joint.name == "BELLY"; });
    Json map;
    const auto disguised = [](const std::string& name) { return concat("j", std::string(name.rbegin(), name.rend())); };
    for (TestJoint& joint : joints) {
        map[disguised(joint.name)] = joint.name;
        joint = {disguised(joint.name), disguised(joint.parent), joint.position * 10.0};
    }
    const Bytes glb = rigged(joints).glb();
    const std::string query = concat("?collision=box&rig=retarget&rigMap=", http::url_encoded(map.pretty()));
    const std::string item = upload(glb, query);
    const std::string id = rez_standing(item, {20, 30, 0});
    EXPECT_EQ(wear(item)["prims/0/modelId"], "null");
    EXPECT_EQ(refusal_in(send("GET", concat("items/", item, "/model"))), "503 not_yet");

    site.start_worker();
    const Seen rezzed = settled(id);
    const Seen worn = listed_for_bo();
    const std::string model = worn["attachments/0/prims/0/modelId"];
    EXPECT_EQ(rezzed["prims/0/modelId"], model);
    EXPECT_EQ(rezzed["prims/0/applySkin"], "true");
    EXPECT_EQ(asset(rezzed["prims/0/assetId"], "Bo"), glb);
    const Bytes bento = asset(model, "Bo");
    EXPECT_THAT(std::string(text_of(bento)), HasSubstr("mPelvis"));
    const DVec3 extent = converted(bento, {.collision = Collision::box, .rig = Rig::keep_proportions}).box.extent;
    EXPECT_LT(glm::distance(rezzed.vector("prims/0/referenceExtent"), extent), 1e-3);
    EXPECT_LT(extent.z, 3);
    EXPECT_EQ(text_in(send("GET", concat("items/", item, "/model"))), text_of(bento));

    const std::string small = upload(glb, query + "&size=1");
    site.wait_for_jobs();
    const std::string scaled = text_in(send("GET", concat("items/", small, "/model")));
    EXPECT_NEAR(converted(bytes_of(scaled), {.collision = Collision::box, .rig = Rig::rest_pose}).box.extent.z, 1,
                0.01);
}

TEST_F(Wearing, AViewersRiggedUploadIsWornDrawnAndRezzed) {
    const ReferenceBox box =
        converted(long_armed_glb(0.1), {.collision = Collision::box, .rig = Rig::keep_proportions}).box;
    const llsd::Value placed =
        instance({{"scale", reals({box.extent.x, box.extent.y, box.extent.z})}, {"physics_shape_type", {0}}});
    const std::string item = upload_as_viewer(long_armed_mesh(0.1), {placed});
    const auto expect_in_metres = [&](const Seen& seen) {
        EXPECT_LT(glm::distance(seen.vector("prims/0/referenceExtent"), box.extent), 1e-4);
        EXPECT_LT(glm::distance(seen.vector("prims/0/referenceCenter"), box.center), 1e-4);
    };
    const Seen worn = wear(item);
    EXPECT_EQ(worn["rigged"], "true");
    EXPECT_EQ(worn["point"], "null");
    EXPECT_NEAR(worn.number("jointOverrides/mWristLeft/1"), 0.305, 1e-3);
    expect_in_metres(worn);

    site.start_worker();
    site.wait_for_jobs();
    expect_in_metres(ask("GET", "items/" + item));
    const Bytes mesh = asset(worn["prims/0/modelId"], "Bo");
    const Bytes model(std::from_range, send("GET", concat("items/", item, "/model")).body.bytes);
    EXPECT_TRUE(is_skinned(mesh));
    EXPECT_TRUE(is_skinned(model));

    const std::string id = rez_standing(item, {20, 30, 0});
    expect_in_metres(settled(id));
    EXPECT_EQ(settled(id)["prims/0/applySkin"], "false");
    for (const std::string_view mode : {"default", "mesh"}) {
        change(id, concat(R"({"collision": ")", mode, "\"}"));
        EXPECT_NEAR(height_at(20 - 0.021, 30.727), 1.556, 0.01) << mode;
        EXPECT_NEAR(height_at(20 - 0.021, 30.627), 0, 1e-3) << mode;
    }
}

TEST_F(Wearing, OverridesThatDisagreeAreTold) {
    const std::string body = upload(long_armed_glb(0.1), "?rig=keep-proportions");
    wear(body);
    EXPECT_EQ(wear(upload(body_glb()))["conflicts"], "[]");
    const std::string sleeve = upload_as_viewer(long_armed_mesh(0.1), {instance()});
    EXPECT_EQ(wear(sleeve)["conflicts"], "[]");
    const Seen glove = wear(upload(long_armed_glb(0.2), "?rig=keep-proportions"));
    EXPECT_EQ(glove["conflicts"], concat(R"([{"id":")", body, R"(","joints":["mWristLeft"]},{"id":")", sleeve,
                                         R"(","joints":["mWristLeft"]}])"));
    EXPECT_EQ(listed_for_bo()["attachments/0/conflicts/0/id"], glove["id"]);
}

TEST_F(Wearing, ALostItemLeavesTheRestListed) {
    const Seen lost = wear(upload_as_viewer(box_mesh(), {instance()}));
    wear(upload(post_glb()));
    site.store().blobs->remove(grid::find_asset(site.store().database, lost["assetId"]).value().blob.id);
    const Seen seen = listed_for_bo();
    EXPECT_THAT(seen["attachments/0/error"], HasSubstr("restore"));
    EXPECT_EQ(seen.at("attachments/1/prims").items().size(), 1);
    EXPECT_EQ(send("DELETE", "attachments/" + lost["id"]).status, 204);
}

}  // namespace
}  // namespace meshsmith::testing::scenes
