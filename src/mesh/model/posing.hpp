#pragma once

#include "mesh/model/model.hpp"

namespace meshsmith {

/// Moves each vertex by the weighted sum of its joints' `moves`, and turns its normal likewise.
/// A vertex without influences stays where it is. Triangles that the moves mirror are wound the other way.
[[nodiscard]] Surface skinned(Surface surface, std::span<const DMat4> moves);

/// Skins every surface of a model, with `moves` in the model's space. The model's box is left as it is.
void pose(Model& model, std::span<const DMat4> moves);

/// For each joint, the transform from the bind pose to the rest pose, in the model's space.
[[nodiscard]] std::vector<DMat4> moves_to_rest(const Skin& skin);

/// The model in its rest pose, without its skin, in the same box.
[[nodiscard]] Model at_rest(Model model);

/// The bounds of the surfaces and proxies, in the model's space.
[[nodiscard]] DBox bounds_of(const Model& model);

/// Makes `bounds` the model's box. Nothing moves in the model's space.
void set_box(Model& model, const DBox& bounds);

/// For each joint, the sum of its weights over the vertices of every level.
[[nodiscard]] std::vector<double> joint_weights(const Model& model);

template <typename AnyModel, typename Visit>
void for_each_surface(AnyModel& model, const Visit& visit) {
    for (auto& group : model.groups)
        for (auto& level : group.levels)
            for (auto& surface : level) visit(surface);
}

}  // namespace meshsmith
