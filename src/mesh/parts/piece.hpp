#pragma once

#include <glm/gtc/quaternion.hpp>

#include "mesh/parts/parts.hpp"

/// A part while it is being chosen, and the steps that `divide` takes.
namespace meshsmith::parts {

/// A viewer draws no more than 1,290,555 vertices from one node of its octree, and prims of one box share a node.
inline constexpr std::size_t most_vertices_in_one_place = 1'250'000;

/// Some of a model's groups and proxies, by their indices, that are to be one part.
struct Selection {
    std::string name;
    Apart apart = Apart::none;
    std::vector<Index> groups;
    std::vector<Index> proxies;
    Index object = no_index;             ///< The object whose axes the part takes, if any.
    std::optional<DVec3> pivot;          ///< The point in the model's space that its box must be centred on.
    DVec3 least_size{0};                 ///< The least that a box about the pivot measures.
    std::optional<glm::dquat> rotation;  ///< Its exact axes, in place of its object's upright ones.
    std::optional<Index> linkset;        ///< The linkset that the file puts it in.
    bool collides = true;
};

/// The geometry of one part, in the model's units.
struct Piece {
    std::string name;
    Apart apart = Apart::none;
    glm::dquat rotation{1, 0, 0, 0};  ///< From the axes of its geometry to the model's.
    /// The groups, and the proxies, of a model that has nothing else.
    Model geometry;
    std::optional<DBox> box;  ///< Its box in the axes of its geometry, if that is not simply its bounds.
    std::optional<Index> linkset;
    bool collides = true;
};

/// The objects that move, with the largest first. At least one group is left out of them.
[[nodiscard]] std::vector<Selection> find_movers(const Model& model, double metres_per_unit);

/// The origin of a model that is only a door, if the creator has put that on its hinge.
[[nodiscard]] std::optional<DVec3> hinge_of_lone_door(const Model& model, const Selection& whole);

/// A selection for each of the creator's objects among `groups`, with the largest first.
[[nodiscard]] std::vector<Selection> each_object(const Model& model, std::span<const Index> groups);

/// A selection for each prim of the linksets that the file states, in its order. There are none if it states none.
/// Whatever is in no such linkset makes one more.
[[nodiscard]] std::vector<Selection> stated_prims(const Model& model);

/// Joins the stated prims of each linkset.
[[nodiscard]] std::vector<Selection> one_prim_for_each_linkset(std::span<const Selection> prims);

/// Gives each of the model's proxies to the selection that has its object, or else to the first.
void share_proxies(const Model& model, std::span<Selection> selections);

/// The rotation of an object, without those quarter turns that only come from an exporter's choice of axes.
[[nodiscard]] glm::dquat upright_rotation(const DMat4& frame);

/// Copies a selection's geometry out of the model.
[[nodiscard]] Piece piece_of(const Model& model, const Selection& selection);

/// Cuts a piece into pieces that have no side over `longest_side`, nor more vertices than a viewer draws in one place.
/// No side of their boxes is under `shortest_side`.
[[nodiscard]] std::vector<Piece> cut_to_fit(Piece piece, double shortest_side, double longest_side);

/// The area of a group's high level.
[[nodiscard]] double area_of(const LodGroup& group);

/// Gives look-alike materials one face where that saves the mesh a prim, and says so.
void merge_look_alikes(Model& model, Findings& warnings);

}  // namespace meshsmith::parts
