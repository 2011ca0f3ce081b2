#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view packed = "metallicRoughnessTexture";

Picture flat(Texel texel) {
    return filled_picture({32, 32}, texel);
}

ViewerMaterial baked(std::string_view material, const std::vector<Picture>& pictures = {},
                     const Options& options = {.lod_pixels = 2}) {
    return ViewerMaterial(converted(textured_quad(material, pictures).glb(), options));
}

Vec4 only_texel(const ViewerMaterial& material, std::string_view map) {
    return texel_at(material.texture(map), {0.5, 0.5});
}

std::vector<std::string> warnings_of(const ViewerMaterial& material) {
    return codes(material.conversion().warnings);
}

TEST(Bake, FactorsPassThroughAndTheFallbackIsInSrgb) {
    const ViewerMaterial material = baked(
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.2, 0, 0.75], "metallicFactor": 0.25, "roughnessFactor": 0.5},
        "emissiveFactor": [0.1, 0.2, 0.3], "alphaMode": "BLEND", "doubleSided": true})");
    EXPECT_EQ(material.factor("baseColorFactor"), Vec4(0.5, 0.2, 0, 0.75));
    EXPECT_EQ(material.factor("metallicFactor").x, 0.25);
    EXPECT_EQ(material.factor("roughnessFactor").x, 0.5);
    EXPECT_TRUE(near(material.factor("emissiveFactor"), {0.1, 0.2, 0.3}));
    EXPECT_EQ(material["alphaMode"].text(), "BLEND");
    EXPECT_EQ(material["doubleSided"].boolean(), true);
    EXPECT_TRUE(near(material.conversion().looks[0].fallback.tint, {0.7354, 0.4845, 0}));
    EXPECT_EQ(material.conversion().looks[0].fallback.texture, white_texture_id);
}

TEST(Bake, GltfsDefaultMaterialIsAnAssetToo) {
    const ViewerMaterial material(converted(glb_of(lopsided_tetrahedron())));
    EXPECT_EQ(material.factor("metallicFactor").x, 1);
    EXPECT_THAT(json(material.conversion().manifest)["materials"].compact(),
                HasSubstr(R"("file":"material-0.llmat","source":null)"));
}

TEST(Bake, ThreeRampsSurviveWhetherOcclusionSharesTheirImageOrNot) {
    const Picture ramps = painted({128, 128}, [](Vec2 at) { return Vec4(at.x, at.y, 1 - at.x * at.y, 1) * 255.0F; });
    const Picture junk_in_red = painted({128, 128}, [](Vec2 at) { return Vec4(0, at.y, 1 - at.x * at.y, 1) * 255.0F; });
    const Picture occlusion = painted({256, 128}, [](Vec2 at) { return Vec4(at.x, 0, 0, 1) * 255.0F; });
    for (const auto& pictures : {std::vector{ramps, ramps}, std::vector{junk_in_red, occlusion}}) {
        const ViewerMaterial material = baked(
            R"({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}, "occlusionTexture": {"index": 1}})",
            pictures);
        for (const Vec2 at : {Vec2(0.2, 0.7), Vec2(0.9, 0.1)})
            EXPECT_TRUE(near(texel_at(material.texture(packed), at), texel_at(ramps, at), 4));
    }
}

TEST(Bake, RedIsOcclusionWithItsStrengthOrElseFull) {
    EXPECT_EQ(only_texel(baked(R"({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}})",
                               {flat({0, 60, 70, 9})}),
                         packed),
              Vec4(255, 60, 70, 255));
    EXPECT_EQ(
        only_texel(baked(R"({"occlusionTexture": {"index": 0, "strength": 0.4}})", {flat({55, 1, 2, 255})}), packed),
        Vec4(175, 255, 255, 255));
}

TEST(Bake, NormalScaleTiltsAndRenormalises) {
    // (0.6, 0, 0.8) at half strength is (0.3, 0, 0.8), which is (0.351, 0, 0.936) at unit length.
    EXPECT_TRUE(near(only_texel(baked(R"({"normalTexture": {"index": 0, "scale": 0.5}})", {flat({204, 128, 230, 255})}),
                                "normalTexture"),
                     {172, 128, 247}, 1));
}

TEST(Bake, EmissiveStrengthGoesIntoTheFactorThenTheMapThenAWarning) {
    const auto glowing = [](std::string_view rest, const std::vector<Picture>& pictures) {
        return baked(
            concat(R"({"extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}, )", rest, "}"),
            pictures);
    };
    const ViewerMaterial dim = glowing(R"("emissiveFactor": [0.2, 0.1, 0])", {});
    EXPECT_TRUE(near(dim.factor("emissiveFactor"), {0.8, 0.4, 0}));
    EXPECT_THAT(warnings_of(dim), IsEmpty());

    // sRGB 100 is 0.1274 of full light. Four times that is sRGB 189.
    const std::string_view mapped = R"("emissiveFactor": [1, 0.25, 1], "emissiveTexture": {"index": 0})";
    const ViewerMaterial roomy = glowing(mapped, {flat({100, 100, 0, 255})});
    EXPECT_TRUE(near(only_texel(roomy, "emissiveTexture"), {189, 100, 0}, 1));
    EXPECT_THAT(warnings_of(roomy), IsEmpty());
    EXPECT_THAT(warnings_of(glowing(mapped, {flat({200, 0, 0, 255})})), ElementsAre("emissive_clipped"));
    const ViewerMaterial orange = glowing(R"("emissiveFactor": [1, 0.3, 0.1])", {});
    EXPECT_THAT(warnings_of(orange), ElementsAre("emissive_clipped"));
    EXPECT_TRUE(near(orange.factor("emissiveFactor"), {1, 0.3, 0.1}));
}

TEST(Bake, UnlitBecomesLightGivenOff) {
    const ViewerMaterial material =
        baked(R"({"extensions": {"KHR_materials_unlit": {}}, "alphaMode": "BLEND", "normalTexture": {"index": 0},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.25, 0.5], "baseColorTexture": {"index": 0}}})",
              {flat({10, 20, 30, 40})});
    EXPECT_EQ(material.factor("baseColorFactor"), Vec4(0, 0, 0, 0.5));
    EXPECT_TRUE(near(material.factor("emissiveFactor"), {1, 0.5, 0.25}));
    EXPECT_TRUE(near(only_texel(material, "emissiveTexture"), {10, 20, 30}));
    EXPECT_EQ(only_texel(material, "baseColorTexture").a, 40);
    EXPECT_FALSE(material["normalTexture"].exists());
    EXPECT_TRUE(material.conversion().looks[0].fallback.fullbright);
}

TEST(Bake, SpecularGlossinessBecomesMetallicRoughness) {
    const auto with = [](std::string_view extension, const std::vector<Picture>& pictures) {
        return baked(concat(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness": )", extension, "}}"), pictures);
    };
    const ViewerMaterial gold =
        with(R"({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.75})", {});
    EXPECT_TRUE(near(gold.factor("baseColorFactor"), {1, 0.77, 0.34}));
    EXPECT_NEAR(gold.factor("metallicFactor").x, 1, 1e-3);
    EXPECT_EQ(gold.factor("roughnessFactor").x, 0.25);

    // Red plastic on the left, where sRGB 56 is the 4% that any plastic reflects, and metal on the right.
    const Picture diffuse =
        painted({32, 32}, [](Vec2 at) { return at.x < 0.5F ? Vec4(200, 30, 30, 255) : Vec4(0, 0, 0, 255); });
    const Picture specular =
        painted({32, 32}, [](Vec2 at) { return at.x < 0.5F ? Vec4(56, 56, 56, 55) : Vec4(250, 220, 150, 205); });
    const ViewerMaterial mixed =
        with(R"({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}})", {diffuse, specular});
    EXPECT_TRUE(near(texel_at(mixed.texture("baseColorTexture"), {0.2, 0.5}), {200, 30, 30}, 1));
    EXPECT_TRUE(near(texel_at(mixed.texture("baseColorTexture"), {0.8, 0.5}), {250, 220, 150}, 1));
    EXPECT_TRUE(near(texel_at(mixed.texture(packed), {0.2, 0.5}), {255, 200, 0}, 1));
    EXPECT_TRUE(near(texel_at(mixed.texture(packed), {0.8, 0.5}), {255, 50, 255}, 1));
}

TEST(Bake, TransmissionBecomesAlpha) {
    const auto glass = [](std::string_view extension, double metallic, const std::vector<Picture>& pictures) {
        return baked(concat(R"({"pbrMetallicRoughness": {"metallicFactor": )", rounded(metallic),
                            R"(}, "extensions": {"KHR_materials_transmission": )", extension, "}}"),
                     pictures);
    };
    const ViewerMaterial frosted = glass(R"({"transmissionFactor": 0.75})", 0, {});
    EXPECT_EQ(frosted["alphaMode"].text(), "BLEND");
    EXPECT_EQ(frosted.factor("baseColorFactor").a, 0.25);
    EXPECT_GT(glass(R"({"transmissionFactor": 1})", 0, {}).factor("baseColorFactor").a, 0.1);
    EXPECT_FALSE(glass(R"({"transmissionFactor": 1})", 1, {})["alphaMode"].exists());
    EXPECT_EQ(only_texel(glass(R"({"transmissionFactor": 0.5, "transmissionTexture": {"index": 0}})", 0,
                               {flat({204, 0, 0, 255})}),
                         "baseColorTexture"),
              Vec4(255, 255, 255, 153));
}

TEST(Bake, AMaskIsAllOrNothingInTheFallbackToo) {
    const ViewerMaterial solid =
        baked(R"({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.6]}})");
    EXPECT_EQ(solid.conversion().looks[0].fallback.tint.a, 1);
    const ViewerMaterial hidden = baked(R"({"alphaMode": "MASK", "alphaCutoff": 1.5})");
    EXPECT_LT(hidden.factor("baseColorFactor").a, hidden.factor("alphaCutoff").x);
    EXPECT_EQ(hidden.conversion().looks[0].fallback.tint.a, 0);
}

TEST(Bake, AnEffectThatCannotBeBakedIsNamedUnlessItIsOff) {
    const Findings warnings =
        baked(
            R"({"extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}, "KHR_materials_ior": {"ior": 1.5}}})")
            .conversion()
            .warnings;
    ASSERT_THAT(codes(warnings), ElementsAre("effect_ignored"));
    EXPECT_EQ(warnings[0].where, "\"Paint\" (/materials/0)");
    EXPECT_THAT(warnings[0].message, HasSubstr("KHR_materials_clearcoat"));
}

TEST(Bake, SkippingTexturesLeavesNoGlowOrMetalThatAMapWouldHaveMasked) {
    const ViewerMaterial material = baked(
        R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}}})",
        {chart()}, {.skip_textures = true});
    EXPECT_FALSE(std::ranges::contains(material.conversion().renditions, "j2c-texture", &Rendition::kind));
    EXPECT_FALSE(material["emissiveFactor"].exists());
    EXPECT_EQ(material.factor("metallicFactor").x, 0);
}

/// Quads whose materials are one specular-glossiness material in `count` tints.
Conversion tinted_copies(int count, const Picture& specular) {
    GlbBuilder builder = textured_quad("{}", {chart(), specular});
    builder.document["materials"] = Json::array_t();
    for (int i = 0; i < count; ++i) {
        Json material = json(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness":
            {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}}})");
        const float share = static_cast<float>(i) / static_cast<float>(count);
        material["extensions"]["KHR_materials_pbrSpecularGlossiness"]["diffuseFactor"] = Vec4(1 - share, 0.5, share, 1);
        builder.document["materials"].push_back(material);
        if (i > 0) builder.add(sheet(1, 1, [&](Vec2 at) { return Vec3(at, share); }), concat("Quad", i), i);
    }
    return converted(builder.glb(), {.lod_pixels = 2});
}

TEST(Bake, TintsOfOneSetOfImagesShareTheirTextures) {
    const Conversion conversion = tinted_copies(40, flat({56, 56, 56, 100}));
    EXPECT_EQ(std::ranges::count(conversion.renditions, "j2c-texture", &Rendition::kind), 2);
    const Vec4 first = ViewerMaterial(conversion, 0).factor("baseColorFactor");
    const Vec4 fifth = ViewerMaterial(conversion, 4).factor("baseColorFactor");
    EXPECT_NEAR(fifth.r / first.r, 0.9, 0.01);
    EXPECT_NEAR(fifth.g / first.g, 1, 0.01);
    EXPECT_NEAR(first.b, 0, 0.01);
    EXPECT_NEAR(conversion.looks[0].fallback.tint.b, 0, 0.05);
}

TEST(Bake, SharingNeverTintsTheMetalThatATintLeavesAlone) {
    const Picture half_metal =
        painted({32, 32}, [](Vec2 at) { return at.x < 0.5F ? Vec4(56, 56, 56, 100) : Vec4(255); });
    const Conversion conversion = tinted_copies(2, half_metal);
    for (std::size_t face = 0; face < 2; ++face) {
        const ViewerMaterial material(conversion, face);
        const Vec4 metal = texel_at(material.texture("baseColorTexture"), {0.8, 0.4});
        EXPECT_TRUE(near(metal * material.factor("baseColorFactor"), Vec3(255), 6)) << face;
    }
}

}  // namespace
}  // namespace meshsmith::testing
