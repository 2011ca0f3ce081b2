#include "mesh/convert/choose_by_look.hpp"

#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "mesh/convert/frontier.hpp"
#include "mesh/convert/land_impact.hpp"
#include "mesh/formats/slmesh/cost.hpp"

namespace meshsmith {
namespace {

/// How much a fault in each level matters. A nearer level is larger on the screen.
constexpr PerLevel<double> level_weights{3, 1, 0.45, 0.3};

/// A look this near to the source's passes for it, so there is little to gain in coming nearer.
constexpr double unnoticed = 0.12;

/// The share of changed pixels that a land impact is as bad as. Going from 1 to 2 counts as 4%, and from 100 to 200 as
/// 12%.
double burden_of(int impact) {
    return 0.2 * std::pow(impact, 0.25);
}

/// A baked level takes textures, and cannot follow a change of them, so it must be this much better than a surface.
/// At the medium level's size it also looks soft, in ways that are too slight to count as changed pixels.
constexpr PerLevel<double> handicap_of_baking{0, 0.15, 0.02, 0.02};

/// In a fine pattern, such as foliage, nearly every pixel changes however good the level is, so pixels alone cannot
/// tell a thousand leaves from ten. This is the share of changed pixels that a pixel of lost detail counts as.
constexpr double fault_of_blur = 0.01;

/// A level with more bytes than this has more triangles than pixels, which is not worth paying for.
constexpr PerLevel<double> most_useful_bytes{std::numeric_limits<double>::infinity(), 250'000, 20'000, 6000};

/// Even a level that costs no land impact has to be fetched and drawn. This is the loss that a byte counts as.
constexpr PerLevel<double> loss_of_a_byte{0, 2e-8, 1.5e-7, 3e-7};

/// A high level that changes more than this has holes that show from nearby, so a budget is missed instead.
constexpr double most_change_to_the_high_level = 0.2;

/// Joining atlases and dropping an empty face can move a level's size by a few bytes.
constexpr double rounding_margin = 0.02;

/// So many meshes, the largest in the picture, get every method and the most views.
constexpr std::size_t most_major_meshes = 12;

/// What one mesh is to the whole model.
struct MeshRole {
    std::size_t parts = 0;
    double share = 0;            ///< Its weight in the model's look. The shares sum to 1.
    PerLevel<double> prices{};   ///< The streaming weight of a byte in each level, over all its parts.
    double least_streaming = 0;  ///< The streaming weight of one empty prim in each of its parts.
};

/// The area of a mesh's triangles, and of those among them that are blank.
DVec2 areas_of(const Model& model) {
    DVec2 areas(0);
    for (const Surface* surface : authored_surfaces(model, 0)) {
        const DVec2 counted_in(1, is_blank(model.materials[surface->material]) ? 1 : 0);
        for (const Triangle& triangle : surface->triangles)
            areas += counted_in * glm::length(DVec3(area_vector(at_corners(surface->positions, triangle))));
    }
    return areas;
}

std::vector<MeshRole> roles_in(const parts::Division& division) {
    std::vector<MeshRole> roles(division.meshes.size());
    for (const parts::Part& part : division.parts) {
        MeshRole& role = roles[part.mesh];
        ++role.parts;
        role.least_streaming += slmesh::streaming_cost({1, 1, 1, 1}, part.pose.scale);
        std::ranges::transform(role.prices, slmesh::cost_of_a_byte(part.pose.scale), role.prices.begin(), std::plus());
    }
    double total = 0;
    for (const auto [role, mesh] : std::views::zip(roles, division.meshes)) {
        const DVec3& box = mesh.model.box.extent;
        const double area = std::min(areas_of(mesh.model).x, 2 * (box.x * box.y + box.y * box.z + box.z * box.x));
        // A small part counts for more than its area, since it coarsens while the rest is still near.
        total += role.share = static_cast<double>(role.parts) * std::pow(area + 1e-30, 0.75);
    }
    for (MeshRole& role : roles) role.share /= total;
    return roles;
}

class LookChooser {
public:
    LookChooser(const LevelInputs& inputs, const Options& options)
        : roles_(roles_in(inputs.division)), physics_(inputs.collision.weight) {
        for (const parts::Part& part : inputs.division.parts)
            prims_ += inputs.proposed[part.mesh].authored.layout.size();
        std::vector<std::size_t> order(std::from_range, std::views::iota(std::size_t{0}, roles_.size()));
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t mesh) { return roles_[mesh].share; });

        meshes_.resize(roles_.size());
        for (std::size_t rank = 0; const std::size_t mesh : order) {
            const Model& model = inputs.division.meshes[mesh].model;
            const ProposedLevels& proposed = inputs.proposed[mesh];
            const bool is_major = rank++ < most_major_meshes;
            const DVec2 areas = areas_of(model);
            // A prim for the baked face alone would have an empty high level, which no viewer is known to handle.
            const FaceLayout& layout = proposed.authored.layout;
            const bool has_room = layout.back().faces.size() < slmesh::max_faces;
            const bool may_bake =
                is_major && has_room && !proposed.series.has_seams && !options.skip_textures && 2 * areas.y < areas.x;
            least_streaming_ += roles_[mesh].least_streaming * static_cast<double>(layout.size());
            meshes_[mesh] = std::make_unique<LevelCandidates>(
                model, proposed.authored, proposed.series, inputs.paints,
                LevelCandidates::Settings{.is_major = is_major, .may_bake = may_bake});
        }
    }

    /// An offer for each level of each mesh.
    struct Choice {
        std::vector<LevelOffer> offers;
        int impact = 0;
        double score = 0;  ///< Less is better. Within a budget, it is about the share of pixels that change.
    };

    /// The best look within the budget, or without one the best for its cost. Nothing if the budget cannot be met.
    std::optional<Choice> search(std::optional<int> budget) {
        // Each round draws what the guesses favour, which corrects the guesses about all that is like it.
        constexpr int most_rounds = 8;
        std::optional<Choice> known = best(budget, true);
        for (int round = 0; round < most_rounds;) {
            const std::optional<Choice> hoped = best(budget, false);
            const double worth_a_round = 0.004 * round;
            if (!hoped || (known && hoped->score >= known->score - worth_a_round)) break;
            if (!examine(*hoped)) continue;
            known = best(budget, true);
            ++round;
        }
        return known;
    }

    /// The best look for its cost. Guesses that are too gloomy would hide a far cheaper set, so one is always tried.
    Choice search_freely() {
        constexpr int least_worth_halving = 6;
        Choice choice = search(std::nullopt).value();
        if (choice.impact < least_worth_halving) return choice;
        search(std::max(impact_at(0), choice.impact * 2 / 5));
        return search(std::nullopt).value();
    }

    /// The best look within a budget. The high level is reduced if its weight is over that, or leaves the other levels
    /// in ruins.
    std::optional<Choice> search_within(int budget) {
        if (impact_at(0) > budget) return std::nullopt;
        double high_weight = 0;
        for (std::size_t mesh = 0; mesh < meshes_.size(); ++mesh)
            high_weight += tradeoff_of(meshes_[mesh]->offers(0).front(), mesh, 0).cost;
        constexpr double ruined_score = 0.45;
        std::optional<Choice> choice = search(budget);
        if (choice && (choice->score < ruined_score || high_weight < 0.75 * (budget + 0.5))) return choice;
        for (const auto& mesh : meshes_) mesh->offer_last_resorts();
        return search(budget);
    }

    std::vector<MeshLevels> assemble(const Choice& choice) {
        std::vector<MeshLevels> assembled(meshes_.size());
        parallel_for(meshes_.size(), [&](std::size_t mesh) {
            PerLevel<Index> chosen{};
            for (std::size_t level = 0; level < level_count; ++level)
                chosen[level] = choice.offers[mesh * level_count + level].candidate;
            assembled[mesh] = meshes_[mesh]->assemble(chosen);
        });
        return assembled;
    }

private:
    [[nodiscard]] int impact_at(double streaming) const {
        return land_impact_of(least_streaming_ + streaming + rounding_margin, physics_, prims_).total;
    }

    [[nodiscard]] Tradeoff tradeoff_of(const LevelOffer& offer, std::size_t mesh, std::size_t level) const {
        // Any change to the high level is a loss, even one that does not show at the size that it is drawn at.
        const double reduction = level == 0 && !offer.is_source ? 0.03 : 0;
        const double fault = offer.changed + reduction + (offer.is_baked ? handicap_of_baking[level] : 0);
        // A plain model can lose little however coarse its level is allowed to be, and then few of its pixels change.
        const double blur = std::min(fault_of_blur * std::max(offer.blur - 2, 0.0), 1.5 * offer.changed);
        return {.cost = offer.charged_bytes * roles_[mesh].prices[level],
                .loss = roles_[mesh].share *
                        (level_weights[level] * (fault * fault + blur * blur) + loss_of_a_byte[level] * offer.bytes)};
    }

    [[nodiscard]] std::vector<LevelOffer> sensible_offers(std::size_t mesh, std::size_t level, bool only_known) const {
        constexpr double slight_weight = 0.25;
        const auto is_slight = [&](double bytes) { return bytes * roles_[mesh].prices[level] < slight_weight; };
        std::vector<LevelOffer> offers = meshes_[mesh]->offers(level);
        // Where bytes cost next to nothing, baking has nothing to save.
        std::erase_if(offers, [&](const LevelOffer& offer) {
            return (only_known && !offer.is_known) || (offer.is_baked && is_slight(most_useful_bytes[level]));
        });
        std::erase_if(offers, [&](const LevelOffer& offer) {
            return level == 0 && offer.is_known && offer.changed > most_change_to_the_high_level;
        });
        const auto is_wasteful = [&](const LevelOffer& offer) {
            return offer.bytes > most_useful_bytes[level] && !is_slight(offer.bytes);
        };
        if (!std::ranges::all_of(offers, is_wasteful)) std::erase_if(offers, is_wasteful);
        return offers;
    }

    [[nodiscard]] std::optional<Choice> best(std::optional<int> budget, bool only_known) const {
        std::vector<std::vector<LevelOffer>> offers;
        std::vector<std::vector<Tradeoff>> lists;
        for (std::size_t slot = 0; slot < meshes_.size() * level_count; ++slot) {
            offers.push_back(sensible_offers(slot / level_count, slot % level_count, only_known));
            // A level that the file supplies has nothing known until it has been drawn.
            if (offers.back().empty()) return std::nullopt;
            lists.emplace_back();
            for (const LevelOffer& offer : offers.back())
                lists.back().push_back(tradeoff_of(offer, slot / level_count, slot % level_count));
        }
        const Frontier frontier(lists);
        std::optional<std::pair<double, std::size_t>> found;
        for (std::size_t index = 0; index < frontier.totals().size(); ++index) {
            const auto [cost, loss] = frontier.totals()[index];
            if (budget && impact_at(cost) > *budget) break;
            const std::pair scored(std::hypot(std::sqrt(loss), unnoticed) + (budget ? 0 : burden_of(impact_at(cost))),
                                   index);
            if (!found || scored < *found) found = scored;
        }
        if (!found) return std::nullopt;
        Choice choice{.impact = impact_at(frontier.totals()[found->second].cost), .score = found->first};
        for (std::size_t slot = 0; const Index option : frontier.options_of(found->second))
            choice.offers.push_back(offers[slot++][option]);
        return choice;
    }

    /// Makes those of a choice's candidates that are not yet made. If all are, draws them, and returns true.
    bool examine(const Choice& choice) {
        const bool are_made = std::ranges::all_of(choice.offers, &LevelOffer::is_made);
        parallel_for(meshes_.size(), [&](std::size_t mesh) {
            for (std::size_t level = 0; level < level_count; ++level) {
                const LevelOffer& offer = choice.offers[mesh * level_count + level];
                meshes_[mesh]->make(offer.candidate);
                if (are_made && !offer.is_known) meshes_[mesh]->draw(offer.candidate, level);
            }
        });
        return are_made;
    }

    std::vector<MeshRole> roles_;
    std::vector<std::unique_ptr<LevelCandidates>> meshes_;
    double physics_ = 0;
    std::size_t prims_ = 0;
    double least_streaming_ = 0;
};

void report_reduction(const LevelInputs& inputs, std::span<const MeshLevels> meshes, int budget, Findings& warnings) {
    std::size_t before = 0;
    std::size_t after = 0;
    for (const parts::Part& part : inputs.division.parts) {
        for (const PrimLevel& prim : inputs.proposed[part.mesh].authored.levels.front()->prims)
            before += prim.triangles;
        for (const PrimLevel& prim : meshes[part.mesh].levels.front()->prims) after += prim.triangles;
    }
    if (after == before) return;
    report(warnings,
           with_remedy({.code = Code::triangles_reduced,
                        .message = concat("To reach a land impact of ", budget, ", the high level was reduced from ",
                                          counted(before, "triangle"), " to ", grouped(after), "."),
                        .found = figure(before),
                        .limit = figure(after)},
                       Remedy("To keep it whole, raise ", Fix{"maxLandImpact"}, " or make the model smaller with ",
                              Fix{"size"}, ".")));
}

}  // namespace

std::vector<MeshLevels> choose_by_look(const LevelInputs& inputs, const Options& options, Findings& warnings) {
    if (const std::optional<int> budget = options.max_land_impact) {
        LookChooser chooser(inputs, options);
        if (const auto choice = chooser.search_within(*budget)) {
            std::vector<MeshLevels> meshes = chooser.assemble(*choice);
            report_reduction(inputs, meshes, *budget, warnings);
            return meshes;
        }
    }
    LookChooser chooser(inputs, options);
    return chooser.assemble(chooser.search_freely());
}

}  // namespace meshsmith
