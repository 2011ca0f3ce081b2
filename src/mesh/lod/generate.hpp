#pragma once

#include <memory>
#include <optional>

#include "mesh/lod/distance.hpp"
#include "mesh/model/model.hpp"

/// Levels of detail chosen by visible error. docs/creators/levels-of-detail.md describes the method.
namespace meshsmith::lod {

/// The model's radius in pixels where each level first shows: 1080 lines, a 60 degree view, and an
/// LOD factor of 1.25, which is below every one of the viewer's presets.
inline constexpr PerLevel<double> radius_in_pixels{0, 164, 41, 20.5};

/// Surfaces prepared so that they can be simplified any number of times.
struct Source;

/// `finest_pixels` is the least tolerance that will be asked for. The borders through the vertices at `pinned` keep
/// their exact course. The surfaces and the model must outlive the result.
[[nodiscard]] std::shared_ptr<Source> prepare(const SurfaceRefs& surfaces, const Model& model,
                                              std::span<const Vec3> pinned, double finest_pixels);

struct Generated {
    Surfaces surfaces;
    double error = 0;  ///< Measured by `distance_between`, in model radii.
};

/// The cheapest surfaces found within `pixels` for each wanted level; nothing for a level where
/// only the source itself is close enough.
[[nodiscard]] PerLevel<std::optional<Generated>> generate(Source& source, LevelSet wanted, double pixels);

/// One of a series of ever simpler surfaces.
struct Simplified {
    Surfaces surfaces;
    float tolerance = 0;  ///< In model radii.
};

/// Simplifies step by step, from the source's finest tolerance until little is left. Nothing is measured.
[[nodiscard]] std::vector<Simplified> simplify_in_steps(Source& source);

/// How far surfaces stray from the source, by `distance_between`.
[[nodiscard]] double error_of(const Source& source, const SurfaceRefs& surfaces);

}  // namespace meshsmith::lod
