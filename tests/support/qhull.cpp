#include "support/qhull.hpp"

#include <cstdio>
#include <memory>
#include <new>
#include <string>

#include <libqhull_r/qhull_ra.h>

namespace meshsmith::testing {
namespace {

/// One run of qhull. It reports by printing, so it is given a buffer to print into.
class Qhull {
public:
    Qhull() : log_(fmemopen(nullptr, 4096, "w+")) {
        if (!log_) throw std::bad_alloc();
        qh_zero(&state_, log_);
    }
    Qhull(const Qhull&) = delete;
    Qhull& operator=(const Qhull&) = delete;
    ~Qhull() {
        int pieces = 0;
        int bytes = 0;
        qh_freeqhull(&state_, False);
        qh_memfreeshort(&state_, &pieces, &bytes);
        std::fclose(log_);
    }

    std::optional<ConvexHull> run(std::vector<DVec3>& points) {
        // Facets that are flat to within rounding merge, so that a subdivided box has eight corners.
        std::string options = "qhull Pp C-1e-6";
        if (qh_new_qhull(&state_, 3, static_cast<int>(points.size()), &points[0].x, False, options.data(), nullptr,
                         log_) != 0)
            return std::nullopt;
        ConvexHull hull;
        for (const vertexT* vertex = state_.vertex_list; vertex && vertex->next; vertex = vertex->next)
            hull.vertices.emplace_back(vertex->point[0], vertex->point[1], vertex->point[2]);
        for (const facetT* facet = state_.facet_list; facet && facet->next; facet = facet->next)
            hull.planes.push_back(
                {.normal = {facet->normal[0], facet->normal[1], facet->normal[2]}, .offset = -facet->offset});
        return hull;
    }

private:
    qhT state_{};
    std::FILE* log_;
};

}  // namespace

std::optional<ConvexHull> qhull_of(std::span<const DVec3> points) {
    if (points.size() < 4) return std::nullopt;
    std::vector<DVec3> copy(points.begin(), points.end());
    return std::make_unique<Qhull>()->run(copy);
}

}  // namespace meshsmith::testing
