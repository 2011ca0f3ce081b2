#pragma once

#include "mesh/collision/decompose.hpp"
#include "mesh/collision/derive.hpp"

/// The steps that derived and authored collision share. Each reports what it had to change.
namespace meshsmith::collision {

/// One model's collision in the making.
struct Job {
    Options options;
    CollisionLimits limits;
    ReferenceBox box;
    Overhang overhang{};
    DVec3 scale{1};
    Deadline deadline;
    Frame frame;  ///< Round all that collides.
    Made made;
};

[[nodiscard]] TriangleMesh in_unit_box(const Job& job, TriangleMesh mesh);

/// Makes these the triangles of a static body.
void keep_triangles(Job& job, const TriangleMesh& mesh, const std::string& where);

/// What the options allow, where there is `room` for this many more hulls. Triangles must have been kept first.
[[nodiscard]] Budget budget_within(const Job& job, std::size_t room);

void add_decomposition(Job& job, TriangleMesh mesh, const Budget& budget);

void report_reduced(Job& job, std::string_view what, std::string where, std::size_t found, std::size_t limit);

/// Makes all the job's collision of proxies, of which there must be one.
void use_proxies(Job& job, const std::vector<Proxy>& proxies);

}  // namespace meshsmith::collision
