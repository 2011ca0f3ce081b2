#pragma once

#include "mesh/render/frame.hpp"

namespace meshsmith::render {

/// Pictures of a model from all round, each under another light, for comparing simpler versions with.
class Comparison {
public:
    /// The model lies in a box of `extent` round the origin, whose radius is drawn `pixels` long.
    Comparison(const Scene& model, const Vec3& extent, float pixels, std::size_t views);

    /// The share of the pixels that either covers which differ by over an eighth of full scale, against a dark
    /// background or a light one.
    [[nodiscard]] double changed(const Scene& other) const;

private:
    /// Colour that is premultiplied by coverage, and the coverage.
    using Pixels = std::vector<glm::vec<4, std::uint8_t>>;

    [[nodiscard]] Pixels picture_of(const Scene& scene, std::size_t view) const;

    float samples_a_pixel_;
    int block_;  ///< So many samples each way are averaged.
    std::vector<View> views_;
    std::vector<Pixels> pictures_;
};

}  // namespace meshsmith::render
