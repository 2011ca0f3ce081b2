#include "server/grid/deposit.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/gate/options.hpp"
#include "os/log.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/queue.hpp"

namespace meshsmith::grid {
namespace {

using storage::Sql;

/// Thrown to undo a transaction whose item another user made after it had looked.
struct ItemTaken : std::exception {};

http::Response not_yours_to_change() {
    return http::problem(403, "not_yours", "The item belongs to another user. Save a copy of your own.");
}

http::Response receipt(Sql& sql, std::string_view item_id, std::string_view asset_id) {
    Json answer = Json::object({{"assetId", asset_id}, {"itemId", item_id}});
    const JsonDocument facts = parse_json(find_asset(sql, asset_id).value().facts).value();
    for (const auto& [key, value] : facts.root.members()) answer[key] = value.copy();
    return http::json_response(201, answer);
}

/// What tells a repeated upload from another. An object's own file is left out, as it holds fresh ids.
std::string fingerprint_of(const Admitted& upload, const std::vector<StagedBlob>& staged) {
    std::string hashes;
    for (std::size_t i = 0; i < staged.size(); ++i) {
        if (upload.assets[i].type != "object") {
            hashes += staged[i].blob.sha256;
            continue;
        }
        std::string prims(text_of(staged[i].bytes));
        for (const std::string& id : upload.assets[i].names)
            for (std::size_t at = prims.find(id); at != std::string::npos; at = prims.find(id, at))
                prims.replace(at, id.size(), null_id);
        hashes += prims;
    }
    // The default adds nothing, so that what was stored before there were rigs is still known again.
    if (upload.options.rig != Rig::check) hashes += to_string(upload.options.rig);
    for (const auto& [joint, target] : upload.options.rig_map) hashes += Json::array({joint, target}).compact();
    return sha256(bytes_of(hashes));
}

/// The answer if the item exists, and this upload is not a new version of its material.
std::optional<http::Response> answer_for_existing(Sql& sql, const Depositor& depositor, const Admitted& upload,
                                                  std::string_view fingerprint) {
    const std::string& id = upload.items.front().id;
    const std::optional<Item> item = find_item(sql, id);
    if (!item) return std::nullopt;
    if (item->owner != depositor.user) return not_yours_to_change();
    if (item->fingerprint == fingerprint) return receipt(sql, id, item->asset_id);
    if (upload.assets.back().type == "sl-material" && find_asset(sql, item->asset_id).value().type == "sl-material")
        return std::nullopt;
    return http::problem(409, "item_exists", "The item already holds something else. Save this as a new item.");
}

void insert(Vault& vault, Sql& sql, const Depositor& depositor, const Admitted& upload, const Policy& policy,
            const std::vector<StagedBlob>& staged, std::string_view fingerprint) {
    const Time now = vault.clock();
    const std::string policy_json = to_json(policy);
    const std::string policy_id = sha256(bytes_of(policy_json));
    sql.run("INSERT INTO policies (id, body) VALUES ($1, $2) ON CONFLICT DO NOTHING", {policy_id, policy_json});
    for (std::size_t i = 0; i < staged.size(); ++i) {
        const NewAsset& asset = upload.assets[i];
        commit_blob(vault, sql, staged[i]);
        sql.run(
            "INSERT INTO assets (id, creator, type, options, policy_id, blob_id, facts, created_at) VALUES ($1, $2, "
            "$3, $4, $5, $6, $7, $8)",
            {asset.id, depositor.user, asset.type, json_of(upload.options).compact(), policy_id, staged[i].blob.id,
             asset.facts.compact(), now});
        add_mentions(sql, asset.id, asset.names);
        enqueue(sql, asset.id, Priority::upload, now);
    }
    for (const NewItem& item : upload.items)
        if (!sql.first(
                "INSERT INTO items (id, owner, details, asset_id, fingerprint, created_at) VALUES ($1, $2, $3, $4, $5, "
                "$6) "
                "ON CONFLICT (id) DO UPDATE SET asset_id = excluded.asset_id, fingerprint = excluded.fingerprint "
                "WHERE items.owner = excluded.owner RETURNING id",
                {item.id, depositor.user, item.details.compact(), item.asset_id, fingerprint, now}))
            throw ItemTaken();
}

}  // namespace

std::optional<http::Response> check_quota(Sql& sql, const Depositor& depositor, std::uint64_t bytes) {
    const auto row = sql.first("SELECT bytes FROM stored_bytes WHERE owner = $1", {depositor.user});
    const auto used = static_cast<std::uint64_t>(row ? row->number(0) : 0);
    if (used + bytes <= depositor.quota_bytes) return std::nullopt;
    return http::problem(413, "quota_exceeded",
                         concat("You have stored ", counted(used, "byte"), ", and this upload's ", grouped(bytes),
                                " would pass your limit of ", grouped(depositor.quota_bytes),
                                ". Ask the grid's operator for more room."),
                         {{"found", used + bytes}, {"limit", depositor.quota_bytes}});
}

Staging::Staging(const Vault& vault, std::span<const ByteView> files)
    : vault_(vault), writing_(std::async(std::launch::async, [this, files] {
          for (const ByteView file : files) staged_.push_back(stage_blob(vault_, file, storage::Durability::durable));
      })) {}

Staging::~Staging() {
    if (writing_.valid()) writing_.wait();
    if (kept_) return;
    for (const StagedBlob& unused : staged_) vault_.blobs->discard(unused.blob.id);
}

const std::vector<StagedBlob>& Staging::blobs_of(const Admitted& upload) {
    writing_.get();
    for (const NewAsset& asset : std::span(upload.assets).subspan(staged_.size()))
        staged_.push_back(stage_blob(vault_, asset.file.bytes, storage::Durability::durable));
    return staged_;
}

http::Response deposit(Vault& vault, const Depositor& depositor, const Admitted& upload, Staging& staging,
                       const Policy& policy) try {
    const std::vector<StagedBlob>& staged = staging.blobs_of(upload);
    std::uint64_t bytes = 0;
    for (const StagedBlob& one : staged) bytes += one.blob.length;
    const std::string fingerprint = fingerprint_of(upload, staged);

    std::optional<http::Response> answer;
    bool is_new = false;
    vault.database.transact(storage::Lock::shared, [&](Sql& sql) {
        const auto add_stored = [&](std::uint64_t more) {
            sql.run(
                "INSERT INTO stored_bytes (owner, bytes) VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET bytes = "
                "stored_bytes.bytes + excluded.bytes",
                {depositor.user, more});
        };
        add_stored(0);  // It locks the user's row, so that their uploads commit one at a time.
        answer = answer_for_existing(sql, depositor, upload, fingerprint);
        if (!answer) answer = check_quota(sql, depositor, bytes);
        if (answer) return;
        add_stored(bytes);
        insert(vault, sql, depositor, upload, policy, staged, fingerprint);
        answer = receipt(sql, upload.items.front().id, upload.items.front().asset_id);
        is_new = true;
        staging.keep();  // If the commit fails its outcome may be unknown, so the files must stay.
    });
    if (is_new) {
        ring(vault.doorbell);
        os::log(os::Level::info, "upload_stored",
                {{"user", depositor.user}, {"asset", upload.items.front().asset_id}, {"bytes", bytes}});
    }
    return std::move(*answer);
} catch (const ItemTaken&) {
    return not_yours_to_change();
}

}  // namespace meshsmith::grid
