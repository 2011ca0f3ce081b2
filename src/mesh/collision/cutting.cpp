#include <algorithm>

#include "base/parallel.hpp"
#include "mesh/collision/best_cut.hpp"
#include "mesh/collision/stages.hpp"
#include "mesh/collision/triangles.hpp"

namespace meshsmith::collision {
namespace {

using Children = std::optional<std::array<Piece, 2>>;

Children children_of(const Piece& piece, const Clearance& clearance) {
    const std::optional<Cut> cut = best_cut(piece, clearance);
    if (!cut) return std::nullopt;
    std::array<TriangleMesh, 2> halves = split(piece.mesh, *cut);
    if (halves[0].triangles.empty() || halves[1].triangles.empty()) return std::nullopt;
    return std::array{piece_of(std::move(halves[0]), clearance), piece_of(std::move(halves[1]), clearance)};
}

}  // namespace

std::vector<Piece> first_pieces(TriangleMesh mesh, const Clearance& clearance, const Budget& budget) {
    const std::size_t most_apart = 3 * budget.hulls / 2;
    std::vector<TriangleMesh> components = components_of(std::exchange(mesh, {}), most_apart);
    std::vector<Piece> tried(std::min(components.size(), most_apart));
    parallel_for(tried.size(), [&](std::size_t i) { tried[i] = piece_of(std::move(components[i]), clearance); });

    std::vector<Piece> pieces;
    TriangleMesh rest = components.size() > most_apart ? std::move(components.back()) : TriangleMesh{};
    for (Piece& piece : tried) {
        if (piece.harm.total() <= clearance.hull_price) {
            pieces.push_back(std::move(piece));
        } else {
            append(rest, std::exchange(piece.mesh, {}));
        }
    }
    if (!rest.triangles.empty()) pieces.push_back(piece_of(std::move(rest), clearance));
    return pieces;
}

void cut_pieces(std::vector<Piece>& pieces, const Clearance& clearance, const Budget& budget,
                const Deadline& deadline) {
    // Cuts are chosen one at a time, so many are wasted. Merging takes those back, and keeps the rest.
    const std::size_t most_cuts = 3 * budget.hulls + 24;
    const std::size_t most_cuts_for_openings = 3 * budget.hulls_for_openings;
    // A fixed number at once, so that the result does not depend on the threads.
    constexpr std::size_t batch = 6;

    std::vector<Piece> finished;
    for (std::size_t cuts = 0; !deadline.passed();) {
        const auto urgency = [&](const Piece& piece) {
            if (cuts < most_cuts && piece.harm.total() > clearance.hull_price) return piece.harm.total();
            return cuts < most_cuts_for_openings ? piece.harm.shut : 0;
        };
        std::ranges::stable_sort(pieces, {}, urgency);
        std::size_t count = 0;
        while (count < std::min(batch, pieces.size()) &&
               urgency(pieces[pieces.size() - 1 - count]) > urgency(pieces.back()) / 4)
            ++count;
        if (count == 0) break;
        cuts += count;

        const std::size_t first = pieces.size() - count;
        std::vector<Children> children(count);
        parallel_for(count, [&](std::size_t i) { children[i] = children_of(pieces[first + i], clearance); });
        for (std::size_t i = 0; i < count; ++i)
            if (!children[i]) finished.push_back(std::move(pieces[first + i]));
        pieces.resize(first);
        for (Children& pair : children)
            for (std::size_t half = 0; pair && half < 2; ++half) pieces.push_back(std::move((*pair)[half]));
    }
    std::ranges::move(finished, std::back_inserter(pieces));
}

}  // namespace meshsmith::collision
