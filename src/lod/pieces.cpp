#include "lod/pieces.hpp"

#include <algorithm>

#include "lod/samples.hpp"
#include "model/numbering.hpp"

namespace meshsmith::lod {
namespace {

struct Piece {
    std::vector<Index> triangles;
    std::vector<Index> vertices;
    Box bounds;
    float area = 0;
    float source_area = 0;
};

struct Pieces {
    std::vector<Piece> all;
    std::vector<Index> of_vertex;
};

Pieces find_pieces(const Mesh& mesh) {
    DisjointSets sets(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) sets.join(triangle);
    Pieces pieces{.of_vertex = std::vector<Index>(mesh.positions.size())};
    for (Index vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const Index first = sets.find(vertex);
        if (first == vertex) pieces.all.emplace_back();
        pieces.of_vertex[vertex] =
            first == vertex ? static_cast<Index>(pieces.all.size() - 1) : pieces.of_vertex[first];
        Piece& piece = pieces.all[pieces.of_vertex[vertex]];
        piece.vertices.push_back(vertex);
        piece.bounds.add(mesh.positions[vertex]);
        piece.source_area += mesh.histories[vertex].area;
    }
    for (Index triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        Piece& piece = pieces.all[pieces.of_vertex[mesh.triangles[triangle][0]]];
        piece.triangles.push_back(triangle);
        piece.area += glm::length(area_vector(mesh.corners(triangle)));
    }
    return pieces;
}

struct Heir {
    Index sample;
    Index triangle;
};

/// A triangle of another piece for each of a piece's samples; nothing if one has none in reach.
std::optional<std::vector<Heir>> find_heirs(const Mesh& mesh, const Pieces& pieces, Index piece,
                                            const TriangleTree& tree, float tolerance) {
    const auto may_inherit = [&](Index triangle) {
        return mesh.is_live(triangle) && pieces.of_vertex[mesh.triangles[triangle][0]] != piece &&
               mesh.first_samples[triangle] != no_index;
    };
    std::vector<Heir> heirs;
    TriangleTree::Hint hint;
    for (const Index triangle : pieces.all[piece].triangles) {
        for (Index sample = mesh.first_samples[triangle]; sample != no_index; sample = mesh.samples[sample].next) {
            const Index heir = tree.nearest(mesh.samples[sample].position, reach_of(mesh.samples[sample], tolerance),
                                            0.4F * tolerance, hint, may_inherit)
                                   .triangle;
            if (heir == no_index) return std::nullopt;
            heirs.push_back({.sample = sample, .triangle = heir});
        }
    }
    return heirs;
}

}  // namespace

void drop_specks(Mesh& mesh, const Reference& reference, float tolerance) {
    const float speck = 0.4F * speck_area(tolerance);
    Pieces pieces = find_pieces(mesh);
    std::vector<Index> specks;
    for (Index piece = 0; piece < pieces.all.size(); ++piece)
        if (pieces.all[piece].source_area < speck) specks.push_back(piece);
    if (specks.empty() || pieces.all.size() == 1) return;
    std::ranges::stable_sort(specks, {}, [&](Index piece) { return pieces.all[piece].source_area; });

    const TriangleTree tree(mesh.positions, mesh.triangles);
    for (const Index index : specks) {
        const Piece& piece = pieces.all[index];
        if (piece.source_area >= speck) continue;  // It has inherited enough to be seen.
        if (const auto heirs = find_heirs(mesh, pieces, index, tree, tolerance)) {
            for (const auto [sample, triangle] : *heirs) {
                const Index vertex = mesh.triangles[triangle][0];
                mesh.attach(sample, triangle);
                mesh.samples[sample].misdrawn = true;
                mesh.histories[vertex].area += mesh.samples[sample].area;
                pieces.all[pieces.of_vertex[vertex]].source_area += mesh.samples[sample].area;
            }
        } else {
            // A lone speck may go too, while all such stay well inside the 1% that the error leaves out.
            constexpr float most_abandoned_share = 0.003F;
            const bool invisible = piece.source_area < speck / 4 && largest(piece.bounds.extent()) < tolerance;
            if (!invisible || mesh.abandoned_area + piece.source_area > most_abandoned_share * reference.area) continue;
            mesh.abandoned_area += piece.source_area;
        }
        for (const Index triangle : piece.triangles) mesh.triangles[triangle] = removed_triangle;
    }
    compact(mesh);
}

void restore_coverage(Mesh& mesh, const Reference& reference, float tolerance) {
    TriangleTree::Hint hint;
    for (const Piece& piece : find_pieces(mesh).all) {
        const float reach = glm::length(piece.bounds.extent()) / 2;
        if (piece.area <= 0 || piece.area > 0.9F * piece.source_area || reach > 3 * tolerance) continue;
        Vec3 centre(0);
        for (const Index vertex : piece.vertices)
            centre += mesh.positions[vertex] / static_cast<float>(piece.vertices.size());

        const float wanted = std::min(std::sqrt(piece.source_area / piece.area) - 1, 0.5F * tolerance / reach);
        for (const float growth : {wanted, wanted / 2, wanted / 4}) {
            const auto grown = [&](Index vertex) {
                return glm::clamp(centre + (mesh.positions[vertex] - centre) * (1 + growth), -reference.half_extent,
                                  reference.half_extent);
            };
            const auto stays_near = [&](Index vertex) {
                return reference.tree.nearest(grown(vertex), tolerance, tolerance, hint).triangle != no_index;
            };
            const auto stays_upright = [&](Index triangle) {
                const auto [a, b, c] = mesh.triangles[triangle];
                return glm::dot(area_vector({grown(a), grown(b), grown(c)}), area_vector(mesh.corners(triangle))) >= 0;
            };
            if (!std::ranges::all_of(piece.vertices, stays_near) ||
                !std::ranges::all_of(piece.triangles, stays_upright))
                continue;
            for (const Index vertex : piece.vertices) mesh.positions[vertex] = grown(vertex);
            break;
        }
    }
}

}  // namespace meshsmith::lod
