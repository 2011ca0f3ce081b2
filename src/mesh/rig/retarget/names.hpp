#pragma once

#include "mesh/rig/retarget/bones.hpp"
#include "mesh/rig/retarget/source.hpp"

namespace meshsmith::rig {

/// What a name says that a joint is.
enum class BodyPart {
    none,
    hips,  ///< With a side, it is the top of a leg.
    pelvic_bone,
    spine,
    neck,
    head,
    eye,
    jaw,
    collar,
    shoulder,  ///< The collar, unless nothing else is the upper arm.
    arm,       ///< Its place in the chain says which part of an arm.
    upper_arm,
    forearm,
    hand,
    palm,  ///< The hand, if nothing else is.
    leg,   ///< Its place in the chain says which part of a leg.
    thigh,
    shin,
    foot,
    toe,
    finger,  ///< Its number says which finger.
    thumb,
    index,
    middle,
    ring,
    little,
};

/// The five fingers, in the order of `SideBones::fingers`.
inline constexpr std::array finger_parts{BodyPart::thumb, BodyPart::index, BodyPart::middle, BodyPart::ring,
                                         BodyPart::little};

struct NameMeaning {
    BodyPart part = BodyPart::none;  ///< This is `none` for twist, control and end joints too.
    Side side = Side::middle;
    int strange_words = 0;  ///< "LeftEyeLid" has one, so "LeftEye" is the better eye.
    int digit = -1;         ///< The first digit after the part's word, or -1 if there is none.
};

[[nodiscard]] NameMeaning meaning_of(std::string_view name);

[[nodiscard]] bool is_twist(std::string_view name);

/// A name without its namespace, such as "mixamorig:", or the number that Sketchfab puts after every name.
[[nodiscard]] std::string_view bare_name(std::string_view name);

}  // namespace meshsmith::rig
