#pragma once

#include "base/bytes.hpp"

/// Models whose parts move. Their measures are in metres and region axes, from the centres of their boxes.
namespace meshsmith::testing {

/// 6 by 4 by 3 m, with a floor 0.2 m thick and no roof. Its doorway is in the wall from X = 2.8 to 3, runs from
/// Y = 0 to 1, and is 2.2 m high. The "Door" is 6 cm thick, is hinged at X = 2.9 and Y = 0, and opens inwards.
[[nodiscard]] Bytes house_glb(double open_degrees = 0);

/// 4 by 2.4 by 1.6 m. Four equal square wheels, 0.8 m across and 0.2 m wide, are at X = ±1.2, Y = ±1.1 and Z = -0.4.
[[nodiscard]] Bytes cart_glb();

}  // namespace meshsmith::testing
