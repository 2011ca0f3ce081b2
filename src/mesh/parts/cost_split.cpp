#include "mesh/parts/cost_split.hpp"

#include <glm/gtc/quaternion.hpp>

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/model/numbering.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/model/world.hpp"
#include "mesh/parts/lattice.hpp"
#include "mesh/parts/patches.hpp"

namespace meshsmith::parts {
namespace {

constexpr double bytes_of_a_high_triangle = 15;
constexpr double bytes_of_a_lower_triangle = 16;
constexpr double server_weight = 0.5;

/// The usual error of each level, in radii of its prim.
constexpr PerLevel<double> usual_errors{0, 1.0 / 110, 1.0 / 30, 1.0 / 16};

/// Estimates the streaming weight of some of a mesh's patches.
struct Estimator {
    double radius = 0;  ///< The radius of the whole mesh, in its own units.
    double metres_per_unit = 1;

    [[nodiscard]] double triangles_at(const Detail& detail, double error) const {
        const double rung = std::min(std::log2(error / (Detail::finest_error * radius)), Detail::rungs - 1.001);
        if (rung < 0) return std::min<double>(detail.simplified[0] * std::exp2(-rung), detail.triangles);
        const auto below = static_cast<std::size_t>(rung);
        return std::lerp(detail.simplified[below], detail.simplified[below + 1], rung - std::floor(rung));
    }

    /// What the triangles add to a prim of this extent.
    [[nodiscard]] double weight(const Detail& detail, const DVec3& extent) const {
        PerLevel<std::size_t> bytes{};
        for (std::size_t level = 0; level < level_count; ++level) {
            const double error = usual_errors[level] * glm::length(extent) / 2;
            bytes[level] =
                slmesh::free_level_bytes +
                static_cast<std::size_t>(level == 0 ? bytes_of_a_high_triangle * detail.triangles
                                                    : bytes_of_a_lower_triangle * triangles_at(detail, error));
        }
        return slmesh::streaming_cost(bytes, extent * metres_per_unit) -
               slmesh::streaming_cost({1, 1, 1, 1}, extent * metres_per_unit);
    }
};

/// The patches that go into each new prim. All others stay where they are.
struct Split {
    std::vector<std::vector<Index>> prims;
    double weight = 0;  ///< The streaming weight of all the patches that were considered.
    std::size_t prim_count = 0;
};

/// Halves a set of patches again and again, and keeps whichever of the sets on the way cost least as prims.
struct SplitSearch {
    const Estimator& estimator;
    std::span<const Detail> details;
    DVec3 whole_extent;
    double price_of_a_prim = 0;  ///< How much streaming weight a further prim must save.

    [[nodiscard]] double price_of(const Split& split) const {
        return split.weight + price_of_a_prim * static_cast<double>(split.prim_count);
    }

    [[nodiscard]] Split best_for(std::span<const Index> patches, int depth) const {
        if (patches.empty()) return {};
        Detail all;
        for (const Index patch : patches) all.add(details[patch]);
        Split best{.weight = estimator.weight(all, whole_extent)};
        if (best.weight <= price_of_a_prim || all.area == 0) return best;
        const auto consider = [&](Split split) {
            if (price_of(split) < price_of(best)) best = std::move(split);
        };
        consider({.prims = {{patches.begin(), patches.end()}},
                  .weight = estimator.weight(all, all.bounds.extent()),
                  .prim_count = (all.materials.count() + slmesh::max_faces - 1) / slmesh::max_faces});
        if (depth == 0 || patches.size() == 1) return best;

        const Vec3 extent = all.bounds.extent();
        const int axis = extent.x == largest(extent) ? 0 : extent.y == largest(extent) ? 1 : 2;
        std::array<std::vector<Index>, 3> sets;  // The two halves, and what is too long for either.
        for (const Index patch : patches) {
            const Box& bounds = details[patch].bounds;
            const float overlap =
                std::min(bounds.high[axis] - all.bounds.center()[axis], all.bounds.center()[axis] - bounds.low[axis]);
            sets[overlap > 0.15F * extent[axis]                      ? 2
                 : bounds.center()[axis] < all.bounds.center()[axis] ? 0
                                                                     : 1]
                .push_back(patch);
        }
        Split halved;
        for (const std::vector<Index>& set : sets) {
            Split own = best_for(set, set.size() == patches.size() ? 0 : depth - 1);
            halved.prims.append_range(own.prims);
            halved.weight += own.weight;
            halved.prim_count += own.prim_count;
        }
        consider(std::move(halved));
        return best;
    }
};

/// The cheapest split that adds at most `spare_prims`. It has no prims if none saves enough to be worth having.
Split best_split(const Patches& patches, const Estimator& estimator, const DVec3& extent, std::size_t spare_prims) {
    // The prim that was there must still draw something, so it keeps the patch that has most to show for its cost.
    const auto kept = std::ranges::max_element(patches.details, {},
                                               [](const Detail& detail) { return detail.area / detail.triangles; });
    std::vector<Index> others;
    Detail all;
    for (Index patch = 0; patch < patches.details.size(); ++patch) {
        all.add(patches.details[patch]);
        if (&patches.details[patch] != &*kept) others.push_back(patch);
    }
    const double unsplit = estimator.weight(all, extent);
    // Each prim is more for a creator to look after, so it must save a fair share of the whole.
    SplitSearch search{estimator, patches.details, extent, std::max(2 * server_weight, unsplit / 80)};
    constexpr int most_halvings = 9;
    Split split = search.best_for(others, most_halvings);
    while (split.prim_count > spare_prims) {
        search.price_of_a_prim *= 1.5;
        split = search.best_for(others, most_halvings);
    }
    split.weight += estimator.weight(*kept, extent);
    const double cost = std::max(split.weight, server_weight * static_cast<double>(split.prim_count + 1));
    return cost < 0.8 * unsplit ? split : Split{};
}

/// The geometry of each prim of a split, after that of the prim that was there.
std::vector<Model> dealt_out(const Model& model, const Patches& patches, const Split& split) {
    std::vector<Index> prim_of(patches.details.size());
    for (Index prim = 0; prim < split.prims.size(); ++prim)
        for (const Index patch : split.prims[prim]) prim_of[patch] = prim + 1;
    std::vector<Model> pieces(split.prims.size() + 1, {.groups = {LodGroup{}}});
    auto patch = patches.of_triangle.begin();
    for (const Surface* surface : authored_surfaces(model, 0)) {
        std::vector<std::vector<Triangle>> triangles(pieces.size());
        for (const Triangle& triangle : surface->triangles) triangles[prim_of[*patch++]].push_back(triangle);
        for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
            if (triangles[piece].empty()) continue;
            Surfaces& level = pieces[piece].groups.front().levels.front();
            const auto same = std::ranges::find(level, surface->material, &Surface::material);
            append(same == level.end() ? level.emplace_back(Surface{.material = surface->material}) : *same,
                   extracted(*surface, triangles[piece]));
        }
    }
    return pieces;
}

/// Moves the vertices that two pieces share onto the lattice, and says which pieces have any.
std::vector<bool> snap_seams(std::span<Model> pieces, const Lattice& lattice) {
    std::size_t count = 0;
    for (const Model& piece : pieces) for_each_surface(piece, [&](const Surface& s) { count += s.positions.size(); });
    Numbering<Vec3> positions(count);
    std::vector<Index> owners;  // For each position, the only piece that has it, or `no_index`.
    for (Index piece = 0; piece < pieces.size(); ++piece) {
        for_each_surface(pieces[piece], [&](const Surface& surface) {
            for (const Vec3& position : surface.positions) {
                const Index number = positions.number(position + 0.0F);
                if (number == owners.size()) owners.push_back(piece);
                if (owners[number] != piece) owners[number] = no_index;
            }
        });
    }
    std::vector<bool> has_seam(pieces.size());
    for (Index piece = 0; piece < pieces.size(); ++piece) {
        for_each_surface(pieces[piece], [&](Surface& surface) {
            for (Vec3& position : surface.positions) {
                if (owners[positions.number(position + 0.0F)] != no_index) continue;
                position = lattice.nearest(position);
                has_seam[piece] = true;
            }
        });
    }
    return has_seam;
}

/// Replaces a part's mesh with the first piece, and adds a part for each other.
void add_pieces(std::vector<Model> pieces, Part part, Division& division) {
    const Index first = part.mesh;
    division.meshes[first].model.groups.clear();
    const Mesh empty = division.meshes[first];
    const ReferenceBox& whole = empty.model.box;
    const double metres_per_unit = largest(empty.scale) / largest(whole.extent);
    // With every third step of the whole box, a piece's box is never much larger than its bounds.
    const Lattice lattice{.origin = whole.extent / -2.0, .step = 3.0 * whole.extent / steps_across};
    const std::vector<bool> has_seam = snap_seams(pieces, lattice);
    division.meshes[first].model.groups = std::move(pieces.front().groups);

    const Pose whole_pose = part.pose;
    part.apart = Apart::cost;
    for (std::size_t i = 1; i < pieces.size(); ++i) {
        const double shortest_side = min_prim_scale / metres_per_unit;
        const DBox box = has_seam[i] ? lattice.box_round(bounds_of(pieces[i]), shortest_side) : bounds_of(pieces[i]);
        set_box(pieces[i], box);
        Mesh& mesh = division.meshes.emplace_back(empty);
        mesh.model.proxies.clear();
        mesh.model.groups = std::move(pieces[i].groups);
        mesh.model.box = {.center = whole.center + whole_pose.rotation * box.center(),
                          .extent = glm::max(box.extent(), shortest_side)};
        mesh.scale = glm::clamp(mesh.model.box.extent * metres_per_unit, DVec3(min_prim_scale), empty.scale);
        part.mesh = static_cast<Index>(division.meshes.size() - 1);
        part.pose = {.position = whole_pose.position + whole_pose.rotation * box.center() * metres_per_unit,
                     .rotation = whole_pose.rotation,
                     .scale = mesh.scale};
        division.parts.push_back(part);
    }
}

bool may_be_split(const Division& division, const Part& part) {
    const Mesh& mesh = division.meshes[part.mesh];
    const auto has_own_levels = [](const LodGroup& group) { return group.authored.count() > 1; };
    return !mesh.moves && !mesh.model.skin && std::ranges::none_of(mesh.model.groups, has_own_levels) &&
           std::ranges::count(division.parts, part.mesh, &Part::mesh) == 1;
}

}  // namespace

std::optional<Division> split_for_cost(const Division& division, const Options& options, std::size_t most_prims) {
    if (options.parts != Parts::automatic || options.lod_pixels || !limits_of(options.target).charges_land_impact)
        return std::nullopt;
    if (division.parts.front().linkset) return std::nullopt;  // The file's own prims stay as they are.
    std::optional<Division> result;
    for (const Part& part : division.parts) {
        if (!may_be_split(division, part)) continue;
        const auto& model = division.meshes[part.mesh].model;
        const Estimator estimator{.radius = radius_of(model.box),
                                  .metres_per_unit = largest(part.pose.scale) / largest(model.box.extent)};
        // Only the near levels get cheaper in smaller prims. If those cost little even unsimplified, it is not tried.
        const auto bytes =
            static_cast<std::size_t>(bytes_of_a_high_triangle) * triangle_count(authored_surfaces(model, 0));
        if (slmesh::streaming_cost({bytes, std::min<std::size_t>(bytes, 100'000), 1, 1}, part.pose.scale) < 4) continue;

        const std::size_t used = most_prims_for(result ? *result : division);
        if (used >= most_prims) break;
        // A piece that adds less than this to the high level's weight is not worth a seam.
        constexpr double least_weight_to_divide = 2;
        constexpr std::size_t many_bytes = 1 << 24;
        const double weight_of_a_triangle =
            slmesh::streaming_cost({many_bytes, 1, 1, 1}, part.pose.scale) / many_bytes * bytes_of_a_high_triangle;
        const Patches patches = patches_of(
            model, static_cast<std::size_t>(std::max(least_weight_to_divide / weight_of_a_triangle, 1000.0)));
        const Split split = best_split(patches, estimator, model.box.extent, most_prims - used);
        if (split.prims.empty()) continue;

        Division trial = result ? *result : division;
        add_pieces(dealt_out(model, patches, split), part, trial);
        if (most_prims_for(trial) <= most_prims) result = std::move(trial);
    }
    return result;
}

}  // namespace meshsmith::parts
