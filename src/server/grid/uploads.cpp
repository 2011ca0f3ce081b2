#include "server/grid/uploads.hpp"

#include <future>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/grid/tables/jobs.hpp"
#include "server/grid/tables/renditions.hpp"

namespace meshsmith::grid {
namespace {

/// Thrown to undo a transaction whose item another user made after the transaction had looked for it.
struct ItemTaken : std::exception {};

std::unexpected<Error> not_yours_to_change() {
    return error(ErrorCode::not_yours, "The item belongs to another user. Save a copy of your own.");
}

/// Tells a repeated upload from another. The fresh ids in a linkset are left out.
std::string fingerprint_of(const AdmittedUpload& upload, const Staging& files) {
    std::string hashes;
    for (const StagedBlob& file : files.blobs()) hashes += file.blob.sha256;
    std::string linkset = upload.linkset;
    for (const std::string& id : upload.assets.back().named_ids)
        for (std::size_t at = linkset.find(id); at != std::string::npos; at = linkset.find(id, at))
            linkset.replace(at, id.size(), null_id);
    hashes += linkset;
    // The default adds nothing, so that it matches the fingerprints that were stored before the option existed.
    if (upload.options.rig != Rig::check) hashes += to_string(upload.options.rig);
    for (const auto& [joint, target] : upload.options.rig_map) hashes += Json::array({joint, target}).compact();
    return sha256(bytes_of(hashes));
}

Expected<UploadReceipt> commit_upload(Store& store, const Uploader& uploader, const AdmittedUpload& upload,
                                      const Policy& policy, Staging& staging) try {
    const std::string fingerprint = fingerprint_of(upload, staging);
    if (!upload.linkset.empty()) staging.add(bytes_of(upload.linkset), storage::Durability::durable);
    std::uint64_t bytes = 0;
    for (const StagedBlob& staged : staging.blobs()) bytes += staged.blob.length;
    const NewItem& item = upload.items.front();

    auto receipt = store.database.transact([&](Sql& sql) -> Expected<UploadReceipt> {
        add_stored_bytes(sql, uploader.user,
                         0);  // It locks the user's row, so that their uploads commit one at a time.
        if (const auto existing = find_item(sql, item.id)) {
            if (existing->owner != uploader.user) return not_yours_to_change();
            const Asset asset = find_asset(sql, existing->asset_id).value();
            if (existing->fingerprint == fingerprint) return UploadReceipt{item.id, asset};
            if (asset.type != "sl-material" || upload.assets.back().type != "sl-material")
                return error(ErrorCode::item_exists, "The item already holds something else. Save this as a new item.");
        }
        if (auto room = check_quota(sql, uploader, bytes); !room) return std::unexpected(std::move(room.error()));
        add_stored_bytes(sql, uploader.user, bytes);
        const Time now = store.clock();
        const std::string policy_id = save_policy(sql, policy);
        for (const auto& [asset, staged] : std::views::zip(upload.assets, staging.blobs())) {
            insert_blob(store, sql, staged);
            insert_asset(sql, asset, uploader.user, staged.blob.id, upload.options, policy_id, now);
            add_mentions(sql, asset.id, asset.named_ids);
            enqueue(sql, asset.id, Priority::upload, now);
        }
        for (const NewItem& each : upload.items)
            if (!save_item(sql, each, uploader.user, fingerprint, now)) throw ItemTaken();
        staging.keep();
        return UploadReceipt{item.id, find_asset(sql, item.asset_id).value()};
    });
    if (receipt && receipt->asset.id == item.asset_id) {
        store.new_jobs.notify();
        os::log(os::Level::info, "upload_stored",
                {{"user", uploader.user}, {"asset", item.asset_id}, {"bytes", bytes}});
    }
    return receipt;
} catch (const ItemTaken&) {
    return not_yours_to_change();
}

}  // namespace

Expected<> check_quota(Sql& sql, const Uploader& uploader, std::uint64_t bytes) {
    const std::uint64_t used = stored_bytes(sql, uploader.user);
    if (used + bytes <= uploader.quota_bytes) return {};
    return error(
        ErrorCode::quota_exceeded,
        concat("You have stored ", counted(used, "byte"), ", and this upload's ", grouped(bytes),
               " would pass your limit of ", grouped(uploader.quota_bytes), ". Ask the grid's operator for more room."),
        {{"found", used + bytes}, {"limit", uploader.quota_bytes}});
}

Expected<UploadReceipt> save_upload(Store& store, const Uploader& uploader, const Bundle& bundle, const Policy& policy,
                                    const std::function<void()>& on_checked) {
    // The files are written while the gate runs.
    Staging staging(store);
    std::future<void> writing = std::async(std::launch::async, [&] {
        for (const ByteView file : bundle.files) staging.add(file, storage::Durability::durable);
    });
    const auto upload = admit_upload(bundle, policy);
    on_checked();
    if (!upload) return std::unexpected(upload.error());
    writing.get();
    return commit_upload(store, uploader, *upload, policy, staging);
}

}  // namespace meshsmith::grid
