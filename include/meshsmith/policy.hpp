#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "meshsmith/collision.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/naming.hpp"
#include "meshsmith/options.hpp"

namespace meshsmith {

/// The limits and rules by which the gate accepts or refuses an upload. A policy is published as JSON, so that a client
/// refuses exactly what the grid would. These defaults are the only copy of the limits.
struct Policy {
    std::uint64_t max_file_bytes = 64 << 20;
    std::uint64_t max_json_bytes = 16 << 20;
    std::uint64_t max_json_depth = 64;
    std::uint64_t max_list_length = 250'000;  ///< For each top-level list in the JSON, such as accessors.
    std::uint64_t max_nodes = 50'000;
    std::uint64_t max_node_depth = 256;

    // These two are counted as the scene places them: every instance, level of detail and proxy.
    std::uint64_t max_primitives = 100'000;
    std::uint64_t max_triangles = 1'000'000;

    // Budgets for the levels that the creator supplies.
    std::uint64_t max_medium_triangles = 500'000;
    std::uint64_t max_low_triangles = 250'000;
    std::uint64_t max_lowest_triangles = 125'000;

    std::uint64_t max_materials = 256;
    std::uint64_t max_images = 128;
    std::uint64_t max_image_side = 8192;
    std::uint64_t max_parts = 256;
    std::uint64_t max_influences = 4;
    std::uint64_t max_joints_per_mesh = 110;
    std::uint64_t max_block_bytes = 32 << 20;  ///< For one block of a Second Life mesh, once inflated.

    /// How far geometry may lie outside its declared box, as a share of the box's longest side.
    double max_bounds_error = 0.01;

    std::vector<std::string> image_types{"image/png", "image/jpeg"};

    /// The allowed glTF extensions. Any other is refused, so that nothing looks different in a client that knows it.
    /// Those that hold only metadata change nothing that is drawn.
    std::vector<std::string> extensions{"AGI_stk_metadata",
                                        "ASOBO_unique_id",
                                        "FB_geometry_metadata",
                                        "GRIFFEL_bim_data",
                                        "KHR_materials_anisotropy",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_diffuse_transmission",
                                        "KHR_materials_dispersion",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",
                                        "KHR_materials_iridescence",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_sheen",
                                        "KHR_materials_specular",
                                        "KHR_materials_transmission",
                                        "KHR_materials_unlit",
                                        "KHR_materials_variants",
                                        "KHR_materials_volume",
                                        "KHR_mesh_quantization",
                                        "KHR_node_hoverability",
                                        "KHR_node_selectability",
                                        "KHR_node_visibility",
                                        "KHR_texture_transform",
                                        "KHR_xmp",
                                        "KHR_xmp_json_ld",
                                        "MSFT_lod"};

    NamingRules naming;
    CollisionLimits collision;

    bool operator==(const Policy&) const = default;
};

/// Writes a policy as JSON, along with what no policy can change, such as the default options.
[[nodiscard]] std::string to_json(const Policy& policy);

/// Reads what `to_json` wrote, alone or as the `mesh` member of a region's capabilities.
/// What is left out keeps its default. Keys that this release does not know are refused among the
/// limits, where a misspelling would weaken the gate in silence, and ignored elsewhere.
[[nodiscard]] Result<Policy> parse_policy(std::string_view json);

}  // namespace meshsmith
