#include "scene/border.hpp"

#include <gtest/gtest.h>

namespace meshsmith::scene {
namespace {

TEST(SceneBorder, ABodyIsOverOnlyWithBothItsRootAndItsCentreOfMass) {
    const physics::BodyState state{.position = {258, -1, 10}};
    EXPECT_EQ(overshoot_of(state, {-3, 0.5, 0}), DVec3(0, -0.5, 0));
    EXPECT_EQ(overshoot_of(state, {1, 2, 0}), DVec3(2, 0, 0));
}

TEST(SceneBorder, AtACornerABodyLeavesByWhicheverSideIsOpen) {
    const DVec3 overshoot(1, -2, 3);
    EXPECT_EQ(barred_part(overshoot, {{1, -1}, {1, 0}}), DVec3(0, 0, 3));
    EXPECT_EQ(barred_part(overshoot, {{1, 0}}), DVec3(0, -2, 3));
    EXPECT_EQ(barred_part(overshoot, {{0, -1}}), DVec3(1, 0, 3));
    EXPECT_EQ(barred_part(overshoot, {{-1, 0}, {1, 1}}), overshoot);
}

}  // namespace
}  // namespace meshsmith::scene
