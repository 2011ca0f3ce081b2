#include "server/protocol/wearing.hpp"

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "base/text.hpp"
#include "server/protocol/fields.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::protocol {
namespace {

/// The skeleton lists them in the viewer's order, without the points of the screen.
const std::vector<AttachmentPoint>& attachment_points() {
    static const std::vector<AttachmentPoint> points = [] {
        constexpr std::uint64_t first_of_screen = 31;
        constexpr std::uint64_t points_of_screen = 8;
        std::vector<AttachmentPoint> found;
        for (const rig::BentoJoint& joint : rig::bento()) {
            if (joint.kind != rig::Kind::attachment) continue;
            const std::uint64_t place = found.size() + 1;
            found.push_back({.joint = joint, .number = place < first_of_screen ? place : place + points_of_screen});
        }
        return found;
    }();
    return points;
}

const AttachmentPoint* point_in(JsonView json) {
    if (json.text()) return find_attachment_point(*json.text());
    for (const AttachmentPoint& point : attachment_points())
        if (json.whole_number() == point.number) return &point;
    return nullptr;
}

std::string point_names() {
    std::string names;
    for (const AttachmentPoint& point : attachment_points())
        names += concat(names.empty() ? "" : ", ", point.joint.name);
    return names;
}

}  // namespace

const AttachmentPoint* find_attachment_point(std::string_view name) {
    std::string wanted = lower_case(name);
    std::ranges::replace(wanted, '_', ' ');
    for (const AttachmentPoint& point : attachment_points())
        if (lower_case(point.joint.name) == wanted) return &point;
    return nullptr;
}

Json attachment_points_json() {
    Json list = Json::array();
    for (const auto& [joint, number] : attachment_points())
        list.push_back(
            Json::object({{"name", joint.name},
                          {"number", number},
                          {"joint", joint.parent == no_index ? Json() : Json(rig::bento()[joint.parent].name)},
                          {"position", joint.offset},
                          {"rotation", rotation_json(glm::quat_cast(rig::rest_frame(joint)))}}));
    return list;
}

std::expected<Wearing, std::string> read_wearing(JsonView json) {
    Fields fields(json);
    fields.require({"itemId"});
    const Wearing wearing{.item_id = fields.id("itemId").value_or(""),
                          .point = point_in(fields.any("point")),
                          .position = fields.vector_within("position", farthest_from_point).value_or(DVec3(0)),
                          .rotation = fields.rotation("rotation")};
    if (!wearing.point && fields.any("point").exists()) fields.refuse("point", concat("one of these: ", point_names()));
    return fields.finish().transform([&] { return Wearing(wearing); });
}

}  // namespace meshsmith::protocol
