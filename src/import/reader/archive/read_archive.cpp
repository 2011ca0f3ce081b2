#include "import/reader/archive/read_archive.hpp"

#include <fstream>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/archive/contents.hpp"
#include "import/reader/archive/drawing.hpp"

namespace meshsmith::archive {
namespace {

std::unexpected<Verdict> cannot_open(const std::filesystem::path& file) {
    return refused({.code = Code::import_failed,
                    .message = concat("Cannot open ", in_quotes(file.string()), "."),
                    .remedy = "Check its path, and that you may read it."});
}

/// To a tenth of a millimetre, which hides the rounding of a stored rotation.
Json metres(const DVec3& vector) {
    return Json(glm::round(vector * 1e4) / 1e4 + 0.0);
}

Json json_of(const opensim::Object& object, std::size_t number) {
    const auto is_sculpt = [](const opensim::Part& part) { return !part.extra.sculpt.asset.empty() && !is_mesh(part); };
    return Json::object({{"number", number},
                         {"name", object.name},
                         {"id", object.id},
                         {"prims", object.parts.size()},
                         {"meshes", std::ranges::count_if(object.parts, is_mesh)},
                         {"sculpts", std::ranges::count_if(object.parts, is_sculpt)},
                         {"position", metres(object.parts.front().pose.position)},
                         {"size", metres(box_of(object).extent())}});
}

std::set<std::string> assets_needed(std::span<const ChosenObject> objects, LookReader& looks) {
    std::set<std::string> ids;
    for (const ChosenObject& chosen : objects) {
        for (const opensim::Part& part : chosen.object.parts) {
            if (!is_drawn(part)) continue;
            ids.insert(part.extra.sculpt.asset);
            for (const Look& look : looks.looks_of(part)) looks.add_texture_ids(look, ids);
        }
    }
    ids.erase("");
    ids.erase(std::string(white_texture_id));
    return ids;
}

Result<Bytes> glb_of(std::istream& file, Contents& contents, std::span<const std::string> names, const Policy& policy,
                     const Limits& limits) {
    Result<std::vector<ChosenObject>> objects = choose(std::move(contents.objects), names);
    if (!objects) return std::unexpected(std::move(objects.error()));
    const bool is_inventory = contents.format == "iar";
    if (is_inventory) set_side_by_side(*objects);
    const DVec3 base = recentre(*objects);

    Assets& assets = contents.materials;
    LookReader looks(assets);
    if (auto fetched = fetch_assets(file, assets_needed(*objects, looks), limits, contents.budget, assets); !fetched)
        return std::unexpected(std::move(fetched.error()));
    const FindAsset find = [&](std::string_view id) {
        const auto asset = assets.find(id);
        return asset == assets.end() ? std::nullopt : std::optional(asset->second);
    };
    return draw(*objects, is_inventory ? std::nullopt : std::optional(base), looks, find, policy, contents.losses,
                contents.warnings);
}

}  // namespace

Result<Json> list_archive(std::istream& file, const Limits& limits) {
    const Result<Contents> contents = read_contents(file, limits);
    if (!contents) return std::unexpected(contents.error());
    Json::array_t objects;
    for (const opensim::Object& object : contents->objects) objects.push_back(json_of(object, objects.size() + 1));
    Json assets = Json::object();
    for (const auto& [kind, count] : contents->asset_counts) assets[kind] = count;
    file.clear();
    return Json::object({{"format", contents->format},
                         {"bytes", static_cast<std::int64_t>(file.seekg(0, std::ios::end).tellg())},
                         {"objects", objects},
                         {"assets", assets},
                         {"warnings", meshsmith::json_of(contents->warnings)}});
}

Result<ReadArchive> read_archive(std::istream& file, std::span<const std::string> objects, const Policy& policy,
                                 const Limits& limits) {
    Result<Contents> contents = read_contents(file, limits);
    if (!contents) return std::unexpected(std::move(contents.error()));
    // Whoever picks objects has not asked for the land or the other items.
    if (!objects.empty()) contents->losses.clear();
    Result<Bytes> glb = glb_of(file, *contents, objects, policy, limits);
    report_losses(contents->losses, contents->warnings);
    if (!glb)
        return std::unexpected(
            Verdict{.refusals = std::move(glb.error().refusals), .warnings = std::move(contents->warnings)});
    return ReadArchive{.format = contents->format, .glb = std::move(*glb), .warnings = std::move(contents->warnings)};
}

Result<Json> list_archive(const std::filesystem::path& file, const Policy&) {
    std::ifstream stream(file, std::ios::binary);
    return stream ? list_archive(stream) : cannot_open(file);
}

Result<ReadArchive> read_archive(const std::filesystem::path& file, std::span<const std::string> objects,
                                 const Policy& policy) {
    std::ifstream stream(file, std::ios::binary);
    return stream ? read_archive(stream, objects, policy) : cannot_open(file);
}

}  // namespace meshsmith::archive
