#pragma once

#include <string_view>

namespace meshsmith::parts {

/// How a thing moves, which decides where its pivot is if the file does not say.
enum class Movement {
    none,
    door,   ///< It swings about an upright edge.
    lid,    ///< It swings about a level edge.
    wheel,  ///< It is round, and spins about its centre.
    rotor,  ///< It spins about its centre of area.
    drawer,
};

/// What the words in an object's name say about it.
struct NameMeaning {
    Movement movement = Movement::none;
    bool is_plural = false;
    bool is_fixed = false;    ///< It is something such as a door's frame, or a wall with a door in it.
    bool is_fitting = false;  ///< It is something such as a handle, which goes with whatever it is on.
    bool is_mirror = false;
};

[[nodiscard]] NameMeaning meaning_of(std::string_view name);

}  // namespace meshsmith::parts
