#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

/// VRM 0.x lists its bones, and 1.0 keys them by name.
Json bones_of(JsonView human_bones, std::size_t nodes) {
    auto named = human_bones.members();
    for (const JsonView& bone : human_bones.items())
        if (const auto name = bone["bone"].text()) named.emplace_back(*name, bone);
    Json bones = Json::object();
    for (const auto& [name, bone] : named)
        if (const auto node = index_in(bone["node"], nodes)) bones[name] = *node;
    return bones;
}

}  // namespace

void keep_vrm_humanoid(Asset& asset) {
    const JsonView root = asset.root();
    const std::string_view source = root["extensions"]["VRMC_vrm"].exists() ? "VRMC_vrm" : "VRM";
    const JsonView vrm = root["extensions"][source];
    if (!vrm.exists()) return;
    if (root["extras"].exists() && !root["extras"].is_object())
        asset.json["extras"] = Json::object({{"original", root["extras"].copy()}});
    asset.json["extras"]["meshsmithHumanoid"] =
        Json::object({{"version", 1},
                      {"source", source},
                      {"bones", bones_of(vrm["humanoid"]["humanBones"], root["nodes"].items().size())}});
    if (vrm["meta"].is_object()) {
        Json meta = vrm["meta"].copy();
        // The thumbnail goes with the extension, so its index would be wrong.
        for (const std::string_view thumbnail : {"texture", "thumbnailImage"}) meta.erase(thumbnail);
        asset.json["extras"]["meshsmithVrmMeta"] = std::move(meta);
    }
    note_change(asset, {.code = Code::file_repaired,
                        .message = "The VRM's humanoid map, author and licence were moved to the GLB's extras.",
                        .where = concat("/extensions/", source)});
    refresh(asset);
}

}  // namespace meshsmith::import::repairs
