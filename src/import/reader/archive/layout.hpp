#pragma once

#include <span>

#include "mesh/formats/opensim/object_reader.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::archive {

struct Chosen {
    std::size_t number = 0;  ///< In the archive's list, from 1.
    opensim::Object object;
};

/// Those that are named by number, id or name, in the archive's order. With no names, all of them.
[[nodiscard]] Result<std::vector<Chosen>> choose(std::vector<opensim::Object> objects,
                                                 std::span<const std::string> names);

[[nodiscard]] bool is_drawn(const opensim::Part& part);
[[nodiscard]] bool is_mesh(const opensim::Part& part);

/// Round the boxes of its drawn prims, or else its root's position alone.
[[nodiscard]] DBox box_of(const opensim::Object& object);

/// In a row along Y, on the ground, so that all are seen from the front.
void set_side_by_side(std::span<Chosen> objects);

/// Moves them as one, so that the middle of their base is the origin.
void recentre(std::span<Chosen> objects);

}  // namespace meshsmith::archive
