#include "mesh/convert/seams.hpp"

#include <glm/gtc/quaternion.hpp>

#include "mesh/model/numbering.hpp"

namespace meshsmith {
namespace {

using BorderEdge = std::array<Vec3, 2>;

/// The edges of the high level that have a triangle on one side only.
std::vector<BorderEdge> open_borders(const Model& model) {
    const SurfaceRefs surfaces = authored_surfaces(model, 0);
    std::size_t vertex_count = 0;
    for (const Surface* surface : surfaces) vertex_count += surface->positions.size();
    Numbering<Vec3> places(vertex_count);
    std::vector<std::pair<Index, Index>> edges;
    for (const Surface* surface : surfaces) {
        std::vector<Index> numbers;
        numbers.reserve(surface->positions.size());
        for (const Vec3& position : surface->positions) numbers.push_back(places.number(position + 0.0F));
        for (const Triangle& triangle : surface->triangles)
            for (std::size_t k = 0; k < 3; ++k)
                edges.emplace_back(std::minmax(numbers[triangle[k]], numbers[triangle[(k + 1) % 3]]));
    }
    std::ranges::sort(edges);
    std::vector<BorderEdge> borders;
    for (const auto same : edges | std::views::chunk_by(std::equal_to()))
        if (same.size() == 1)
            borders.push_back({places.keys()[same.front().first], places.keys()[same.front().second]});
    return borders;
}

/// The places in the world where the parts' borders have vertices.
class BorderPlaces {
public:
    explicit BorderPlaces(double step) : step_(step) {}

    void add(const DVec3& point, Index part) { entries_.emplace_back(cell_of(point), part); }
    void sort() { std::ranges::sort(entries_); }

    /// Rounding may have put the other part's vertex in the next cell.
    [[nodiscard]] bool has_other_part(const DVec3& point, Index part) const {
        for (int corner = 0; corner < 8; ++corner) {
            const DVec3 aside = DVec3(corner % 2, corner / 2 % 2, corner / 4) - 0.5;
            const auto found = std::ranges::equal_range(entries_, cell_of(point + aside * step_), {}, &Entry::first);
            if (!found.empty() && (found.front().second != part || found.back().second != part)) return true;
        }
        return false;
    }

private:
    using Cell = std::array<std::int32_t, 3>;
    using Entry = std::pair<Cell, Index>;

    [[nodiscard]] Cell cell_of(const DVec3& point) const {
        const glm::ivec3 cell(glm::floor(point / step_));
        return {cell.x, cell.y, cell.z};
    }

    double step_;
    std::vector<Entry> entries_;
};

}  // namespace

std::vector<std::vector<Vec3>> find_seams(const parts::Division& division) {
    std::vector<std::vector<Vec3>> seams(division.meshes.size());
    if (division.parts.size() == 1 || division.meshes.front().model.skin) return seams;
    std::vector<std::vector<BorderEdge>> borders;
    borders.reserve(division.meshes.size());
    for (const parts::Mesh& mesh : division.meshes)
        borders.push_back(mesh.moves ? std::vector<BorderEdge>() : open_borders(mesh.model));

    const auto in_world = [&](const parts::Part& part, const Vec3& point) {
        return part.pose.position +
               part.pose.rotation * (DVec3(point) / division.meshes[part.mesh].model.box.extent * part.pose.scale);
    };
    double reach = 0;
    for (const parts::Part& part : division.parts)
        reach = std::max(reach, glm::length(part.pose.position) + glm::length(part.pose.scale));
    BorderPlaces places(2e-5 * reach);
    for (Index number = 0; const parts::Part& part : division.parts) {
        for (const Vec3& end : borders[part.mesh] | std::views::join) places.add(in_world(part, end), number);
        ++number;
    }
    places.sort();

    for (Index number = 0; const parts::Part& part : division.parts) {
        std::vector<Vec3> shared;
        double length = 0;
        for (const BorderEdge& edge : borders[part.mesh]) {
            if (!std::ranges::all_of(
                    edge, [&](const Vec3& end) { return places.has_other_part(in_world(part, end), number); }))
                continue;
            shared.append_range(edge);
            length += glm::distance(edge[0], edge[1]);
        }
        if (length > radius_of(division.meshes[part.mesh].model.box) / 2) seams[part.mesh].append_range(shared);
        ++number;
    }
    return seams;
}

}  // namespace meshsmith
