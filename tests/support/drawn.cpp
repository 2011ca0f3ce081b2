#include "support/drawn.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <glm/gtc/quaternion.hpp>

#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/formats/slmesh/reader.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing {

Conversion converted(ByteView file, const Options& options) {
    auto conversion = convert(file, options);
    if (!conversion) throw std::runtime_error(to_json(conversion.error()));
    return std::move(*conversion);
}

slmesh::Asset decoded(ByteView mesh) {
    Verdict verdict;
    slmesh::Asset asset = slmesh::read_asset(mesh, Policy{}.max_block_bytes, verdict);
    if (!verdict.accepted()) throw std::runtime_error(to_json(verdict));
    return asset;
}

std::vector<std::string> codes(const Findings& findings) {
    std::vector<std::string> names;
    for (const Finding& finding : findings) names.emplace_back(to_string(finding.code));
    return names;
}

Surfaces drawn_faces(const Conversion& conversion, std::size_t level) {
    Surfaces faces;
    const DVec3 units_per_metre = conversion.box.extent / conversion.scale;
    for (const LinksetPart& part : conversion.linkset.parts) {
        const slmesh::Asset asset =
            decoded(std::ranges::find(conversion.renditions, part.mesh.id, &Rendition::id)->bytes);
        const auto& [center, rotation, scale] = part.pose;
        for (const slmesh::Face& face : asset.levels[level]) {
            faces.push_back(slmesh::unpack(face, scale * units_per_metre));
            for (Vec3& normal : faces.back().normals) normal = rotation * DVec3(normal);
            for (Vec3& position : faces.back().positions)
                position = conversion.box.center + center * units_per_metre + rotation * DVec3(position);
        }
    }
    return faces;
}

Surface drawn(const Conversion& conversion, std::size_t level) {
    return joined(drawn_faces(conversion, level));
}

float pixel_size(const Conversion& conversion, std::size_t level) {
    return static_cast<float>(glm::length(conversion.box.extent) / 2 / PerLevel<double>{1e4, 164, 41, 20.5}[level]);
}

Box bounds(const Surface& surface) {
    Box box;
    for (const Vec3& position : surface.positions) box.add(position);
    return box;
}

bool near(const Vec3& a, const Vec3& b, float slack) {
    return largest(glm::abs(a - b)) <= slack;
}

bool has_bounds(const Surface& surface, const Vec3& from, const Vec3& to, float slack) {
    return near(bounds(surface).low, from, slack) && near(bounds(surface).high, to, slack);
}

float area(const Surface& surface) {
    double sum = 0;
    for (const Triangle& triangle : surface.triangles)
        sum += glm::length(area_vector(at_corners(surface.positions, triangle)));
    return static_cast<float>(sum);
}

float signed_volume(const Surface& surface) {
    double sum = 0;
    for (const Triangle& triangle : surface.triangles)
        sum += glm::dot(surface.positions[triangle[0]], area_vector(at_corners(surface.positions, triangle))) / 3;
    return static_cast<float>(sum);
}

float worst_normal_agreement(const Surface& surface) {
    float worst = 1;
    for (const Triangle& triangle : surface.triangles) {
        const Vec3 facing = unit_or(area_vector(at_corners(surface.positions, triangle)), Vec3(0));
        for (const Index vertex : triangle)
            if (facing != Vec3(0)) worst = std::min(worst, glm::dot(facing, surface.normals[vertex]));
    }
    return worst;
}

std::size_t open_edges(const Surface& surface) {
    std::map<std::array<float, 6>, int> balance;
    for (const Triangle& triangle : surface.triangles) {
        for (int k = 0; k < 3; ++k) {
            const Vec3& a = surface.positions[triangle[k]];
            const Vec3& b = surface.positions[triangle[(k + 1) % 3]];
            ++balance[{a.x, a.y, a.z, b.x, b.y, b.z}];
            --balance[{b.x, b.y, b.z, a.x, a.y, a.z}];
        }
    }
    return std::ranges::count_if(balance, [](const auto& edge) { return edge.second > 0; });
}

float distance_to(const Surface& surface, const Vec3& point) {
    float least = std::numeric_limits<float>::max();
    for (const Triangle& triangle : surface.triangles) {
        const Corners corners = at_corners(surface.positions, triangle);
        const Vec3 facing = unit_or(area_vector(corners), Vec3(0));
        bool over = facing != Vec3(0);
        for (int k = 0; k < 3; ++k) {
            const Vec3 edge = corners[(k + 1) % 3] - corners[k];
            const Vec3 offset = point - corners[k];
            over &= glm::dot(glm::cross(edge, offset), facing) >= 0;
            least = std::min(
                least, glm::length(offset - edge * std::clamp(glm::dot(offset, edge) / (length_squared(edge) + 1e-30F),
                                                              0.0F, 1.0F)));
        }
        if (over) least = std::min(least, std::abs(glm::dot(point - corners[0], facing)));
    }
    return least;
}

float covered_area(const Surface& surface, const Vec2& from, const Vec2& to) {
    constexpr int steps = 200;
    const Vec2 cell = (to - from) / Vec2(steps);
    std::vector<bool> covered(std::size_t{steps} * steps);
    for (const Triangle& triangle : surface.triangles) {
        BoxOf<Vec2> reach;
        std::array<Vec2, 3> corners{};
        for (int k = 0; k < 3; ++k)
            reach.add(corners[k] =
                          (Vec2(surface.positions[triangle[k]].y, surface.positions[triangle[k]].z) - from) / cell);
        const glm::ivec2 first = glm::clamp(reach.low, 0.0F, steps - 1.0F);
        const glm::ivec2 last = glm::clamp(reach.high, 0.0F, steps - 1.0F);
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                const auto is_left_of = [&](const Vec2& a, const Vec2& b) {
                    return (b.x - a.x) * (y + 0.513 - a.y) > (b.y - a.y) * (x + 0.507 - a.x);
                };
                if (is_left_of(corners[0], corners[1]) && is_left_of(corners[1], corners[2]) &&
                    is_left_of(corners[2], corners[0]))
                    covered[y * steps + x] = true;
            }
        }
    }
    return static_cast<float>(std::ranges::count(covered, true)) * cell.x * cell.y;
}

}  // namespace meshsmith::testing
