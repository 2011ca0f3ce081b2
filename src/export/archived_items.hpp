#pragma once

#include <map>

#include "export/write_archive.hpp"
#include "mesh/formats/opensim/object_writer.hpp"

namespace meshsmith::archive {

/// What an inventory holds under one name: a linkset, or several that stand together.
struct ArchivedItem {
    std::string name;
    std::vector<opensim::MeshObject> linksets;
};

struct ArchivedItems {
    std::vector<ArchivedItem> items;
    std::map<std::string, std::string> legacy_materials;  ///< The XML of each that a face names, by its id.
};

/// One item for each model, except that a model made of an inventory's items gives those again.
[[nodiscard]] ArchivedItems items_of(std::span<const ArchivedModel> models);

}  // namespace meshsmith::archive
