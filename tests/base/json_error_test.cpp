#include "base/json_view.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

std::string reason_for(std::string_view text) {
    return parse_json(text).error().reason;
}

TEST(JsonError, GivesTheLineOfTheMistake) {
    EXPECT_THAT(reason_for("{\n \"a\": 1,\n \"b\": [2,],\n \"c\": 3\n}"), HasSubstr("line 3, column 10"));
    EXPECT_THAT(reason_for("{\r\n \"a\": \"open,\r\n \"b\": 2\r\n}"), HasSubstr("line 2,"));
    EXPECT_THAT(reason_for("{\n \"a\": [1,\n 2\n\n"), HasSubstr("ends too soon, at line 3"));
    EXPECT_THAT(reason_for("[1,\n NaN]"), HasSubstr("line 2, column 2 is NaN"));
    EXPECT_THAT(reason_for("[1,\n1e999]"), HasSubstr("number at line 2"));
    EXPECT_THAT(reason_for("[1,\n\n123456789012345678901234567890]"), HasSubstr("number at line 3, column 1"));
}

}  // namespace
}  // namespace meshsmith::testing
