// Findings that no other test meets, and the fixes that remedies carry. Each warning's fixture is a sound file with one
// thing changed, so the warning can have no other cause.

#include "base/findings.hpp"

#include "mesh/formats/image/codecs.hpp"
#include "mesh/gate/options.hpp"
#include "mesh/rig/fixtures.hpp"
#include "support/pictures.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// Its accessors are positions, normals, UVs and indices, in that order.
GlbBuilder sound_box() {
    GlbBuilder builder;
    builder.add(box({1, 2, 3}, {2, 4, 7}), "Crate");
    return builder;
}

TEST(Warnings, ASoundFileHasNone) {
    EXPECT_THAT(codes(converted(sound_box().glb()).warnings), IsEmpty());
}

TEST(Warnings, PositionsWithoutBoundsAreMeasured) {
    GlbBuilder builder = sound_box();
    builder.document["accessors"].at(0).erase("min");
    builder.document["accessors"].at(0).erase("max");
    const Conversion conversion = converted(builder.glb());
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("missing_bounds"));
    EXPECT_EQ(conversion.box.extent, DVec3(4, 1, 2));
    EXPECT_EQ(conversion.box.center, DVec3(5, 1.5, 3));
}

TEST(Warnings, APartOfATriangleIsSkipped) {
    GlbBuilder builder = sound_box();
    builder.document["accessors"].at(3)["count"] = 35;
    const Conversion conversion = converted(builder.glb());
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("partial_triangle"));
    EXPECT_EQ(drawn(conversion).triangles.size(), 11);
}

TEST(Warnings, BytesPastTheDeclaredEndAreCountedAndNotRead) {
    const Bytes sound = sound_box().glb();
    Bytes padded = sound;
    append(padded, bytes_of("not a chunk"));
    const Conversion conversion = converted(padded);
    ASSERT_THAT(codes(conversion.warnings), ElementsAre("trailing_bytes"));
    EXPECT_EQ(conversion.warnings[0].found, Figure(11.0));
    EXPECT_EQ(conversion.renditions[0].id, converted(sound).renditions[0].id);
}

TEST(Warnings, AMorphTargetIsFixedAtItsDefaultWeight) {
    // At full weight the target doubles every position.
    GlbBuilder builder = sound_box();
    builder.document["meshes"].at(0)["primitives"].at(0)["targets"] = json(R"([{"POSITION": 0}])");
    builder.document["meshes"].at(0)["weights"] = json("[1]");
    const Conversion conversion = converted(builder.glb());
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("morph_targets_ignored"));
    EXPECT_TRUE(has_bounds(drawn(conversion), {6, 2, 4}, {14, 4, 8}));
}

TEST(Warnings, AnIslandOfTooManyRepeatsLosesPrecision) {
    const auto warnings_at = [](float repeats) {
        Surface quad = box(Vec3(0), Vec3(1));
        for (Vec2& uv : quad.uvs) uv *= repeats;
        return converted(glb_of(quad)).warnings;
    };
    EXPECT_THAT(codes(warnings_at(128)), IsEmpty());
    const Findings warnings = warnings_at(512);
    ASSERT_THAT(codes(warnings), ElementsAre("uv_precision"));
    EXPECT_EQ(warnings[0].found, Figure(512.0));
    // Half a step of 512 / 65535.
    EXPECT_THAT(warnings[0].message, HasSubstr("1/256 of their width"));
}

/// A JPEG 2000 codestream of 32 by 32 whose packets are all empty, so that every channel decodes to 128.
Bytes grey_codestream(int channels) {
    Bytes file;
    const auto words = [&](std::initializer_list<int> values) {
        for (const int value : values) append_big(file, static_cast<std::uint16_t>(value));
    };
    // SOC, and SIZ with the image's size and origin and the one tile's.
    words({0xff4f, 0xff51, 38 + 3 * channels, 0, 0, 32, 0, 32, 0, 0, 0, 0, 0, 32, 0, 32, 0, 0, 0, 0, channels});
    for (int channel = 0; channel < channels; ++channel) file.insert(file.end(), {7, 1, 1});
    words({0xff52, 12, 0, 1, 0, 0x0404, 1});              // COD: one layer, no wavelet levels, reversible.
    words({0xff5c, 4, 0x4040});                           // QCD: no quantisation.
    words({0xff90, 10, 0, 0, 14 + channels, 1, 0xff93});  // SOT and SOD.
    file.resize(file.size() + channels);
    words({0xffd9});
    return file;
}

TEST(Warnings, AFifthChannelIsLeftOutOfThePng) {
    EXPECT_THAT(codes(converted(grey_codestream(4)).warnings), IsEmpty());
    const Conversion conversion = converted(grey_codestream(5));
    EXPECT_THAT(codes(conversion.warnings), ElementsAre("channel_ignored"));
    EXPECT_EQ(image::decode_png(conversion.renditions[0].bytes).value().texels,
              std::vector(1024, Texel{128, 128, 128, 128}));
}

TEST(Refusals, PastAHundredOfOneCodeTheRestAreCounted) {
    const auto refusals_with = [](int bad_nodes) {
        GlbBuilder builder = sound_box();
        for (int node = 0; node < bad_nodes; ++node) builder.add_node(json(R"({"mesh": 9})"));
        return check(builder.glb()).refusals;
    };
    EXPECT_EQ(codes(refusals_with(100)), std::vector<std::string>(100, "index_out_of_range"));
    const Findings refusals = refusals_with(130);
    ASSERT_EQ(refusals.size(), 101);
    EXPECT_EQ(to_string(refusals.back().code), "more_findings");
    EXPECT_EQ(refusals.back().found, Figure(30.0));
}

/// The first refusal must have this code and these fixes, and every refusal a fix for each flag that its remedy names.
void expect_fixes(const Verdict& verdict, std::string_view code, const std::vector<Fix>& fixes) {
    SCOPED_TRACE(to_json(verdict));
    ASSERT_FALSE(verdict.accepted());
    EXPECT_EQ(to_string(verdict.refusals[0].code), code);
    EXPECT_TRUE(verdict.refusals[0].fixes == fixes);
    for (const Finding& refusal : verdict.refusals) {
        for (const Option& option : option_table()) {
            const std::string flag = flag_of(option.key);
            const bool is_named = std::ranges::any_of(
                std::array{" ", ".", ","}, [&](const char* end) { return refusal.remedy.contains(flag + end); });
            EXPECT_TRUE(!is_named || std::ranges::contains(refusal.fixes, option.key, &Fix::option)) << flag;
        }
    }
    const JsonDocument written = parse_json(to_json(verdict)).value();
    EXPECT_TRUE(read_findings(written.root["refusals"]).at(0).fixes == fixes);
}

TEST(Fixes, ARefusalCarriesTheOptionsThatItsRemedyNames) {
    std::vector<TestJoint> renamed = bento_body();
    renamed.back().name = "Claw";
    expect_fixes(check(rigged(renamed).glb()), "unknown_joint", {{"rig", "retarget"}});
    expect_fixes(check(rigged(bento_joints({"mPelvis", "mTorso"})).glb(), {.rig = Rig::retarget}), "not_humanoid",
                 {{"rigMap", ""}, {"rig", "static"}});
    expect_fixes(check(sound_box().glb(), {}, {.collision = {.bytes = 1000}}), "collision_too_large",
                 {{"collision", "hull"}});
    expect_fixes(check(sound_box().glb(), {.rig_map = {{"Hips", "mPelvis"}}}), "invalid_option", {{"rig", "retarget"}});
    expect_fixes(check(sound_box().glb(), {}, {.max_triangles = 11}), "too_many_triangles", {});
}

TEST(Fixes, ApplyingOneAnswersItsRefusal) {
    std::vector<TestJoint> joints = bento_body();
    joints.back().position.x += 0.05;
    const Bytes file = rigged(joints).glb();
    const Verdict verdict = check(file);
    expect_fixes(verdict, "joint_misplaced", {{"rig", "keep-proportions"}});
    for (const Fix& fix : verdict.refusals.at(0).fixes) {
        Options options;
        ASSERT_EQ(set_option(*find_option(fix.option), fix.value, options), std::nullopt);
        EXPECT_THAT(codes(check(file, options).refusals), IsEmpty()) << fix.value;
    }
}

}  // namespace
}  // namespace meshsmith::testing
