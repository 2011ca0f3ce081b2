#include "import/reader/formats/dae_document.hpp"

#include <algorithm>

#include "import/reader/formats/words.hpp"
#include "import/reader/sources/path_names.hpp"

namespace meshsmith::import {

DaeIndex::DaeIndex(pugi::xml_node root) {
    root.find_node([&](pugi::xml_node element) {
        if (const pugi::xml_attribute id = element.attribute("id"))
            by_id_.try_emplace({element.name(), id.value()}, element);
        if (const pugi::xml_attribute name = element.attribute("name"))
            by_name_.try_emplace({element.name(), name.value()}, element);
        return false;
    });
}

pugi::xml_node DaeIndex::find(std::string_view type, std::string_view url) const {
    url = trimmed(url);
    if (url.starts_with('#')) url.remove_prefix(1);
    if (const auto exact = by_id_.find({type, url}); exact != by_id_.end()) return exact->second;
    for (const auto* index : {&by_id_, &by_name_})
        for (const std::string& spelling : candidate_paths(url))
            if (const auto found = index->find({type, spelling}); found != index->end()) return found->second;
    return {};
}

glm::dvec3 DaeSource::at(std::size_t item) const {
    glm::dvec3 values(0);
    for (std::size_t i = 0; i < std::min<std::size_t>(stride, 3); ++i)
        values[static_cast<int>(i)] = numbers[item * stride + i];
    return values;
}

pugi::xml_node source_of(pugi::xml_node input, pugi::xml_node owner, const DaeIndex& index) {
    const char* url = input.attribute("source").value();
    const pugi::xml_node found = index.find("source", url);
    if (found.parent() == owner || *url != '#') return found;
    const pugi::xml_node own = owner.find_child_by_attribute("source", "id", url + 1);
    return own.empty() ? found : own;
}

DaeSource read_source(pugi::xml_node source, std::size_t usual_stride) {
    const pugi::xml_node accessor = source.child("technique_common").child("accessor");
    DaeSource read{.numbers = numbers_of(source.child_value("float_array")),
                   .stride = std::max<std::size_t>(accessor.attribute("stride").as_ullong(usual_stride), 1)};
    const std::size_t offset = std::min<std::size_t>(accessor.attribute("offset").as_ullong(), read.numbers.size());
    read.numbers.erase(read.numbers.begin(), read.numbers.begin() + static_cast<std::ptrdiff_t>(offset));
    return read;
}

glm::dmat4 dae_matrix(std::span<const double> numbers) {
    glm::dmat4 matrix(1);
    if (numbers.size() == 16)
        for (int i = 0; i < 12; ++i) matrix[i % 4][i / 4] = numbers[i];
    return matrix;
}

pugi::xml_node find_extra(pugi::xml_node owner, std::string_view name) {
    for (const pugi::xml_node extra : owner.children("extra"))
        if (const pugi::xml_node found = extra.find_node([&](pugi::xml_node node) { return node.name() == name; }))
            return found;
    return {};
}

std::string name_of(pugi::xml_node element) {
    const std::string name = element.attribute("name").value();
    return name.empty() ? element.attribute("sid").as_string(element.attribute("id").value()) : name;
}

}  // namespace meshsmith::import
