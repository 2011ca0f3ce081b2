#pragma once

#include <map>
#include <span>
#include <string>

#include <glm/mat4x4.hpp>
#include <pugixml.hpp>

namespace meshsmith::import {

/// Finds the elements of a COLLADA document by the references that others hold to them.
class DaeIndex {
public:
    /// The document must outlive this.
    explicit DaeIndex(pugi::xml_node root);

    /// The element of this type that a URL such as "#wheel" names. Exporters reuse an id for elements of different
    /// types, leave out the "#", and sometimes refer to a name instead. The result is empty if there is none.
    [[nodiscard]] pugi::xml_node find(std::string_view type, std::string_view url) const;

private:
    using Key = std::pair<std::string_view, std::string_view>;
    std::map<Key, pugi::xml_node> by_id_;
    std::map<Key, pugi::xml_node> by_name_;
};

/// The numbers of a `source`, which are read as items of several.
struct DaeSource {
    std::vector<double> numbers;
    std::size_t stride = 1;

    [[nodiscard]] std::size_t size() const { return numbers.size() / stride; }
    /// The first three numbers of an item, with zero for any that it lacks.
    [[nodiscard]] glm::dvec3 at(std::size_t item) const;
};

/// The `source` that an `input` names. Ids may repeat between meshes, so it is sought first among `owner`'s children.
[[nodiscard]] pugi::xml_node source_of(pugi::xml_node input, pugi::xml_node owner, const DaeIndex& index);

/// `usual_stride` is for a source that does not give its own.
[[nodiscard]] DaeSource read_source(pugi::xml_node source, std::size_t usual_stride);

/// Sixteen numbers, by rows. Any other count gives the identity.
[[nodiscard]] glm::dmat4 dae_matrix(std::span<const double> numbers);

/// The first element of this name in any `extra` of `owner`, where exporters keep what the format lacks.
[[nodiscard]] pugi::xml_node find_extra(pugi::xml_node owner, std::string_view name);

/// An element's name, or else its id.
[[nodiscard]] std::string name_of(pugi::xml_node element);

}  // namespace meshsmith::import
