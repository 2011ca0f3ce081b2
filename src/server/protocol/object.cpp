#include "server/protocol/object.hpp"

#include <algorithm>

#include <glm/ext/quaternion_geometric.hpp>

#include "base/text.hpp"
#include "mesh/convert/manifest.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::protocol {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::size_t most_faces = 8;
constexpr std::size_t longest_name = 255;
constexpr double largest_number = 1e5;

/// Reads members, and remembers the first that is wrong.
struct Reader {
    std::string fault;

    void fail(std::string_view key) {
        if (fault.empty()) fault = key;
    }

    double number(JsonView value, std::string_view key) {
        const double found = value.number().value_or(largest_number * 2);
        if (std::abs(found) <= largest_number) return found;
        fail(key);
        return 0;
    }

    template <typename Vector>
    Vector vector(JsonView owner, std::string_view key) {
        std::vector<JsonView> items = owner[key].items();
        if (std::ssize(items) != Vector::length()) fail(key);
        items.resize(Vector::length());
        Vector found;
        for (int k = 0; k < Vector::length(); ++k) found[k] = static_cast<Vector::value_type>(number(items[k], key));
        return found;
    }

    std::string text(JsonView value, std::string_view key) {
        if (value.text().value_or("").size() > longest_name) fail(key);
        return std::string(value.text().value_or(""));
    }

    FaceLook face(JsonView json) {
        const JsonView look = json["fallback"];
        return {.material = text(json["material"], "material"),
                .fallback = {.texture = text(look["texture"], "texture"),
                             .tint = vector<Vec4>(look, "tint"),
                             .repeats = vector<Vec2>(look, "repeats"),
                             .offset = vector<Vec2>(look, "offset"),
                             .rotation = static_cast<float>(number(look["rotation"], "texture rotation")),
                             .fullbright = look["fullbright"].boolean().value_or(false)}};
    }

    glm::dquat rotation(JsonView owner) {
        const auto turn = vector<glm::dvec4>(owner, "rotation");
        if (std::abs(glm::length(turn) - 1) > 0.01) fail("rotation");
        return glm::normalize(glm::dquat(turn.w, turn.x, turn.y, turn.z));
    }

    ObjectPrim prim(JsonView json) {
        ObjectPrim found{.prim = {.mesh = text(json["assetId"], "mesh"),
                                  .pose = {.position = vector<DVec3>(json, "position"),
                                           .rotation = rotation(json),
                                           .scale = vector<DVec3>(json, "scale")}},
                         .name = text(json["name"], "name"),
                         .shape_type = text(json["shapeType"], "physics shape type")};
        const DVec3& scale = found.prim.pose.scale;
        if (-largest(-scale) < min_linkset_scale * 0.999 || largest(scale) > max_linkset_scale)
            fail(concat("scale, which must be from ", rounded(min_linkset_scale), " to ", rounded(max_linkset_scale),
                        " m"));
        if (found.shape_type != "prim" && found.shape_type != "none" && found.shape_type != "convex")
            fail("physics shape type");
        const std::vector<JsonView> faces = json["faces"].items();
        if (faces.size() > most_faces) fail(concat("number of faces, which must be at most ", most_faces));
        for (std::size_t i = 0; i < faces.size() && i < most_faces; ++i) found.prim.faces.push_back(face(faces[i]));
        return found;
    }
};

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

std::vector<FaceLook> read_faces(JsonView json) {
    std::vector<FaceLook> faces;
    for (const JsonView& face : json.items()) faces.push_back(Reader().face(face));
    return faces;
}

std::expected<ObjectPrim, std::string> read_prim(JsonView json) {
    Reader reader;
    ObjectPrim prim = reader.prim(json);
    if (!reader.fault.empty()) return std::unexpected(reader.fault);
    return prim;
}

std::expected<Object, std::string> read_object(JsonView json) {
    if (json["version"].whole_number() != format_version)
        return std::unexpected("The object is in a version of the format that this release does not know.");
    const std::vector<JsonView> items = json["prims"].items();
    if (items.empty() || items.size() > max_linkset_prims)
        return std::unexpected(concat("The object has ", counted(items.size(), "prim"), "; it must have from 1 to ",
                                      max_linkset_prims, "."));
    std::vector<ObjectPrim> prims;
    for (const JsonView& item : items) {
        Reader reader;
        prims.push_back(reader.prim(item));
        if (!reader.fault.empty())
            return std::unexpected(
                concat("Prim ", prims.size(), ", ", in_quotes(prims.back().name), ", has a wrong ", reader.fault, "."));
    }
    Reader reader;
    const glm::dquat rotation = reader.rotation(json);
    if (!reader.fault.empty()) return std::unexpected("The object has a wrong rotation.");
    return Object{.prims = std::move(prims), .rotation = rotation};
}

}  // namespace meshsmith::protocol
