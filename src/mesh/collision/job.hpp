#pragma once

#include "mesh/collision/decompose.hpp"
#include "mesh/collision/derive.hpp"

/// The steps that derived and authored collision share. Each reports what it had to change.
namespace meshsmith::collision {

/// The inputs and the result so far, while one model's collision is built.
struct Job {
    Options options;
    CollisionLimits limits;
    ReferenceBox box;
    Overhang overhang{};
    DVec3 scale{1};
    Deadline deadline;
    Frame frame;  ///< The frame round everything that collides.
    Made made;
};

[[nodiscard]] TriangleMesh in_unit_box(const Job& job, TriangleMesh mesh);

/// Cleans a mesh, reduces it to the limit, and stores it as the triangles of a static body.
void keep_triangles(Job& job, const TriangleMesh& mesh, const std::string& where);

/// The budget that the options allow, with `room` for this many more hulls. Call any `keep_triangles` first.
[[nodiscard]] Budget budget_within(const Job& job, std::size_t room);

void add_decomposition(Job& job, TriangleMesh mesh, const Budget& budget);

void report_reduced(Job& job, std::string_view what, std::string where, std::size_t found, std::size_t limit);

/// Builds all the collision from the creator's proxies, of which there must be at least one.
void use_proxies(Job& job, const std::vector<Proxy>& proxies);

}  // namespace meshsmith::collision
