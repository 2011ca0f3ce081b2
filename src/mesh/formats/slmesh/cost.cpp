#include "mesh/formats/slmesh/cost.hpp"

#include <algorithm>
#include <numbers>

namespace meshsmith::slmesh {
namespace {

// The viewer's own figures: it estimates the triangles that a camera anywhere in a region would see.
constexpr std::size_t bytes_per_triangle = 16;
constexpr double region_area = 102944;
constexpr double cost_per_triangle = 15000.0 / 250000;
constexpr std::array radius_over_switch_distance{0.24, 0.06, 0.03};

}  // namespace

PerLevel<double> cost_of_a_byte(const DVec3& scale) {
    const double radius = glm::length(scale) / 2;
    PerLevel<double> rings{};
    double inner_disc = 0;
    double total_area = 0;
    for (std::size_t level = 0; level < level_count; ++level) {
        const double reach =
            level + 1 < level_count ? std::min(radius / radius_over_switch_distance[level], 512.0) : 512.0;
        const double disc = std::min(std::numbers::pi * reach * reach, region_area);
        total_area += rings[level] = std::max(disc - inner_disc, 1.0);
        inner_disc = disc;
    }
    for (double& ring : rings) ring *= cost_per_triangle / bytes_per_triangle / total_area;
    return rings;
}

double streaming_cost(PerLevel<std::size_t> level_bytes, const DVec3& scale) {
    if (level_bytes.back() == 0) return 0;
    const PerLevel<double> prices = cost_of_a_byte(scale);
    double cost = cost_per_triangle;
    for (std::size_t level = 0; level < level_count; ++level) {
        if (level > 0 && level_bytes[level] == 0) level_bytes[level] = level_bytes[level - 1];
        cost += static_cast<double>(std::max(level_bytes[level], free_level_bytes) - free_level_bytes) * prices[level];
    }
    return cost;
}

double animated_cost(const PerLevel<std::size_t>& level_bytes) {
    // The high level is charged whole. Each lower one is free up to half of the one before it.
    constexpr double cost_per_triangle = 0.0015;
    constexpr double least_allowance = 64;
    const auto triangles = [&](std::size_t level) {
        return static_cast<double>(std::max(level_bytes[level], free_level_bytes) - free_level_bytes) / 16 + 1;
    };
    double charged = triangles(0);
    double allowance = charged;
    for (std::size_t level = 1; level < level_count; ++level) {
        allowance = allowance / 2 < least_allowance ? least_allowance : std::min(allowance / 2, triangles(level));
        charged += std::max(triangles(level) - allowance, 0.0);
    }
    return charged * cost_per_triangle;
}

}  // namespace meshsmith::slmesh
