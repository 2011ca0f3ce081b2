#pragma once

#include <optional>

#include "mesh/formats/gltf/scene.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/materials/plan.hpp"
#include "mesh/model/model.hpp"
#include "mesh/rig/bind.hpp"
#include "meshsmith/bytes.hpp"
#include "meshsmith/policy.hpp"

/// The gate: the checks that accept or refuse a file. Whatever they admit converts, so they do all the reading.
namespace meshsmith::gate {

enum class Format { glb, sl_mesh, sl_material, j2c_texture };

[[nodiscard]] std::string_view to_string(Format format);

/// The refusal for a file of this size, if it is too large. A caller can ask before it reads the file.
[[nodiscard]] std::optional<Finding> check_file_size(std::uint64_t bytes, const Policy& policy);

/// Checks a file's size, and tells its format by its content.
[[nodiscard]] Result<Format> identify(ByteView file, const Policy& policy);

/// As much of a GLB as could be read. It points into the file.
struct Glb {
    gltf::Document document;
    std::vector<gltf::Placement> placements;
    std::vector<gltf::Placement> hidden;  ///< What the file hides, which is not among `placements`.
    Model model;                          ///< The model is complete only if the verdict accepts the file.
    materials::Plan plan;
    rig::Binding rig;  ///< This is set if the model has a skin.
};

/// Reads and checks a GLB, adding every fault to `verdict`. Gives nothing if the file is too broken to look into.
[[nodiscard]] std::optional<Glb> read_and_check(ByteView file, const Options& options, const Policy& policy,
                                                Verdict& verdict);

/// Works like `read_and_check`, for a file that has not been imported. Remedies say where importing would mend it.
[[nodiscard]] std::optional<Glb> admit_glb(ByteView file, const Options& options, const Policy& policy,
                                           Verdict& verdict);

/// Reads and checks a Second Life mesh. With `Rig::rest_pose`, a warning says that any skin is ignored.
[[nodiscard]] slmesh::Asset admit_sl_mesh(ByteView file, const Policy& policy, Verdict& verdict, Rig mode = Rig::check);

/// Checks an image's size and structure without decoding it. Gives its size, or nothing if it is refused.
std::optional<PixelSize> admit_image(ByteView file, const std::string& where, const Policy& policy, Findings& refusals);

/// Checks a viewer's JPEG 2000 texture in the same way, and says whether it is accepted.
bool admit_texture(ByteView file, const Policy& policy, Verdict& verdict);

}  // namespace meshsmith::gate
