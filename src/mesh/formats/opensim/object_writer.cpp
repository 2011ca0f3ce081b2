#include "mesh/formats/opensim/object_writer.hpp"

#include <sstream>

#include <pugixml.hpp>

#include "base/base64.hpp"
#include "base/hash.hpp"
#include "mesh/formats/slprim/extra_params.hpp"
#include "mesh/formats/slprim/mesh_shape.hpp"
#include "mesh/formats/slprim/texture_entry.hpp"

namespace meshsmith::opensim {
namespace {

constexpr int all_permissions = 647168;
constexpr int all_but_export = 581632;

template <typename Value>
void add(pugi::xml_node parent, const char* name, const Value& value) {
    parent.append_child(name).text().set(value);
}

void add_vector(pugi::xml_node parent, const char* name, std::initializer_list<double> values) {
    const pugi::xml_node node = parent.append_child(name);
    constexpr std::array axes{"X", "Y", "Z", "W"};
    for (std::size_t axis = 0; const double value : values) add(node, axes.at(axis++), static_cast<float>(value));
}

void add_vector(pugi::xml_node parent, const char* name, const glm::dvec3& value) {
    add_vector(parent, name, {value.x, value.y, value.z});
}

/// Writes a prim's shape. A simulator reads the fields that are left out as zero.
void add_shape(pugi::xml_node node, const MeshPrim& prim) {
    const PrimShape shape = slprim::mesh_shape(prim.faces.size());
    add(node, "ProfileCurve", shape.profile_curve);
    add(node, "TextureEntry", encode_base64(slprim::write_texture_entry(prim.faces)).c_str());
    add(node, "ExtraParams", encode_base64(slprim::write_extra_params({.asset = prim.mesh}, prim.faces)).c_str());
    add(node, "PathCurve", shape.path_curve);
    add(node, "PathScaleX", shape.path_scale_x);
    add(node, "PathScaleY", shape.path_scale_y);
    add(node, "PCode", 9);
    add(node, "ProfileBegin", shape.profile_begin);
    add(node, "ProfileHollow", shape.profile_hollow);
}

void add_part(pugi::xml_node parent, const MeshObject& object, std::size_t index) {
    const MeshPart& part = object.parts[index];
    const Pose& pose = part.prim.pose;
    pugi::xml_node node = parent.append_child("SceneObjectPart");
    add(node.append_child("UUID"), "UUID", part.id.c_str());
    add(node, "Name", part.name.c_str());
    add_vector(node, "GroupPosition", object.parts.front().prim.pose.position);
    add_vector(node, "OffsetPosition", index == 0 ? glm::dvec3(0) : pose.position);
    add_vector(node, "RotationOffset", {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w});
    add(node, "LinkNum", static_cast<int>(object.parts.size() == 1 ? 0 : index + 1));
    add_shape(node.append_child("Shape"), part.prim);
    add_vector(node, "Scale", pose.scale);
    add(node, "NextOwnerMask", all_but_export);
    add(node, "Flags", object.is_phantom ? "Phantom" : "None");
    add(node, "PhysicsShapeType", part.shape_type == "prim" ? 0 : part.shape_type == "none" ? 1 : 2);
}

/// The XML with neither a declaration nor a byte-order mark, either of which would stop a simulator loading it.
std::string xml_text_of(const pugi::xml_document& document) {
    std::ostringstream text;
    document.save(text, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
    return text.str();
}

}  // namespace

std::string write_object(const MeshObject& object, Wrapper wrapper) {
    const auto wrapped = [&](pugi::xml_node parent, const char* name) {
        return wrapper == Wrapper::inventory ? parent.append_child(name) : parent;
    };
    pugi::xml_document document;
    pugi::xml_node group = document.append_child("SceneObjectGroup");
    add_part(wrapped(group, "RootPart"), object, 0);
    const pugi::xml_node others = group.append_child("OtherParts");
    for (std::size_t index = 1; index < object.parts.size(); ++index) add_part(wrapped(others, "Part"), object, index);
    return xml_text_of(document);
}

std::string write_item(std::string_view id, std::string_view name, std::string_view asset_id) {
    constexpr int object_type = 6;
    pugi::xml_document document;
    const pugi::xml_node item = document.append_child("InventoryItem");
    add(item, "Name", std::string(name).c_str());
    add(item, "ID", std::string(id).c_str());
    add(item, "InvType", object_type);
    add(item, "AssetType", object_type);
    add(item, "AssetID", std::string(asset_id).c_str());
    add(item, "CreatorUUID", std::string(null_id).c_str());
    add(item, "CurrentPermissions", all_permissions);
    add(item, "BasePermissions", all_permissions);
    add(item, "NextPermissions", all_but_export);
    return xml_text_of(document);
}

}  // namespace meshsmith::opensim
