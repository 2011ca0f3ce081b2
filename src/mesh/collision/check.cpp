#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/collision/coarsen.hpp"
#include "mesh/collision/convex_hull.hpp"
#include "mesh/collision/triangles.hpp"

namespace meshsmith {
namespace {

constexpr double flattest_hull = 1e-5;

void refuse(Findings& refusals, std::string where, std::string message) {
    report(refusals, {.code = Code::invalid_collision,
                      .message = std::move(message),
                      .where = std::move(where),
                      .remedy = "Convert the model again to get its collision back."});
}

bool check_count(Findings& refusals, std::string where, std::string_view what, std::uint64_t found,
                 std::uint64_t limit) {
    if (found <= limit) return true;
    report(refusals, over_limit(Code::collision_too_large, concat("There are ", grouped(found), " ", what), found,
                                limit, std::move(where), "Convert the model again under these limits."));
    return false;
}

bool check_points(Findings& refusals, const std::string& where, const std::vector<Vec3>& points) {
    const bool in_range = std::ranges::all_of(points, [](const Vec3& point) {
        return is_finite(point) && largest(glm::abs(point)) <= collision::farthest_point;
    });
    if (!in_range) refuse(refusals, where, "A point is not a number, or is far outside the object's box.");
    return in_range;
}

void check_mesh(Findings& refusals, const TriangleMesh& mesh, const CollisionLimits& limits) {
    if (!check_count(refusals, "/mesh", "triangles", mesh.triangles.size(), limits.triangles) ||
        !check_count(refusals, "/mesh", "positions", mesh.positions.size(), 3 * limits.triangles) ||
        !check_points(refusals, "/mesh", mesh.positions))
        return;
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        if (std::ranges::max(mesh.triangles[i]) >= mesh.positions.size()) {
            refuse(refusals, concat("/mesh/triangles/", i), "The triangle uses a position that does not exist.");
        } else if (collision::width_of(at_corners(mesh.positions, mesh.triangles[i])) <
                   collision::narrowest_triangle / 2) {
            refuse(refusals, concat("/mesh/triangles/", i), "The triangle is a sliver, with almost no area.");
        }
    }
}

bool is_what_it_claims(const ConvexShape& shape) {
    constexpr float slack = 1e-4F;
    if (shape.analytic == Analytic::none) return true;
    if (shape.hulls.size() != 1) return false;
    const Hull& hull = shape.hulls.front();
    if (shape.analytic == Analytic::sphere) return true;
    return std::ranges::all_of(collision::corners_of(bounds_of(hull)), [&](const Vec3& corner) {
        return std::ranges::any_of(hull, [&](const Vec3& point) { return glm::distance(point, corner) < slack; });
    });
}

}  // namespace

Findings check_collision(const CollisionSource& source, const CollisionLimits& limits) {
    Findings refusals;
    const std::vector<Hull>& hulls = source.convex.hulls;
    if (check_count(refusals, "/hulls", "hulls", hulls.size(), limits.hulls)) {
        for (std::size_t i = 0; i < hulls.size(); ++i) {
            const std::string where = concat("/hulls/", i);
            if (check_count(refusals, where, "vertices in the hull", hulls[i].size(), limits.hull_vertices) &&
                check_points(refusals, where, hulls[i]) && collision::flatness_of(hulls[i]) < flattest_hull)
                refuse(refusals, where, "The hull is flat, so it has no volume.");
        }
    }
    if (refusals.empty() && !is_what_it_claims(source.convex))
        refuse(refusals, "/analytic", "An analytic shape needs exactly one hull, and a box's must be that box.");
    if (hulls.empty() && !source.mesh.triangles.empty())
        refuse(refusals, "/hulls", "There are triangles but no hulls, so the object could not be made dynamic.");
    check_mesh(refusals, source.mesh, limits);
    return refusals;
}

}  // namespace meshsmith
