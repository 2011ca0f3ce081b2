#include "base/findings.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace meshsmith {
namespace {

void add_figure(Json& json, std::string_view key, const Figure& value) {
    if (const auto* name = std::get_if<std::string>(&value)) json[key] = *name;
    if (const auto* number = std::get_if<double>(&value)) {
        const bool whole = *number == std::floor(*number) && std::abs(*number) < 0x1p53;
        json[key] = whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
    }
}

}  // namespace

std::string_view to_string(Code code) {
    switch (code) {
        case Code::unknown_format: return "unknown_format";
        case Code::file_too_large: return "file_too_large";
        case Code::malformed_glb: return "malformed_glb";
        case Code::unsupported_version: return "unsupported_version";
        case Code::json_too_large: return "json_too_large";
        case Code::malformed_json: return "malformed_json";
        case Code::nesting_too_deep: return "nesting_too_deep";
        case Code::invalid_property: return "invalid_property";
        case Code::invalid_accessor: return "invalid_accessor";
        case Code::invalid_hierarchy: return "invalid_hierarchy";
        case Code::index_out_of_range: return "index_out_of_range";
        case Code::non_finite_value: return "non_finite_value";
        case Code::external_uri: return "external_uri";
        case Code::extension_not_allowed: return "extension_not_allowed";
        case Code::draco_compression: return "draco_compression";
        case Code::unsupported_image: return "unsupported_image";
        case Code::malformed_image: return "malformed_image";
        case Code::image_too_large: return "image_too_large";
        case Code::too_many_images: return "too_many_images";
        case Code::too_many_materials: return "too_many_materials";
        case Code::too_many_nodes: return "too_many_nodes";
        case Code::too_many_primitives: return "too_many_primitives";
        case Code::too_many_triangles: return "too_many_triangles";
        case Code::too_many_parts: return "too_many_parts";
        case Code::no_triangles: return "no_triangles";
        case Code::outside_declared_bounds: return "outside_declared_bounds";
        case Code::skin_unsupported: return "skin_unsupported";
        case Code::malformed_mesh: return "malformed_mesh";
        case Code::block_too_large: return "block_too_large";
        case Code::malformed_material: return "malformed_material";
        case Code::asset_missing: return "asset_missing";
        case Code::invalid_policy: return "invalid_policy";
        case Code::invalid_option: return "invalid_option";
        case Code::more_findings: return "more_findings";
        case Code::inexact_bounds: return "inexact_bounds";
        case Code::missing_bounds: return "missing_bounds";
        case Code::unnormalised_normals: return "unnormalised_normals";
        case Code::scene_lists_child: return "scene_lists_child";
        case Code::other_scenes_ignored: return "other_scenes_ignored";
        case Code::primitive_skipped: return "primitive_skipped";
        case Code::partial_triangle: return "partial_triangle";
        case Code::trailing_bytes: return "trailing_bytes";
        case Code::animation_ignored: return "animation_ignored";
        case Code::morph_targets_ignored: return "morph_targets_ignored";
        case Code::vertex_colours_ignored: return "vertex_colours_ignored";
        case Code::materials_merged: return "materials_merged";
        case Code::proxy_unused: return "proxy_unused";
        case Code::lod_ignored: return "lod_ignored";
        case Code::lod_over_tolerance: return "lod_over_tolerance";
        case Code::lods_loosened: return "lods_loosened";
        case Code::land_impact_missed: return "land_impact_missed";
        case Code::scale_clamped: return "scale_clamped";
        case Code::uv_precision: return "uv_precision";
        case Code::mesh_quirk: return "mesh_quirk";
        case Code::skin_ignored: return "skin_ignored";
        case Code::loose_bounds: return "loose_bounds";
        case Code::effect_ignored: return "effect_ignored";
        case Code::clamp_ignored: return "clamp_ignored";
        case Code::mixed_uv_sets: return "mixed_uv_sets";
        case Code::map_left_out: return "map_left_out";
        case Code::emissive_clipped: return "emissive_clipped";
        case Code::fallback_inexact: return "fallback_inexact";
        case Code::texture_reduced: return "texture_reduced";
        case Code::material_quirk: return "material_quirk";
        case Code::channel_ignored: return "channel_ignored";
        case Code::invalid_collision: return "invalid_collision";
        case Code::collision_too_large: return "collision_too_large";
        case Code::collision_timeout: return "collision_timeout";
        case Code::invalid_prim: return "invalid_prim";
        case Code::invalid_body: return "invalid_body";
        case Code::collision_repaired: return "collision_repaired";
        case Code::collision_reduced: return "collision_reduced";
        case Code::collision_from_file: return "collision_from_file";
        case Code::opening_closed: return "opening_closed";
        case Code::thin_triangle_shape: return "thin_triangle_shape";
        case Code::prim_adjusted: return "prim_adjusted";
        case Code::invalid_skin: return "invalid_skin";
        case Code::too_many_influences: return "too_many_influences";
        case Code::unknown_joint: return "unknown_joint";
        case Code::joint_misplaced: return "joint_misplaced";
        case Code::joint_conflict: return "joint_conflict";
        case Code::rig_mirrored: return "rig_mirrored";
        case Code::too_many_joints: return "too_many_joints";
        case Code::not_humanoid: return "not_humanoid";
        case Code::unmapped_joint: return "unmapped_joint";
        case Code::invalid_joint_map: return "invalid_joint_map";
        case Code::rig_unproven: return "rig_unproven";
        case Code::unnormalised_weights: return "unnormalised_weights";
        case Code::unweighted_vertices: return "unweighted_vertices";
        case Code::animation_flawed: return "animation_flawed";
        case Code::pose_differs: return "pose_differs";
        case Code::joints_overridden: return "joints_overridden";
        case Code::rig_split: return "rig_split";
        case Code::joints_folded: return "joints_folded";
        case Code::joints_inferred: return "joints_inferred";
        case Code::weights_trimmed: return "weights_trimmed";
        case Code::rig_rescaled: return "rig_rescaled";
        case Code::rig_reposed: return "rig_reposed";
        case Code::conversion_failed: return "conversion_failed";
        case Code::import_failed: return "import_failed";
        case Code::side_file_missing: return "side_file_missing";
        case Code::malformed_archive: return "malformed_archive";
        case Code::archive_too_large: return "archive_too_large";
        case Code::object_not_found: return "object_not_found";
        case Code::texture_missing: return "texture_missing";
        case Code::image_recoded: return "image_recoded";
        case Code::image_reduced: return "image_reduced";
        case Code::geometry_decoded: return "geometry_decoded";
        case Code::instances_expanded: return "instances_expanded";
        case Code::extension_removed: return "extension_removed";
        case Code::influences_trimmed: return "influences_trimmed";
        case Code::bounds_corrected: return "bounds_corrected";
        case Code::file_repaired: return "file_repaired";
        case Code::content_dropped: return "content_dropped";
        case Code::material_approximated: return "material_approximated";
        case Code::size_doubtful: return "size_doubtful";
        case Code::declaration_overridden: return "declaration_overridden";
        case Code::rig_kept: return "rig_kept";
        case Code::licence_notice: return "licence_notice";
    }
    return "unknown";
}

void report(Findings& findings, Finding finding) {
    constexpr std::ptrdiff_t most_of_one_code = 100;
    const auto summary = std::ranges::find(findings, Code::more_findings, &Finding::code);
    if (std::ranges::count(findings, finding.code, &Finding::code) < most_of_one_code) {
        findings.insert(summary, std::move(finding));
    } else if (summary != findings.end()) {
        ++std::get<double>(summary->found);
    } else {
        findings.push_back({.code = Code::more_findings,
                            .message = "There are more of the kinds above than can be listed.",
                            .found = 1.0,
                            .remedy = "Fix those listed, then check again."});
    }
}

std::unexpected<Verdict> refused(Finding refusal) {
    Verdict verdict;
    verdict.refusals.push_back(std::move(refusal));
    return std::unexpected(std::move(verdict));
}

std::string place(std::string_view name, std::string_view pointer) {
    return name.empty() ? std::string(pointer) : concat(in_quotes(name), " (", pointer, ")");
}

Json json_of(const Findings& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings) {
        Json json = Json::object({{"code", to_string(finding.code)}, {"message", finding.message}});
        if (!finding.where.empty()) json["where"] = finding.where;
        add_figure(json, "found", finding.found);
        add_figure(json, "limit", finding.limit);
        if (!finding.remedy.empty()) json["remedy"] = finding.remedy;
        list.push(std::move(json));
    }
    return list;
}

Json json_of(const Verdict& verdict) {
    return Json::object({{"accepted", verdict.accepted()},
                         {"refusals", json_of(verdict.refusals)},
                         {"warnings", json_of(verdict.warnings)}});
}

std::string to_json(const Verdict& verdict) {
    return json_of(verdict).pretty();
}

Findings read_findings(JsonView list) {
    Findings findings;
    for (const JsonView& json : list.items()) {
        const auto text = [&](std::string_view key) { return std::string(json[key].text().value_or("")); };
        const auto value = [&](std::string_view key) {
            return json[key].number() ? Figure(*json[key].number()) : json[key].text() ? Figure(text(key)) : Figure();
        };
        int code = 0;
        while (static_cast<Code>(code) != last_code && to_string(static_cast<Code>(code)) != text("code")) ++code;
        findings.push_back(
            {static_cast<Code>(code), text("message"), text("where"), value("found"), value("limit"), text("remedy")});
    }
    return findings;
}

}  // namespace meshsmith
