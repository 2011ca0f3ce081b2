#pragma once

#include <span>

#include "mesh/formats/opensim/object_reader.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::archive {

struct ChosenObject {
    std::size_t number = 0;  ///< In the archive's list, from 1.
    opensim::Object object;
};

/// The objects that `names` pick by number, id or name, in the archive's order. No names pick them all.
[[nodiscard]] Result<std::vector<ChosenObject>> choose(std::vector<opensim::Object> objects,
                                                       std::span<const std::string> names);

[[nodiscard]] bool is_drawn(const opensim::Part& part);
[[nodiscard]] bool is_mesh(const opensim::Part& part);

/// The box round an object's drawn prims. If it has none, the box holds only its root's position.
[[nodiscard]] DBox box_of(const opensim::Object& object);

/// Stands the objects on the ground in a row along Y, so that all are seen from the front.
void set_side_by_side(std::span<ChosenObject> objects);

/// Moves the objects together, so that the middle of their base is the origin. Returns where that was.
DVec3 recentre(std::span<ChosenObject> objects);

}  // namespace meshsmith::archive
