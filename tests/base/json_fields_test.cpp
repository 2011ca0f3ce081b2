#include "base/json_fields.hpp"

#include <glm/glm.hpp>

#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

struct Leg {
    int length = 7;
    bool operator==(const Leg&) const = default;
};

/// No default is zero or empty where it need not be, so that a reader which clears a field is caught.
struct Stool {
    std::string name = "plain";
    bool folds = true;
    double height = 0.5;
    std::size_t seats = 1;
    glm::vec2 tilt{1, 2};
    Leg spare;
    std::vector<Leg> legs;
    std::optional<std::string> maker;
    std::string note;
    bool operator==(const Stool&) const = default;
};

void json_fields(Leg& leg, auto&& field) {
    field("length", leg.length);
}

void json_fields(Stool& stool, auto&& field) {
    field("name", stool.name);
    field("folds", stool.folds);
    field("height", stool.height);
    field("seats", stool.seats);
    field("tilt", stool.tilt);
    field("spare", stool.spare);
    field("legs", stool.legs);
    field("maker", stool.maker);
    field("note", stool.note, Omit::if_empty);
}

Stool stool_from(std::string_view text) {
    return read_fields<Stool>(parse_json(text).value().root);
}

TEST(JsonFields, OneListWritesAndReadsEveryKindOfField) {
    const Stool stool{"oak", false, 2, 3, {0.1F, -4}, {-5}, {{8}, {9}}, "Ada", "wobbles"};
    const std::string_view text = R"({"name":"oak","folds":false,"height":2.0,"seats":3,"tilt":[0.1,-4.0],)"
                                  R"("spare":{"length":-5},"legs":[{"length":8},{"length":9}],"maker":"Ada",)"
                                  R"("note":"wobbles"})";
    EXPECT_EQ(write_fields(stool).compact(), text);
    EXPECT_EQ(stool_from(text), stool);
}

TEST(JsonFields, AnEmptyFieldIsLeftOutOnlyWhereItsListSaysSo) {
    EXPECT_THAT(write_fields(Stool{}).compact(), ::testing::EndsWith(R"("legs":[],"maker":null})"));
}

TEST(JsonFields, WhatIsAbsentNullOrUnknownLeavesTheDefaults) {
    for (const std::string_view text :
         {"{}", "[1]", "3", R"({"name": null, "maker": null, "spare": null, "paint": 1})"})
        EXPECT_EQ(stool_from(text), Stool{}) << text;
}

TEST(JsonFields, AMemberOfAnotherTypeCostsOnlyThatField) {
    const Stool read = stool_from(R"({"name": 5, "folds": 0, "height": "tall", "seats": 1e300, "tilt": [3, 4, 5],
        "spare": [], "legs": [{"length": "long"}, {"length": 2.0}], "note": "kept"})");
    EXPECT_EQ(read, (Stool{.legs = {{7}, {2}}, .note = "kept"}));
}

}  // namespace
}  // namespace meshsmith::testing
