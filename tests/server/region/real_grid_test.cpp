#include "meshsmith/convert.hpp"
#include "server/grid/site.hpp"
#include "server/region/fixtures.hpp"
#include "support/pictures.hpp"

namespace meshsmith::testing::regions {
namespace {

struct RegionOnAGrid : ::testing::Test {
    testing::Site site;
    Scratch scratch;
    region::Region region = region::Region::start({.listen = "127.0.0.1:0",
                                                   .data = scratch.path("region"),
                                                   .grid_url = site.grid_url(),
                                                   .credential = site.credential("region"),
                                                   .clock = site.clock()})
                                .value();
    std::string seed = seed_of(region.url(), site.ticket("Ada"));
    Bytes glb = textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {chart()}).glb();

    Response get_as(std::string_view user, std::string_view path) {
        return call("GET", concat(region.url(), "/session/", path), bearer(site.ticket(user)));
    }

    Response upload(std::string_view query, ByteView file) {
        return call("POST", concat(region.url(), "/session/uploads/mesh", query), bearer(site.ticket("Ada")),
                    text_of(file));
    }

    Response viewer_asset(std::string_view kind, std::string_view id) {
        return call("GET", concat(seed, "/ViewerAsset/?", kind, "_id=", id));
    }

    /// Both steps. Gives the new asset's id.
    std::string upload_raw(std::string_view capability, const llsd::Value& request, ByteView file) {
        const llsd::Value offer = post_llsd(concat(seed, "/", capability), request);
        const llsd::Value done = llsd_in(call("POST", std::string(offer["uploader"].text()), {}, text_of(file)));
        EXPECT_EQ(done["state"].text(), "complete") << done["message"].text();
        return std::string(done["new_asset"].text());
    }

    void convert_all() {
        site.start_worker();
        site.wait_for_jobs();
    }
};

TEST_F(RegionOnAGrid, AGlbComesBackAsItWasAndReachesViewersOnceConverted) {
    const Response stored = upload("?name=Quad&collision=box", glb);
    ASSERT_EQ(stored.status, 201) << text_in(stored);
    const std::string id(json_in(stored).root["assetId"].text().value());
    EXPECT_EQ(text_in(get_as("Ada", "assets/" + id)), text_of(glb));
    EXPECT_EQ(get_as("Bo", "assets/" + id).status, 403);
    EXPECT_EQ(refusal_in(viewer_asset("mesh", id)), "503 not_yet");
    EXPECT_EQ(viewer_asset("mesh", some_id).status, 404);
    const std::string progress = concat("assets/", id, "/renditions");
    EXPECT_EQ(json_in(get_as("Ada", progress)).root["state"].text(), "pending");

    convert_all();
    EXPECT_EQ(json_in(get_as("Ada", progress)).root["state"].text(), "ready");
    const std::vector<Rendition> expected = convert(glb, {.collision = Collision::box}).value().renditions;
    EXPECT_EQ(text_in(viewer_asset("mesh", id)), text_of(expected.front().bytes));
    const auto expect_renditions = [&] {
        for (const auto& [kind, asked_as] :
             {std::pair{"sl-mesh", "mesh"}, {"sl-material", "material"}, {"j2c-texture", "texture"}}) {
            const Rendition& made = *std::ranges::find(expected, kind, &Rendition::kind);
            EXPECT_EQ(text_in(viewer_asset(asked_as, made.id)), text_of(made.bytes)) << kind;
        }
    };
    expect_renditions();

    site.stop_worker();
    site.stop_grid();
    site.pass(60'000);
    expect_renditions();
    EXPECT_EQ(text_in(get_as("Ada", "assets/" + id)), text_of(glb));
    EXPECT_EQ(get_as("Bo", "assets/" + id).status, 503);
}

TEST_F(RegionOnAGrid, TheGatesAndTheOptionsRefusalsReachTheClient) {
    const Response refused = upload("", bytes_of(std::string_view("solid cube")));
    EXPECT_EQ(refused.status, 422);
    EXPECT_EQ(json_in(refused).root["refusals"].items().at(0)["code"].text(), "unknown_format");
    EXPECT_EQ(refusal_in(upload("?maxHulls=many", glb)), "400 invalid_option");
    const Response every_option = upload(
        "?description=a&collision=hull&rig=check&size=2&maxHulls=4&lodPixels=3&maxLandImpact=9&maxTextureSize=64&"
        "skipTextures=true",
        glb);
    EXPECT_EQ(every_option.status, 201) << text_in(every_option);
}

TEST_F(RegionOnAGrid, AViewersModelComesBackVerbatimAndAsATexturedGlb) {
    const Bytes texture = texture_of_side(64);
    const llsd::Array faces{{llsd::Map{{"image", {0}}}}};
    const llsd::Array instances{instance({{"face_list", {faces}}}), instance({{"position", reals({130, 128, 25})}})};
    const llsd::Value offer = post_llsd(seed + "/NewFileAgentInventory",
                                        first_step("mesh", "Pair", resources(instances, {{box_mesh()}}, {{Bytes{}}})));
    const auto finish = [&](const Bytes& image) {
        return post_llsd(offer["uploader"].text(), resources(instances, {{box_mesh()}}, {{image}}));
    };
    EXPECT_THAT(finish(Bytes(texture.begin(), texture.begin() + 20))["message"].text(),
                HasSubstr("Texture 1 was refused"));
    const llsd::Value done = finish(texture);
    ASSERT_EQ(done["state"].text(), "complete") << done["message"].text();
    EXPECT_TRUE(finish(texture) == done);

    const std::string item = concat("items/", done["new_inventory_item"].text());
    const JsonDocument described = json_in(get_as("Ada", item));
    const JsonView root = described.root["prims"].items().at(0);
    EXPECT_EQ(described.root["name"].text(), "Pair");
    EXPECT_EQ(text_in(viewer_asset("mesh", root["assetId"].text().value())), text_of(box_mesh()));
    EXPECT_EQ(text_in(viewer_asset("texture", root["faces"].items().at(0)["fallback"]["texture"].text().value())),
              text_of(texture));
    EXPECT_EQ(refusal_in(get_as("Ada", item + "/model")), "503 not_yet");

    convert_all();
    const Response model = get_as("Ada", item + "/model");
    const JsonDocument found = parse_json(inspect(model.body.bytes).value()).value();
    EXPECT_TRUE(check(model.body.bytes).accepted());
    EXPECT_THAT(text_in(model), HasSubstr("image/png"));
    EXPECT_EQ(found.root["referenceExtent"].copy().compact(), "[3.0,1.0,1.0]");
}

TEST_F(RegionOnAGrid, AViewersTextureAndMaterialReachBothClients) {
    const Bytes texture = texture_of_side(64);
    const std::string texture_id = upload_raw("NewFileAgentInventory", first_step("texture", "Bark"), texture);
    const std::vector<Rendition> made = convert(glb).value().renditions;
    const Bytes& material = std::ranges::find(made, "sl-material", &Rendition::kind)->bytes;
    const std::string material_id =
        upload_raw("UpdateMaterialAgentInventory", {llsd::Map{{"item_id", {some_id}}}}, material);
    EXPECT_EQ(text_in(viewer_asset("texture", texture_id)), text_of(texture));
    EXPECT_EQ(text_in(viewer_asset("material", material_id)), text_of(material));
    EXPECT_EQ(json_in(get_as("Ada", concat("items/", some_id))).root["assetId"].text(), material_id);

    convert_all();
    EXPECT_EQ(header_of(get_as("Ada", "assets/" + texture_id), "Content-Type"), "image/png");
    EXPECT_EQ(header_of(get_as("Ada", "assets/" + material_id), "Content-Type"), "model/gltf+json");
}

}  // namespace
}  // namespace meshsmith::testing::regions
