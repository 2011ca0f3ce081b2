#pragma once

#include <map>
#include <optional>
#include <set>

#include "import/reader/archive/limits.hpp"

namespace meshsmith::archive {

/// Each asset's bytes, by its id.
using Assets = std::map<std::string, Bytes, std::less<>>;

/// An entry `assets/<id>_<kind>.<ending>`. Its name is the only record of its kind.
struct AssetName {
    std::string id;
    std::string_view kind;  ///< One of a few words, such as "mesh", "texture" or "other".
};

[[nodiscard]] std::optional<AssetName> asset_named(std::string_view entry);

/// Counts the bytes that are kept in memory, and refuses the archive once they pass the limit.
struct MemoryBudget {
    std::uint64_t limit = 0;
    std::uint64_t held = 0;

    [[nodiscard]] Result<void> hold(std::uint64_t bytes, std::string_view remedy);
};

inline constexpr std::string_view choose_fewer =
    "Choose fewer objects with --object. `meshsmith inspect` lists those of an archive.";

/// Reads the archive again from its start, and adds to `assets` each of the `ids` that it holds.
[[nodiscard]] Result<void> fetch_assets(std::istream& file, const std::set<std::string>& ids, const Limits& limits,
                                        MemoryBudget& budget, Assets& assets);

}  // namespace meshsmith::archive
