#include "mesh/convert/choose_levels.hpp"

#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "mesh/convert/land_impact.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/gate/options.hpp"

namespace meshsmith {
namespace {

constexpr double default_pixels = 2;

/// Each mesh's levels at one tolerance, and the model's land impact.
struct CostedLevels {
    double pixels = 0;
    std::vector<EncodedLevels> levels;
    LandImpact impact;
};

LandImpact impact_of(const parts::Division& division, std::span<const EncodedLevels> meshes, double physics) {
    std::size_t prims = 0;
    double streaming = 0;
    for (const parts::Part& part : division.parts) {
        const EncodedLevels& levels = meshes[part.mesh];
        for (std::size_t prim = 0; prim < levels.front()->prims.size(); ++prim, ++prims) {
            PerLevel<std::size_t> bytes{};
            for (std::size_t level = 0; level < level_count; ++level)
                bytes[level] = levels[level]->prims[prim].block.size();
            streaming += slmesh::streaming_cost(bytes, part.pose.scale);
        }
    }
    return land_impact_of(streaming, physics, prims);
}

/// The least tolerance that meets the target, or else that reaches the least land impact there is.
CostedLevels loosened(const CostedLevels& asked, int target, const std::function<CostedLevels(double)>& price_at) {
    constexpr double close_enough_ratio = 1.05;
    CostedLevels fitting = price_at(max_lod_pixels);
    if (fitting.impact.total >= asked.impact.total) return asked;
    target = std::max(target, fitting.impact.total);
    for (double too_tight = asked.pixels; fitting.pixels / too_tight > close_enough_ratio;) {
        CostedLevels between = price_at(std::sqrt(too_tight * fitting.pixels));
        if (between.impact.total <= target) {
            fitting = std::move(between);
        } else {
            too_tight = between.pixels;
        }
    }
    return fitting;
}

void report_loosening(const CostedLevels& asked, const CostedLevels& result, int target, bool authored_collision,
                      Findings& warnings) {
    if (result.pixels > asked.pixels) {
        std::vector<std::string> errors;
        for (std::size_t level = 1; level < level_count; ++level) {
            double error = 0;
            for (const EncodedLevels& levels : result.levels) error = std::max(error, levels[level]->error);
            errors.push_back(concat(rounded(error * lod::radius_in_pixels[level]), " (", level_names[level], ")"));
        }
        report(warnings,
               with_remedy({.code = Code::lods_loosened,
                            .message = concat("To bring land impact from ", asked.impact.total, " to ",
                                              result.impact.total, ", the tolerance was loosened from ",
                                              rounded(asked.pixels), " to ", rounded(result.pixels),
                                              " pixels. The levels now stray by ", listed(errors), " pixels."),
                            .found = thousandths(result.pixels),
                            .limit = asked.pixels},
                           Remedy("For a truer shape, raise ", Fix{"maxLandImpact"}, " or make the model smaller with ",
                                  Fix{"size"}, ".")));
    }
    if (result.impact.total <= target) return;
    const auto [cause, remedy] = [&]() -> std::pair<std::string_view, Remedy> {
        if (result.impact.physics > std::max(result.impact.streaming, result.impact.server))
            return {"That is the weight of its collision.",
                    authored_collision ? Remedy("Give it simpler collision proxies, or remove them.")
                                       : Remedy("Use ", Fix{"collision", "hulls"}, " or hull.")};
        if (result.impact.server >= result.impact.streaming)
            return {"Each part adds 0.5, whatever its levels.",
                    Remedy("Use fewer materials, or ", Fix{"parts", "one"}, ".")};
        return {"Looser levels would not lower it.", Remedy("Make the model smaller with ", Fix{"size"},
                                                            ", or give the model and its own levels fewer triangles.")};
    }();
    report(warnings, with_remedy({.code = Code::land_impact_missed,
                                  .message = concat("Land impact is ", result.impact.total, ", above the ", target,
                                                    " asked for. ", cause),
                                  .found = figure(result.impact.total),
                                  .limit = figure(target)},
                                 remedy));
}

void report_authored_errors(const EncodedLevels& levels, double tolerance, Findings& warnings) {
    for (std::size_t level = 1; level < level_count; ++level) {
        LevelReport measured{.pixels = thousandths(levels[level]->error * lod::radius_in_pixels[level]),
                             .authored = levels[level]->authored};
        for (const PrimLevel& prim : levels[level]->prims) measured.triangles += prim.triangles;
        if (!measured.authored || measured.pixels <= 1.05 * tolerance) continue;
        report(warnings,
               {.code = Code::lod_over_tolerance,
                .message = concat("The file's own ", level_names[level], " level is kept, but ",
                                  measured.triangles == 0
                                      ? "is empty, so the model vanishes at that distance."
                                      : concat("strays ", rounded(measured.pixels), " pixels from the high level.")),
                .found = measured.pixels,
                .limit = tolerance,
                .remedy = "If that is not meant, check that it stands where the high level does, or leave it "
                          "out to have it generated."});
    }
}

void report_uv_precision(const Model& model, const AuthoredLevels& authored, Findings& warnings) {
    // Past this, rounding to 16 bits moves a UV by more than a texel of a 1024-pixel texture.
    constexpr double widest_precise_range = 128;
    for (const auto& [index, range] : authored.widest_uv_ranges) {
        const Material& material = model.materials[index];
        // With a texture transform the UVs may be in any unit, such as a quantiser's integers.
        if (range <= widest_precise_range || !uvs_repeat(material)) continue;
        report(warnings, {.code = Code::uv_precision,
                          .message = concat("UVs span ", rounded(range),
                                            " repeats, so in a viewer's 16 bits textures shift by up to 1/",
                                            rounded(2 * 65535 / range), " of their width."),
                          .where = place_of(material),
                          .found = thousandths(range),
                          .limit = widest_precise_range,
                          .remedy = "Cut the largest UV islands into smaller ones."});
    }
}

}  // namespace

ProposedLevels propose_levels(const parts::Mesh& mesh, const Options& options) {
    const double pixels = options.lod_pixels.value_or(default_pixels);
    ProposedLevels proposed;
    run_together({[&] {
                      proposed.sources = prepare_sources(mesh.model, pixels);
                      proposed.generated = generate_levels(proposed.sources, pixels);
                  },
                  [&] { proposed.authored = encode_authored(mesh.model); }});
    return proposed;
}

ChosenLevels choose_levels(const parts::Division& division, std::span<const ProposedLevels> proposed,
                           const PartsCollision& collision, const Options& options) {
    const double asked_pixels = options.lod_pixels.value_or(default_pixels);
    const auto price_at = [&](double pixels) {
        CostedLevels costed{.pixels = pixels, .levels = std::vector<EncodedLevels>(proposed.size())};
        parallel_for(proposed.size(), [&](std::size_t mesh) {
            const auto& [authored, sources, generated] = proposed[mesh];
            costed.levels[mesh] =
                assemble_levels(division.meshes[mesh].model, authored, sources,
                                pixels == asked_pixels ? generated : generate_levels(sources, pixels), pixels);
        });
        costed.impact = impact_of(division, costed.levels, collision.weight);
        return costed;
    };
    ChosenLevels chosen;
    CostedLevels result = price_at(asked_pixels);
    if (options.max_land_impact && result.impact.total > *options.max_land_impact) {
        const CostedLevels asked = result;
        result = loosened(asked, *options.max_land_impact, price_at);
        report_loosening(asked, result, *options.max_land_impact, collision.whole.authored, chosen.warnings);
    }
    chosen.impact = result.impact;
    for (std::size_t mesh = 0; mesh < proposed.size(); ++mesh) {
        chosen.meshes.push_back({.layout = proposed[mesh].authored.layout, .levels = result.levels[mesh]});
        report_authored_errors(result.levels[mesh], result.pixels, chosen.warnings);
        report_uv_precision(division.meshes[mesh].model, proposed[mesh].authored, chosen.warnings);
    }
    return chosen;
}

}  // namespace meshsmith
