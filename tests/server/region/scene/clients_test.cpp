#include <filesystem>

#include "base/base64.hpp"
#include "server/region/scene/fixtures.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing::scenes {
namespace {

constexpr std::string_view somewhere = R"("position": [20, 30, 5])";

class SceneClients : public Stage {
protected:
    llsd::Value ask_about(std::string_view name, std::initializer_list<std::string> ids) {
        llsd::Array list;
        for (const std::string& id : ids) list.push_back({llsd::uuid_from(id)});
        return post_llsd(capability(name, "Bo"), {llsd::Map{{"object_ids", {list}}}});
    }

    double cost_of(const std::string& id, std::string_view key = "linked_set_resource_cost") {
        return ask_about("GetObjectCost", {id})[id][key].number();
    }
};

/// As node-metaverse reads a field of an entry of `viewer`.
Seen unpacked(const Seen& object, std::string_view entry, std::string_view field) {
    return {ask_oracle(field, {decode_base64(object[concat(entry, "/", field)]).value()})};
}

Bytes painted_quad(const Picture& picture) {
    return textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {picture}).glb();
}

std::string id_of(const Conversion& conversion, std::string_view kind) {
    return std::ranges::find(conversion.renditions, kind, &Rendition::kind)->id;
}

TEST_F(SceneClients, AViewerIsToldOfRenditionsOnceTheyExistAndAgainAfterRegeneration) {
    const Bytes glb = painted_quad(chart());
    const std::string id = rez_item(upload(glb), somewhere);
    EXPECT_EQ(object(id)["prims/0/viewer"], "null");
    EXPECT_FALSE(ask_about("GetObjectCost", {id}).has(id));
    const auto expect_named = [&](const Conversion& conversion) {
        const std::string mesh = id_of(conversion, "sl-mesh");
        wait_until("the mesh is named", [&] { return object(id)["prims/0/viewer"].contains(mesh); });
        const Seen seen = object(id);
        EXPECT_EQ(seen["prims/0/viewer/0/id"], id);
        for (const auto& [key, kind, asked_as] : {std::tuple{"meshId", "sl-mesh", "mesh"},
                                                  {"materialIds/0", "sl-material", "material"},
                                                  {"textureIds/0", "j2c-texture", "texture"}}) {
            const std::string named = seen[concat("prims/0/viewer/0/", key)];
            EXPECT_EQ(named, id_of(conversion, kind));
            EXPECT_EQ(text_in(call("GET", capability(concat("ViewerAsset/?", asked_as, "_id=", named), "Bo"))),
                      text_of(rendition_with_id(conversion, named)));
        }
    };

    // Every rendition differs from today's.
    const Conversion older = converted(textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})",
                                                     {landscape({32, 32})}, Vec2(0), Vec2(0.5))
                                           .glb());
    const Conversion today = converted(glb);
    ASSERT_NE(id_of(older, "sl-mesh"), id_of(today, "sl-mesh"));
    deliver(lease_job(), older);
    expect_named(older);

    ASSERT_EQ(
        call("POST", site.grid_url() + "/operator/tasks/regenerate", bearer(site.credential("operator")), "{}").status,
        200);
    site.start_worker();
    expect_named(today);
}

TEST_F(SceneClients, NineMaterialsAreTwoPrimsToAViewerAndOnlyTheFirstCollides) {
    GlbBuilder builder;
    for (int k = 0; k < 9; ++k)
        builder.add(box({k, 0, 0}, {k + 1, 1, 2}), "", builder.add_material(concat("Paint ", k), 0.1 * k));
    const Conversion expected = converted(builder.glb(), {.lod_pixels = 2, .parts = Parts::one});
    site.start_worker();
    const std::string id = rez_item(upload(builder.glb(), "?lodPixels=2&parts=one"), somewhere);
    const Seen seen = settled(id);
    ASSERT_EQ(seen.at("prims/0/viewer").items().size(), 2);
    EXPECT_EQ(seen.at("prims/0/faces").items().size(), 9);
    EXPECT_EQ(seen.at("prims/0/viewer/0/materialIds").items().size(), 8);
    // A cut box has eight faces, and a torus one.
    EXPECT_GT(seen.number("prims/0/viewer/0/shape/profile_begin"), 0);
    EXPECT_EQ(seen["prims/0/viewer/1/shape/path_curve"], "32");
    EXPECT_EQ(unpacked(seen, "prims/0/viewer/1", "extraParams")["0"],
              concat(R"({"sculpt":")", expected.renditions[1].id, R"(","type":5,"materials":[[0,")",
                     expected.looks[8].material, R"("]]})"));

    const std::string second = seen["prims/0/viewer/1/id"];
    const llsd::Value physics = ask_about("GetObjectPhysicsData", {id, second});
    EXPECT_NE(physics[id]["PhysicsShapeType"].number(), 1);
    EXPECT_EQ(physics[second]["PhysicsShapeType"].number(), 1);
    const LandImpact& impact = expected.land_impact;
    EXPECT_NEAR(cost_of(second), std::max({impact.streaming, impact.physics, 1.0}), 1e-3);
    EXPECT_NEAR(cost_of(id, "resource_cost") + cost_of(second, "resource_cost"), cost_of(id), 1e-6);
}

TEST_F(SceneClients, AViewersUploadKeepsItsFacesAndSharesItsTextures) {
    const llsd::Array faces{{llsd::Map{{"image", {0}}, {"scales", {3.0}}}}};
    const std::string item =
        upload_as_viewer(box_mesh(), {instance({{"face_list", {faces}}})}, {{texture_of_side(64)}});
    site.start_worker();
    const Seen seen = settled(rez_item(item, somewhere));
    ASSERT_EQ(seen.at("prims/0/viewer").items().size(), 1);
    EXPECT_EQ(seen["prims/0/viewer/0/meshId"], seen["prims/0/assetId"]);
    const std::string texture = seen["prims/0/faces/0/fallback/texture"];
    EXPECT_EQ(seen["prims/0/viewer/0/textureIds"], concat("[\"", texture, "\"]"));
    const Seen entry = unpacked(seen, "prims/0/viewer/0", "textureEntry");
    EXPECT_EQ(entry["0/0/texture"], texture);
    EXPECT_EQ(entry["0/0/repeats"], "[3,1]");
    EXPECT_TRUE(text_of(asset(texture, "Bo")).starts_with("\x89PNG"));
}

TEST_F(SceneClients, APrimAndASculptHaveAGltfFormThatMatchesTheirCollision) {
    // A plane that rises along X, from the bottom of its box to the top.
    const Conversion slope =
        converted(painted_quad(painted({64, 64}, [](Vec2 at) { return Vec4(at.x, 1 - at.y, at.x, 1) * 255.0F; })));
    const std::string map = upload_texture(rendition_with_id(slope, id_of(slope, "j2c-texture")));
    const std::string sculpt_request = concat(R"({"position": [40, 30, 5], "scale": [8, 4, 2], "prim": )",
                                              R"({"sculpt_type": 3, "sculpt_map": ")", map, "\"}}");
    EXPECT_EQ(refusal_in(send("POST", "objects", sculpt_request, "Bo")), "403 not_yours");
    const Seen sculpt = settled(rez(sculpt_request));
    const Seen pipe = settled(rez(R"({"position": [20, 30, 5],
        "prim": {"profile_curve": 0, "profile_hollow": 25000, "scale_x": 4, "scale_y": 2, "scale_z": 6}})"));
    EXPECT_NEAR(height_at(20, 30), 0, 1e-3);
    EXPECT_NEAR(height_at(21.5, 30), 8, 1e-3);
    EXPECT_NEAR(height_at(42, 30), 5.5, 0.1);

    const std::vector glbs{asset(pipe["prims/0/assetId"], "Bo"), asset(sculpt["prims/0/assetId"], "Bo")};
    EXPECT_EQ(ask_oracle("gltf", glbs).root.copy().compact(), "[[],[]]");
    EXPECT_TRUE(has_bounds(drawn(converted(glbs[0])), Vec3(-0.5), Vec3(0.5)));
    EXPECT_LT(distance_to(drawn(converted(glbs[1])), {0.25, 0, 0.25}), 0.03);
    EXPECT_EQ(pipe.vector("prims/0/referenceExtent"), DVec3(1));
    EXPECT_EQ(pipe.vector("prims/0/scale"), DVec3(4, 2, 6));
    EXPECT_EQ(pipe["prims/0/viewer/0/shape/profile_hollow"], "25000");
    EXPECT_EQ(pipe["prims/0/viewer/0/extraParams"], "AA==");
    EXPECT_EQ(unpacked(sculpt, "prims/0/viewer/0", "extraParams")["0"],
              concat(R"({"sculpt":")", map, R"(","type":3,"materials":[]})"));

    change(pipe["id"], R"({"collision": "hull"})");
    EXPECT_NEAR(height_at(20, 30), 8, 0.02);
    EXPECT_EQ(cost_of(pipe["id"]), 1);
}

TEST_F(SceneClients, AnObjectCostsItsLandImpactAtItsPresentScale) {
    // Large and round, so that streaming outweighs the rest and each level has its own size.
    const Bytes glb = glb_of(ellipsoid({2, 3, 4}, 24, 12));
    const Conversion expected = converted(glb, {.collision = Collision::hull, .lod_pixels = 2});
    ASSERT_GT(expected.land_impact.streaming, std::max(expected.land_impact.physics, 0.5));
    site.start_worker();
    const llsd::Value placed = instance({{"scale", reals({8, 4, 6})}});
    for (const std::string& item :
         {upload(glb, "?collision=hull&lodPixels=2"), upload_as_viewer(expected.renditions.front().bytes, {placed})}) {
        const std::string id = rez_item(item, somewhere);
        settled(id);
        EXPECT_NEAR(cost_of(id), expected.land_impact.streaming, 1e-3);
        EXPECT_NEAR(cost_of(id, "physics_cost"), expected.land_impact.physics, 0.05);

        // From a radius of 43.4 m only the high level counts: 16 bytes a triangle, after 384 free, at 0.06 each.
        change(id, R"({"scale": [64, 64, 64]})");
        EXPECT_NEAR(cost_of(id), 0.06 * (static_cast<double>(expected.levels[high].bytes) - 384) / 16, 0.01);
    }
}

TEST_F(SceneClients, PhysicsDataIsTheObjectsMaterialAndMode) {
    const std::string id = rez(R"({"prim": {}, "position": [20, 30, 5], "links": [{"prim": {}, "position": [2, 0, 0]}],
        "material": {"density": 500, "friction": 0.25, "restitution": 0.75}})");
    const llsd::Value data = ask_about("GetObjectPhysicsData", {id, some_id});
    EXPECT_FALSE(data.has(some_id));
    for (const auto& [key, value] :
         {std::pair{"Density", 500.0}, {"Friction", 0.25}, {"Restitution", 0.75}, {"GravityMultiplier", 1.0}})
        EXPECT_EQ(data[id][key].number(), value) << key;
    for (const auto& [mode, type] : {std::pair{"hull", 2}, {"none", 1}, {"default", 0}}) {
        change(id, concat(R"({"collision": ")", mode, "\"}"));
        EXPECT_EQ(ask_about("GetObjectPhysicsData", {id})[id]["PhysicsShapeType"].number(), type) << mode;
    }
    EXPECT_EQ(refusal_in(call("POST", capability("GetObjectCost"), {}, "<llsd><map/></llsd>")), "400 malformed_llsd");
}

TEST_F(SceneClients, AnIndependentViewerReadsCostAndPhysics) {
    const char* corpus = std::getenv("MESHSMITH_CORPUS");
    const std::string client = concat(corpus ? corpus : "", "/../tools/viewer_client.py");
    if (!corpus || !std::filesystem::exists(client))
        GTEST_SKIP() << "there is no viewer client beside MESHSMITH_CORPUS";
    const std::string id = rez(R"({"prim": {}, "position": [20, 30, 5], "links": [{"prim": {}, "position": [2, 0, 0]}],
        "collision": "box"})");
    const auto viewer = [&](const std::string& command) {
        const Exit exit = run_program({"python", client, seed_of(region->url(), site.ticket("Bo")), command, id});
        if (exit.status != 0) throw std::runtime_error(exit.err);
        return Seen{parse_json(exit.out).value()};
    };
    EXPECT_EQ(viewer("cost").number(id + "/linked_set_resource_cost"), 2);
    EXPECT_EQ(viewer("physics").number(id + "/PhysicsShapeType"), 2);
}

}  // namespace
}  // namespace meshsmith::testing::scenes
