#pragma once

#include <condition_variable>
#include <set>

#include "server/region/scene/acquire.hpp"
#include "server/region/scene/store.hpp"

namespace meshsmith::scene {

using Clock = std::chrono::steady_clock;

/// Keeps the assets of the scene on the region's disk, and up to date. Any threads may share it.
class Library {
public:
    struct Slot;
    /// While there is one, the holding is kept, and its files are open to every user of the region.
    using Lease = std::shared_ptr<Slot>;
    using Held = std::shared_ptr<const Holding>;

    /// The store and the grid must outlive it.
    Library(const std::filesystem::path& folder, Store& store, GridCalls& grid, Policy policy);

    /// What is not held yet is fetched or made by `work`.
    [[nodiscard]] Lease lease(const Want& want);
    /// Null unless the prim is held already.
    [[nodiscard]] Lease lease_if_made(const Want& want);
    /// For a prim that has just been made.
    [[nodiscard]] Lease lease(const Want& want, const Conversion& made);

    /// Null until the grid has answered.
    [[nodiscard]] Held holding(const Lease& lease);
    /// Whether the grid has been asked since anything last called for that.
    [[nodiscard]] bool is_current(const Lease& lease);

    /// Has the grid asked again about an asset, or with no id about all.
    void recheck(std::string_view asset = "");

    /// A file of a leased holding, by its path on the grid.
    [[nodiscard]] std::optional<HeldFile> find(const std::string& path);
    /// The same, but false if it would have to wait: `sweep` writes to the disk under the lock.
    [[nodiscard]] bool try_find(const std::string& path, std::optional<HeldFile>& found);
    /// Whether a leased holding has the file, or is of the asset and may yet have it.
    [[nodiscard]] bool expects(const std::string& path);
    /// Nothing if it is damaged, and it is then fetched again.
    [[nodiscard]] std::optional<Bytes> read(const std::string& path, const HeldFile& file);

    /// Fetches until it is stopped. `on_answer` is told each lease that was asked about, and whether it changed.
    void work(const std::stop_token& stop, const std::function<void(const Lease&, bool)>& on_answer);

    /// Forgets what has no lease.
    void sweep();

    [[nodiscard]] const Policy& policy() const { return policy_; }

private:
    [[nodiscard]] std::optional<HeldFile> leased_file(const std::string& path) const;
    void schedule(const Lease& slot, Clock::time_point due);
    void install(Slot& slot, Held holding);
    [[nodiscard]] Lease next_due(const std::stop_token& stop);
    [[nodiscard]] std::optional<Holding> acquire(const Want& want);
    [[nodiscard]] bool refresh(const Lease& slot);

    Shelf shelf_;
    Store& store_;
    GridCalls& grid_;
    Policy policy_;

    std::mutex mutex_;
    std::condition_variable_any scheduled_;
    std::map<std::string, Lease> slots_;
    std::set<std::pair<Clock::time_point, std::string>> queue_;
    std::set<std::pair<std::string, std::string>> keys_by_path_;
};

}  // namespace meshsmith::scene
