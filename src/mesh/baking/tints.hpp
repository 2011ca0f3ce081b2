#pragma once

#include <set>

#include "mesh/model/model.hpp"

/// A viewer has no vertex colours, but it can tint a face. Triangles of one flat colour are
/// therefore drawn faithfully by a tinted copy of their material.
namespace meshsmith::baking {

/// A linear colour on a scale whose steps are spaced about as the eye spaces them.
[[nodiscard]] inline Vec4 perceived(const Vec4& colour) {
    return glm::sqrt(glm::clamp(colour, 0.0F, 1.0F));
}

[[nodiscard]] inline float perceived_difference(const Vec4& one, const Vec4& other) {
    return largest(glm::abs(perceived(one) - perceived(other)));
}

inline constexpr float unseen_difference = 4.0F / 255;

/// A colour rounded so that those which look alike are equal.
using Tint = std::array<std::uint16_t, 4>;

[[nodiscard]] Tint tint_of(const Vec4& colour);
[[nodiscard]] Vec4 colour_of(const Tint& tint);

/// The vertex colours of all the surfaces that share a material. Each surface must have some.
struct Colouring {
    std::set<Tint> flat_tints;  ///< It is cut short well past the most that could be faces or a palette.
    bool blends = false;
    bool is_even = true;  ///< Nobody could tell any of the colours from their mean.
    Vec4 mean{1};
    Vec4 blended_mean{1};  ///< The mean of the triangles that are not flat.

    /// How many faces would show the flat colours, and the mean of the others.
    [[nodiscard]] std::size_t faces() const { return is_even ? 1 : flat_tints.size() + (blends ? 1 : 0); }
};

[[nodiscard]] Colouring colouring_of(const SurfaceRefs& surfaces);

/// Replaces all vertex colours with tinted copies of their materials. Each material has a colouring. Those for which
/// `keeps_flat_tints` is not set take their mean colour.
void tint_materials(Model& model, std::span<const Colouring> colourings, const std::vector<bool>& keeps_flat_tints);

}  // namespace meshsmith::baking
