#pragma once

#include <map>

#include "mesh/formats/slmesh/asset.hpp"
#include "mesh/model/model.hpp"
#include "mesh/rig/bind.hpp"
#include "meshsmith/finding.hpp"

/// From a model's skin on Bento to the `skin` blocks of Second Life meshes, and back.
namespace meshsmith::rig {

/// A block for each part of a model, which starts with the joints that the part `needs`, in that order.
/// The skin's other overridden joints follow, up to `most_joints`. Any that fit nowhere are warned of.
[[nodiscard]] std::vector<slmesh::SkinBlock> skin_blocks(const Model& model, std::vector<std::vector<Index>> needs,
                                                         Proportions proportions, std::size_t most_joints,
                                                         Findings& warnings);

/// Whether a mesh has a skin that a viewer can draw.
[[nodiscard]] bool is_rigged(const slmesh::Asset& asset);

/// Warns of a skin that cannot be used, or else of what a viewer does with its oddities.
void report_skin(const slmesh::Asset& asset, Findings& warnings);

/// The joints whose positions a skin changes, in the table's order.
[[nodiscard]] std::vector<std::string> overridden_joints(const slmesh::SkinBlock& block);

/// A rigged mesh on a `SharedSkeleton`.
struct WornMesh {
    ReferenceBox box;           ///< The mesh's unit box, as the scale and translation of its bind shape place it.
    std::vector<Index> joints;  ///< For each joint in the mesh's list that a vertex uses, the shared skeleton's joint.
};

/// Unpacks a face of a worn mesh's highest level, relative to the centre of its box. The material is not set.
[[nodiscard]] Surface worn_face(const slmesh::Face& face, const WornMesh& mesh);

/// The one skeleton that some rigged meshes share when they are worn together. If they bind a joint with several
/// different matrices, each further matrix gets a child of that joint, listed after Bento's own joints.
class SharedSkeleton {
public:
    /// If several skins override the same joint, the last wins.
    explicit SharedSkeleton(std::span<const slmesh::SkinBlock* const> blocks);

    /// Binds a mesh, which must be rigged, to the skeleton.
    WornMesh add_mesh(const slmesh::Asset& asset);

    [[nodiscard]] const Skin& skin() const { return skin_; }

private:
    Index bind(Index joint, const DMat4& inverse_bind);

    Skin skin_;
    std::map<Index, std::map<std::array<float, 16>, Index>> bindings_;  ///< By Bento's joint, then by matrix.
};

}  // namespace meshsmith::rig
