#pragma once

#include "mesh/formats/gltf/scene.hpp"
#include "mesh/formats/gltf/vertex_colours.hpp"

namespace meshsmith::gltf {

/// Gathers placed surfaces into a model, one for each material of each level of each object.
class ModelBuilder {
public:
    explicit ModelBuilder(const Document& document) : document_(document) {}

    /// Call `note_colours` for every drawn primitive, and then `settle_colours`, before adding any surface.
    void note_colours(Index source_material, const VertexColours& colours);
    void settle_colours();

    void add(const Placement& placement, Index source_material, Surface surface, const VertexColours& colours);

    [[nodiscard]] Model finish(const ReferenceBox& box, Findings& warnings);

private:
    /// The first of the materials that share a face, and the tint that vertex colours give it.
    using Look = std::pair<Index, Tint>;

    [[nodiscard]] Index first_on_face(Index source_material) const;
    [[nodiscard]] Material material_of(Index first) const;
    void report_changes(Findings& warnings) const;

    const Document& document_;
    std::map<Index, Palette> palettes_;
    std::map<Index, std::set<Index>> sources_;
    std::map<Look, Index> numbers_;
    std::map<std::pair<Index, unsigned long>, PerLevel<std::map<Look, Surface>>> surfaces_;  ///< By object and levels.
};

}  // namespace meshsmith::gltf
