#include <algorithm>
#include <queue>

#include "collision/convex_hull.hpp"
#include "collision/stages.hpp"
#include "collision/triangles.hpp"
#include "collision/tune.hpp"
#include "core/parallel.hpp"

namespace meshsmith::collision {
namespace {

struct Union {
    float cost = 0;
    std::array<Index, 2> pair{};
    bool shuts = false;

    bool operator<(const Union& other) const { return std::tie(cost, pair) > std::tie(other.cost, other.pair); }
};

Polytope hull_round(const Piece& a, const Piece& b, const HullFit& fit) {
    std::vector<Vec3> points = a.hull.vertices;
    points.append_range(b.hull.vertices);
    return convex_hull(points, fit);
}

class Merger {
public:
    Merger(std::vector<Piece> pieces, const Clearance& clearance) : clearance_(clearance) {
        for (Piece& piece : pieces) add(std::move(piece));
        offer_from(0);
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    /// The cheapest union of two pieces that both remain.
    std::optional<Union> take_cheapest() {
        for (; !queue_.empty(); queue_.pop()) {
            const Union next = queue_.top();
            if (!entries_[next.pair[0]].live || !entries_[next.pair[1]].live) continue;
            queue_.pop();
            return next;
        }
        return std::nullopt;
    }

    /// Pieces far apart are not offered at first.
    void offer_again() { offer_from(0); }

    void join(const Union& chosen) {
        Entry& a = entries_[chosen.pair[0]];
        Entry& b = entries_[chosen.pair[1]];
        Piece joined{.hull = hull_round(a.piece, b.piece, {.tolerance = tolerance_in(clearance_) / 4})};
        joined.harm = harm_of(joined.hull, clearance_);
        const bool a_is_larger = a.piece.mesh.triangles.size() >= b.piece.mesh.triangles.size();
        joined.mesh = std::move((a_is_larger ? a : b).piece.mesh);
        append(joined.mesh, (a_is_larger ? b : a).piece.mesh);
        a = b = {.live = false};
        count_ -= 2;
        add(std::move(joined));
        offer_from(static_cast<Index>(entries_.size() - 1));
    }

    std::vector<Piece> finish() {
        std::vector<Piece> pieces;
        for (Entry& entry : entries_)
            if (entry.live) pieces.push_back(std::move(entry.piece));
        return pieces;
    }

private:
    struct Entry {
        Piece piece;
        Box box;
        float volume = 0;
        bool live = true;
    };

    void add(Piece piece) {
        const Box box = bounds_of(piece.hull.vertices);
        const float volume = volume_of(piece.hull);
        entries_.push_back({.piece = std::move(piece), .box = box, .volume = volume});
        ++count_;
    }

    /// A guess at how well two pieces would merge: the gap between their boxes, and how much larger one round both is.
    [[nodiscard]] float remoteness(const Entry& a, const Entry& b) const {
        const auto bulk = [](const Box& box) {
            const Vec3 sides = box.extent() + 0.05F;
            return sides.x * sides.y * sides.z;
        };
        Box both = a.box;
        both.add(b.box);
        const float gap = glm::length(glm::max(glm::max(a.box.low - b.box.high, b.box.low - a.box.high), 0.0F));
        return (bulk(both) - std::max(bulk(a.box), bulk(b.box)) + 1e-3F) * (TUNE("NEAR", 0.03) + gap);
    }

    [[nodiscard]] Union union_of(const std::array<Index, 2>& pair) const {
        const Entry& a = entries_[pair[0]];
        const Entry& b = entries_[pair[1]];
        const Polytope hull = hull_round(
            a.piece, b.piece, {.tolerance = tolerance_in(clearance_) / 4, .least_gain = TUNE("MGAIN", 0.0005)});
        const Harm harm = harm_of(hull, clearance_);
        // Added volume sees what is finer than the grid of air.
        const float swelling = std::max(volume_of(hull) - a.volume - b.volume, 0.0F);
        return {.cost = harm.total() - a.piece.harm.total() - b.piece.harm.total() + TUNE("SWELL", 0.02) * swelling,
                .pair = pair,
                .shuts = harm.shut > a.piece.harm.shut + b.piece.harm.shut};
    }

    /// Queues the unions of each piece from `first` on with its likeliest partners.
    void offer_from(Index first) {
        const auto partners = static_cast<std::size_t>(first == 0 ? TUNE("PARTNERS", 8) : TUNE("PARTNERS2", 12));
        std::vector<std::array<Index, 2>> pairs;
        for (Index one = first; one < entries_.size(); ++one) {
            if (!entries_[one].live) continue;
            std::vector<std::pair<float, Index>> others;
            for (Index other = 0; other < entries_.size(); ++other)
                if (other != one && entries_[other].live)
                    others.emplace_back(remoteness(entries_[one], entries_[other]), other);
            const auto end = others.begin() + static_cast<std::ptrdiff_t>(std::min(partners, others.size()));
            std::ranges::partial_sort(others, end);
            for (auto other = others.begin(); other != end; ++other)
                pairs.push_back({std::min(one, other->second), std::max(one, other->second)});
        }
        std::ranges::sort(pairs);
        pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
        std::vector<Union> unions(pairs.size());
        parallel_for(pairs.size(), [&](std::size_t i) { unions[i] = union_of(pairs[i]); });
        for (const Union& offered : unions) queue_.push(offered);
    }

    const Clearance& clearance_;
    std::vector<Entry> entries_;
    std::size_t count_ = 0;
    std::priority_queue<Union> queue_;
};

}  // namespace

void merge_pieces(std::vector<Piece>& pieces, const Clearance& clearance, const Budget& budget,
                  const Deadline& deadline) {
    // Where hulls go to openings, the rest of the model is not ruined to pay for them.
    const float ruinous = TUNE("RUIN", 100) * clearance.hull_price;
    const std::size_t most = std::max(budget.hulls, budget.hulls_for_openings);
    Merger merger(std::move(pieces), clearance);
    while (merger.count() > 1 && !deadline.passed()) {
        const std::optional<Union> next = merger.take_cheapest();
        if (!next && merger.count() <= most) break;
        if (!next) {
            merger.offer_again();
            continue;
        }
        if (merger.count() <= budget.hulls && next->cost > clearance.hull_price) break;
        if (merger.count() <= most && !clearance.openings.empty()) {
            if (next->shuts) continue;
            if (next->cost > ruinous && TUNE("RUINON", 0) > 0) break;
        }
        merger.join(*next);
    }
    pieces = merger.finish();
}

}  // namespace meshsmith::collision
