#include "export/write_archive.hpp"

#include <algorithm>
#include <map>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/opensim/object_writer.hpp"
#include "mesh/formats/opensim/tar_writer.hpp"

namespace meshsmith::archive {
namespace {

using opensim::append_tar_entry;

const glm::dvec3& scale_of(const Exhibit& exhibit) {
    return exhibit.converted.get().manifest.size.value().scale;
}

/// A simulator keeps 63 bytes of a name, and XML can hold no control character.
std::string prim_name(std::string_view given) {
    constexpr std::size_t longest = 63;
    std::string name = valid_utf8(given);
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, ' ');
    std::size_t end = std::min(name.size(), longest);
    while (end < name.size() && (name[end] & 0xc0) == 0x80) --end;
    return end == 0 ? "Object" : name.substr(0, end);
}

/// Without two underscores in a row, which part a name from its id.
std::string entry_name(std::string_view given, std::size_t longest) {
    std::string name(given.substr(0, longest));
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter > 127 || (!std::isalnum(letter) && letter != ' '); }, '-');
    return name.empty() ? "Object" : name;
}

opensim::MeshObject object_of(const Exhibit& exhibit, std::size_t number, Kind kind) {
    const std::vector<LinksetPart>& parts = exhibit.converted.get().manifest.linkset.parts;
    // A simulator resets a root's shape type of None, so what does not collide is a phantom.
    opensim::MeshObject object{.is_phantom = parts.front().shape_type == "none"};
    for (const LinksetPart& part : parts)
        object.parts.push_back(
            {.id = derived_id("part", bytes_of(concat(number, " ", object.parts.size(), " ", part.mesh.id))),
             .name = prim_name(exhibit.name),
             .prim = {.mesh = part.mesh.id, .pose = part.pose, .faces = looks_of(part)},
             .shape_type = part.shape_type});
    if (object.is_phantom) object.parts.front().shape_type = "convex";
    if (kind == Kind::oar) object.parts.front().prim.pose.position += exhibit.position;
    return object;
}

/// By their entries' names, so that what models share is stored once.
std::map<std::string, ByteView> assets_of(std::span<const Exhibit> exhibits) {
    std::map<std::string, ByteView> assets;
    for (const Exhibit& exhibit : exhibits)
        for (const Rendition& rendition : exhibit.converted.get().renditions)
            if (const KindInfo* kind = find_kind(rendition.kind); kind->is_for_viewers())
                assets[concat("assets/", rendition.id, kind->archive_ending)] = rendition.bytes;
    return assets;
}

void add_region(Bytes& tar, std::span<const Exhibit> exhibits) {
    append_tar_entry(tar, "archive.xml", bytes_of(R"(<archive major_version="0" minor_version="8"/>)"));
    for (std::size_t number = 0; number < exhibits.size(); ++number) {
        const opensim::MeshObject object = object_of(exhibits[number], number, Kind::oar);
        append_tar_entry(
            tar, concat("objects/", entry_name(exhibits[number].name, 40), "__", object.parts.front().id, ".xml"),
            bytes_of(write_object(object, opensim::Wrapper::region)));
    }
}

/// All of the inventory must come before any asset.
void add_inventory(Bytes& tar, std::span<const Exhibit> exhibits, std::string_view title) {
    append_tar_entry(tar, "archive.xml", bytes_of(R"(<archive major_version="0" minor_version="3"/>)"));
    // Short ids, since a folder and an item share one name's hundred bytes.
    const std::string folder =
        concat("inventory/", entry_name(title, 40), "__", sha256(bytes_of(title)).substr(0, 8), "/");
    append_tar_entry(tar, folder, {});
    std::map<std::string, std::string> objects;
    for (std::size_t number = 0; number < exhibits.size(); ++number) {
        const std::string object =
            write_object(object_of(exhibits[number], number, Kind::iar), opensim::Wrapper::inventory);
        const std::string asset = derived_id("object", bytes_of(object));
        objects[asset] = object;
        append_tar_entry(tar, concat(folder, entry_name(exhibits[number].name, 24), "__", number + 1, ".xml"),
                         bytes_of(opensim::write_item(derived_id("item", bytes_of(asset)),
                                                      prim_name(exhibits[number].name), asset)));
    }
    for (const auto& [asset, object] : objects)
        append_tar_entry(tar, concat("assets/", asset, "_object.xml"), bytes_of(object));
}

}  // namespace

void arrange(std::span<Exhibit> exhibits, const glm::dvec3& base) {
    constexpr double gap = 1;
    // Rows run north, and are about as long as the whole is deep.
    double area = 0;
    for (const Exhibit& exhibit : exhibits) area += (scale_of(exhibit).x + gap) * (scale_of(exhibit).y + gap);
    const double longest_row = std::max(std::sqrt(area), 30.0);
    glm::dvec2 corner(0);
    glm::dvec2 extent(0);
    for (Exhibit& exhibit : exhibits) {
        if (corner.y > 0 && corner.y + scale_of(exhibit).y > longest_row) corner = {extent.x + gap, 0};
        exhibit.position = glm::dvec3(corner, 0) + scale_of(exhibit) / 2.0;
        extent = glm::max(extent, corner + glm::dvec2(scale_of(exhibit)));
        corner.y += scale_of(exhibit).y + gap;
    }
    for (Exhibit& exhibit : exhibits) exhibit.position += base - glm::dvec3(extent / 2.0, 0);
}

Bytes write_archive(Kind kind, std::span<const Exhibit> exhibits, std::string_view title) {
    Bytes tar;
    if (kind == Kind::oar) {
        add_region(tar, exhibits);
    } else {
        add_inventory(tar, exhibits, title);
    }
    for (const auto& [name, bytes] : assets_of(exhibits)) append_tar_entry(tar, name, bytes);
    return opensim::finish_archive(std::move(tar));
}

}  // namespace meshsmith::archive
