#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.hpp"
#include "support/drawn.hpp"
#include "support/glb_builder.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

}  // namespace meshsmith::testing
