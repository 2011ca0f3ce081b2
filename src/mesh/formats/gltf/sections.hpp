#pragma once

#include <set>

#include "mesh/formats/gltf/document.hpp"
#include "mesh/formats/gltf/fields.hpp"

/// The parts of `read_document` that have files of their own.
namespace meshsmith::gltf {

[[nodiscard]] std::vector<ExtensionUse> find_extensions(const Fields& root);

/// The accessors and views that only animations use. Nothing converts those, so their faults refuse nothing.
struct AnimationData {
    std::set<std::uint64_t> accessors;
    std::set<std::uint64_t> views;
    Findings faults;
};

[[nodiscard]] AnimationData find_animation_data(JsonView root);
void report_animation_flaws(JsonView root, AnimationData data, Findings& warnings);

/// Sets `turns` and `slides` on the nodes that an animation moves.
void mark_animated_nodes(JsonView root, Document& document);

/// Resolves buffers and views, and fills in `accessors` and `images`.
void read_binary_data(const Fields& root, ByteView file, ByteView binary_chunk, AnimationData& animations,
                      Document& document);

/// The most JOINTS_n and WEIGHTS_n pairs that a primitive may have.
inline constexpr std::size_t max_influence_sets = 8;

// These two refuse nothing: a target or a weight that cannot be read has no effect.
[[nodiscard]] std::vector<MorphTarget> read_morph_targets(std::span<const JsonView> targets,
                                                          std::span<const Accessor> accessors, std::size_t vertices);
/// The `weights` of a mesh or a node, if it has any.
[[nodiscard]] std::optional<MorphWeights> read_morph_weights(JsonView owner);

// These three refuse nothing: a fault matters only in a skin that the scene uses.
[[nodiscard]] std::vector<std::pair<Index, Index>> read_skinning(JsonView attributes, std::size_t accessors);
[[nodiscard]] SkinEntry read_skin(JsonView skin, std::span<const Accessor> accessors, std::size_t nodes);
[[nodiscard]] std::vector<std::pair<std::string, Index>> read_humanoid(JsonView root, std::size_t nodes);

}  // namespace meshsmith::gltf
