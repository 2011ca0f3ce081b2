#include "import/reader/archive/losses.hpp"

#include <utility>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::archive {
namespace {

/// "The GLB leaves out", `before`, a count of `noun`, and `after`.
struct Wording {
    std::string_view before;
    std::string_view noun;
    std::string_view after;
};

Wording wording_of(Loss loss) {
    switch (loss) {
        case Loss::terrain: return {"the terrain of ", "region", ""};
        case Loss::parcel: return {"", "parcel", " of land"};
        case Loss::region_settings: return {"the settings of ", "region", ""};
        case Loss::script: return {"", "script", ""};
        case Loss::notecard: return {"", "notecard", ""};
        case Loss::sound: return {"", "sound", ""};
        case Loss::animation: return {"", "animation", ""};
        case Loss::contained_object: return {"", "object", " in the contents of prims"};
        case Loss::other_item: return {"", "other inventory item", ", such as loose textures, materials and clothing"};
        case Loss::plant: return {"", "plant", ": a viewer draws trees and grass from its own files"};
        case Loss::light: return {"the light cast by ", "prim", ""};
        case Loss::flexibility: return {"the bending of ", "flexible prim", ""};
        case Loss::reflection_probe: return {"", "reflection probe", ""};
        case Loss::particles: return {"the particles of ", "prim", ""};
        case Loss::floating_text: return {"the floating text of ", "prim", ""};
        case Loss::texture_animation: return {"the texture animation of ", "prim", ""};
        case Loss::physics_shape: return {"the physics shape of ", "prim", ", so collision will follow what is drawn"};
        case Loss::glow: return {"the glow of ", "face", ""};
        case Loss::planar_mapping: return {"the planar mapping of ", "face", ", and uses the default mapping"};
        case Loss::media: return {"the media on ", "face", ""};
        case Loss::bump_or_shine: return {"the bumpiness or shininess of ", "face", ""};
        case Loss::specular_map: return {"the specular map of ", "face", ""};
        case Loss::normal_map: return {"the normal map of ", "face", ", where it is not laid as the texture is"};
        case Loss::emissive_mask: return {"the emissive mask of ", "face", ""};
        case Loss::material_override: return {"the material override of ", "face", ", which could not be applied"};
        case Loss::damaged_look: return {"the damaged or missing texture settings of ", "face", ""};
        case Loss::rig: return {"the rig of ", "prim", ": only a rigged object that is taken alone keeps its rig"};
        case Loss::prim: return {"the names and boxes of ", "prim", ", which are so many that each linkset is joined"};
        case Loss::object_name: return {"the names of ", "object", ", which are so many that they are joined"};
    }
    std::unreachable();
}

}  // namespace

Loss loss_of(opensim::AssetType type) {
    switch (type) {
        case opensim::AssetType::script: return Loss::script;
        case opensim::AssetType::notecard: return Loss::notecard;
        case opensim::AssetType::sound: return Loss::sound;
        case opensim::AssetType::animation: return Loss::animation;
        case opensim::AssetType::object: return Loss::contained_object;
        default: return Loss::other_item;
    }
}

void count_losses(const opensim::Part& part, Losses& losses) {
    for (const opensim::AssetType type : part.contents) ++losses[loss_of(type)];
    if (part.is_plant) ++losses[Loss::plant];
    if (part.extra.is_light) ++losses[Loss::light];
    if (part.extra.is_flexible) ++losses[Loss::flexibility];
    if (part.extra.is_reflection_probe) ++losses[Loss::reflection_probe];
    if (part.has_particles) ++losses[Loss::particles];
    if (part.has_floating_text) ++losses[Loss::floating_text];
    if (part.has_texture_animation) ++losses[Loss::texture_animation];
}

void report_losses(const Losses& losses, Findings& warnings) {
    for (const auto& [loss, count] : losses) {
        const Wording words = wording_of(loss);
        report(warnings,
               {.code = Code::content_dropped,
                .message = concat("The GLB leaves out ", words.before, counted(count, words.noun), words.after, "."),
                .found = figure(count)});
    }
}

}  // namespace meshsmith::archive
