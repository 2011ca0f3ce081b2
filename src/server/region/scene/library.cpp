#include "server/region/scene/library.hpp"

#include "base/text.hpp"
#include "os/log.hpp"

namespace meshsmith::scene {

using namespace std::chrono_literals;

struct Library::Slot {
    std::string key;
    Want want;
    Held holding;
    Clock::time_point due;
    Clock::duration pause{0};  ///< Before the last try, while the grid has had no final answer.
    bool is_being_fetched = false;
    bool is_asked_again = false;  ///< While it was being fetched, so the answer may be old.
    bool is_current = false;
};

namespace {

/// The library's own reference is not a lease.
bool is_leased(const Library::Lease& slot) {
    return slot.use_count() > 1;
}

}  // namespace

Library::Library(const std::filesystem::path& folder, Store& store, GridCalls& grid, Policy policy)
    : shelf_(folder), store_(store), grid_(grid), policy_(std::move(policy)) {
    for (const storage::Row& row : store_.load_dossiers()) {
        Slot& slot = *(slots_[row[0]] = std::make_shared<Slot>(row[0]));
        if (auto holding = load_holding(shelf_, parse_json(row[1]).value_or(JsonDocument{}).root, policy_.collision))
            install(slot, std::make_shared<const Holding>(std::move(*holding)));
    }
}

Library::Lease Library::lease(const Want& want) {
    const std::string key = key_of(want);
    const std::scoped_lock lock(mutex_);
    Lease& slot = slots_[key];
    if (!slot) slot = std::make_shared<Slot>(key);
    if (is_leased(slot)) return slot;
    // No news came of it meanwhile, and a refusal may have been only for want of an object that used it.
    slot->want = want;
    if (slot->holding && slot->holding->readiness == Readiness::failed) install(*slot, nullptr);
    slot->is_current = want.shape && slot->holding;
    if (!slot->is_current) schedule(slot, Clock::now());
    return slot;
}

Library::Lease Library::lease_if_made(const Want& want) {
    const std::string key = key_of(want);
    const std::scoped_lock lock(mutex_);
    const auto found = slots_.find(key);
    if (found == slots_.end() || !found->second->holding || found->second->holding->readiness != Readiness::ready)
        return nullptr;
    if (!is_leased(found->second)) found->second->want = want;
    found->second->is_current = true;
    return found->second;
}

Library::Lease Library::lease(const Want& want, const Conversion& made) {
    const auto holding = std::make_shared<const Holding>(make_prim_holding(shelf_, want, made, policy_.collision));
    const std::string key = key_of(want);
    store_.save_dossier(key, holding->dossier);
    const std::scoped_lock lock(mutex_);
    Lease& slot = slots_[key];
    if (!slot) slot = std::make_shared<Slot>(key);
    // One that is leased and not made yet is left to `work`, which tells those who wait for it.
    if (is_leased(slot)) return slot;
    slot->want = want;
    slot->is_current = true;
    install(*slot, holding);
    return slot;
}

Library::Held Library::holding(const Lease& lease) {
    const std::scoped_lock lock(mutex_);
    return lease->holding;
}

bool Library::is_current(const Lease& lease) {
    const std::scoped_lock lock(mutex_);
    return lease->is_current;
}

void Library::recheck(std::string_view asset) {
    const std::scoped_lock lock(mutex_);
    for (auto at = slots_.lower_bound(std::string(asset)); at != slots_.end() && at->first.starts_with(asset); ++at) {
        if (!is_leased(at->second) || at->second->want.shape) continue;
        at->second->is_current = false;
        schedule(at->second, Clock::now());
    }
}

std::optional<HeldFile> Library::find(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return leased_file(path);
}

bool Library::try_find(const std::string& path, std::optional<HeldFile>& found) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock) found = leased_file(path);
    return lock.owns_lock();
}

std::optional<HeldFile> Library::leased_file(const std::string& path) const {
    for (auto at = keys_by_path_.lower_bound({path, ""}); at != keys_by_path_.end() && at->first == path; ++at)
        if (const Lease& slot = slots_.at(at->second); is_leased(slot)) return slot->holding->files.at(path);
    return std::nullopt;
}

bool Library::expects(const std::string& path) {
    const std::string id = path.substr(path.rfind('/') + 1);
    const std::scoped_lock lock(mutex_);
    if (leased_file(path)) return true;
    const auto found = slots_.find(id);
    if (path != path_of_asset(id) || found == slots_.end() || !is_leased(found->second)) return false;
    const Held& holding = found->second->holding;
    return !holding || holding->readiness == Readiness::preparing;
}

std::optional<Bytes> Library::read(const std::string& path, const HeldFile& file) {
    if (auto bytes = shelf_.get(file.sha256)) return bytes;
    os::log(os::Level::warning, "held_file_damaged", {{"path", path}});
    const std::scoped_lock lock(mutex_);
    for (auto at = keys_by_path_.lower_bound({path, ""}); at != keys_by_path_.end() && at->first == path; ++at)
        schedule(slots_.at(at->second), Clock::now());
    return std::nullopt;
}

void Library::work(const std::stop_token& stop, const std::function<void(const Lease&, bool)>& on_answer) {
    while (const Lease slot = next_due(stop)) on_answer(slot, refresh(slot));
}

void Library::sweep() {
    // A file is on the shelf for a while before its holding is installed.
    const auto cutoff = std::chrono::system_clock::now() - 10min;
    std::vector<std::string> wanted;
    {
        const std::scoped_lock lock(mutex_);
        std::vector<std::string> unused;
        for (const auto& [key, slot] : slots_) {
            if (!is_leased(slot)) {
                unused.push_back(key);
            } else if (slot->holding) {
                for (const auto& [path, file] : slot->holding->files) wanted.push_back(file.sha256);
            }
        }
        store_.erase_dossiers(unused);
        for (const std::string& key : unused) {
            install(*slots_.at(key), nullptr);
            queue_.erase({slots_.at(key)->due, key});
            slots_.erase(key);
        }
    }
    shelf_.clear(wanted, cutoff);
}

void Library::schedule(const Lease& slot, Clock::time_point due) {
    slot->is_asked_again = slot->is_being_fetched;
    if (slot->is_being_fetched) return;
    queue_.erase({slot->due, slot->key});
    slot->due = due;
    queue_.emplace(due, slot->key);
    scheduled_.notify_all();
}

void Library::install(Slot& slot, Held holding) {
    if (slot.holding)
        for (const auto& [path, file] : slot.holding->files) keys_by_path_.erase({path, slot.key});
    slot.holding = std::move(holding);
    if (slot.holding)
        for (const auto& [path, file] : slot.holding->files) keys_by_path_.emplace(path, slot.key);
}

Library::Lease Library::next_due(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        const Clock::time_point due = queue_.empty() ? Clock::now() + 1h : queue_.begin()->first;
        if (due > Clock::now()) {
            scheduled_.wait_until(lock, stop, due, [&] { return !queue_.empty() && queue_.begin()->first < due; });
        } else if (const Lease& slot = slots_.at(queue_.extract(queue_.begin()).value().second); is_leased(slot)) {
            slot->is_being_fetched = true;
            return slot;
        }
    }
    return nullptr;
}

std::optional<Holding> Library::acquire(const Want& want) {
    if (!want.shape) return fetch_holding(shelf_, grid_, want, policy_.collision);
    std::optional<Bytes> map;
    if (!want.asset.empty()) {
        const std::string path = concat("/region/viewer-assets/j2c-texture/", want.asset);
        const std::optional<HeldFile> file = find(path);
        map = file ? read(path, *file) : std::nullopt;
        if (!map) return std::nullopt;
    }
    const Result<Conversion> made = convert_unit_prim(*want.shape, map.value_or(Bytes()), policy_);
    return made ? make_prim_holding(shelf_, want, *made, policy_.collision) : failed_holding(made.error().refusals);
}

bool Library::refresh(const Lease& slot) {
    const Held before = holding(slot);
    Held after;
    try {
        if (auto acquired = acquire(slot->want)) after = std::make_shared<const Holding>(std::move(*acquired));
        // What was whole goes on serving, whatever has become of the grid's copy.
        const bool is_worse =
            after && before && before->readiness == Readiness::ready && after->readiness != Readiness::ready;
        if (is_worse || (after && before && after->dossier == before->dossier)) after = before;
        if (after && after != before) store_.save_dossier(slot->key, after->dossier);
    } catch (const std::exception& failure) {
        os::log(os::Level::error, "asset_not_held", {{"key", slot->key}, {"cause", failure.what()}});
        after = nullptr;
    }

    const std::scoped_lock lock(mutex_);
    const bool has_changed = after && after != before;
    if (has_changed) install(*slot, after);
    slot->is_being_fetched = false;
    slot->is_current = after && !slot->is_asked_again;
    // The grid says when a conversion ends, so asking again is only in case that word was lost.
    const bool is_final = after && after->readiness != Readiness::preparing;
    slot->pause = is_final ? 0s : std::clamp<Clock::duration>(2 * slot->pause, 100ms, 10s);
    schedule(slot, Clock::now() + (slot->is_asked_again ? 0s : is_final ? 1h : slot->pause));
    return has_changed;
}

}  // namespace meshsmith::scene
