#include "server/protocol/object.hpp"

#include <limits>

#include <glm/ext/quaternion_geometric.hpp>

#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "mesh/convert/manifest.hpp"
#include "mesh/formats/slmaterial/legacy.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::protocol {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::size_t most_faces = 8;
constexpr std::size_t longest_name = 255;
constexpr double largest_number = 1e5;

// The readers check nothing. They read a missing number as NaN, which then fails the checks on values.
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

template <typename Vector>
Vector read_vector(JsonView json) {
    return json.vector<Vector>().value_or(Vector(static_cast<Vector::value_type>(missing)));
}

bool is_unit(const glm::dquat& turn) {
    return std::abs(glm::length(turn) - 1) <= 0.01;
}

glm::dquat read_rotation(JsonView json) {
    const auto parts = read_vector<glm::dvec4>(json);
    const glm::dquat turn(parts.w, parts.x, parts.y, parts.z);
    return is_unit(turn) ? glm::normalize(turn) : turn;
}

FaceLook read_face(JsonView json) {
    const JsonView look = json["fallback"];
    return {.material = read_fields<std::string>(json["material"]),
            .fallback = {
                .texture = read_fields<std::string>(look["texture"]),
                .tint = read_vector<Vec4>(look["tint"]),
                .repeats = read_vector<Vec2>(look["repeats"]),
                .offset = read_vector<Vec2>(look["offset"]),
                .rotation = static_cast<float>(look["rotation"].number().value_or(missing)),
                .fullbright = read_fields<bool>(look["fullbright"]),
                .alpha = slmaterial::legacy_alpha_named(look["alpha"].text().value_or("")),
                .alpha_cutoff = static_cast<float>(std::clamp(look["alphaCutoff"].number().value_or(0.5), 0.0, 1.0))}};
}

template <typename Vector>
bool is_bounded(const Vector& vector) {
    return glm::all(glm::lessThanEqual(glm::abs(vector), Vector(largest_number)));
}

std::optional<std::string> face_fault(const FaceLook& face) {
    const LegacyLook& look = face.fallback;
    if (face.material.size() > longest_name) return "material";
    if (look.texture.size() > longest_name) return "texture";
    if (!is_bounded(look.tint)) return "tint";
    if (!is_bounded(look.repeats)) return "repeats";
    if (!is_bounded(look.offset)) return "offset";
    if (!is_bounded(Vec2(look.rotation))) return "texture rotation";
    return std::nullopt;
}

}  // namespace

std::string file_reference(std::size_t index) {
    return concat("file:", index);
}

Json rotation_json(const glm::dquat& turn) {
    return Json::array({turn.x, turn.y, turn.z, turn.w});
}

Json faces_json(std::span<const FaceLook> faces) {
    Json list = Json::array();
    for (const FaceLook& face : faces)
        list.push_back(Json::object({{"material", face.material.empty() ? Json() : Json(face.material)},
                                     {"fallback", meshsmith::json_of(face.fallback)}}));
    return list;
}

Json json_of(const ObjectPrim& prim) {
    const Pose& pose = prim.prim.pose;
    return Json::object({{"assetId", prim.prim.mesh},
                         {"name", prim.name},
                         {"position", pose.position},
                         {"rotation", rotation_json(pose.rotation)},
                         {"scale", pose.scale},
                         {"shapeType", prim.shape_type},
                         {"faces", faces_json(prim.prim.faces)}});
}

Json json_of(const Object& object) {
    Json list = Json::array();
    for (const ObjectPrim& prim : object.prims) list.push_back(json_of(prim));
    return Json::object({{"version", format_version}, {"rotation", rotation_json(object.rotation)}, {"prims", list}});
}

ObjectPrim read_prim(JsonView json) {
    ObjectPrim found{.prim = {.mesh = read_fields<std::string>(json["assetId"]),
                              .pose = {.position = read_vector<DVec3>(json["position"]),
                                       .rotation = read_rotation(json["rotation"]),
                                       .scale = read_vector<DVec3>(json["scale"])}},
                     .name = read_fields<std::string>(json["name"]),
                     .shape_type = read_fields<std::string>(json["shapeType"])};
    // One face too many is enough for `prim_fault` to refuse.
    for (const JsonView& face : json["faces"].items())
        if (found.prim.faces.size() <= most_faces) found.prim.faces.push_back(read_face(face));
    return found;
}

std::optional<std::string> prim_fault(const ObjectPrim& prim) {
    const Pose& pose = prim.prim.pose;
    if (prim.prim.mesh.size() > longest_name) return "mesh";
    if (!is_bounded(pose.position)) return "position";
    if (!is_unit(pose.rotation)) return "rotation";
    if (!is_bounded(pose.scale)) return "scale";
    if (prim.name.size() > longest_name) return "name";
    if (-largest(-pose.scale) < min_linkset_scale * 0.999 || largest(pose.scale) > max_linkset_scale)
        return concat("scale, which must be from ", rounded(min_linkset_scale), " to ", rounded(max_linkset_scale),
                      " m");
    if (prim.shape_type != "prim" && prim.shape_type != "none" && prim.shape_type != "convex")
        return "physics shape type";
    if (prim.prim.faces.size() > most_faces) return concat("number of faces, which must be at most ", most_faces);
    for (const FaceLook& face : prim.prim.faces)
        if (auto fault = face_fault(face)) return fault;
    return std::nullopt;
}

std::expected<void, std::string> validate(const Object& object) {
    for (std::size_t index = 0; index < object.prims.size(); ++index)
        if (const auto fault = prim_fault(object.prims[index]))
            return std::unexpected(
                concat("Prim ", index + 1, ", ", in_quotes(object.prims[index].name), ", has a wrong ", *fault, "."));
    if (!is_unit(object.rotation)) return std::unexpected("The object has a wrong rotation.");
    return {};
}

std::expected<Object, std::string> read_object(JsonView json) {
    if (json["version"].whole_number() != format_version)
        return std::unexpected("The object is in a version of the format that this release does not know.");
    const std::vector<JsonView> items = json["prims"].items();
    if (items.empty() || items.size() > max_linkset_prims)
        return std::unexpected(concat("The object has ", counted(items.size(), "prim"), "; it must have from 1 to ",
                                      max_linkset_prims, "."));
    Object object{.rotation = read_rotation(json["rotation"])};
    for (const JsonView& item : items) object.prims.push_back(read_prim(item));
    return validate(object).transform([&] { return std::move(object); });
}

}  // namespace meshsmith::protocol
