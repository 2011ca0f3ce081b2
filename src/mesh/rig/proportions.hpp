#pragma once

#include "mesh/rig/skeleton.hpp"
#include "meshsmith/finding.hpp"

/// Bodies that keep their own joint positions.
namespace meshsmith::rig {

/// Gives each joint that is missing between others its standard offset, times `size`.
[[nodiscard]] JointPositions with_gaps_filled(JointPositions positions, double size);

/// On a body far from the standard size, joints that it lacks between those that it has, such as mSpine1,
/// would bend it about points outside it. They are given offsets in proportion.
[[nodiscard]] JointPositions with_gaps_filled(JointPositions positions);

/// Sliders scale mSpine1 to mSpine4, and a viewer locks the scale only of a joint that is overridden. If the trunk has
/// its own proportions, this moves those joints by too little to see, so that they are locked too.
[[nodiscard]] JointPositions with_spine_locked(JointPositions positions);

/// Warns of a body that no one could mean to wear: in the wrong unit, lying down, or beside its wearer.
void report_implausible(const JointPositions& positions, Findings& warnings);

}  // namespace meshsmith::rig
