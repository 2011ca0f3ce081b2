#include "import/reader/formats/fbx_objects.hpp"

#include <algorithm>
#include <cmath>

namespace meshsmith::import {
namespace {

using namespace std::string_view_literals;

/// Version 7 identifies an object by a number, and version 6 by its type and name.
using FbxId = std::variant<std::int64_t, std::string_view>;

FbxId id_in(const FbxRecord& record, std::size_t place) {
    const auto* number = place < record.values.size() ? std::get_if<std::int64_t>(&record.values[place]) : nullptr;
    return number != nullptr ? FbxId(*number) : FbxId(record.text(place));
}

/// The binary encoding puts the type after the name, and the text encoding before it.
std::string_view without_type(std::string_view name) {
    if (const std::size_t end = name.find("\0\1"sv); end != std::string_view::npos) return name.substr(0, end);
    return name.contains("::") ? name.substr(name.find("::") + 2) : name;
}

}  // namespace

FbxProperties::FbxProperties(const FbxRecord& owner, const FbxProperties* defaults) : defaults_(defaults) {
    for (const std::string_view list : {"Properties70", "Properties60"})
        for (const FbxRecord& property : owner[list].children) records_[property.text()] = &property;
}

std::pair<const FbxRecord*, std::size_t> FbxProperties::find(std::string_view name) const {
    // The value follows the name, the type, in version 7 a label, and the flags.
    if (const auto found = records_.find(name); found != records_.end())
        return {found->second, found->second->name == "P" ? 4 : 3};
    return defaults_ != nullptr ? defaults_->find(name) : std::pair<const FbxRecord*, std::size_t>();
}

std::optional<double> FbxProperties::number(std::string_view name, std::size_t component) const {
    const auto [record, first] = find(name);
    const std::optional<double> value = record != nullptr ? record->number(first + component) : std::nullopt;
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<DVec3> FbxProperties::vector(std::string_view name) const {
    const std::array parts{number(name, 0), number(name, 1), number(name, 2)};
    return parts[0] && parts[1] && parts[2] ? std::optional(DVec3(*parts[0], *parts[1], *parts[2])) : std::nullopt;
}

std::string_view FbxProperties::text(std::string_view name) const {
    const auto [record, first] = find(name);
    return record != nullptr ? record->text(first) : "";
}

std::vector<const FbxObject*> FbxObject::children(std::string_view of_type, std::string_view of_kind) const {
    std::vector<const FbxObject*> found;
    for (const auto& [object, property] : sources)
        if (property.empty() && object->type == of_type && (of_kind.empty() || object->kind == of_kind))
            found.push_back(object);
    return found;
}

FbxObjects::FbxObjects(const FbxRecord& file) {
    for (const FbxRecord& definition : file["Definitions"].children)
        defaults_.try_emplace(definition.text(), definition["PropertyTemplate"]);
    FbxObject& scene = objects_.emplace_back(&file);
    std::map<FbxId, FbxObject*> by_id{{0, &scene}, {"Model::Scene"sv, &scene}, {"Scene\0\1Model"sv, &scene}};
    for (const FbxRecord& record : file["Objects"].children) {
        const std::size_t name = record.number(0) ? 1 : 0;
        const auto defaults = defaults_.find(record.name);
        FbxObject& object =
            objects_.emplace_back(&record, record.name, without_type(record.text(name)), record.text(name + 1),
                                  FbxProperties(record, defaults == defaults_.end() ? nullptr : &defaults->second));
        by_id.try_emplace(id_in(record, 0), &object);
    }
    for (const FbxRecord& link : file["Connections"].children) {
        const auto source = by_id.find(id_in(link, 1));
        const auto target = by_id.find(id_in(link, 2));
        if (link.text().starts_with('O') && source != by_id.end() && target != by_id.end())
            target->second->sources.push_back({source->second, link.text() == "OP" ? link.text(3) : ""});
    }
}

std::optional<glm::dmat4> fbx_matrix(const FbxRecord& record) {
    const std::vector<double> numbers = record.numbers();
    if (numbers.size() != 16) return std::nullopt;
    glm::dmat4 matrix(1);
    for (int column = 0; column < 4; ++column)
        for (int row = 0; row < 3; ++row) matrix[column][row] = numbers[4 * column + row];
    return matrix;
}

}  // namespace meshsmith::import
