#include "server/region/scene/border.hpp"

#include <gtest/gtest.h>

#include "server/region/scene/overload.hpp"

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

TEST(SceneOverload, TheCostliestAreTheRichOnesInACrowd) {
    // The lone one has the most hulls, and the crowd of boxes the most bodies.
    std::vector<Load> loads{{{100, 100, 1}, 50}, {{4, 4, 1}, 40}, {{5, 4, 1}, 30}, {{5, 5, 1}, 30}};
    loads.resize(24, {{200, 200, 1}, 1});
    EXPECT_EQ(costliest(loads), (std::vector<std::size_t>{1, 2}));
}

}  // namespace
}  // namespace meshsmith::scene
