#include "mesh/fitting/smoothing.hpp"

#include <cmath>
#include <numeric>

namespace meshsmith::fitting {

Smoother::Smoother(std::span<const Spring> springs, std::vector<double> pulls) {
    std::vector<Index> unknown(pulls.size(), no_index);
    for (Index vertex = 0; vertex < pulls.size(); ++vertex) {
        if (std::isinf(pulls[vertex])) continue;
        unknown[vertex] = static_cast<Index>(free_.size());
        free_.push_back(vertex);
        diagonal_.push_back(pulls[vertex]);
    }
    for (const auto& [one, other, stiffness] : springs) {
        for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
            if (unknown[from] == no_index) continue;
            diagonal_[unknown[from]] += stiffness;
            loads_.push_back({.one = unknown[from], .other = to, .stiffness = stiffness});
        }
        if (unknown[one] != no_index && unknown[other] != no_index)
            couplings_.push_back({.one = unknown[one], .other = unknown[other], .stiffness = stiffness});
    }
}

std::vector<double> Smoother::forces(const std::vector<double>& shifts) const {
    std::vector<double> result(shifts.size());
    for (std::size_t i = 0; i < shifts.size(); ++i) result[i] = diagonal_[i] * shifts[i];
    for (const auto& [one, other, stiffness] : couplings_) {
        result[one] -= stiffness * shifts[other];
        result[other] -= stiffness * shifts[one];
    }
    return result;
}

std::vector<float> Smoother::smoothed(std::vector<float> targets) const {
    // Conjugate gradients, preconditioned by the diagonal, find how far each value moves from its target.
    const std::size_t count = free_.size();
    std::vector<double> residual(count);
    for (const auto& [one, other, stiffness] : loads_)
        residual[one] += stiffness * (targets[other] - targets[free_[one]]);
    const auto size_of_residual = [&] {
        double sum = 0;
        for (std::size_t i = 0; i < count; ++i) sum += residual[i] * residual[i] / diagonal_[i];
        return sum;
    };
    std::vector<double> shifts(count);
    std::vector<double> direction(count);
    double size = size_of_residual();
    const double enough = 1e-9 * size;
    // A change crosses one edge at each step, so the steps that are needed grow as the mesh's width does.
    const auto most_steps = 200 + static_cast<int>(5 * std::sqrt(static_cast<double>(count)));
    double carried = 0;
    for (int step = 0; step < most_steps && size > enough; ++step) {
        for (std::size_t i = 0; i < count; ++i) direction[i] = residual[i] / diagonal_[i] + carried * direction[i];
        const std::vector<double> force = forces(direction);
        const double curvature = std::inner_product(direction.begin(), direction.end(), force.begin(), 0.0);
        if (!(curvature > 0)) break;
        const double length = size / curvature;
        for (std::size_t i = 0; i < count; ++i) {
            shifts[i] += length * direction[i];
            residual[i] -= length * force[i];
        }
        const double next = size_of_residual();
        carried = next / size;
        size = next;
    }
    for (std::size_t i = 0; i < count; ++i) targets[free_[i]] += static_cast<float>(shifts[i]);
    return targets;
}

}  // namespace meshsmith::fitting
