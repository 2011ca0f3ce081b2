// Ear clipping, after Eberly, "Triangulation by Ear Clipping" (2002).
#include "import/reader/scene/triangulate.hpp"

#include <algorithm>
#include <numeric>

namespace meshsmith::import {
namespace {

class EarClipper {
public:
    explicit EarClipper(std::span<const DVec3> polygon)
        : points_(polygon), next_(polygon.size()), previous_(polygon.size()) {
        const auto count = static_cast<Index>(polygon.size());
        for (Index i = 0; i < count; ++i) {
            next_[i] = (i + 1) % count;
            previous_[next_[i]] = i;
            normal_ += glm::cross(polygon[i] - polygon[0], polygon[next_[i]] - polygon[0]);
        }
        for (Index i = 0; i < count; ++i)
            if (turn(previous_[i], i, next_[i]) <= 0) reflex_.push_back(i);
    }

    void clip_all(Index first, std::vector<Triangle>& triangles) {
        // A polygon that crosses itself can run out of ears. The bound keeps a huge one from taking cubic time.
        constexpr std::size_t most_tests = 200'000'000;
        std::size_t tests = 0;
        Index at = 1;
        for (std::size_t left = points_.size(), tried = 0; left >= 3;) {
            const Index before = previous_[at];
            const Index after = next_[at];
            tests += reflex_.size() + 1;
            if (left > 3 && tried++ < left && tests < most_tests && !is_ear(before, at, after)) {
                at = after;
                continue;
            }
            triangles.push_back({first + before, first + at, first + after});
            next_[before] = after;
            previous_[after] = before;
            next_[at] = no_index;
            // Skipping a corner gives rounder triangles than a fan has.
            at = next_[after];
            --left;
            tried = 0;
        }
    }

private:
    /// Positive where the way from `a` through `b` to `c` turns as the polygon does.
    [[nodiscard]] double turn(Index a, Index b, Index c) const {
        return glm::dot(normal_, glm::cross(points_[b] - points_[a], points_[c] - points_[b]));
    }

    [[nodiscard]] bool is_ear(Index a, Index b, Index c) const {
        return turn(a, b, c) > 0 && std::ranges::none_of(reflex_, [&](Index other) {
                   // The cut to a hole passes through the same point twice.
                   const DVec3& point = points_[other];
                   if (next_[other] == no_index || point == points_[a] || point == points_[b] || point == points_[c])
                       return false;
                   return turn(a, b, other) >= 0 && turn(b, c, other) >= 0 && turn(c, a, other) >= 0;
               });
    }

    std::span<const DVec3> points_;
    std::vector<Index> next_;  ///< None for a corner that has been clipped.
    std::vector<Index> previous_;
    std::vector<Index> reflex_;
    DVec3 normal_{0};
};

}  // namespace

void triangulate(std::span<const DVec3> polygon, Index first, std::vector<Triangle>& triangles) {
    if (polygon.size() == 3) {
        triangles.push_back({first, first + 1, first + 2});
    } else if (polygon.size() == 4) {
        const DVec3 diagonal = polygon[2] - polygon[0];
        const bool is_folded =
            glm::dot(glm::cross(polygon[1] - polygon[0], diagonal), glm::cross(diagonal, polygon[3] - polygon[0])) < 0;
        const Index start = is_folded ? 1 : 0;
        triangles.push_back({first + start, first + start + 1, first + start + 2});
        triangles.push_back({first + start, first + start + 2, first + (start + 3) % 4});
    } else if (polygon.size() > 4) {
        EarClipper(polygon).clip_all(first, triangles);
    }
}

}  // namespace meshsmith::import
