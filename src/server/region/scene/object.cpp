#include "server/region/scene/object.hpp"

#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "mesh/prim/description.hpp"
#include "server/protocol/ticket.hpp"
#include "server/region/scene/border.hpp"
#include "server/region/scene/names.hpp"

namespace meshsmith::scene {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::size_t prim_digits = 4;
constexpr EnumNames<Motion, 3> motion_names{
    {{{Motion::fixed, "static"}, {Motion::dynamic, "dynamic"}, {Motion::phantom, "phantom"}}}};

Json json_of(const Prim& prim) {
    Json json = protocol::json_of(prim.placed);
    json["referenceExtent"] = prim.box.extent;
    json["referenceCenter"] = prim.box.center;
    json["shape"] = prim.shape ? prim::json_of(*prim.shape) : Json();
    return json;
}

/// Names what is wrong with a prim, if anything is, in words that follow "has a wrong".
std::optional<std::string> prim_fault(const Prim& prim) {
    // A whole model may be thinner or longer than any of the prims that it is made of.
    protocol::ObjectPrim placed = prim.placed;
    if (!prim.shape && is_model_scale(placed.prim.pose.scale)) placed.prim.pose.scale = DVec3(1);
    if (auto fault = protocol::prim_fault(placed)) return fault;
    // The box is compared in floats, as many clients hold it.
    if (static_cast<float>(std::min(-largest(-prim.box.extent), 1.0)) < static_cast<float>(min_reference_extent))
        return "reference box";
    const MeshPrim& mesh = prim.placed.prim;
    const bool needs_asset = !prim.shape || prim.shape->sculpt_type != 0;
    if (needs_asset ? !is_uuid(mesh.mesh) : !mesh.mesh.empty()) return "asset";
    if (glm::length(mesh.pose.position) > longest_link * 1.001) return "position";
    for (const FaceLook& face : mesh.faces)
        if (!is_uuid(face.fallback.texture) || (!face.material.empty() && !is_uuid(face.material))) return "face";
    return std::nullopt;
}

/// The error names the member that cannot be read.
std::expected<Prim, std::string> read_prim(JsonView json) {
    const auto extent = json["referenceExtent"].vector<DVec3>();
    const auto center = json["referenceCenter"].vector<DVec3>();
    if (!extent || !center) return std::unexpected("reference box");
    Prim prim{.placed = protocol::read_prim(json), .box = {.center = *center, .extent = *extent}};
    if (!json["shape"].exists() || json["shape"].is_null()) return prim;
    const auto description = prim::read_description(json["shape"]);
    if (!description) return std::unexpected("shape");
    prim.shape = description->shape;
    return prim;
}

std::unexpected<std::string> wrong_prim(std::size_t index, std::string_view fault) {
    return std::unexpected(concat("Prim ", index + 1, " has a wrong ", fault, "."));
}

}  // namespace

bool is_model_scale(const DVec3& scale) {
    constexpr double thinnest = 1e-30;
    return glm::all(glm::greaterThan(scale, DVec3(thinnest)) && glm::lessThanEqual(scale, DVec3(max_model_size)));
}

std::string new_object_id() {
    return object_id_of(random_id());
}

std::string viewer_prim_id(const Object& object, std::size_t prim, std::size_t part) {
    // A policy may allow a model over 256 parts. Those take the numbers of prims that the object does not have.
    const std::size_t block = prim + part / 256 * object.prims.size();
    constexpr std::string_view digits = "0123456789abcdef";
    return object.id.substr(0, object.id.size() - prim_digits) +
           std::string{digits[block / 16 % 16], digits[block % 16], digits[part / 16 % 16], digits[part % 16]};
}

std::string object_id_of(std::string_view viewer_prim_id) {
    if (!is_uuid(viewer_prim_id)) return "";
    return std::string(viewer_prim_id.substr(0, viewer_prim_id.size() - prim_digits)).append(prim_digits, '0');
}

std::set<std::string> assets_of(const Object& object) {
    std::set<std::string> assets;
    for (const Prim& prim : object.prims) {
        assets.insert(prim.placed.prim.mesh);
        for (const FaceLook& face : prim.placed.prim.faces) assets.insert({face.material, face.fallback.texture});
    }
    assets.erase("");
    assets.erase(std::string(white_texture_id));
    return assets;
}

Json json_of(const physics::BodyState& state) {
    return Json::object({{"position", state.position},
                         {"rotation", protocol::rotation_json(state.rotation)},
                         {"linearVelocity", state.linear_velocity},
                         {"angularVelocity", state.angular_velocity}});
}

Json json_of(const physics::BodyOptions& material) {
    return Json::object(
        {{"density", material.density}, {"friction", material.friction}, {"restitution", material.restitution}});
}

Json json_of(const Object& object) {
    Json prims = Json::array();
    for (const Prim& prim : object.prims) prims.push_back(json_of(prim));
    return Json::object({{"version", format_version},
                         {"id", object.id},
                         {"owner", object.owner},
                         {"name", object.name},
                         {"description", object.description},
                         {"motion", motion_names.name_of(object.motion)},
                         {"halted", object.is_halted},
                         {"mode", object.mode ? Json(to_string(*object.mode)) : Json()},
                         {"material", json_of(object.material)},
                         {"state", json_of(object.state)},
                         {"prims", prims}});
}

void read_material(Fields& fields, physics::BodyOptions& material) {
    if (!fields.any("material").exists()) return;
    Fields given(fields.any("material"), "material.");
    material.density = given.number("density", 1, 100'000).value_or(material.density);
    material.friction = given.number("friction", 0, 255).value_or(material.friction);
    material.restitution = given.number("restitution", 0, 1).value_or(material.restitution);
    fields.include(given);
}

std::expected<physics::BodyState, std::string> read_state(JsonView json) {
    // A body stays while its centre of mass does, and that can be a link and a prim away from its root.
    const DVec3 reach(2 * longest_link);
    Fields fields(json, "state.");
    fields.require({"position", "rotation", "linearVelocity", "angularVelocity"});
    const auto position = fields.vector("position", region_low - reach, region_high + reach);
    const auto rotation = fields.rotation("rotation");
    const auto linear = fields.vector_within("linearVelocity", physics::max_speed);
    const auto angular = fields.vector_within("angularVelocity", physics::max_spin);
    return fields.finish().transform([&] { return physics::BodyState{*position, *rotation, *linear, *angular}; });
}

std::expected<Object, std::string> read_object(JsonView json) {
    Fields fields(json);
    if (fields.any("version").whole_number() != format_version)
        return std::unexpected("It is in a version of the format that this release does not know.");
    fields.require({"id", "owner", "motion", "material", "state", "prims"});
    Object object{.id = fields.id("id").value_or(""),
                  .owner = fields.text("owner").value_or(""),
                  .name = fields.text("name").value_or(""),
                  .description = fields.text("description").value_or("")};
    if (object.id != object_id_of(object.id)) fields.refuse("id", "a UUID that ends in 0000");
    const auto motion = motion_names.value_of(fields.text("motion").value_or(""));
    if (!motion) fields.refuse("motion", "static, dynamic or phantom");
    object.motion = motion.value_or(Motion::fixed);
    object.is_halted = fields.flag("halted").value_or(false);
    if (const auto mode = fields.text("mode")) {
        object.mode = parse_collision(*mode);
        if (!object.mode) fields.refuse("mode", "auto, hulls, hull, mesh, box or none");
    }
    read_material(fields, object.material);
    const std::vector<JsonView> prims = json["prims"].items();
    if (prims.empty() || prims.size() > protocol::max_linkset_prims)
        fields.refuse("prims", concat("a list of 1 to ", protocol::max_linkset_prims));
    const auto state = fields.finish().and_then([&] { return read_state(json["state"]); });
    if (!state) return std::unexpected(state.error());
    object.state = *state;

    for (const JsonView& given : prims) {
        auto prim = read_prim(given);
        if (!prim) return wrong_prim(object.prims.size(), prim.error());
        object.prims.push_back(std::move(*prim));
    }
    return validate(object).transform([&] { return std::move(object); });
}

std::expected<void, std::string> validate(const Object& object) {
    if (!protocol::is_name(object.owner)) return std::unexpected("owner must be a user's name.");
    for (std::size_t index = 0; index < object.prims.size(); ++index)
        if (const auto fault = prim_fault(object.prims[index])) return wrong_prim(index, *fault);
    const Pose& root = object.prims.front().placed.prim.pose;
    if (root.position != DVec3(0) || std::abs(root.rotation.w) < 1 - 1e-9)
        return std::unexpected("The root prim must be at the origin, and unturned.");
    return {};
}

}  // namespace meshsmith::scene
