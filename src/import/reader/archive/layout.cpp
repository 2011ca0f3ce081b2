#include "import/reader/archive/layout.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::archive {
namespace {

std::unexpected<Verdict> not_found(std::span<const opensim::Object> objects, const std::string& name) {
    std::vector<std::string> names;
    names.reserve(objects.size());
    for (const opensim::Object& object : objects) names.push_back(in_quotes(object.name));
    return refused({.code = Code::object_not_found,
                    .message = concat("No object has the name, id or number ", in_quotes(name), ". The archive has ",
                                      counted(objects.size(), "object"), ": ", listed(names), "."),
                    .found = valid_utf8(name),
                    .remedy = "Give --object one of those that `meshsmith inspect` lists."});
}

/// A number or id comes before a name, so that every object can be picked alone.
std::vector<std::size_t> matches(std::span<const opensim::Object> objects, const std::string& name) {
    const std::string wanted = lower_case(name);
    std::vector<std::size_t> by_id;
    std::vector<std::size_t> by_name;
    for (std::size_t index = 0; index < objects.size() && !wanted.empty(); ++index) {
        if (wanted == std::to_string(index + 1) || wanted == objects[index].id) by_id.push_back(index);
        if (wanted == lower_case(objects[index].name)) by_name.push_back(index);
    }
    return by_id.empty() ? by_name : by_id;
}

void shift(opensim::Object& object, const DVec3& by) {
    for (opensim::Part& part : object.parts) part.pose.position += by;
}

}  // namespace

Result<std::vector<ChosenObject>> choose(std::vector<opensim::Object> objects, std::span<const std::string> names) {
    if (objects.empty())
        return refused({.code = Code::object_not_found,
                        .message = "The archive holds no object that can be read.",
                        .remedy = "Save a region or a folder that has objects in it."});
    std::vector<bool> is_chosen(objects.size(), names.empty());
    for (const std::string& name : names) {
        const std::vector<std::size_t> found = matches(objects, name);
        if (found.empty()) return not_found(objects, name);
        for (const std::size_t index : found) is_chosen[index] = true;
    }
    std::vector<ChosenObject> chosen;
    for (std::size_t index = 0; index < objects.size(); ++index)
        if (is_chosen[index]) chosen.push_back({.number = index + 1, .object = std::move(objects[index])});
    return chosen;
}

bool is_drawn(const opensim::Part& part) {
    return !part.is_plant;
}

bool is_mesh(const opensim::Part& part) {
    return (part.extra.sculpt.type & 7) == slprim::mesh_sculpt_type;
}

DBox box_of(const opensim::Object& object) {
    DBox box;
    for (const opensim::Part& part : object.parts)
        if (is_drawn(part)) box.add(opensim::box_round(part.pose));
    if (box.empty()) box.add(object.parts.front().pose.position);
    return box;
}

void set_side_by_side(std::span<ChosenObject> objects) {
    double gap = 0;
    for (const ChosenObject& chosen : objects) gap = std::max(gap, largest(box_of(chosen.object).extent()) / 4);
    gap = std::min(gap, 1.0);
    double edge = 0;
    for (ChosenObject& chosen : objects) {
        const DBox box = box_of(chosen.object);
        shift(chosen.object, {-box.center().x, edge - box.low.y, -box.low.z});
        edge += box.extent().y + gap;
    }
}

DVec3 recentre(std::span<ChosenObject> objects) {
    DBox box;
    for (const ChosenObject& chosen : objects)
        if (std::ranges::any_of(chosen.object.parts, is_drawn)) box.add(box_of(chosen.object));
    const DVec3 base = box.empty() ? DVec3(0) : DVec3(box.center().x, box.center().y, box.low.z);
    for (ChosenObject& chosen : objects) shift(chosen.object, -base);
    return base;
}

}  // namespace meshsmith::archive
