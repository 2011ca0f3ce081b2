#pragma once

#include <deque>
#include <map>

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/model.hpp"
#include "mesh/rig/viewer_skin.hpp"
#include "meshsmith/assemble.hpp"
#include "meshsmith/prim.hpp"

/// The steps from a prim's faces and assets to a model's surfaces and materials.
namespace meshsmith {

enum class AssetKind { mesh, material, texture };

struct AssetSource {
    FindAsset find;
    std::function<Finding(AssetKind, const std::string& id)> missing;  ///< Makes the finding for a missing asset.
    Policy policy;
};

/// Finds and reads a mesh. If that fails, the result is empty and `faults` says why. Unless the mesh is to be `worn`, a
/// warning says that any skin is ignored.
[[nodiscard]] slmesh::Asset load_mesh(const AssetSource& source, const std::string& id, Findings& faults,
                                      Findings& warnings, bool worn = false);

/// A surface scaled, turned and moved by the pose, whose scale must be positive.
[[nodiscard]] Surface placed_surface(Surface surface, const Pose& pose);

/// These give a face scaled, turned and moved by the pose, whose scale must be positive.
[[nodiscard]] Surface placed_face(const slmesh::Face& face, const Pose& pose);
[[nodiscard]] Surface placed_face(const PrimFace& face, const Pose& pose);

/// A face of a worn mesh, where its skin's bind shape puts it.
[[nodiscard]] Surface bound_face(const slmesh::Face& face, const rig::WornMesh& mesh);

/// Whether a look's numbers are sound enough to leave UVs and colours finite.
[[nodiscard]] bool is_drawable(const LegacyLook& look);

/// Makes each material and image once, when a face first needs it. An asset's faults are warnings.
class FaceMaterials {
public:
    FaceMaterials(const AssetSource& source, Findings& warnings) : source_(source), warnings_(warnings) {}

    /// Sets the surface's material, and the UVs that go with it. `normal_map` is the id of a legacy material's texture,
    /// which is placed as the face's own texture is.
    void apply_look(Surface& surface, const FaceLook& look, const std::string& normal_map = {});

    [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }
    /// The images' bytes belong to this object.
    [[nodiscard]] const std::vector<Image>& images() const { return images_; }

private:
    struct Texture {
        Index image = no_index;
        bool has_alpha = false;
    };

    Texture texture(const std::string& id);
    Index add_material(Material material);
    /// The index of a PBR material, or `no_index` if it is missing or damaged.
    Index pbr_material(const std::string& id);
    Index legacy_material(const LegacyLook& look, const std::string& normal_map);

    const AssetSource& source_;
    Findings& warnings_;
    std::vector<Material> materials_;
    std::vector<Image> images_;
    std::deque<Bytes> pngs_;
    std::map<std::string, Texture> textures_;
    std::map<std::string, Index> material_numbers_;
};

}  // namespace meshsmith
