#pragma once

#include <map>
#include <set>

#include "mesh/model/surface.hpp"

/// A viewer has no vertex colours, but it can tint a face. Triangles of one flat colour are
/// therefore drawn faithfully by a tinted copy of their material.
namespace meshsmith::gltf {

/// A colour rounded so that those which look alike are equal.
using Tint = std::array<std::uint16_t, 4>;

[[nodiscard]] Tint tint_of(const Vec4& colour);
[[nodiscard]] Vec4 colour_of(const Tint& tint);

/// Stands in place of a tint for a triangle that blends colours, or is joined to one that does.
inline constexpr Tint blended{0xffff, 0xffff, 0xffff, 0xffff};

struct MeanColour {
    glm::dvec4 weighted_sum{0};
    double weight = 0;

    void add(const MeanColour& more) {
        weighted_sum += more.weighted_sum;
        weight += more.weight;
    }
};

struct VertexColours {
    std::vector<Tint> tints;  ///< One for each triangle, or none if there are no colours.
    MeanColour all;
    MeanColour gradients;  ///< The mean of the triangles that are `blended`.
};

[[nodiscard]] VertexColours summarise_colours(const Surface& surface, const std::vector<Vec4>& colours);

/// The vertex colours of all the primitives that share a material.
class Palette {
public:
    void add(const VertexColours& colours);

    /// The number of faces that the palette's flat colours would need.
    [[nodiscard]] std::size_t size() const { return tints_.size(); }

    /// Makes every primitive take the mean colour.
    void give_up() { too_many_ = true; }

    [[nodiscard]] bool is_faithful() const { return !too_many_ && gradients_.weight == 0; }

    /// A primitive's triangles, by tint. What cannot be kept takes the mean of its kind.
    [[nodiscard]] std::map<Tint, Surface> split(Surface surface, const VertexColours& colours) const;

private:
    std::set<Tint> tints_;
    MeanColour all_;
    MeanColour gradients_;
    bool too_many_ = false;
};

}  // namespace meshsmith::gltf
