#include "mesh/collision/scene.hpp"

#include <set>

#include "physics/fixtures.hpp"
#include "support/qhull.hpp"

namespace meshsmith::testing {
namespace {

using physics::testing::must;

physics::Ray ray_between(const DVec3& from, const DVec3& to) {
    return {.origin = from, .direction = to - from, .distance = glm::distance(from, to)};
}

void add_quad(Surface& surface, const std::array<Vec3, 4>& corners) {
    const auto first = static_cast<Index>(surface.positions.size());
    for (const Vec3& corner : corners) surface.positions.push_back(gltf_from_region(corner));
    surface.triangles.push_back({first, first + 1, first + 2});
    surface.triangles.push_back({first, first + 2, first + 3});
}

}  // namespace

Surface block(const Vec3& from, const Vec3& to) {
    return box(gltf_from_region(from), gltf_from_region(to));
}

Surface wall(const Vec3& from, const Vec3& to, const std::vector<Hole>& holes) {
    std::set<float> across{from.y, to.y};
    std::set<float> up{from.z, to.z};
    for (const Hole& hole : holes) {
        across.insert({hole.from.x, hole.to.x});
        up.insert({hole.from.y, hole.to.y});
    }
    const auto is_solid = [&](const Vec2& at) {
        const auto is_in = [&](const Hole& area) {
            return glm::all(glm::greaterThan(at, area.from)) && glm::all(glm::lessThan(at, area.to));
        };
        return is_in({{from.y, from.z}, {to.y, to.z}}) && std::ranges::none_of(holes, is_in);
    };
    Surface surface;
    for (auto y = across.begin(); std::next(y) != across.end(); ++y) {
        for (auto z = up.begin(); std::next(z) != up.end(); ++z) {
            const std::array<Vec2, 4> cell{Vec2(*y, *z), Vec2(*std::next(y), *z), Vec2(*std::next(y), *std::next(z)),
                                           Vec2(*y, *std::next(z))};
            const Vec2 middle = (cell[0] + cell[2]) / 2.0F;
            if (!is_solid(middle)) continue;
            add_quad(surface, {Vec3(to.x, cell[0]), Vec3(to.x, cell[1]), Vec3(to.x, cell[2]), Vec3(to.x, cell[3])});
            if (from.x == to.x) continue;
            add_quad(surface,
                     {Vec3(from.x, cell[3]), Vec3(from.x, cell[2]), Vec3(from.x, cell[1]), Vec3(from.x, cell[0])});
            for (std::size_t k = 0; k < 4; ++k) {
                const Vec2& a = cell[k];
                const Vec2& b = cell[(k + 1) % 4];
                if (!is_solid((a + b) / 2.0F + glm::normalize((a + b) / 2.0F - middle) * 0.001F))
                    add_quad(surface, {Vec3(from.x, a), Vec3(from.x, b), Vec3(to.x, b), Vec3(to.x, a)});
            }
        }
    }
    return flat_shaded(surface);
}

DVec3 turned(const DVec3& point, float degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    return {point.x * std::cos(angle) - point.y * std::sin(angle),
            point.x * std::sin(angle) + point.y * std::cos(angle), point.z};
}

Surface turned(Surface surface, float degrees) {
    for (auto* vectors : {&surface.positions, &surface.normals})
        for (Vec3& vector : *vectors) vector = gltf_from_region(turned(DVec3(region_from_gltf(vector)), degrees));
    return surface;
}

const Rendition& collision_file(const Conversion& conversion) {
    const auto found = std::ranges::find(conversion.renditions, "collision", &Rendition::kind);
    if (found == conversion.renditions.end()) throw std::runtime_error("there is no collision rendition");
    return *found;
}

CollisionSource source_of(const Conversion& conversion) {
    return must(read_collision(collision_file(conversion).bytes));
}

std::vector<Box> hull_boxes(const Conversion& conversion) {
    std::vector<Box> boxes;
    for (const Hull& hull : source_of(conversion).convex.hulls) {
        boxes.emplace_back();
        for (const Vec3& point : hull) boxes.back().add(Vec3(DVec3(point) * conversion.scale + conversion.box.center));
    }
    return boxes;
}

bool has_box(const std::vector<Box>& boxes, const Vec3& from, const Vec3& to, float slack) {
    return std::ranges::any_of(
        boxes, [&](const Box& found) { return near(found.low, from, slack) && near(found.high, to, slack); });
}

double farthest_uncovered(const Conversion& conversion) {
    std::vector<ConvexHull> hulls;
    for (const Hull& hull : source_of(conversion).convex.hulls) {
        std::vector<DVec3> points;
        for (const Vec3& point : hull) points.push_back(DVec3(point) * conversion.box.extent + conversion.box.center);
        hulls.push_back(qhull_of(points).value());
    }
    const Surface surface = drawn(conversion);
    double farthest = 0;
    for (std::size_t i = 0; i < surface.triangles.size(); i += surface.triangles.size() / 1500 + 1) {
        const Corners corners = at_corners(surface.positions, surface.triangles[i]);
        if (area_vector(corners) == Vec3(0)) continue;
        for (const Vec3& point : {corners[i % 3], blend(corners, Vec3(0.2, 0.3, 0.5))}) {
            double nearest = 1e9;
            for (const ConvexHull& hull : hulls) {
                double highest = 0;
                for (const Plane& plane : hull.planes)
                    if (highest < nearest) highest = std::max(highest, plane.height_of(point));
                nearest = std::min(nearest, highest);
            }
            farthest = std::max(farthest, nearest);
        }
    }
    return farthest;
}

Scene::Scene(const Conversion& conversion) : world_(must(physics::World::create({.ground_height = std::nullopt}))) {
    const physics::StaticShape shape = physics::testing::static_shape(source_of(conversion), conversion.scale);
    must(world_.add(shape, {.position = conversion.box.center}));
}

bool Scene::avatar_passes(const DVec3& from, const DVec3& to) const {
    const DVec3 waist(0, 0, 0.95);
    return !must(world_.cast_capsule(ray_between(from + waist, to + waist), 0.3, 1.9));
}

std::optional<double> Scene::walk(DVec3 foot, const std::vector<DVec2>& path) const {
    const DVec3 waist(0, 0, 0.95);
    const auto room_along = [&](const DVec3& move) {
        const auto hit = must(world_.cast_capsule(ray_between(foot + waist, foot + waist + move), 0.3, 1.9));
        return hit ? hit->distance - 0.005 : glm::length(move);
    };
    for (const DVec2& goal : path) {
        while (glm::distance(DVec2(foot), goal) > 0.05) {
            const DVec3 stride(glm::normalize(goal - DVec2(foot)) * 0.05, 0);
            for (int lifts = 0; room_along(stride) < 0.049; ++lifts) {
                if (lifts == 6 || room_along({0, 0, 0.05}) < 0.049) return std::nullopt;
                foot.z += 0.05;
            }
            foot += stride;
            const auto ground =
                must(world_.cast_capsule(ray_between(foot + waist, foot + waist - DVec3(0, 0, 1.3)), 0.3, 1.9));
            // A round foot would otherwise creep up any wall that leans a little.
            if (!ground || (ground->normal.z < 0.1 && ground->distance < 0.3)) return std::nullopt;
            foot.z -= ground->distance - 0.005;
        }
    }
    return foot.z;
}

std::optional<double> Scene::ball_stops(const DVec3& from, const DVec3& to, double radius) const {
    return must(world_.cast_sphere(ray_between(from, to), radius)).transform([](const physics::Hit& hit) {
        return hit.distance;
    });
}

DVec3 Scene::drop_ball(const DVec3& from, double diameter) {
    const physics::DynamicShape shape = physics::testing::dynamic_shape(physics::testing::ball(), DVec3(diameter));
    const physics::BodyId ball = must(world_.add(shape, {.position = from}));
    physics::testing::run(world_, 450);
    return must(world_.capture(ball)).position;
}

}  // namespace meshsmith::testing
