#pragma once

#include "server/grid/admission.hpp"

namespace meshsmith::grid {

struct Uploader {
    std::string user;
    std::uint64_t quota_bytes = 0;
};

/// Fails if the user has no room for this many more bytes.
[[nodiscard]] Expected<> check_quota(Sql& sql, const Uploader& uploader, std::uint64_t bytes);

struct UploadReceipt {
    std::string item_id;
    Asset asset;
};

/// Checks an upload, and then stores its blobs, assets, items and jobs: durably, and all or none. `on_checked` is
/// called between the two. The policy is kept with the assets, so that a stricter one later cannot stop their
/// regeneration.
[[nodiscard]] Expected<UploadReceipt> save_upload(Store& store, const Uploader& uploader, const Bundle& bundle,
                                                  const Policy& policy, const std::function<void()>& on_checked);

}  // namespace meshsmith::grid
