#include "import/reader/archive/assets.hpp"

#include <algorithm>
#include <array>
#include <istream>

#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace meshsmith::archive {

std::optional<AssetName> asset_named(std::string_view entry) {
    constexpr std::string_view folder = "assets/";
    if (!entry.starts_with(folder)) return std::nullopt;
    entry.remove_prefix(folder.size());
    std::string id = lower_case(entry.substr(0, null_id.size()));
    if (!is_uuid(id)) return std::nullopt;
    using Ending = std::pair<std::string_view, std::string_view>;
    static constexpr std::array<Ending, 10> kinds{{{"_mesh.llmesh", "mesh"},
                                                   {"_texture.jp2", "texture"},
                                                   {"_prmat.dat", "material"},
                                                   {"_material.xml", "legacyMaterial"},
                                                   {"_object.xml", "object"},
                                                   {"_script.lsl", "script"},
                                                   {"_notecard.txt", "notecard"},
                                                   {"_sound.ogg", "sound"},
                                                   {"_sound.wav", "sound"},
                                                   {"_animation.bvh", "animation"}}};
    const auto* kind = std::ranges::find(kinds, entry.substr(null_id.size()), &Ending::first);
    return AssetName{.id = std::move(id), .kind = kind == kinds.end() ? "other" : kind->second};
}

Result<void> MemoryBudget::hold(std::uint64_t bytes, std::string_view remedy) {
    held += bytes;
    if (held <= limit) return {};
    return refused({.code = Code::archive_too_large,
                    .message = concat("The archive's objects and their assets take more than the ",
                                      counted(limit, "byte"), " that can be held."),
                    .found = figure(held),
                    .limit = figure(limit),
                    .remedy = std::string(remedy)});
}

Result<void> fetch_assets(std::istream& file, const std::set<std::string>& ids, const Limits& limits,
                          MemoryBudget& budget, Assets& assets) {
    if (ids.empty()) return {};
    file.clear();
    file.seekg(0);
    std::string id;
    // Of two with one id a simulator keeps the first.
    const auto wants = [&](const import::ArchiveEntry& entry) {
        id = asset_named(entry.name).value_or(AssetName{}).id;
        return !id.empty() && ids.contains(id) && !assets.contains(id);
    };
    return import::read_tar(file, limits.tar, wants, [&](const import::ArchiveEntry& entry, Bytes content) {
        assets[id] = std::move(content);
        return budget.hold(entry.size, choose_fewer);
    });
}

}  // namespace meshsmith::archive
