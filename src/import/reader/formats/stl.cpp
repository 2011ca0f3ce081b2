#include <map>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/formats/words.hpp"
#include "import/text.hpp"

namespace meshsmith::import {
namespace {

constexpr std::size_t stl_header_bytes = 80;
constexpr std::size_t first_facet_at = 84;
constexpr std::size_t facet_bytes = 50;

void add_stl_corner(Mesh& mesh, const DVec3& position) {
    mesh.corners.push_back(static_cast<Index>(mesh.positions.size()));
    mesh.positions.push_back(position);
}

/// A facet's last two bytes may hold five bits each of red, green and blue, in one of two ways. Materialise's header
/// has "COLOR=" and a colour, which a facet takes if its top bit is set. For VisCAM that bit means that it has its own.
std::optional<Vec3> facet_colour(std::uint16_t bits, const std::optional<Vec3>& header_colour) {
    const bool top_bit = bits >> 15 != 0;
    const Vec3 low_first = Vec3(bits & 31, bits >> 5 & 31, bits >> 10 & 31) / 31.0F;
    if (header_colour) return top_bit ? *header_colour : low_first;
    return top_bit ? std::optional(Vec3(low_first.z, low_first.y, low_first.x)) : std::nullopt;
}

/// A few colours become materials. Many, as a scan has, become vertex colours.
void add_facet_colours(std::string_view header, std::span<const std::uint16_t> attributes, Mesh& mesh, Scene& scene) {
    constexpr std::size_t most_materials = 32;
    std::optional<Vec3> header_colour;
    if (const std::size_t at = header.find("COLOR="); at != std::string_view::npos && at + 9 <= header.size()) {
        const ByteView rgb = bytes_of(header).subspan(at + 6);
        header_colour = Vec3(rgb[0], rgb[1], rgb[2]) / 255.0F;
    }
    // A writer that names a colour and never fills in the facets does not mean black.
    const bool are_unset = std::ranges::all_of(attributes, [](std::uint16_t bits) { return bits == 0; });
    std::map<std::array<float, 3>, Index> numbers;
    std::vector<Vec3> colours;
    std::vector<Index> facet_colours;
    bool any_has_colour = false;
    for (const std::uint16_t bits : attributes) {
        const std::optional<Vec3> own = are_unset ? header_colour : facet_colour(bits, header_colour);
        any_has_colour |= own.has_value();
        const Vec3 colour = own.value_or(Vec3(0.9F));
        const auto [number, is_new] = numbers.try_emplace({colour.x, colour.y, colour.z}, colours.size());
        if (is_new) colours.push_back(colour);
        facet_colours.push_back(number->second);
    }
    if (!any_has_colour) return;
    if (colours.size() > most_materials) {
        mesh.colours.values = std::move(colours);
        for (const Index number : facet_colours) mesh.colours.indices.insert(mesh.colours.indices.end(), 3, number);
        return;
    }
    for (std::size_t facet = 0; facet < facet_colours.size(); ++facet) mesh.polygons[facet].slot = facet_colours[facet];
    for (const Vec3& colour : colours) {
        SourceMaterial& material = scene.materials.emplace_back();
        material.plain.name = concat("Colour ", scene.materials.size());
        material.set_colour(linear_from_srgb(colour));
    }
}

void add_solid(Scene& scene, std::string_view name, Mesh mesh) {
    if (mesh.polygons.empty()) return;
    MeshInstance instance{.mesh = finish_mesh(std::move(mesh))};
    for (Index material = 0; material < scene.materials.size(); ++material) instance.materials.push_back(material);
    scene.tree.push_back({.name = std::string(name), .instances = {std::move(instance)}});
}

Result<Scene> read_binary_stl(ByteView file, std::uint64_t length) {
    if (length > file.size())
        return unreadable(Format::stl, concat("it ends early, at ", grouped(file.size()), " of the ", grouped(length),
                                              " bytes that its count of triangles calls for"));
    const auto is_zero = [](std::uint8_t byte) { return byte == 0; };
    if (file.size() - length >= 256 && !std::ranges::all_of(file.subspan(length), is_zero))
        return unreadable(Format::stl, "it is longer than its count of triangles allows");
    Mesh mesh;
    std::vector<std::uint16_t> attributes;
    for (std::size_t at = first_facet_at; at < length; at += facet_bytes) {
        for (std::size_t corner = 1; corner <= 3; ++corner)
            add_stl_corner(mesh, load<Vec3>(&file[at + corner * sizeof(Vec3)]));
        mesh.end_polygon(0);
        attributes.push_back(load<std::uint16_t>(&file[at + facet_bytes - 2]));
    }
    const std::string_view header = text_of(file.first(stl_header_bytes));
    Scene scene{.declared = declarations_in_comment(header.substr(0, header.find('\0')), 0)};
    add_facet_colours(header, attributes, mesh, scene);
    add_solid(scene, "", std::move(mesh));
    return scene;
}

Result<Scene> read_text_stl(std::string_view text) {
    std::string_view opening = trimmed(text);
    Scene scene{.declared = declarations_in_comment(take_line(opening).substr(0, 200), 0)};
    Mesh mesh;
    std::optional<std::string_view> open_solid;
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = take_line(text);
        for (std::string word; !(word = lower_case(take_word(line))).empty();) {
            if (word == "solid" || word == "endsolid") {
                add_solid(scene, open_solid.value_or(""), std::exchange(mesh, {}));
                // Some writers put the whole file on one line.
                const std::string_view name = line.substr(0, word == "solid" ? line.find(" facet ") : line.size());
                line.remove_prefix(name.size());
                open_solid = word == "solid" ? std::optional(trimmed(name)) : std::nullopt;
            } else if (word == "vertex") {
                DVec3 position(0);
                for (int axis = 0; axis < 3; ++axis) {
                    const std::optional<double> value = coordinate_of(take_word(line));
                    if (!value || !open_solid)
                        return unreadable(Format::stl, concat("the vertex on line ", number, " is not valid"));
                    position[axis] = *value;
                }
                add_stl_corner(mesh, position);
                if (mesh.corners.size() % 3 == 0) mesh.end_polygon(0);
            } else if (word == "endfacet" && mesh.corners.size() % 3 != 0) {
                return unreadable(Format::stl, concat("the facet that ends on line ", number, " is not a triangle"));
            }
        }
    }
    if (open_solid) return unreadable(Format::stl, "it ends early, without \"endsolid\"");
    if (scene.tree.empty()) return unreadable(Format::stl, "it has no facets");
    return scene;
}

}  // namespace

Result<Scene> read_stl(ByteView file) {
    if (file.size() >= first_facet_at) {
        const auto count = load<std::uint32_t>(&file[stl_header_bytes]);
        // A writer that streams may never go back to fill in the count.
        const bool is_uncounted = count == 0 && (file.size() - first_facet_at) % facet_bytes == 0;
        const std::uint64_t length = is_uncounted ? file.size() : first_facet_at + facet_bytes * count;
        const bool is_utf16 = text_of(file).starts_with("\xff\xfe") || text_of(file).starts_with("\xfe\xff");
        // Any count under 16 million has a zero byte, which text has not.
        if (length == file.size() || (count >> 24 == 0 && !is_utf16)) return read_binary_stl(file, length);
    }
    return read_text_stl(text_in_file(file));
}

}  // namespace meshsmith::import
