#pragma once

#include "mesh/render/frame.hpp"

namespace meshsmith::render {

/// What one view sees of a model at each of its samples.
struct Sighting {
    View view;
    std::vector<float> depths;
    std::vector<Shading> shadings;

    [[nodiscard]] bool covers(std::size_t sample) const { return depths[sample] > background; }

    /// The point of the model that a covered sample shows.
    [[nodiscard]] Vec3 point_at(std::size_t sample) const {
        return view.unproject(Vec3(sample % view.width, sample / view.width, depths[sample]));
    }
};

/// A model as it is seen from many directions, which is what far levels are fitted to and baked from.
/// It has other directions than a `Comparison`, so a level is never judged by the views that it was made from.
struct Survey {
    Vec3 extent{1};
    std::vector<Sighting> sightings;
    float metallic = 0;  ///< This and the roughness are means over all that is seen.
    float roughness = 1;
    bool glows = false;

    [[nodiscard]] float radius() const { return glm::length(extent) / 2; }
};

/// The model lies in a box of `extent` round the origin.
[[nodiscard]] Survey survey_of(const Scene& model, const Vec3& extent);

}  // namespace meshsmith::render
