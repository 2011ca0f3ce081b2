#pragma once

#include <memory>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>

#include "base/json_view.hpp"
#include "mesh/formats/gltf/accessor.hpp"
#include "mesh/model/material.hpp"
#include "mesh/model/picture.hpp"
#include "meshsmith/finding.hpp"

/// glTF 2.0. In a `Document` every index is in range or `no_index`, and every view is inside the file.
namespace meshsmith::gltf {

/// A primitive's `mode`, with glTF's own numbers.
enum class Mode { points = 0, lines = 1, line_loop = 2, line_strip = 3, triangles = 4, strip = 5, fan = 6 };

[[nodiscard]] inline bool draws_triangles(Mode mode) {
    return mode == Mode::triangles || mode == Mode::strip || mode == Mode::fan;
}

/// The accessors of one morph target's displacements. One that is absent or does not fit its primitive is `no_index`.
struct MorphTarget {
    Index positions = no_index;
    Index normals = no_index;
};

struct MorphWeight {
    Index target = 0;
    float weight = 0;
};

/// Only the weights that are not zero, in the order of their targets.
using MorphWeights = std::vector<MorphWeight>;

struct Primitive {
    /// The primitive's accessors are all readable, of the right types and of one length.
    bool readable = false;
    Mode mode = Mode::triangles;
    Index positions = no_index;
    Index normals = no_index;
    Index uvs = no_index;         ///< The UV set of the map that matters most to the primitive's material.
    Index second_uvs = no_index;  ///< The set of the next map that uses another.
    Index colours = no_index;
    Index indices = no_index;
    Index material = no_index;
    std::uint64_t triangles = 0;  ///< The number that the accessors' counts claim.
    bool has_other_uv_sets = false;
    bool has_other_colour_sets = false;
    std::vector<MorphTarget> targets;
    std::vector<std::pair<Index, Index>> skinning;  ///< Each JOINTS_n with its WEIGHTS_n.
};

struct Mesh {
    std::string name;
    std::vector<Primitive> primitives;
    std::uint64_t triangles = 0;  ///< The sum over the primitives, which saturates rather than overflows.
    MorphWeights weights;
};

struct Node {
    std::string name;
    glm::dmat4 transform{1};
    Index mesh = no_index;
    Index skin = no_index;
    std::vector<Index> children;
    std::vector<Index> lower_levels;      ///< The nodes that MSFT_lod names.
    std::optional<MorphWeights> weights;  ///< These replace the mesh's.
    bool hidden = false;                  ///< KHR_node_visibility hides the node and all that is under it.
    bool turns = false;                   ///< An animation changes its rotation.
    bool slides = false;                  ///< An animation changes its translation or scale.
};

struct SkinEntry {
    std::string name;
    std::vector<Index> joints;  ///< The joints' nodes. There are none if the skin has been refused.
    Index inverse_binds = no_index;
    /// A skin that meshsmith wrote has this in its extras if it overrides any of the wearer's joints.
    std::optional<double> pelvis_offset;
    bool locks_scale = true;
};

struct MaterialEntry {
    Material material;
    Index first_equal = no_index;    ///< The first material that differs from this one in name alone.
    Index first_on_face = no_index;  ///< The first material that this one shares a face with.
    bool has_lower_levels = false;
};

struct ExtensionUse {
    std::string name;
    std::string pointer;
};

struct Document {
    std::string generator;
    std::vector<ExtensionUse> extensions;  ///< Each extension that is declared or merely used, once.
    std::vector<Accessor> accessors;
    std::vector<Image> images;  ///< Their sizes are not set. A missing one has an empty `file`, and has been reported.
    std::vector<MaterialEntry> materials;
    std::vector<Mesh> meshes;
    std::vector<Node> nodes;
    std::vector<SkinEntry> skins;
    std::vector<std::pair<std::string, Index>> humanoid;  ///< VRM's names for nodes.
    std::vector<std::vector<Index>> scenes;
    Index scene = no_index;  ///< The default scene, or else the first.
    std::size_t animations = 0;
    std::vector<std::shared_ptr<const Bytes>> decoded_uris;  ///< What views into `data:` URIs point at.
};

struct JsonLimits {
    std::uint64_t bytes = 0;
    std::uint64_t depth = 0;
    std::uint64_t list_length = 0;  ///< The most nodes, meshes, accessors or items of any other top-level list.
};

/// Reads a GLB's structure, adding every fault to `verdict`. The document points into `file`. There is none if the file
/// is too broken to look into.
[[nodiscard]] std::optional<Document> read_document(ByteView file, const JsonLimits& limits, Verdict& verdict);

[[nodiscard]] std::string place_of_node(const Document& document, Index node);
[[nodiscard]] std::string place_of_primitive(const Document& document, Index mesh, std::size_t primitive);

}  // namespace meshsmith::gltf
