#pragma once

#include <map>
#include <set>

#include "mesh/formats/gltf/scene.hpp"
#include "mesh/model/model.hpp"

namespace meshsmith::gltf {

/// Gathers placed surfaces into a model, one for each material of each level of each object.
class ModelBuilder {
public:
    explicit ModelBuilder(const Document& document) : document_(document) {}

    void add(const Placement& placement, Index source_material, Surface surface);

    [[nodiscard]] Model finish(const ReferenceBox& box);

private:
    const Document& document_;
    // A face is known by the first of the source's materials that share it.
    std::map<Index, std::set<Index>> sources_;
    std::map<std::pair<Index, unsigned long>, PerLevel<std::map<Index, Surface>>> surfaces_;  ///< By object and levels.
};

}  // namespace meshsmith::gltf
