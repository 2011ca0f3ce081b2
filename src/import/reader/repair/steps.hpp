#pragma once

#include "import/reader/repair/asset.hpp"
#include "import/reader/sources/side_files.hpp"
#include "import/request.hpp"
#include "mesh/formats/gltf/document.hpp"

/// The steps of `repair`, in its order, each with a file of its own.
namespace meshsmith::import::repairs {

using Accessors = std::span<const gltf::Accessor>;

/// Drops empty properties and references to nothing, and corrects values of the wrong form.
void mend_properties(Asset& asset);

/// Finds the bytes of each buffer that a view needs.
[[nodiscard]] StepResult load_buffers(Asset& asset, ByteView binary_chunk, SideFiles& side_files);

/// The content of a `data:` URI or of a side file. The error is a phrase.
[[nodiscard]] std::expected<ByteView, std::string> load_uri(Asset& asset, std::string_view uri, SideFiles& side_files);

/// A buffer view's meshopt extension, which does not exist unless the view is compressed.
[[nodiscard]] JsonView meshopt_extension(JsonView view);

/// Refuses geometry that is too large for any later step to bring within the policy.
[[nodiscard]] StepResult check_decoded_size(std::uint64_t bytes, const Policy& policy);

[[nodiscard]] StepResult decode_meshopt(Asset& asset, const Policy& policy);
[[nodiscard]] StepResult decode_draco(Asset& asset, const Policy& policy);

[[nodiscard]] StepResult expand_instances(Asset& asset, Accessors accessors, const Policy& policy);
void trim_influences(Asset& asset, Accessors accessors, const Policy& policy);
void correct_bounds(Asset& asset, Accessors accessors);
/// Replaces infinities and NaNs in normals and UVs with zero.
void zero_non_finite(Asset& asset, Accessors accessors);

/// Whether `reduce_triangles` may have work to do. The document may be from before nodes were added to the asset.
[[nodiscard]] bool could_exceed_limits(const Asset& asset, const gltf::Document& document, const Policy& policy);

/// Reduces the high level of a model whose geometry is over the policy's limits on triangles or on bytes.
void reduce_triangles(Asset& asset, const gltf::Document& document, const Policy& policy);

/// Every element of a readable accessor, widened with ones. Nothing if it claims more than any file could use.
[[nodiscard]] std::optional<std::vector<Vec4>> read_all(const gltf::Accessor& accessor);

/// Copies a VRM's map of human bones into `extras`, where retargeting finds it.
void keep_vrm_humanoid(Asset& asset);

/// Makes a VRM's MToon materials lit. They are marked as unlit only for clients that lack that shader.
void light_mtoon_materials(Asset& asset);

/// Whether the file is a VRM 0.x, which faces -Z where any other glTF faces +Z, and has not been repaired before.
[[nodiscard]] bool faces_backwards(JsonView root);

/// Gives each parent of a shared node a copy of its own, unless a skin or an animation names what would be copied.
void copy_shared_nodes(Asset& asset, const Policy& policy);
void supply_scene(Asset& asset);
void turn_round(Asset& asset);
void apply_unit_and_axis(Asset& asset, double unit, Up up);

}  // namespace meshsmith::import::repairs
