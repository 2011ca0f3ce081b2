#include "mesh/formats/slmesh/cost.hpp"

#include <algorithm>
#include <numbers>

namespace meshsmith::slmesh {

double streaming_cost(PerLevel<std::size_t> level_bytes, const DVec3& scale) {
    // The viewer's own figures: it estimates the triangles that a camera anywhere in a region would see.
    constexpr std::size_t bytes_per_triangle = 16;
    constexpr double region_area = 102944;
    constexpr double cost_per_triangle = 15000.0 / 250000;
    constexpr std::array radius_over_switch_distance{0.24, 0.06, 0.03};

    if (level_bytes.back() == 0) return 0;
    const double radius = glm::length(scale) / 2;
    double inner_disc = 0;
    double weighted = 0;
    double total_area = 0;
    for (std::size_t level = 0; level < level_count; ++level) {
        if (level > 0 && level_bytes[level] == 0) level_bytes[level] = level_bytes[level - 1];
        const std::size_t charged =
            std::max(level_bytes[level], free_level_bytes) - free_level_bytes + bytes_per_triangle;
        const double reach =
            level + 1 < level_count ? std::min(radius / radius_over_switch_distance[level], 512.0) : 512.0;
        const double disc = std::min(std::numbers::pi * reach * reach, region_area);
        const double ring = std::max(disc - inner_disc, 1.0);
        weighted += static_cast<double>(charged) / bytes_per_triangle * ring;
        total_area += ring;
        inner_disc = disc;
    }
    return weighted / total_area * cost_per_triangle;
}

}  // namespace meshsmith::slmesh
