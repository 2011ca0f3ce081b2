#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace meshsmith {

/// What a refusal or warning is about. docs/creators/codes.md explains each. The names are stable, but not
/// the numbers, so store `to_string(code)`. Later releases add codes, so handle ones you do not know.
enum class Code {
    // Refusals
    unknown_format,
    file_too_large,
    malformed_glb,
    unsupported_version,
    json_too_large,
    malformed_json,
    nesting_too_deep,
    invalid_property,
    invalid_accessor,
    invalid_hierarchy,
    index_out_of_range,
    non_finite_value,
    external_uri,
    extension_not_allowed,
    draco_compression,
    unsupported_image,
    malformed_image,
    image_too_large,
    too_many_images,
    too_many_materials,
    too_many_nodes,
    too_many_primitives,
    too_many_triangles,
    too_many_parts,
    no_triangles,
    outside_declared_bounds,
    skin_unsupported,
    malformed_mesh,
    block_too_large,
    malformed_material,
    asset_missing,
    invalid_policy,
    invalid_option,
    more_findings,

    // Warnings
    inexact_bounds,
    missing_bounds,
    unnormalised_normals,
    scene_lists_child,
    other_scenes_ignored,
    primitive_skipped,
    partial_triangle,
    trailing_bytes,
    animation_ignored,
    morph_targets_ignored,
    vertex_colours_ignored,
    materials_merged,
    proxy_unused,
    lod_ignored,
    lod_over_tolerance,
    lods_loosened,
    land_impact_missed,
    scale_clamped,
    uv_precision,
    mesh_quirk,
    skin_ignored,
    loose_bounds,
    effect_ignored,
    clamp_ignored,
    mixed_uv_sets,
    map_left_out,
    emissive_clipped,
    fallback_inexact,
    texture_reduced,
    material_quirk,
    channel_ignored,

    // Refusals of collision, prims and bodies
    invalid_collision,
    collision_too_large,
    collision_timeout,
    invalid_prim,
    invalid_body,

    // Their warnings
    collision_repaired,
    collision_reduced,
    collision_from_file,
    opening_closed,
    thin_triangle_shape,
    prim_adjusted,

    // Refusals of a rig
    invalid_skin,
    too_many_influences,
    unknown_joint,
    joint_misplaced,
    joint_conflict,
    rig_mirrored,
    too_many_joints,
    not_humanoid,
    unmapped_joint,
    invalid_joint_map,

    // Its warnings
    rig_unproven,
    unnormalised_weights,
    unweighted_vertices,
    animation_flawed,
    pose_differs,
    joints_overridden,
    rig_split,
    joints_folded,
    joints_inferred,
    weights_trimmed,
    rig_rescaled,
    rig_reposed,

    // A worker's refusal
    conversion_failed,

    // Refusals of an import
    import_failed,
    side_file_missing,
    malformed_archive,
    archive_too_large,
    object_not_found,

    // Its warnings
    texture_missing,
    image_recoded,
    image_reduced,
    geometry_decoded,
    instances_expanded,
    extension_removed,
    influences_trimmed,
    bounds_corrected,
    file_repaired,
    content_dropped,
    material_approximated,
    size_doubtful,
    declaration_overridden,
    rig_kept,
    licence_notice,
};

[[nodiscard]] std::string_view to_string(Code code);

/// A number, a name, or nothing where neither applies.
using Figure = std::variant<std::monostate, double, std::string>;

/// A refusal or a warning: a value that a program can match and a creator can act on.
struct Finding {
    Code code{};
    std::string message;
    std::string where;  ///< The creator's own name and a JSON pointer, such as `"Seat" (/meshes/2)`.
    Figure found;
    Figure limit;
    std::string remedy;
};

using Findings = std::vector<Finding>;

/// All that is wrong with an input. It is acceptable when there are no refusals.
struct Verdict {
    Findings refusals;
    Findings warnings;

    [[nodiscard]] bool accepted() const { return refusals.empty(); }
};

/// A value, or the verdict that refused its input.
template <typename T>
using Result = std::expected<T, Verdict>;

/// `{"accepted", "refusals", "warnings"}`
[[nodiscard]] std::string to_json(const Verdict& verdict);

}  // namespace meshsmith
