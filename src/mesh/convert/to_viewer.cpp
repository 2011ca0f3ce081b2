#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "mesh/collision/weight.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/convert/land_impact.hpp"
#include "mesh/convert/levels.hpp"
#include "mesh/convert/materials.hpp"
#include "mesh/convert/pipelines.hpp"
#include "mesh/formats/slmesh/cost.hpp"
#include "mesh/formats/slmesh/writer.hpp"
#include "mesh/gate/options.hpp"
#include "mesh/model/posing.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith {
namespace {

/// The levels at one tolerance, and their land impact.
struct CostedLevels {
    double pixels = 0;
    EncodedLevels levels;
    LandImpact impact;
};

CostedLevels with_land_impact(EncodedLevels levels, double pixels, const DVec3& scale, double physics) {
    const std::size_t parts = levels.front()->parts.size();
    double streaming = 0;
    for (std::size_t part = 0; part < parts; ++part) {
        PerLevel<std::size_t> bytes{};
        for (std::size_t level = 0; level < level_count; ++level)
            bytes[level] = levels[level]->parts[part].block.size();
        streaming += slmesh::streaming_cost(bytes, scale);
    }
    return {.pixels = pixels, .levels = std::move(levels), .impact = land_impact_of(streaming, physics, parts)};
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
        for (std::size_t level = 1; level < level_count; ++level)
            errors.push_back(concat(rounded(result.levels[level]->error * lod::radius_in_pixels[level]), " (",
                                    level_names[level], ")"));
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
            return {"Each part adds 0.5, whatever its levels.", Remedy("Use fewer materials.")};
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

void report_authored_errors(const PerLevel<LevelReport>& levels, double tolerance, Findings& warnings) {
    for (std::size_t level = 1; level < level_count; ++level) {
        const LevelReport& measured = levels[level];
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

/// A skin block for each part, or none if the model has no skin.
std::vector<slmesh::SkinBlock> skins_of(const Model& model, const FaceLayout& layout, Rig mode, const Policy& policy,
                                        Findings& warnings) {
    if (!model.skin) return {};
    std::vector<std::vector<Index>> needs;
    for (const PartLayout& part : layout) needs.push_back(part.joints);
    const auto proportions = mode == Rig::check ? rig::Proportions::standard : rig::Proportions::own;
    return rig::skin_blocks(model, std::move(needs), proportions, policy.max_joints_per_mesh, warnings);
}

/// A part's faces, given what each of the model's materials binds a face to.
std::vector<LinksetFace> faces_of(const PartLayout& part, const Model& model, std::span<const FaceLook> looks) {
    std::vector<LinksetFace> faces;
    for (const Index index : part.faces) {
        const Material& material = model.materials[index];
        faces.push_back({.look = looks[index], .name = material.name});
        if (!material.sources.empty()) faces.back().source = material.sources.front();
    }
    return faces;
}

/// Encodes one part's mesh, and adds it to the linkset. Only the root has collision.
void add_part(Converted& converted, std::vector<LinksetFace> faces, const EncodedLevels& levels,
              const slmesh::SkinBlock* skin, const collision::CollisionResult* collision) {
    std::vector<LinksetPart>& parts = converted.manifest.linkset.parts;
    converted.faces += faces.size();
    LinksetPart part{.pose = {.scale = converted.manifest.size->scale},
                     .shape_type = std::string(collision ? shape_type_of(*collision) : "none"),
                     .faces = std::move(faces)};
    slmesh::Blocks blocks;
    if (collision) add_physics_blocks(blocks, *collision);
    if (skin) {
        blocks.skin = slmesh::write_skin(*skin);
        part.joints = skin->joint_names;
    }
    for (std::size_t level = 0; level < level_count; ++level) {
        const PartLevel& encoded = levels[level]->parts[parts.size()];
        blocks.levels[level] = encoded.block;
        part.levels[level] = {.triangles = encoded.triangles,
                              .bytes = encoded.block.size(),
                              .pixels = thousandths(levels[level]->error * lod::radius_in_pixels[level]),
                              .authored = levels[level]->authored};
    }
    part.mesh = converted.add("sl-mesh", concat("part-", parts.size()), slmesh::write_asset(blocks));
    parts.push_back(std::move(part));
}

}  // namespace

Result<Converted> to_viewer(const Model& model, const materials::Plan& plan, const Options& options,
                            const Policy& policy, ProgressMeter& progress) {
    // A triangle takes about as long as ten texels.
    double texels = 0;
    for (const materials::Recipe& recipe : plan.recipes) texels += static_cast<double>(recipe.size.area());
    const std::size_t high_triangles = triangle_count(authored_surfaces(model, 0));
    const double texture_share = texels / (texels + 10.0 * static_cast<double>(high_triangles));
    const auto advance = [&](double share) { progress.add(share * (1 - texture_share)); };

    Result<ViewerMaterials> materials;
    LevelSources sources;
    GeneratedLevels generated;
    AuthoredLevels authored;
    Result<collision::CollisionResult> collision;
    const auto make_materials = [&] { materials = make_viewer_materials(model, plan, progress, texture_share); };
    const auto make_lower_levels = [&] {
        sources = prepare_sources(model, options.lod_pixels);
        advance(0.25);
        generated = generate_levels(sources, options.lod_pixels);
        advance(0.2);
    };
    const auto make_high_level = [&] {
        authored = encode_authored(model);
        advance(0.2);
        const auto collision_of = [&](const Model& still) {
            return collision::make_collision(still, options, policy.collision, collision::Overhang::pressed_in);
        };
        collision = model.skin ? collision_of(at_rest(model)) : collision_of(model);
        advance(0.25);
    };
    // Side by side they fill each other's idle moments, but a huge model's two needs for memory must not add up.
    constexpr std::size_t huge_model_triangles = 250'000;
    if (high_triangles < huge_model_triangles && !plan.recipes.empty()) {
        run_together({make_materials, make_lower_levels, make_high_level});
    } else {
        make_materials();
        if (materials) run_together({make_lower_levels, make_high_level});
    }
    if (!materials) return std::unexpected(std::move(materials.error()));
    if (!collision) return std::unexpected(std::move(collision.error()));

    const DVec3 scale = wrapper_scale(model.box, options.size);
    const double physics = collision::physics_weight(collision->source, scale);
    const auto price = [&](const GeneratedLevels& levels, double pixels) {
        return with_land_impact(assemble_levels(model, authored, sources, levels, pixels), pixels, scale, physics);
    };
    CostedLevels result = price(generated, options.lod_pixels);
    Converted converted{.manifest = {.size = ModelSize{model.box, scale}}};
    Manifest& manifest = converted.manifest;
    if (options.max_land_impact && result.impact.total > *options.max_land_impact) {
        const CostedLevels asked = result;
        result = loosened(asked, *options.max_land_impact, [&](double pixels) {
            advance(0.01);
            return price(generate_levels(sources, pixels), pixels);
        });
        report_loosening(asked, result, *options.max_land_impact, collision->authored, manifest.warnings);
    }

    manifest.land_impact = result.impact;
    const std::vector<slmesh::SkinBlock> skins =
        skins_of(model, authored.layout, options.rig, policy, manifest.warnings);
    for (std::size_t part = 0; part < authored.layout.size(); ++part)
        add_part(converted, faces_of(authored.layout[part], model, materials->looks), result.levels,
                 skins.empty() ? nullptr : &skins[part], part == 0 ? &*collision : nullptr);
    for (Rendition& rendition : materials->renditions) converted.add(std::move(rendition));
    manifest.materials = std::move(materials->materials);
    manifest.textures = std::move(materials->textures);
    manifest.warnings.append_range(materials->warnings);
    report_authored_errors(total_levels(manifest), result.pixels, manifest.warnings);
    report_uv_precision(model, authored, manifest.warnings);
    add_collision(converted, *collision, options);
    return converted;
}

}  // namespace meshsmith
