#include <map>
#include <utility>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

enum class PlyType { i8, u8, i16, u16, i32, u32, f32, f64 };

struct PlyProperty {
    std::string name;
    PlyType type{};
    std::optional<PlyType> count_type;  ///< Only a list has one.
};

struct PlyElement {
    std::string name;
    std::uint64_t count = 0;
    std::vector<PlyProperty> properties;

    /// The place of the first property that has one of these names.
    [[nodiscard]] std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const {
        const auto found = std::ranges::find_first_of(properties, names, {}, &PlyProperty::name);
        return found == properties.end() ? std::nullopt : std::optional(found - properties.begin());
    }
};

struct PlyHeader {
    std::string format;
    std::vector<PlyElement> elements;
    std::vector<std::string> textures;
    std::string comments;
};

std::optional<PlyType> ply_type_named(std::string_view name) {
    using enum PlyType;
    static const std::map<std::string_view, PlyType> types{
        {"char", i8},    {"int8", i8},     {"uchar", u8},   {"uint8", u8},   {"short", i16}, {"int16", i16},
        {"ushort", u16}, {"uint16", u16},  {"int", i32},    {"int32", i32},  {"uint", u32},  {"uint32", u32},
        {"float", f32},  {"float32", f32}, {"double", f64}, {"float64", f64}};
    return types.contains(name) ? std::optional(types.at(name)) : std::nullopt;
}

/// Removes the header from the front of the text.
Result<PlyHeader> take_ply_header(std::string_view& text) {
    PlyHeader header;
    const bool has_carriage_returns = text.starts_with("ply\r\n");
    for (std::size_t number = 1; !text.empty(); ++number) {
        if (constexpr std::string_view end = "end_header"; text.starts_with(end)) {
            // Binary data may itself begin with a line feed, so only the line's own ending is taken.
            text.remove_prefix(std::min(text.find_first_not_of(' ', end.size()), text.size()));
            text.remove_prefix(
                std::min<std::size_t>(has_carriage_returns && text.starts_with("\r\n") ? 2 : 1, text.size()));
            return header;
        }
        std::string_view line = take_line(text);
        const std::string_view keyword = take_word(line);
        if (keyword == "format") {
            header.format = take_word(line);
        } else if (keyword == "comment" || keyword == "obj_info") {
            if (std::string_view rest = line; lower_case(take_word(rest)) == "texturefile")
                header.textures.emplace_back(trimmed(rest));
            if (header.comments.size() < 1000) header.comments += line.substr(0, 200);
        } else if (keyword == "element") {
            header.elements.push_back({.name = std::string(take_word(line))});
            header.elements.back().count = as_index(number_of(take_word(line)).value_or(0));
        } else if (keyword == "property") {
            std::string_view type = take_word(line);
            const bool is_list = type == "list";
            const std::optional<PlyType> count_type = is_list ? ply_type_named(take_word(line)) : std::nullopt;
            if (is_list) type = take_word(line);
            if (!ply_type_named(type) || is_list != count_type.has_value() || header.elements.empty())
                return unreadable(Format::ply, concat("line ", number, " of its header is not a property"));
            header.elements.back().properties.push_back(
                {lower_case(take_word(line)), *ply_type_named(type), count_type});
        }
    }
    return unreadable(Format::ply, "its header has no end");
}

/// Reads the items that follow the header, in any of the three encodings.
class PlyItems {
public:
    PlyItems(std::string_view body, std::string_view format)
        : text_(body),
          bytes_(bytes_of(body)),
          is_text_(format == "ascii"),
          is_big_endian_(format == "binary_big_endian") {}

    /// Reads the next item of an element. False if the file ends, or holds something that is no number.
    bool next(const PlyElement& element) {
        values_.clear();
        starts_.clear();
        for (const PlyProperty& property : element.properties) {
            starts_.push_back(values_.size());
            const Index count = property.count_type ? as_index(read(*property.count_type)) : 1;
            for (Index i = 0; i < count && !has_failed(); ++i) values_.push_back(read(property.type));
        }
        starts_.push_back(values_.size());
        return !has_failed();
    }

    /// A property's values in the item that was read last.
    [[nodiscard]] std::span<const double> list(std::size_t property) const {
        return std::span(values_).subspan(starts_[property], starts_[property + 1] - starts_[property]);
    }
    [[nodiscard]] double value(std::size_t property) const {
        return list(property).empty() ? 0 : list(property).front();
    }

    /// How many bytes of a text file lie after the last number that was read, or the first that could not be.
    [[nodiscard]] std::size_t unread_text() const { return text_.size(); }

private:
    [[nodiscard]] bool has_failed() const { return text_failed_ || bytes_.failed(); }

    template <typename Number>
    double read_binary() {
        return is_big_endian_ ? bytes_.big<Number>() : bytes_.little<Number>();
    }

    double read(PlyType type) {
        if (text_failed_) return 0;
        if (is_text_) {
            const std::optional<double> number = coordinate_of(take_word(text_));
            text_failed_ |= !number;
            return number.value_or(0);
        }
        switch (type) {
            case PlyType::i8: return read_binary<std::int8_t>();
            case PlyType::u8: return read_binary<std::uint8_t>();
            case PlyType::i16: return read_binary<std::int16_t>();
            case PlyType::u16: return read_binary<std::uint16_t>();
            case PlyType::i32: return read_binary<std::int32_t>();
            case PlyType::u32: return read_binary<std::uint32_t>();
            case PlyType::f32: return read_binary<float>();
            case PlyType::f64: break;
        }
        return read_binary<double>();
    }

    std::string_view text_;
    ByteReader bytes_;
    bool is_text_;
    bool is_big_endian_;
    bool text_failed_ = false;
    std::vector<double> values_;
    std::vector<std::size_t> starts_;
};

/// Two or three properties that make one vector.
struct PlyVector {
    std::array<std::optional<std::size_t>, 3> places;
    double scale = 1;

    explicit operator bool() const { return places[0] && places[1]; }
    [[nodiscard]] DVec3 of(const PlyItems& items) const {
        const auto part = [&](std::size_t i) { return places[i] ? items.value(*places[i]) * scale : 0; };
        return {part(0), part(1), part(2)};
    }
};

PlyVector colour_in(const PlyElement& element) {
    PlyVector colour{{element.find({"red", "diffuse_red", "r"}), element.find({"green", "diffuse_green", "g"}),
                      element.find({"blue", "diffuse_blue", "b"})}};
    if (!colour) return colour;
    const PlyType type = element.properties[*colour.places[0]].type;
    colour.scale = type == PlyType::f32 || type == PlyType::f64 ? 1 : type == PlyType::u16 ? 1 / 65535.0 : 1 / 255.0;
    return colour;
}

bool read_ply_vertices(const PlyElement& element, PlyItems& items, Mesh& mesh) {
    const PlyVector position{{element.find({"x"}), element.find({"y"}), element.find({"z"})}};
    const PlyVector normal{{element.find({"nx"}), element.find({"ny"}), element.find({"nz"})}};
    const PlyVector uv{
        {element.find({"s", "u", "texture_u", "texture_s"}), element.find({"t", "v", "texture_v", "texture_t"})}};
    const PlyVector colour = colour_in(element);
    for (std::uint64_t i = 0; i < element.count; ++i) {
        if (!items.next(element)) return false;
        mesh.positions.push_back(position.of(items));
        if (normal) mesh.normals.values.push_back(as_floats(normal.of(items)));
        if (uv) mesh.uv_sets.front().uvs.values.emplace_back(as_floats(uv.of(items)));
        if (colour) mesh.colours.values.push_back(as_floats(colour.of(items)));
    }
    return true;
}

/// A strip's triangles wind each way in turn, and -1 starts another strip.
void add_ply_strips(std::span<const double> indices, Mesh& mesh) {
    for (std::size_t i = 0, length = 0; i < indices.size(); ++i) {
        length = indices[i] < 0 ? 0 : length + 1;
        if (length < 3) continue;
        const std::size_t odd = length % 2;
        mesh.corners.insert(mesh.corners.end(),
                            {as_index(indices[i - 1 - odd]), as_index(indices[i - 2 + odd]), as_index(indices[i])});
        mesh.end_polygon(0);
    }
}

/// What a face says about its own corners, which overrides what their vertices say.
struct PlyFaceData {
    CornerAttribute<Vec2> uvs;
    CornerAttribute<Vec3> colours;
};

bool read_ply_faces(const PlyElement& element, PlyItems& items, std::size_t textures, Mesh& mesh, PlyFaceData& data) {
    const auto corners = element.find({"vertex_indices", "vertex_index"});
    const auto uvs = element.find({"texcoord"});
    const auto texture = element.find({"texnumber"});
    const PlyVector colour = colour_in(element);
    for (std::uint64_t i = 0; i < element.count; ++i) {
        if (!items.next(element)) return false;
        if (!corners) continue;
        if (element.name == "tristrips") {
            add_ply_strips(items.list(*corners), mesh);
            continue;
        }
        if (colour) data.colours.values.push_back(as_floats(colour.of(items)));
        for (std::size_t place = 0; const double index : items.list(*corners)) {
            if (uvs && 2 * place + 1 < items.list(*uvs).size()) {
                data.uvs.set(mesh.corners.size(), static_cast<Index>(data.uvs.values.size()));
                data.uvs.values.emplace_back(
                    as_floats({items.list(*uvs)[2 * place], items.list(*uvs)[2 * place + 1], 0}));
            }
            if (colour) data.colours.set(mesh.corners.size(), static_cast<Index>(data.colours.values.size() - 1));
            mesh.corners.push_back(as_index(index));
            ++place;
        }
        mesh.end_polygon(texture ? std::min(as_index(items.value(*texture)), static_cast<Index>(textures)) : 0);
    }
    return true;
}

}  // namespace

Result<Scene> read_ply(ByteView file) {
    std::string_view text = text_of(file);
    const Result<PlyHeader> header = take_ply_header(text);
    if (!header) return std::unexpected(header.error());
    const auto is_faces = [](const PlyElement& element) {
        return (element.name == "face" || element.name == "tristrips") && element.count > 0;
    };
    if (std::ranges::none_of(header->elements, is_faces)) {
        const bool is_splat = std::ranges::any_of(header->elements, [](const PlyElement& element) {
            return element.find({"f_dc_0", "rot_0", "packed_rotation"}).has_value();
        });
        return has_no_surface(is_splat ? "a Gaussian splat, a kind of point cloud" : "a point cloud");
    }

    Mesh mesh{.uv_sets = {{}}};
    PlyFaceData faces;
    PlyItems items(text, header->format);
    for (const PlyElement& element : header->elements) {
        if (element.properties.empty()) continue;
        const bool is_whole = element.name == "vertex"
                                  ? read_ply_vertices(element, items, mesh)
                                  : read_ply_faces(element, items, header->textures.size(), mesh, faces);
        if (is_whole) continue;
        const std::string_view read = text_of(file).substr(0, file.size() - items.unread_text());
        const std::string line =
            header->format == "ascii" ? concat(" on line ", std::ranges::count(read, '\n') + 1, ",") : "";
        return unreadable(Format::ply,
                          concat("it ends early, or is damaged,", line, " in its list of ", in_quotes(element.name)));
    }
    if (!mesh.corners.empty() && std::ranges::max(mesh.corners) >= mesh.positions.size())
        return unreadable(Format::ply, "a face uses a vertex that the file does not have");
    CornerAttribute<Vec2>& uvs = mesh.uv_sets.front().uvs;
    if (!mesh.normals.values.empty()) mesh.normals.indices = mesh.corners;
    if (!uvs.values.empty()) uvs.indices = mesh.corners;
    if (!faces.uvs.values.empty()) uvs = std::move(faces.uvs);
    if (!mesh.colours.values.empty()) mesh.colours.indices = mesh.corners;
    if (mesh.colours.values.empty()) mesh.colours = std::move(faces.colours);
    scale_byte_colours(mesh.colours.values);

    Scene scene{.declared = declarations_in_comment(header->comments, 0)};
    MeshInstance instance{.mesh = finish_mesh(std::move(mesh))};
    for (const std::string& texture : header->textures) {
        instance.materials.push_back(static_cast<Index>(scene.materials.size()));
        scene.materials.push_back({.colour = TextureUse{.paths = {texture}}});
        scene.materials.back().plain.name = texture;
    }
    scene.tree.push_back({.instances = {std::move(instance)}});
    return scene;
}

}  // namespace meshsmith::import
