#pragma once

#include "mesh/collision/decompose.hpp"
#include "mesh/collision/derive.hpp"

/// The steps that derived and authored collision share. Each reports what it had to change.
namespace meshsmith::collision {

/// The inputs and the result so far, while one model's collision is built.
struct BuildState {
    Options options;
    CollisionLimits limits;
    ReferenceBox box;
    Overhang overhang{};
    DVec3 scale{1};
    PartContext part;
    WorkLimit work;
    Frame frame;  ///< The frame round everything that collides.
    CollisionResult result;
};

[[nodiscard]] TriangleMesh in_unit_box(const BuildState& state, TriangleMesh mesh);

/// Cleans a mesh, reduces it to the limit, and stores it as the triangles of a static body.
void keep_triangles(BuildState& state, const TriangleMesh& mesh, const std::string& where);

/// The budget that the options allow, with `room` for this many more hulls. Call any `keep_triangles` first.
[[nodiscard]] Budget budget_within(const BuildState& state, std::size_t room);

/// A mesh in the unit box, welded and moved into the frame's space.
[[nodiscard]] TriangleMesh in_frame(const TriangleMesh& mesh, const Frame& frame);

void add_shapes(BuildState& state, std::span<const Polytope> shapes);

/// Adds hulls that fit a mesh in the unit box closely.
void add_decomposition(BuildState& state, TriangleMesh mesh, const Budget& budget);

/// Adds the hulls that a maker would give to a shape in the unit box, from what an avatar can do with it.
void add_hulls_by_purpose(BuildState& state, DrawnShape shape);

void report_reduced(BuildState& state, std::string_view what, std::string where, std::size_t found, std::size_t limit);

/// Builds all the collision from the creator's proxies, of which there must be at least one.
void use_proxies(BuildState& state, const std::vector<Proxy>& proxies);

}  // namespace meshsmith::collision
