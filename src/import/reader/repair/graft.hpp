#pragma once

#include "import/reader/repair/asset.hpp"

namespace meshsmith::import::repairs {

/// Copies meshes from one glTF into another, with all that they refer to, each item once. The source must have passed
/// the gate's reader. It must outlive the target, which borrows its bytes. The caller refreshes the target.
class Graft {
public:
    /// The target's materials take the place of the source's: by name, or the only one for all.
    Graft(const Asset& source, Asset& target, std::map<std::string, std::size_t> target_materials);

    /// Returns the copy's index. It has no name, since a name could give it a role.
    std::size_t copy_mesh(std::size_t mesh, bool with_materials);

    /// Returns the copy's index, or nothing unless the target has a node with the name of each joint.
    std::optional<std::size_t> copy_skin(std::size_t skin);

private:
    /// Copies an item of a top-level list, such as "accessors", and returns the copy's index.
    std::size_t copy_item(std::string_view list, std::size_t index);
    void copy_references(std::string_view list, JsonView item, Json& copy);
    /// Copies what a reference means, and points it at the copy. A stray reference is left for the gate to refuse.
    void follow(std::string_view list, JsonView reference, Json& edited);
    void share_material(JsonView primitive, Json& edited);
    const std::vector<JsonView>& items(std::string_view list);

    const Asset& source_;
    Asset& target_;
    std::map<std::string, std::size_t> target_materials_;
    std::map<std::string_view, std::size_t> target_nodes_;
    std::map<std::string_view, std::vector<JsonView>> items_;
    std::map<std::pair<std::string_view, std::size_t>, std::size_t> copies_;
};

}  // namespace meshsmith::import::repairs
