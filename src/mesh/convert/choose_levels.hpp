#pragma once

#include "mesh/convert/levels.hpp"
#include "mesh/convert/part_collision.hpp"

/// The choice of every part's levels of detail, which together set the model's land impact.
namespace meshsmith {

/// The work on one mesh's levels that does not depend on the other parts, nor on the budget.
struct ProposedLevels {
    AuthoredLevels authored;
    LevelSources sources;
    GeneratedLevels generated;
};

/// The mesh must outlive the result.
[[nodiscard]] ProposedLevels propose_levels(const parts::Mesh& mesh, const Options& options);

struct MeshLevels {
    FaceLayout layout;
    EncodedLevels levels;
};

struct ChosenLevels {
    std::vector<MeshLevels> meshes;
    LandImpact impact;
    Findings warnings;
};

[[nodiscard]] ChosenLevels choose_levels(const parts::Division& division, std::span<const ProposedLevels> proposed,
                                         const PartsCollision& collision, const Options& options);

}  // namespace meshsmith
