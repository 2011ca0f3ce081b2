#pragma once

#include <future>

#include "server/grid/admission.hpp"
#include "server/grid/vault.hpp"

namespace meshsmith::grid {

struct Depositor {
    std::string user;
    std::uint64_t quota_bytes = 0;
};

/// A refusal if the user has no room for this many more bytes.
[[nodiscard]] std::optional<http::Response> check_quota(storage::Sql& sql, const Depositor& depositor,
                                                        std::uint64_t bytes);

/// An upload's files on disk. They are written while the gate runs, and removed again unless a deposit keeps them.
class Staging {
public:
    Staging(const Vault& vault, std::span<const ByteView> files);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// One for each asset. Those of the files come first.
    [[nodiscard]] const std::vector<StagedBlob>& blobs_of(const Admitted& upload);
    void keep() { kept_ = true; }

private:
    const Vault& vault_;
    std::vector<StagedBlob> staged_;
    bool kept_ = false;
    std::future<void> writing_;
};

/// Stores an upload's blobs, assets, items and jobs, all or none. It answers 201 only once they are durable.
/// The policy is kept with the assets, so that a stricter one later cannot stop their regeneration.
[[nodiscard]] http::Response deposit(Vault& vault, const Depositor& depositor, const Admitted& upload, Staging& staging,
                                     const Policy& policy);

}  // namespace meshsmith::grid
