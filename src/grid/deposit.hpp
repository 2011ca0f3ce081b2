#pragma once

#include "grid/admission.hpp"
#include "grid/vault.hpp"

namespace meshsmith::grid {

struct Depositor {
    std::string user;
    std::uint64_t quota_bytes = 0;
};

/// A refusal if the user has no room for this many more bytes.
[[nodiscard]] std::optional<net::Response> check_quota(store::Sql& sql, const Depositor& depositor,
                                                       std::uint64_t bytes);

/// Stores an upload's blobs, assets, items and jobs, all or none. It answers 201 only once they are durable.
/// The policy is kept with the assets, so that a stricter one later cannot stop their regeneration.
[[nodiscard]] net::Response deposit(Vault& vault, const Depositor& depositor, const Admitted& upload,
                                    const Policy& policy);

}  // namespace meshsmith::grid
