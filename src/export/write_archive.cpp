#include "export/write_archive.hpp"

#include <algorithm>
#include <map>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "export/pack.hpp"
#include "mesh/formats/opensim/object_writer.hpp"
#include "os/printable.hpp"

namespace meshsmith::archive {
namespace {

using Files = std::vector<PackedFile>;

void add_file(Files& files, std::string name, ByteView content) {
    files.push_back({std::move(name), Bytes(std::from_range, content)});
}

const glm::dvec3& scale_of(const ArchivedModel& model) {
    return model.converted.get().manifest.size.value().scale;
}

/// A simulator keeps 63 bytes of a name, and XML can hold no control character, U+FFFE or U+FFFF.
std::string prim_name(std::string_view given) {
    constexpr std::size_t longest = 63;
    const std::string name = os::printable(given, ' ');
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

opensim::MeshObject object_of(const ArchivedModel& model, std::size_t number, Kind kind) {
    const std::vector<LinksetPart>& parts = model.converted.get().manifest.linkset.parts;
    // A simulator resets a root's shape type of None, so what does not collide is a phantom.
    opensim::MeshObject object{.is_phantom = parts.front().shape_type == "none"};
    for (const LinksetPart& part : parts)
        object.parts.push_back(
            {.id = derived_id("part", bytes_of(concat(number, " ", object.parts.size(), " ", part.mesh.id))),
             .name = prim_name(model.name),
             .prim = {.mesh = part.mesh.id, .pose = part.pose, .faces = looks_of(part)},
             .shape_type = part.shape_type});
    if (object.is_phantom) object.parts.front().shape_type = "convex";
    if (kind == Kind::oar) object.parts.front().prim.pose.position += model.position;
    return object;
}

/// By their entries' names, so that what models share is stored once.
std::map<std::string, ByteView> assets_of(std::span<const ArchivedModel> models) {
    std::map<std::string, ByteView> assets;
    for (const ArchivedModel& model : models)
        for (const Rendition& rendition : model.converted.get().renditions)
            if (const KindInfo* kind = find_kind(rendition.kind); kind->is_for_viewers())
                assets[concat("assets/", rendition.id, kind->archive_ending)] = rendition.bytes;
    return assets;
}

void add_region(Files& tar, std::span<const ArchivedModel> models) {
    add_file(tar, "archive.xml", bytes_of(R"(<archive major_version="0" minor_version="8"/>)"));
    for (std::size_t number = 0; number < models.size(); ++number) {
        const opensim::MeshObject object = object_of(models[number], number, Kind::oar);
        add_file(tar, concat("objects/", entry_name(models[number].name, 40), "__", object.parts.front().id, ".xml"),
                 bytes_of(write_object(object, opensim::Wrapper::region)));
    }
}

/// All of the inventory must come before any asset.
void add_inventory(Files& tar, std::span<const ArchivedModel> models, std::string_view title) {
    add_file(tar, "archive.xml", bytes_of(R"(<archive major_version="0" minor_version="3"/>)"));
    // Short ids, since a folder and an item share one name's hundred bytes.
    const std::string folder =
        concat("inventory/", entry_name(title, 40), "__", sha256(bytes_of(title)).substr(0, 8), "/");
    add_file(tar, folder, {});
    std::map<std::string, std::string> objects;
    for (std::size_t number = 0; number < models.size(); ++number) {
        const std::string object =
            write_object(object_of(models[number], number, Kind::iar), opensim::Wrapper::inventory);
        const std::string asset = derived_id("object", bytes_of(object));
        objects[asset] = object;
        add_file(
            tar, concat(folder, entry_name(models[number].name, 24), "__", number + 1, ".xml"),
            bytes_of(opensim::write_item(derived_id("item", bytes_of(asset)), prim_name(models[number].name), asset)));
    }
    for (const auto& [asset, object] : objects)
        add_file(tar, concat("assets/", asset, "_object.xml"), bytes_of(object));
}

}  // namespace

void arrange(std::span<ArchivedModel> models, const glm::dvec3& base) {
    constexpr double gap = 1;
    // Rows run north, and are about as long as the whole is deep.
    double area = 0;
    for (const ArchivedModel& model : models) area += (scale_of(model).x + gap) * (scale_of(model).y + gap);
    const double longest_row = std::max(std::sqrt(area), 30.0);
    glm::dvec2 corner(0);
    glm::dvec2 extent(0);
    for (ArchivedModel& model : models) {
        if (corner.y > 0 && corner.y + scale_of(model).y > longest_row) corner = {extent.x + gap, 0};
        model.position = glm::dvec3(corner, 0) + scale_of(model) / 2.0;
        extent = glm::max(extent, corner + glm::dvec2(scale_of(model)));
        corner.y += scale_of(model).y + gap;
    }
    for (ArchivedModel& model : models) model.position += base - glm::dvec3(extent / 2.0, 0);
}

Bytes write_archive(Kind kind, std::span<const ArchivedModel> models, std::string_view title) {
    Files tar;
    if (kind == Kind::oar) {
        add_region(tar, models);
    } else {
        add_inventory(tar, models, title);
    }
    for (const auto& [name, bytes] : assets_of(models)) add_file(tar, name, bytes);
    return pack_tar(tar);
}

}  // namespace meshsmith::archive
