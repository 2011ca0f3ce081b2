#include "import/reader/archive/contents.hpp"

#include <charconv>
#include <istream>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::archive {
namespace {

using import::ArchiveEntry;

constexpr std::string_view save_fewer = "Save a smaller archive, with only the objects that you need.";

/// A generous share for a map's node, or for an item and its names.
constexpr std::uint64_t record_bytes = 1024;

/// Every material is held, needed or not. A viewer's has about a thousand.
constexpr std::uint64_t most_material_bytes = 1 << 20;

struct RegionPath {
    std::string_view path;
    glm::dvec3 corner{0};
};

/// An OAR of several regions keeps each under `regions/<column>_<row>_<name>/`, counting from 1 in steps of 256 m.
RegionPath within_region(std::string_view name) {
    constexpr std::string_view folder = "regions/";
    if (!name.starts_with(folder)) return {.path = name};
    name.remove_prefix(folder.size());
    RegionPath region{.path = name.substr(name.find('/') + 1)};
    for (int axis = 0; axis < 2; ++axis) {
        std::uint16_t place = 1;
        std::from_chars(name.data(), name.data() + name.size(), place);
        region.corner[axis] = 256.0 * (place - 1);
        name.remove_prefix(name.find('_') + 1);
    }
    return region;
}

std::uint64_t bytes_held_by(const opensim::Object& object) {
    std::uint64_t bytes = record_bytes;
    for (const opensim::Part& part : object.parts) {
        bytes += 2 * sizeof(part) + part.name.size() + part.texture_entry.size() +
                 part.contents.size() * sizeof(opensim::AssetType) + part.extra.materials.size() * record_bytes;
        for (const auto& [face, text] : part.overrides) bytes += record_bytes + text.size();
    }
    return bytes;
}

class ContentsReader {
public:
    explicit ContentsReader(const Limits& limits) : limits_(limits) { contents_.budget.limit = limits.held_bytes; }

    Result<Contents> read(std::istream& file) {
        Result<void> done = import::read_tar(
            file, limits_.tar, [&](const ArchiveEntry& entry) { return survey(entry); },
            [&](const ArchiveEntry& entry, Bytes content) { return take(entry, std::move(content)); });
        if (done && has_unread_objects()) done = read_object_assets(file);
        if (done) done = add_items();
        if (!done) return std::unexpected(std::move(done.error()));
        if (contents_.format.empty() && !has_control_file_)
            return import::malformed_archive("it is a gzipped tar without archive.xml, objects or inventory");
        if (contents_.format.empty()) contents_.format = "oar";
        return std::move(contents_);
    }

private:
    void pass_over(std::string_view entry, std::string_view fault) {
        report(contents_.warnings, {.code = Code::malformed_archive,
                                    .message = concat("An object, item or material is left out, because ", fault, "."),
                                    .where = in_quotes(valid_utf8(entry)),
                                    .remedy = "Save it again with OpenSimulator."});
    }

    bool is_within(std::uint64_t most_bytes, const ArchiveEntry& entry) {
        if (entry.size > most_bytes) pass_over(entry.name, concat("it is over ", counted(most_bytes, "byte")));
        return entry.size <= most_bytes;
    }

    /// An object asset that no item names is inside some prim.
    bool wants_object(const ArchiveEntry& entry, const AssetName& asset) {
        return asset.kind == "object" && unread_objects_.erase(asset.id) > 0 && is_within(limits_.xml_bytes, entry);
    }

    /// Counts the entry, and says whether its content is needed.
    bool survey(const ArchiveEntry& entry) {
        if (const std::optional<AssetName> asset = asset_named(entry.name)) {
            ++contents_.asset_counts[asset->kind];
            if (asset->kind == "material" || asset->kind == "legacyMaterial")
                return is_within(most_material_bytes, entry);
            return wants_object(entry, *asset);
        }
        has_control_file_ |= entry.name == "archive.xml";
        const std::string_view path = within_region(entry.name).path;
        if (path.starts_with("terrains/")) ++contents_.losses[Loss::terrain];
        if (path.starts_with("landdata/")) ++contents_.losses[Loss::parcel];
        if (path.starts_with("settings/")) ++contents_.losses[Loss::region_settings];
        const bool is_item = entry.name.starts_with("inventory/");
        if (!is_item && !path.starts_with("objects/")) return false;
        contents_.format = is_item ? "iar" : "oar";
        return is_within(limits_.xml_bytes, entry);
    }

    Result<void> take(const ArchiveEntry& entry, Bytes content) {
        const std::optional<AssetName> asset = asset_named(entry.name);
        if (asset && asset->kind != "object") {
            contents_.materials.try_emplace(asset->id, std::move(content));
            return contents_.budget.hold(record_bytes + entry.size, save_fewer);
        }
        if (entry.name.starts_with("inventory/")) return take_item(entry, content);
        auto object = opensim::read_object(content);
        if (!object) {
            pass_over(entry.name, object.error());
            return {};
        }
        const std::uint64_t bytes = bytes_held_by(*object);
        const glm::dvec3 corner = within_region(entry.name).corner;
        for (opensim::Part& part : object->parts) part.pose.position += corner;
        (asset ? object_assets_[asset->id] : contents_.objects.emplace_back()) = std::move(*object);
        return contents_.budget.hold(bytes, save_fewer);
    }

    Result<void> take_item(const ArchiveEntry& entry, ByteView content) {
        auto item = opensim::read_item(content);
        if (!item) {
            pass_over(entry.name, item.error());
        } else if (item->type != opensim::AssetType::object) {
            ++contents_.losses[loss_of(item->type)];
        } else {
            if (!object_assets_.contains(item->asset)) unread_objects_.insert(item->asset);
            items_.push_back(std::move(*item));
            return contents_.budget.hold(record_bytes, save_fewer);
        }
        return {};
    }

    /// A simulator writes items before their assets, but an archive that was packed by hand may not.
    [[nodiscard]] bool has_unread_objects() const {
        const auto count = contents_.asset_counts.find("object");
        return !unread_objects_.empty() && count != contents_.asset_counts.end() &&
               count->second > object_assets_.size();
    }

    Result<void> read_object_assets(std::istream& file) {
        file.clear();
        file.seekg(0);
        const auto wants = [&](const ArchiveEntry& entry) {
            const std::optional<AssetName> asset = asset_named(entry.name);
            return asset && wants_object(entry, *asset);
        };
        return import::read_tar(file, limits_.tar, wants, [&](const ArchiveEntry& entry, Bytes content) {
            return take(entry, std::move(content));
        });
    }

    Result<void> add_items() {
        for (const opensim::Item& item : items_) {
            if (unread_objects_.contains(item.asset))
                report(contents_.warnings,
                       {.code = Code::asset_missing,
                        .message = "The archive does not hold this item's object, so it is left out.",
                        .where = in_quotes(item.name),
                        .found = item.asset,
                        .remedy = "Save the archive again, without --noassets."});
            const auto asset = object_assets_.find(item.asset);
            if (asset == object_assets_.end()) continue;
            if (auto held = contents_.budget.hold(bytes_held_by(asset->second), save_fewer); !held) return held;
            opensim::Object& object = contents_.objects.emplace_back(asset->second);
            if (!item.name.empty()) object.name = item.name;
            if (!item.id.empty()) object.id = item.id;
        }
        return {};
    }

    Limits limits_;
    Contents contents_;
    bool has_control_file_ = false;
    std::vector<opensim::Item> items_;
    std::set<std::string> unread_objects_;
    std::map<std::string, opensim::Object> object_assets_;
};

}  // namespace

Result<Contents> read_contents(std::istream& file, const Limits& limits) {
    return ContentsReader(limits).read(file);
}

}  // namespace meshsmith::archive
