#include "server/grid/upload_info.hpp"

#include "base/findings.hpp"

namespace meshsmith::grid {

Json json_of(const UploadInfo& info, std::string_view type) {
    Json json = Json::object();
    if (type == "glb") json["scale"] = info.size.scale;
    if (type == "glb" || info.is_rigged) {
        json["referenceExtent"] = info.size.box.extent;
        json["referenceCenter"] = info.size.box.center;
        json["rigged"] = info.is_rigged;
    }
    if (info.is_rigged) json["jointOverrides"] = json_of(info.overrides);
    if (type == "glb") json["rig"] = write_fields(info.rig);
    if (info.is_reposed) json["reposed"] = true;
    json["warnings"] = meshsmith::json_of(info.warnings);
    if (type == "object") json["textureItems"] = info.texture_items;
    return json;
}

Json json_of(const JointOverrides& overrides) {
    Json json = Json::object();
    for (const auto& [joint, offset] : overrides) json[joint] = Json(Vec3(offset));
    return json;
}

UploadInfo read_upload_info(JsonView json) {
    UploadInfo info;
    read_fields(json["scale"], info.size.scale);
    read_fields(json["referenceExtent"], info.size.box.extent);
    read_fields(json["referenceCenter"], info.size.box.center);
    read_fields(json["rigged"], info.is_rigged);
    for (const auto& [joint, offset] : json["jointOverrides"].members())
        read_fields(offset, info.overrides[std::string(joint)]);
    read_fields(json["rig"], info.rig);
    read_fields(json["reposed"], info.is_reposed);
    return info;
}

}  // namespace meshsmith::grid
