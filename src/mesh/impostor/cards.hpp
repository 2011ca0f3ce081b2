#pragma once

#include "mesh/impostor/impostor.hpp"
#include "mesh/model/nearest.hpp"

namespace meshsmith::impostor {

/// Chooses flat cards that pass near all that is seen of a model, and face the cameras that see it.
/// After Décoret, Durand, Sillion and Dorsey, "Billboard Clouds for Extreme Model Simplification" (2003).
class CardCloud {
public:
    /// The survey must outlive the cloud.
    explicit CardCloud(const render::Survey& survey);

    /// At most `count` cards.
    [[nodiscard]] Impostor cards(std::size_t count);

    /// Lengths are in the model's radii.
    struct Plane {
        Vec3 normal{0, 0, 1};
        float offset = 0;
    };

    /// Four points of the model, with the directions that they are seen from.
    struct Sights {
        LaneVectors points;
        LaneVectors toward;
    };

private:
    struct Offer {
        Plane plane;
        float gain = 0;  ///< What the plane added when it was last tried, which can only have fallen since.
    };

    void add_plane();

    const render::Survey& survey_;
    std::vector<Sights> sights_;  ///< In no order, so that any number from the start are a fair sample.
    std::vector<Offer> offers_;   ///< A heap.
    std::vector<Plane> planes_;   ///< The most useful first.
    std::vector<Lanes> served_;   ///< How well the best of `planes_` shows each of the sights that choose them.
};

}  // namespace meshsmith::impostor
