#include "mesh/gate/options.hpp"

#include <map>

#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// A value other than the default, as stored JSON has it and as the typed options do.
struct Example {
    std::string_view json;
    Options options;
    std::string_view schema_type;
};

std::map<std::string_view, Example> option_examples() {
    return {
        {"collision", {R"("mesh")", {.collision = Collision::mesh}, "string"}},
        {"maxHulls", {"7", {.max_hulls = 7}, "integer"}},
        {"size", {"2.5", {.size = 2.5}, "number"}},
        {"lodPixels", {"0.75", {.lod_pixels = 0.75}, "number"}},
        {"maxLandImpact", {"12", {.max_land_impact = 12}, "integer"}},
        {"skipTextures", {"true", {.skip_textures = true}, "boolean"}},
        {"maxTextureSize", {"256", {.max_texture_size = 256}, "integer"}},
        {"rig", {R"("keep-proportions")", {.rig = Rig::keep_proportions}, "string"}},
        {"target", {R"("opensimulator")", {.target = Target::opensimulator}, "string"}},
        {"parts", {R"("objects")", {.parts = Parts::objects}, "string"}},
        {"mergeFaces", {"true", {.merge_faces = true}, "boolean"}},
        {"maxTriangles", {"5000", {.max_triangles = 5000}, "integer"}},
        {"turn", {"-22.5", {.turn = -22.5}, "number"}},
        {"rigMap",
         {R"({"Hips":"mPelvis","Tail":""})",
          {.rig = Rig::retarget, .rig_map = {{"Hips", "mPelvis"}, {"Tail", ""}}},
          "string"}},
    };
}

TEST(OptionTable, EveryOptionSurvivesBeingStored) {
    const auto examples = option_examples();
    ASSERT_EQ(option_table().size(), examples.size()) << "Give each option an example.";
    for (const Option& option : option_table()) {
        SCOPED_TRACE(option.key);
        const Example& example = examples.at(option.key);
        const Json stored = json_of(example.options);
        EXPECT_EQ(stored.at(option.key).compact(), example.json);
        EXPECT_NE(json_of(Options{}).at(option.key).compact(), example.json);

        const Result<Options> read = parse_options(parse_json(stored.compact()).value().root);
        ASSERT_TRUE(read) << to_json(read.error());
        EXPECT_TRUE(*read == example.options) << json_of(*read).compact();
    }
}

TEST(OptionTable, EveryOptionHasASchemaThatAllowsItsValue) {
    const Json schemas = option_schemas();
    const auto examples = option_examples();
    EXPECT_EQ(schemas.size(), examples.size());
    for (const auto& [key, example] : examples) {
        SCOPED_TRACE(key);
        const Json& schema = schemas.at(key);
        const Json value = json(example.json);
        EXPECT_EQ(schema.at("type").get<std::string>(), example.schema_type);
        EXPECT_THAT(schema.at("title").get<std::string>(), Not(IsEmpty()));
        EXPECT_THAT(schema.at("description").get<std::string>(), Not(IsEmpty()));
        EXPECT_TRUE(!schema.contains("enum") || std::ranges::contains(schema["enum"], value));
        if (!value.is_number()) continue;
        EXPECT_LE(schema.at("minimum").get<double>(), value.get<double>());
        EXPECT_GE(schema.at("maximum").get<double>(), value.get<double>());
    }
    EXPECT_EQ(schemas.at("maxLandImpact").at("x-flag").compact(), R"("--max-land-impact")");
    EXPECT_EQ(schemas.at("maxTextureSize").at("enum").compact(), "[32,64,128,256,512,1024,2048]");
    EXPECT_EQ(schemas.at("collision").at("default").compact(), R"("auto")");
}

}  // namespace
}  // namespace meshsmith::testing
