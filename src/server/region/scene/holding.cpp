#include "server/region/scene/holding.hpp"

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "server/protocol/fields.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::scene {
namespace {

std::string text_in(JsonView value) {
    return std::string(value.text().value_or(""));
}

ViewerPart part_in(JsonView json) {
    ViewerPart part{.mesh = text_in(json["id"]), .faces = protocol::read_faces(json["faces"])};
    for (std::size_t level = 0; level < level_count; ++level)
        part.level_bytes[level] = json["lods"][level_names[level]]["bytes"].whole_number().value_or(0);
    return part;
}

}  // namespace

std::string_view to_string(Readiness readiness) {
    constexpr std::array<std::string_view, 3> names{"preparing", "ready", "failed"};
    return names.at(static_cast<std::size_t>(readiness));
}

Holding read_dossier(JsonView dossier) {
    const JsonView manifest = dossier["manifest"];
    const auto state = dossier["state"].text();
    protocol::Fields fields(dossier);
    Holding holding{.dossier = dossier.copy().compact(),
                    .readiness = state == "ready"    ? Readiness::ready
                                 : state == "failed" ? Readiness::failed
                                                     : Readiness::preparing,
                    .refusals = dossier["refusals"].copy(),
                    .type = text_in(dossier["type"]),
                    .is_rigged = dossier["rigged"].boolean().value_or(false),
                    .model_id = text_in(dossier["modelId"]),
                    .box = {.center = fields.vector_within("referenceCenter", 1e30).value_or(DVec3(0)),
                            .extent = fields.vector_within("referenceExtent", 1e30).value_or(DVec3(1))},
                    .collision_id = text_in(manifest["collision"]["id"]),
                    .collision_policy = text_in(manifest["collision"]["policy"]),
                    .is_one_hull = manifest["collision"]["shapeType"].text() == "convex"};
    for (const JsonView& file : dossier["files"].items())
        holding.files[text_in(file["path"])] = {.type = text_in(file["type"]), .sha256 = text_in(file["sha256"])};
    for (const JsonView& part : manifest["parts"].items()) holding.parts.push_back(part_in(part));
    for (const JsonView& texture : manifest["textures"].items()) holding.textures.push_back(text_in(texture["id"]));

    if (const std::vector<JsonView> sizes = dossier["levelBytes"].items(); sizes.size() == level_count) {
        ViewerPart& part = holding.parts.emplace_back(text_in(dossier["assetId"]));
        for (std::size_t level = 0; level < level_count; ++level)
            part.level_bytes[level] = sizes[level].whole_number().value_or(0);
    }
    return holding;
}

Holding failed_holding(const Findings& refusals) {
    const Json dossier = Json::object({{"state", "failed"}, {"refusals", json_of(refusals)}});
    return read_dossier(parse_json(dossier.compact()).value().root);
}

Json level_bytes_of(ByteView mesh) {
    const llsd::Value header = llsd::parse_binary(mesh).value_or(llsd::Parsed{}).value;
    Json sizes = Json::array();
    for (const std::string_view key : slmesh::level_keys)
        sizes.push_back(std::llround(std::fmin(std::fmax(header[key]["size"].number(), 0), 0x1p31)));
    return sizes;
}

std::string path_of_asset(std::string_view id) {
    return concat("/region/assets/", id);
}

}  // namespace meshsmith::scene
