#include "server/region/scene/acquire.hpp"

#include <set>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/prim/description.hpp"
#include "meshsmith/version.hpp"
#include "os/log.hpp"
#include "server/storage/database.hpp"

namespace meshsmith::scene {
namespace {

std::string blob_id(std::string_view checksum) {
    return derived_id("file", bytes_of(checksum));
}

Holding unavailable(const Reply& refusal) {
    return failed_holding({{.code = Code::asset_missing,
                            .message = "The grid cannot give one of the object's assets.",
                            .remedy = refusal.text("detail")}});
}

std::optional<Holding> load_holding(Shelf& shelf, const Json& dossier, const CollisionLimits& limits) {
    return load_holding(shelf, parse_json(dossier.compact()).value().root, limits);
}

}  // namespace

bool Shelf::has(std::string_view checksum) {
    const std::scoped_lock lock(writing_);
    return blobs_.size_of(blob_id(checksum)).has_value();
}

std::optional<Bytes> Shelf::get(std::string_view checksum) {
    const auto sound = [&] {
        std::optional<Bytes> bytes = blobs_.get(blob_id(checksum));
        return bytes && sha256(*bytes) == checksum ? std::move(bytes) : std::nullopt;
    };
    if (auto bytes = sound()) return bytes;
    // It may only have been half written.
    const std::scoped_lock lock(writing_);
    std::optional<Bytes> bytes = sound();
    if (!bytes) blobs_.remove(blob_id(checksum));
    return bytes;
}

void Shelf::put(std::string_view checksum, ByteView bytes) {
    const std::scoped_lock lock(writing_);
    if (blobs_.size_of(blob_id(checksum)) != bytes.size())
        blobs_.put(blob_id(checksum), bytes, storage::Durability::replaceable);
}

void Shelf::clear(const std::vector<std::string>& wanted, std::chrono::system_clock::time_point cutoff) {
    std::set<std::string> kept;
    for (const std::string& checksum : wanted) kept.insert(blob_id(checksum));
    blobs_.for_each([&](const std::string& id, std::chrono::system_clock::time_point written) {
        if (written < cutoff && !kept.contains(id)) blobs_.remove(id);
    });
}

std::string key_of(const Want& want) {
    if (!want.shape) return want.mode.empty() ? want.asset : concat(want.asset, "/", want.mode);
    // Clients cache by id, and another release may draw a prim differently.
    return derived_id("prim", bytes_of(concat(generator(), prim::json_of(*want.shape).compact(), want.asset)));
}

std::optional<Holding> load_holding(Shelf& shelf, JsonView dossier, const CollisionLimits& limits) {
    Holding holding = read_dossier(dossier);
    if (holding.collision_id.empty()) return holding;

    const auto file = holding.files.find(path_of_asset(holding.collision_id));
    const auto bytes = file == holding.files.end() ? std::nullopt : shelf.get(file->second.sha256);
    if (!bytes) return std::nullopt;
    if (Result<CollisionSource> source = read_collision(*bytes, limits)) {
        holding.collision = std::move(*source);
    } else {
        holding.readiness = Readiness::failed;
        holding.refusals = failed_holding(source.error().refusals).refusals;
    }
    return holding;
}

std::optional<Holding> fetch_holding(Shelf& shelf, GridCalls& grid, const Want& want, const CollisionLimits& limits) {
    const Reply reply =
        want.mode.empty()
            ? grid.send({.method = "GET", .path = concat("assets/", want.asset)})
            : grid.send({.method = "PUT", .path = concat("assets/", want.asset, "/collision/", want.mode)});
    if (reply.status == 0) return std::nullopt;
    if (reply.status != 200) return unavailable(reply);

    const Holding listed = read_dossier(reply.json.root);
    Json dossier = reply.json.root.copy();
    for (const auto& [path, file] : listed.files) {
        if (shelf.has(file.sha256)) continue;
        const Reply content =
            grid.send({.method = "GET", .path = concat("assets/", reply.text("assetId"), "/files/", file.sha256)});
        if (content.text("code") == "asset_lost") return unavailable(content);
        if (content.status != 200) return std::nullopt;
        if (sha256(content.body.bytes) != file.sha256) {
            os::log(os::Level::error, "checksum_mismatch", {{"path", path}});
            return std::nullopt;
        }
        shelf.put(file.sha256, content.body.bytes);
    }
    if (listed.type == "sl-mesh") {
        const auto mesh = shelf.get(listed.files.at(concat("/region/viewer-assets/sl-mesh/", want.asset)).sha256);
        if (!mesh) return std::nullopt;
        dossier["levelBytes"] = level_bytes_of(*mesh);
    }
    return load_holding(shelf, dossier, limits);
}

Holding make_prim_holding(Shelf& shelf, const Want& want, const Conversion& made, const CollisionLimits& limits) {
    Json files = Json::array();
    for (const Rendition& rendition : made.renditions) {
        const std::string checksum = sha256(rendition.bytes);
        shelf.put(checksum, rendition.bytes);
        files.push_back(Json::object({{"path", path_of_asset(rendition.kind == "gltf" ? key_of(want) : rendition.id)},
                                      {"type", "model/gltf-binary"},
                                      {"sha256", checksum}}));
    }
    const Json manifest = parse_json(made.manifest).value().root.copy();
    auto holding = load_holding(
        shelf, Json::object({{"type", "prim"}, {"state", "ready"}, {"manifest", manifest}, {"files", files}}), limits);
    if (!holding) throw storage::Outage("A prim's files were damaged as soon as they were written.");
    return std::move(*holding);
}

Result<Conversion> convert_unit_prim(const PrimShape& shape, ByteView map, const Policy& policy) {
    Json description = prim::json_of(shape);
    if (!map.empty()) description["sculpt_map"] = "map";
    return convert_prim(
        bytes_of(description.compact()), [&](std::string_view) { return Bytes(map.begin(), map.end()); }, policy);
}

}  // namespace meshsmith::scene
