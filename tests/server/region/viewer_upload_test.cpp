#include <numbers>

#include "mesh/formats/llsd/document.hpp"
#include "meshsmith/convert.hpp"
#include "server/protocol/object.hpp"
#include "server/region/fixtures.hpp"
#include "support/glb_builder.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing::regions {
namespace {

using llsd::Array;
using llsd::Map;
using llsd::Value;

/// What the user is shown, which must be the same for a model and for a texture.
std::string shown(const Value& reply) {
    EXPECT_EQ(reply["state"].text(), "error");
    EXPECT_EQ(reply["message"].text(), reply["error"]["message"].text());
    return std::string(reply["message"].text());
}

struct RegionViewerUpload : ScriptedGrid {
    RegionViewerUpload() {
        script([](const Request&) {
            return json_response(201, Json::object({{"assetId", some_id}, {"itemId", other_id}}));
        });
    }

    Value begin(const Value& request) { return post_llsd(seed() + "/NewFileAgentInventory", request); }
    Value fee(const Array& instances, const Bytes& mesh = box_mesh()) {
        return begin(first_step("mesh", "Chair", resources(instances, {{mesh}})));
    }
    std::string texture_uploader() { return std::string(begin(first_step("texture", "Bark"))["uploader"].text()); }
    Json sent_head() { return read_bundle(last_call().body.bytes).value().head.root.copy(); }
};

TEST_F(RegionViewerUpload, TheFeeIsFreeAndTheImpactFollowsScaleAndShape) {
    const Conversion ball =
        convert(glb_of(ellipsoid({4, 3, 2}, 32, 16)), {.collision = Collision::mesh, .lod_pixels = 2}).value();
    const auto data = [&](double factor, int shape_type) {
        const glm::dvec3 size = ball.scale * factor;
        const Value reply =
            fee({instance({{"scale", reals({size.x, size.y, size.z})}, {"physics_shape_type", {shape_type}}})},
                ball.renditions.front().bytes);
        EXPECT_TRUE(reply["upload_price"] == Value{0});
        return reply["data"];
    };
    const Value as_made = data(1, 0);
    EXPECT_DOUBLE_EQ(as_made["model_streaming_cost"].number(), ball.land_impact.streaming);
    EXPECT_NEAR(as_made["physics_cost"].number(), ball.land_impact.physics, ball.land_impact.physics / 100);
    EXPECT_EQ(as_made["resource_cost"].number(), ball.land_impact.total);
    EXPECT_GT(data(4, 0)["model_streaming_cost"].number(), ball.land_impact.streaming);
    EXPECT_EQ(data(1, 1)["physics_cost"].number(), 0);
    EXPECT_LT(data(1, 2)["physics_cost"].number(), 1.5);

    // Six boxes: a hull and its 8 corners at 0.04 each, and half a point for each prim.
    const Value boxes = fee(Array(6, instance()))["data"];
    EXPECT_NEAR(boxes["physics_cost"].number(), 6 * 9 * 0.04, 1e-9);
    EXPECT_EQ(boxes["resource_cost"].number(), 3);
    EXPECT_EQ(calls(), 0);
}

TEST_F(RegionViewerUpload, TheLinksetIsInTheRootsFrameWithEachTextureOnce) {
    const double half = std::numbers::sqrt2 / 2;
    const auto showing = [](int image) {
        return Value{Map{{"image", {image}}, {"diffuse_color", reals({1, 0.5, 0, 1})}}};
    };
    // The root faces north, so a child that is north of it and unturned is ahead of it and turned to its right.
    const Array instances{instance({{"rotation", reals({0, 0, half, half})}}),
                          instance({{"position", reals({128, 130, 26})},
                                    {"physics_shape_type", {1}},
                                    {"face_list", {Array{showing(0), showing(1), showing(2)}}}})};
    const Bytes pixels{1, 2, 3};
    const Value quoted =
        begin(first_step("mesh", "<Chair> & co", resources(instances, {{box_mesh()}}, Array(3, {Bytes{}}))));
    const Value done =
        post_llsd(quoted["uploader"].text(), resources(instances, {{box_mesh()}}, {{pixels}, {Bytes{}}, {pixels}}));
    EXPECT_EQ(done["state"].text(), "complete");
    EXPECT_EQ(done["new_asset"].text(), some_id);
    EXPECT_EQ(done["new_inventory_item"].text(), other_id);

    const Request sent = last_call();
    const Bundle bundle = read_bundle(sent.body.bytes).value();
    EXPECT_EQ(bundle.head.root["name"].text(), "<Chair> & co");
    ASSERT_EQ(bundle.files.size(), 2);
    EXPECT_TRUE(std::ranges::equal(bundle.files[0], box_mesh()) && std::ranges::equal(bundle.files[1], pixels));
    const auto [prims, rotation] = protocol::read_object(bundle.head.root["object"]).value();
    EXPECT_NEAR(rotation.z, half, 1e-9);
    EXPECT_EQ(prims.at(0).prim.pose.position, glm::dvec3(0));
    const MeshPrim& child = prims.at(1).prim;
    EXPECT_LT(glm::distance(child.pose.position, {2, 0, 1}), 1e-9);
    EXPECT_NEAR(child.pose.rotation.z, -half, 1e-9);
    EXPECT_EQ(prims[1].shape_type, "none");
    EXPECT_EQ(child.faces.at(0).fallback.texture, "file:1");
    EXPECT_EQ(child.faces.at(1).fallback.texture, white_texture_id);
    EXPECT_EQ(child.faces.at(1).fallback.tint.g, 0.5F);
    EXPECT_EQ(child.faces.at(2).fallback.texture, "file:1");
}

TEST_F(RegionViewerUpload, AWrongModelIsRefusedAtTheFeeStepByName) {
    const Map faults{{"mesh", {1}},
                     {"mesh", {"0"}},
                     {"position", reals({0, std::nan(""), 0})},
                     {"rotation", reals({0, 0, 0, 0})},
                     {"scale", reals({1, 1})},
                     {"scale", reals({1, 1, 300})},
                     {"face_list", {Array(9, {Map{}})}}};
    for (const auto& [key, value] : faults)
        EXPECT_THAT(shown(fee({instance(), instance({{key, value}})})),
                    AllOf(HasSubstr("Prim 2, \"Seat\""), HasSubstr(key)));
    EXPECT_THAT(shown(fee({instance({{"face_list", {Array{{Map{{"image", {0}}}}}}}})})), HasSubstr("image"));
    EXPECT_THAT(shown(fee({})), HasSubstr("no meshes"));
    EXPECT_THAT(shown(fee(Array(257, instance()))), HasSubstr("256"));
    EXPECT_THAT(shown(fee({instance()}, Bytes(box_mesh().begin(), box_mesh().end() - 9))),
                HasSubstr("Mesh 1 (\"Seat\") was refused"));
    set_policy({.max_triangles = 11});
    EXPECT_EQ(fee({instance()})["error"]["identifier"].text(), "too_many_triangles");
}

TEST_F(RegionViewerUpload, HostileRequestsAreRefusedInTheViewersForm) {
    const auto posted = [&](std::string_view body) {
        return shown(llsd_in(call("POST", seed() + "/NewFileAgentInventory", {}, body)));
    };
    Value nested;
    for (int depth = 0; depth < 200; ++depth) nested = {Array{std::move(nested)}};
    EXPECT_THAT(posted(llsd::format_xml(nested)), HasSubstr("deep"));
    EXPECT_THAT(posted(std::string(300'000, '<')), HasSubstr("tags"));
    EXPECT_THAT(posted(std::string(5 << 20, ' ')), HasSubstr("the limit is"));
    EXPECT_THAT(shown(begin(first_step("</string>", "a"))), HasSubstr("</string>"));
    EXPECT_THAT(shown(begin(first_step("texture", std::string(256, 'a')))), HasSubstr("255"));
}

TEST_F(RegionViewerUpload, TheGridsRefusalsAreShownAndNameTheTexture) {
    const std::string uploader(fee({instance()})["uploader"].text());
    const Value model = resources({instance()}, {{box_mesh()}}, {{Bytes{}}, {Bytes{1}}});
    script([](const Request&) {
        return problem(422, "refused", "No.",
                       {{"file", 1}, {"refusals", json(R"([{"code": "a", "message": "Torn.", "remedy": "Mend it."},
                                                                                  {"code": "b", "message": "Faded."}])")}});
    });
    const Value refused = post_llsd(uploader, model);
    EXPECT_EQ(shown(refused), "Texture 2 was refused. Torn. Mend it.");
    EXPECT_EQ(refused["error"]["TextureIndex"].number(), 1);
    EXPECT_EQ(refused["error"]["errors"].items()[0]["message"].text(), "Faded.");

    script([](const Request&) { return problem(413, "quota_exceeded", "You have no room."); });
    EXPECT_EQ(shown(post_llsd(uploader, model)), "You have no room.");
    stop_grid();
    EXPECT_THAT(shown(post_llsd(uploader, model)), HasSubstr("Try again"));
}

TEST_F(RegionViewerUpload, TwoStepsCountAsOneUpload) {
    settings.uploads_a_minute = 1;
    restart_region();
    const std::string uploader = texture_uploader();
    EXPECT_EQ(llsd_in(call("POST", uploader, {}, "pixels"))["state"].text(), "complete");
    EXPECT_THAT(shown(llsd_in(call("POST", uploader, {}, "pixels"))), HasSubstr("60 seconds"));
    EXPECT_THAT(shown(begin(first_step("texture", "Bark"))), HasSubstr("1 upload a minute"));
}

TEST_F(RegionViewerUpload, AnUploaderIsOneItemForOneUserForAnHour) {
    const std::string uploader = texture_uploader();
    const auto head_from = [&](const std::string& to) {
        EXPECT_EQ(llsd_in(call("POST", to, {}, "pixels"))["state"].text(), "complete");
        return sent_head().compact();
    };
    const std::string head = head_from(uploader);
    EXPECT_THAT(head, HasSubstr(R"("type":"texture","name":"Bark")"));
    EXPECT_NE(head_from(texture_uploader()), head);
    now += 3'599'999;
    EXPECT_EQ(head_from(uploader), head);

    const std::string sealed = uploader.substr(uploader.rfind('/'));
    EXPECT_EQ(call("POST", concat(seed("Bo"), "/uploaders", sealed), {}, "pixels").status, 404);
    EXPECT_EQ(call("GET", url(concat("/caps", sealed, "/MeshUploadFlag"))).status, 404);
    now += 1;
    EXPECT_EQ(call("POST", uploader, {}, "pixels").status, 404);
}

TEST_F(RegionViewerUpload, AMaterialIsSavedToTheItemThatTheViewerNames) {
    const Value request{Map{{"item_id", {llsd::uuid_from(other_id)}}}};
    const Value offer = post_llsd(seed() + "/UpdateMaterialAgentInventory", request);
    EXPECT_EQ(llsd_in(call("POST", std::string(offer["uploader"].text()), {}, "material"))["new_asset"].text(),
              some_id);
    EXPECT_THAT(sent_head().compact(), AllOf(HasSubstr(R"("type":"material")"), HasSubstr(other_id)));
    EXPECT_THAT(shown(post_llsd(seed() + "/UpdateMaterialAgentInventory", {Map{}})), HasSubstr("item_id"));
    EXPECT_THAT(shown(post_llsd(seed() + "/UpdateMaterialTaskInventory", request)), HasSubstr("your inventory"));
}

}  // namespace
}  // namespace meshsmith::testing::regions
