#include "mesh/baking/charts.hpp"

#include <bitset>
#include <deque>
#include <unordered_map>

#include "mesh/baking/scan.hpp"
#include "mesh/baking/tints.hpp"
#include "mesh/model/numbering.hpp"

namespace meshsmith::baking {
namespace {

constexpr int direction_count = 6;

template <typename Vector>
auto along_direction(const Vector& vector, int direction) {
    return direction % 2 == 0 ? vector[direction / 2] : -vector[direction / 2];
}

/// What some triangles have in common.
struct Facing {
    DVec3 normal{0};  ///< The sum of their normals, weighted by area.
    double area = 0;
    std::bitset<direction_count> allowed;  ///< The directions from which none of them is much foreshortened.

    [[nodiscard]] int best_direction() const {
        return std::ranges::max(std::views::iota(0, direction_count), {}, [&](int direction) {
            return std::pair(allowed[direction], along_direction(normal, direction));
        });
    }
};

/// Two triangles that share an edge.
struct Link {
    Index one = 0;
    Index other = 0;
    float length = 0;
};

/// The heights of one layer of a chart, at the centres of a grid's cells.
class HeightField {
public:
    struct Sample {
        std::uint64_t cell;
        float height;
    };

    static Sample sample_at(std::int64_t x, std::int64_t y, float height) {
        return {.cell = static_cast<std::uint64_t>(x) << 32 | static_cast<std::uint32_t>(y), .height = height};
    }

    [[nodiscard]] bool agrees(std::span<const Sample> samples, float tolerance) const {
        return std::ranges::all_of(samples, [&](const Sample& sample) {
            const auto known = heights_.find(sample.cell);
            return known == heights_.end() || std::abs(known->second - sample.height) <= tolerance;
        });
    }

    void add(std::span<const Sample> samples) {
        for (const Sample& sample : samples) heights_.try_emplace(sample.cell, sample.height);
    }

private:
    std::unordered_map<std::uint64_t, float> heights_;
};

class Charting {
public:
    Charting(const Batch& batch, bool has_maps) : surface_(batch.surface), has_maps_(has_maps) {
        struct Point {
            Vec3 position;
            Index piece;
        };
        Numbering<Point> points(surface_.positions.size());
        for (std::size_t vertex = 0; vertex < surface_.positions.size(); ++vertex)
            welded_.push_back(
                points.number({.position = surface_.positions[vertex] + 0.0F, .piece = batch.pieces[vertex]}));
        for (const Triangle& triangle : surface_.triangles)
            area_ += glm::length(DVec3(area_vector(corners_of(triangle))));
        for (const Triangle& triangle : surface_.triangles)
            is_small_.push_back(longest_edge_squared(corners_of(triangle)) < area_ / 2000);
        find_facings(points.size());
        find_links();
    }

    std::vector<Chart> run() {
        DisjointSets regions(facings_.size());
        std::vector<Index> labels;
        labels.reserve(facings_.size());
        for (const Facing& facing : facings_) labels.push_back(static_cast<Index>(facing.best_direction()));
        for (const Link& link : links_)
            if (labels[link.one] == labels[link.other]) merge(regions, link.one, link.other);
        merge_neighbours(regions);

        std::vector<int> directions(facings_.size());
        for (Chart& chart : gathered(regions, [&](Index first) { return facings_[first].best_direction(); })) {
            label_layers(chart, labels);
            for (const Index triangle : chart.triangles) directions[triangle] = chart.direction;
        }
        DisjointSets layers(facings_.size());
        for (const Link& link : links_)
            if (labels[link.one] == labels[link.other] && regions.find(link.one) == regions.find(link.other))
                layers.join(link.one, link.other);
        return gathered(layers, [&](Index first) { return directions[first]; });
    }

private:
    [[nodiscard]] Corners corners_of(const Triangle& triangle) const {
        return at_corners(surface_.positions, triangle);
    }

    /// A small triangle faces as its surroundings do, or the noise of a scan would scatter it into tiny charts.
    void find_facings(std::size_t points) {
        constexpr double least_cosine = 0.35;
        std::vector<DVec3> around(points, DVec3(0));
        for (const Triangle& triangle : surface_.triangles)
            for (const Index point : at_corners(welded_, triangle)) around[point] += area_vector(corners_of(triangle));
        for (const Triangle& triangle : surface_.triangles) {
            const DVec3 own = area_vector(corners_of(triangle));
            const auto [a, b, c] = at_corners(around, at_corners(welded_, triangle));
            const bool is_smoothed = is_small_[facings_.size()] || own == DVec3(0);
            const DVec3 normal = unit_or(is_smoothed ? own + a + b + c : own, DVec3(0, 0, 1));
            Facing& facing = facings_.emplace_back(Facing{.area = glm::length(own) + 1e-30});
            facing.normal = normal * facing.area;
            for (int direction = 0; direction < direction_count; ++direction)
                facing.allowed[direction] = along_direction(normal, direction) > least_cosine;
        }
    }

    [[nodiscard]] bool look_alike(Index one, Index other) const {
        return (surface_.colours.empty() ||
                perceived_difference(surface_.colours[one], surface_.colours[other]) <= unseen_difference) &&
               (!has_maps_ || surface_.uvs[one] == surface_.uvs[other]);
    }

    void find_links() {
        struct Edge {
            std::pair<Index, Index> points;
            Index triangle;
            std::pair<Index, Index> vertices;
        };
        std::vector<Edge> edges;
        edges.reserve(3 * facings_.size());
        for (Index triangle = 0; triangle < facings_.size(); ++triangle) {
            for (int k = 0; k < 3; ++k) {
                Index from = surface_.triangles[triangle][k];
                Index to = surface_.triangles[triangle][(k + 1) % 3];
                if (welded_[from] > welded_[to]) std::swap(from, to);
                edges.push_back({.points = {welded_[from], welded_[to]}, .triangle = triangle, .vertices = {from, to}});
            }
        }
        std::ranges::stable_sort(edges, {}, &Edge::points);
        // A surface that is doubled for its back has four triangles on each edge.
        for (std::size_t i = 0; i < edges.size(); ++i) {
            const auto [from, to] = edges[i].vertices;
            for (std::size_t j = i + 1; j < std::min(i + 4, edges.size()) && edges[j].points == edges[i].points; ++j)
                if ((is_small_[edges[i].triangle] && is_small_[edges[j].triangle] && !has_maps_) ||
                    (look_alike(from, edges[j].vertices.first) && look_alike(to, edges[j].vertices.second)))
                    links_.push_back({.one = edges[i].triangle,
                                      .other = edges[j].triangle,
                                      .length = glm::distance(surface_.positions[from], surface_.positions[to])});
        }
    }

    /// Joins the regions of two triangles if one direction suits both. A region's facing is kept at its first triangle.
    void merge(DisjointSets& regions, Index one, Index other) {
        const auto [first, second] = std::minmax({regions.find(one), regions.find(other)});
        Facing& kept = facings_[first];
        if (first == second || (kept.allowed & facings_[second].allowed).none()) return;
        kept.normal += facings_[second].normal;
        kept.area += facings_[second].area;
        kept.allowed &= facings_[second].allowed;
        regions.join(first, second);
    }

    /// Removes first the borders that are longest for the size of what they enclose.
    void merge_neighbours(DisjointSets& regions) {
        std::map<std::pair<Index, Index>, double> lengths;
        for (const Link& link : links_)
            if (regions.find(link.one) != regions.find(link.other))
                lengths[std::minmax({regions.find(link.one), regions.find(link.other)})] += link.length;
        std::vector<std::pair<double, std::pair<Index, Index>>> borders;
        borders.reserve(lengths.size());
        for (const auto& [sides, length] : lengths)
            borders.emplace_back(length / std::min(facings_[sides.first].area, facings_[sides.second].area), sides);
        std::ranges::sort(borders, std::greater());
        for (const auto& [worth, sides] : borders) merge(regions, sides.first, sides.second);
    }

    template <typename DirectionOf>
    std::vector<Chart> gathered(DisjointSets& sets, const DirectionOf& direction_of) const {
        std::vector<Chart> charts;
        std::vector<std::size_t> numbers(facings_.size());
        for (Index triangle = 0; triangle < numbers.size(); ++triangle) {
            if (sets.find(triangle) == triangle) {
                numbers[triangle] = charts.size();
                charts.push_back({.direction = direction_of(triangle)});
            }
            charts[numbers[sets.find(triangle)]].triangles.push_back(triangle);
        }
        return charts;
    }

    /// A chart can pass over itself, as a spiral stair does. This numbers its layers from the bottom up.
    void label_layers(Chart& chart, std::vector<Index>& labels) const {
        constexpr std::size_t most_open_layers = 4;
        const auto heights_of = [&](Index triangle) {
            const auto [a, b, c] = corners_of(surface_.triangles[triangle]);
            return Vec3(along_direction(a, chart.direction), along_direction(b, chart.direction),
                        along_direction(c, chart.direction));
        };
        std::ranges::stable_sort(chart.triangles, {}, [&](Index triangle) { return largest(heights_of(triangle)); });
        const double cell = cell_for(chart);
        std::deque<HeightField> open;
        Index closed = 0;
        std::vector<HeightField::Sample> samples;
        for (const Index triangle : chart.triangles) {
            const auto [a, b, c] = corners_of(surface_.triangles[triangle]);
            const FlatCorners flat =
                scaled({chart.projected(a), chart.projected(b), chart.projected(c)}, DVec2(1 / cell));
            const Vec3 heights = heights_of(triangle);
            samples.clear();
            for_each_cell(flat, DVec2(1 << 16), [&](std::int64_t x, std::int64_t y, const Vec3& weights) {
                samples.push_back(HeightField::sample_at(x, y, glm::dot(heights, weights)));
            });
            // A triangle between the centres is compared with the nearest one, allowing for the steepest slope.
            const bool is_between = samples.empty();
            if (const DVec2 middle = glm::floor((flat[0] + flat[1] + flat[2]) / 3.0); is_between)
                samples.push_back(HeightField::sample_at(std::llround(middle.x), std::llround(middle.y),
                                                         glm::dot(heights, Vec3(1.0F / 3))));
            const auto tolerance = static_cast<float>(cell * (is_between ? 4 : 1.5));
            std::size_t layer = 0;
            while (layer < open.size() && !open[layer].agrees(samples, tolerance)) ++layer;
            if (layer == open.size()) open.emplace_back();
            if (!is_between) open[layer].add(samples);
            labels[triangle] = closed + static_cast<Index>(layer);
            if (open.size() <= most_open_layers) continue;
            open.pop_front();
            ++closed;
        }
    }

    /// The side of a cell that is smaller than a chart's usual triangle, and that no triangle crosses very many of.
    [[nodiscard]] double cell_for(const Chart& chart) const {
        double area = 0;
        double length = 0;
        for (const Index triangle : chart.triangles) {
            const Corners corners = corners_of(surface_.triangles[triangle]);
            area += glm::length(DVec3(area_vector(corners)));
            length += std::sqrt(longest_edge_squared(corners));
        }
        const auto count = static_cast<double>(chart.triangles.size());
        const double cells = std::max(2 * count, std::min(64 * count, 16384.0));
        return std::max({std::sqrt(area / cells), length / count / 64, 1e-9});
    }

    const Surface& surface_;
    bool has_maps_;
    double area_ = 0;
    std::vector<Index> welded_;   ///< For each vertex, the number of its point.
    std::vector<bool> is_small_;  ///< For each triangle, whether it is too small to be seen by itself.
    std::vector<Facing> facings_;
    std::vector<Link> links_;
};

}  // namespace

std::vector<Chart> charts_of(const Batch& batch, bool has_maps) {
    return Charting(batch, has_maps).run();
}

}  // namespace meshsmith::baking
