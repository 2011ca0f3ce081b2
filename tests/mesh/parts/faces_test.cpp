#include "mesh/parts/fixtures.hpp"

namespace meshsmith::testing {
namespace {

/// A row of boxes that use the materials last to first, so that the file's order is not the order of use.
Bytes row_of(const std::vector<std::pair<std::string, Vec4>>& materials) {
    GlbBuilder builder;
    for (const auto& [name, colour] : materials)
        append(builder.document["materials"],
               Json::object({{"name", name}, {"pbrMetallicRoughness", Json::object({{"baseColorFactor", colour}})}}));
    for (std::size_t material = materials.size(); material-- > 0;)
        builder.add(box({material, 0, 0}, {material + 1, 1, 1}), "", material);
    return builder.glb();
}

std::vector<std::string> face_names(const LinksetPart& part) {
    return {std::from_range, part.faces | std::views::transform(&LinksetFace::name)};
}

constexpr Vec4 red(1, 0, 0, 1);
constexpr Vec4 white(1);

TEST(Faces, LookAlikesWithOtherNamesStayApartInTheFilesOrderAndShareAnAsset) {
    const Bytes glb = row_of({{"Seat", red}, {"Back", red}, {"Legs", white}, {"Seat", red}});

    const Conversion conversion = converted(glb, quickly());

    const LinksetPart& part = conversion.linkset.parts.at(0);
    EXPECT_THAT(face_names(part), ElementsAre("Seat", "Back", "Legs"));
    EXPECT_EQ(part.faces[0].look.material, part.faces[1].look.material);
    EXPECT_THAT(conversion.warnings, IsEmpty());
    EXPECT_THAT(face_names(converted(glb, quickly({.merge_faces = true})).linkset.parts.at(0)),
                ElementsAre("Seat", "Legs"));
}

TEST(Faces, OnlyAsManyLookAlikesAreMergedAsSaveAPrimAndNeverBlankOnes) {
    const auto nine_of = [](const Vec4& colour) {
        std::vector<std::pair<std::string, Vec4>> materials;
        materials.reserve(9);
        for (int i = 0; i < 9; ++i) materials.emplace_back(concat("M", i), colour);
        return converted(row_of(materials), quickly());
    };

    const Conversion coloured = nine_of(red);
    ASSERT_EQ(coloured.linkset.parts.size(), 1);
    EXPECT_THAT(face_names(coloured.linkset.parts[0]), ElementsAre("M0", "M1", "M2", "M3", "M4", "M5", "M6", "M7"));
    EXPECT_EQ(coloured.levels[high].triangles, 9 * 12);
    EXPECT_THAT(codes(coloured.warnings), ElementsAre("materials_merged"));

    const Conversion blank = nine_of(white);
    ASSERT_EQ(blank.linkset.parts.size(), 2);
    EXPECT_THAT(face_names(blank.linkset.parts[1]), ElementsAre("M8"));
    EXPECT_EQ(blank.linkset.parts[1].apart, "faces");
}

}  // namespace
}  // namespace meshsmith::testing
