#pragma once

#include <map>

#include "mesh/formats/opensim/object_reader.hpp"

namespace meshsmith::archive {

/// The kinds of thing in an archive that its GLB does not keep.
enum class Loss {
    terrain,
    parcel,
    region_settings,
    script,
    notecard,
    sound,
    animation,
    contained_object,
    other_item,
    plant,
    light,
    flexibility,
    reflection_probe,
    particles,
    floating_text,
    texture_animation,
    physics_shape,
    glow,
    planar_mapping,
    media,
    bump_or_shine,
    specular_map,
    normal_map,
    emissive_mask,
    material_override,
    damaged_look,
    rig,
    prim,
    object_name,
};

/// How many things of each kind are left out.
using Losses = std::map<Loss, std::uint64_t>;

/// The kind of loss that an inventory item of this type is.
[[nodiscard]] Loss loss_of(opensim::AssetType type);

/// Counts what is lost of a prim, apart from its faces and its physics shape.
void count_losses(const opensim::Part& part, Losses& losses);

/// Adds one `content_dropped` warning for each kind.
void report_losses(const Losses& losses, Findings& warnings);

}  // namespace meshsmith::archive
