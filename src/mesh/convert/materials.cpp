#include "mesh/convert/materials.hpp"

#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmaterial/asset.hpp"
#include "mesh/formats/slmaterial/legacy.hpp"
#include "mesh/materials/losses.hpp"
#include "mesh/materials/sharing.hpp"
#include "mesh/materials/textures.hpp"

namespace meshsmith {
namespace {

/// The rendition with these bytes, added under the next free name if it is new.
std::pair<const Rendition&, bool> find_or_add(std::vector<Rendition>& renditions, const Kind& kind, Bytes bytes) {
    Rendition rendition = make_rendition(
        kind, concat(kind.noun, "-", std::ranges::count(renditions, kind.name, &Rendition::kind)), std::move(bytes));
    const auto known = std::ranges::find(renditions, rendition.id, &Rendition::id);
    if (known != renditions.end()) return {*known, false};
    return {renditions.emplace_back(std::move(rendition)), true};
}

}  // namespace

Result<ViewerMaterials> make_viewer_materials(const Model& model, const materials::Plan& exact, ProgressMeter& progress,
                                              double share) {
    const materials::Plan plan = materials::with_shared_textures(exact, model.images);
    auto textures =
        materials::make_textures(plan.recipes, model.images, [&](double part) { progress.add(part * share); });
    if (!textures) return std::unexpected(std::move(textures.error()));

    ViewerMaterials result;
    std::vector<std::string> texture_ids;
    for (materials::Texture& texture : *textures) {
        const auto [rendition, is_new] =
            find_or_add(result.renditions, "j2c-texture", *std::exchange(texture.codestream, nullptr));
        texture_ids.push_back(rendition.id);
        if (is_new)
            result.textures.push_back(
                {.asset = {rendition.id, rendition.file}, .width = texture.size.width, .height = texture.size.height});
    }
    std::set<std::pair<std::string, std::vector<Index>>> listed_once;
    for (std::size_t index = 0; index < plan.materials.size(); ++index) {
        const materials::MaterialPlan& planned = plan.materials[index];
        const Material& source = model.materials[index];
        const Rendition& rendition =
            find_or_add(result.renditions, "sl-material",
                        slmaterial::write_asset(slmaterial::make_asset(planned.material, texture_ids)))
                .first;
        FaceLook& look = result.looks.emplace_back(rendition.id, planned.fallback);
        if (planned.fallback_recipe != no_index) look.fallback.texture = texture_ids[planned.fallback_recipe];
        slmaterial::set_legacy_alpha(look.fallback, planned.material);

        // A material that spans joint sets has a copy in each.
        if (!model.joint_sets.empty() && !listed_once.emplace(rendition.id, source.sources).second) continue;
        const FileRef asset{rendition.id, rendition.file};
        if (source.sources.empty()) result.materials.push_back({.asset = asset});
        for (const Index number : source.sources) result.materials.push_back({.asset = asset, .source = number});
        if (const auto& glow = planned.material.map(Slot::emissive); glow && (*textures)[glow->image].clipped)
            report(result.warnings, materials::too_bright(source));
    }
    return result;
}

}  // namespace meshsmith
