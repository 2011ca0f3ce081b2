#include "mesh/prim/description.hpp"

#include "mesh/prim/fixtures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

Result<prim::Description> read(std::string_view json) {
    return prim::read_description(parse_json(json).value().root);
}

constexpr std::string_view every_key = R"(
    "path_curve": 32, "profile_curve": 17, "path_begin": 1, "path_end": 2, "path_scale_x": 103, "path_scale_y": 154,
    "path_shear_x": 236, "path_shear_y": -6, "path_twist": -7, "path_twist_begin": 8, "path_radius_offset": 9,
    "path_taper_x": 10, "path_taper_y": 11, "path_revolutions": 12, "path_skew": 73, "profile_begin": 14.0,
    "profile_end": "15", "profile_hollow": 40000, "sculpt_type": 0, "sculpt_map": "-",
    "scale_x": 2, "scale_y": 0.5, "scale_z": 256)";

TEST(PrimDescription, EachKeyReachesItsField) {
    const prim::Description prim = read(concat("{", every_key, "}")).value();
    EXPECT_EQ(prim.shape, (PrimShape{32, 17, 1, 2, 103, 154, -20, -6, -7, 8, 9, 10, 11, 12, 73, 14, 15, 40'000}));
    EXPECT_EQ(prim.scale, DVec3(2, 0.5, 256));
    EXPECT_EQ(prim.map_name, "");
    EXPECT_THAT(prim.warnings, IsEmpty());
}

TEST(PrimDescription, KeysLeftOutArePlainForTheKindOfPrim) {
    EXPECT_EQ(read("{}").value().shape, PrimShape{});
    EXPECT_EQ(read(R"({"path_curve": 32, "profile_curve": 0})").value().shape, plain_torus());
    EXPECT_EQ(read(R"({"path_curve": 32, "profile_curve": 5})").value().shape, plain_sphere());
    EXPECT_EQ(read(R"({"sculpt_type": 1, "sculpt_map": "a.png"})").value().shape.path_curve, 32);
}

TEST(PrimDescription, AnUnknownKeyIsRefusedUnlessNoKeyIsMissing) {
    const Findings refusals = read(R"({"profile_holow": 5})").error().refusals;
    ASSERT_THAT(codes(refusals), ElementsAre("invalid_prim"));
    EXPECT_THAT(refusals[0].remedy, HasSubstr("profile_hollow"));

    const Findings warnings = read(concat(R"({"name": "a", "volume": 3,)", every_key, "}")).value().warnings;
    ASSERT_THAT(codes(warnings), ElementsAre("prim_adjusted"));
    EXPECT_THAT(warnings[0].message, HasSubstr(R"("name", "volume")"));
}

TEST(PrimDescription, EveryValueOfTheWrongTypeIsRefusedAtOnce) {
    const Findings refusals = read(R"({"path_curve": "line", "path_begin": -1, "path_scale_x": 256, "path_twist": 128,
        "path_skew": null, "profile_hollow": 0.5, "scale_x": 0, "scale_y": "nan", "sculpt_map": 3})")
                                  .error()
                                  .refusals;
    std::vector<std::string> places;
    for (const Finding& refusal : refusals) places.push_back(refusal.where);
    EXPECT_THAT(places, ElementsAre("/path_curve", "/path_begin", "/path_scale_x", "/path_twist", "/path_skew",
                                    "/profile_hollow", "/scale_x", "/scale_y", "/sculpt_map"));
    EXPECT_FALSE(read("[]"));
    EXPECT_FALSE(read(R"({"path_twist": 1, "path_twist": 2})"));
}

TEST(PrimDescription, ScaleIsClampedWithAWarning) {
    const prim::Description prim = read(R"({"scale_x": 0.001, "scale_y": 1e300, "scale_z": 0.009999999776})").value();
    EXPECT_EQ(prim.scale, DVec3(0.01, 256, 0.01));
    EXPECT_THAT(codes(prim.warnings), ElementsAre("prim_adjusted", "prim_adjusted"));
}

}  // namespace
}  // namespace meshsmith::testing
