#include "mesh/lod/bending.hpp"

#include <algorithm>
#include <tuple>

namespace meshsmith::lod {
namespace {

/// How far a turn of 75 degrees moves the end of a unit lever.
constexpr float chord = 1.22F;

/// How differently each joint holds two points. Skinning is linear in these: a joint that turns by R
/// parts the points by (R - I) times the sum of `lever` over itself and all that hangs from it.
class Imbalance {
public:
    struct Share {
        Index joint;
        float weight;
        Vec3 moment;  ///< Of the corners' weights about their point, which makes a long triangle cut a bend short.

        [[nodiscard]] Vec3 lever(const Vec3& from_pivot) const { return moment + from_pivot * weight; }
    };

    void add(const SkinPoint& point, float sign) {
        const Vec3 position = point.position();
        for (int k = 0; k < 3; ++k) {
            if (point.weights[k] == 0) continue;
            for (const auto& [joint, weight] : *point.influences[k]) {
                const float held = sign * point.weights[k] * weight;
                add({.joint = joint, .weight = held, .moment = (point.corners[k] - position) * held});
            }
        }
    }

    void add(const Share& share) {
        const auto known = std::ranges::find(shares(), share.joint, &Share::joint);
        if (known == shares().end()) {
            shares_[count_++] = share;
        } else {
            known->weight += share.weight;
            known->moment += share.moment;
        }
    }

    /// A joint that carries both points whole cannot part them.
    [[nodiscard]] bool settled() const { return count_ <= 1; }

    /// Children come after their parents, so nothing that is left hangs from this one.
    Share take_last() {
        const auto order = [](const Share& share) -> Index { return share.joint + 1; };  // No joint is above all.
        std::swap(*std::ranges::max_element(shares(), {}, order), shares().back());
        return shares_[--count_];
    }

private:
    [[nodiscard]] std::span<Share> shares() { return std::span(shares_).first(count_); }

    std::array<Share, 6 * std::tuple_size_v<decltype(Influences::slots)>> shares_;
    std::size_t count_ = 0;
};

}  // namespace

Pivots pivots_of(const Model& model) {
    if (!model.skin) return {};
    constexpr double farthest = 1e6;  // Its square must fit a float.
    Pivots pivots;
    for (const Joint& joint : model.skin->joints) {
        const DVec3 position = (bind_position(joint) - model.box.center) / radius_of(model.box);
        pivots.push_back({.parent = joint.parent,
                          .position = is_finite(position) ? glm::clamp(position, -farthest, farthest) : DVec3(0)});
    }
    return pivots;
}

Vec3 nearest_weights(const Corners& corners, const Vec3& point) {
    TrianglePack pack;
    pack.set(0, corners);
    const NearestPoints nearest = nearest_points(pack, point);
    return {1 - nearest.first[0] - nearest.second[0], nearest.first[0], nearest.second[0]};
}

float bending_between(const Pivots& pivots, const SkinPoint& one, const SkinPoint& other) {
    Imbalance imbalance;
    imbalance.add(one, 1);
    imbalance.add(other, -1);
    const Vec3 middle = (one.position() + other.position()) / 2.0F;
    float most = 0;
    while (!imbalance.settled()) {
        Imbalance::Share share = imbalance.take_last();
        const Pivot& pivot = pivots[share.joint];
        most = std::max(most, length_squared(share.lever(middle - pivot.position)));
        share.joint = pivot.parent;
        imbalance.add(share);
    }
    return chord * std::sqrt(most);
}

float posed_distance(const Pivots& pivots, const SkinPoint& point, SkinPoint triangle) {
    triangle.weights = nearest_weights(triangle.corners, point.position());
    const float bending = bending_between(pivots, point, triangle);
    return std::sqrt(length_squared(point.position() - triangle.position()) + bending * bending);
}

float posed_distance(const Pivots& pivots, const SkinPoint& point, const Surface& shape, const TriangleTree& tree,
                     float reach, float enough, TriangleTree::Hint& hint) {
    float least = reach;
    const auto is_enough = [&](Index triangle) {
        least = std::min(least, posed_distance(pivots, point, point_at(shape, shape.triangles[triangle])));
        return least < enough;
    };
    // The nearest at rest is nearly always the answer, and otherwise bounds the search for it.
    const Index nearest = tree.nearest(point.position(), reach, enough / 2, hint).triangle;
    if (nearest != no_index && !is_enough(nearest))
        std::ignore = tree.nearest(point.position(), least, least, hint, is_enough);
    return least;
}

}  // namespace meshsmith::lod
