#include "import/reader/materials/wrapping.hpp"

#include <pugixml.hpp>

#include "base/bytes.hpp"
#include "import/reader/sources/path_names.hpp"

namespace meshsmith::import {
namespace {

void note(Wrapping& wrapping, std::string_view path, std::array<Wrap, 2> wrap) {
    const auto entry = wrapping.try_emplace(wrapping_key(path), wrap).first;
    if (entry->second != wrap) entry->second = {};
}

std::string_view after(std::string_view text, std::string_view key) {
    const std::size_t at = text.find(key);
    return at == std::string_view::npos ? "" : text.substr(at + key.size());
}

std::string_view binary_string(ByteReader& in) {
    return in.little<char>() == 'S' ? text_of(in.take(in.little<std::uint32_t>())) : "";
}

/// A property's value follows its type, label and flags.
Wrap fbx_wrap(std::string_view texture, std::string_view property, bool is_binary) {
    const std::string_view rest = after(texture, property);
    if (!is_binary) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        return line.substr(line.rfind(',') + 1).contains('1') ? Wrap::clamp : Wrap::repeat;
    }
    ByteReader in(bytes_of(rest));
    for (int field = 0; field < 3; ++field) binary_string(in);
    return in.little<char>() == 'I' && in.little<std::int32_t>() == 1 ? Wrap::clamp : Wrap::repeat;
}

/// A texture's properties and its file follow its name, in either order.
Wrapping fbx_wrapping(std::string_view text) {
    const bool is_binary = text.starts_with("Kaydara FBX Binary");
    Wrapping wrapping;
    while (!(text = after(text, "TextureName")).empty()) {
        const std::string_view texture = text.substr(0, text.find("TextureName"));
        const std::string_view file = after(texture, "RelativeFilename");
        ByteReader in(bytes_of(file));
        const std::string_view quoted = after(file, "\"");
        note(wrapping, is_binary ? binary_string(in) : quoted.substr(0, quoted.find('"')),
             {fbx_wrap(texture, "WrapModeU", is_binary), fbx_wrap(texture, "WrapModeV", is_binary)});
    }
    return wrapping;
}

/// "NONE" and "BORDER" ask for a border colour, but exporters write the first for textures that repeat.
Wrap dae_wrap(std::string_view mode) {
    return mode == "MIRROR" ? Wrap::mirror : mode == "CLAMP" || mode == "BORDER" ? Wrap::clamp : Wrap::repeat;
}

Wrapping dae_wrapping(std::string_view text) {
    pugi::xml_document document;
    if (!text.contains("<wrap_") ||
        !document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata))
        return {};
    std::map<std::string, std::string> paths;
    for (const pugi::xpath_node& image : document.select_nodes("/COLLADA/library_images/image")) {
        const pugi::xml_node from = image.node().child("init_from");
        paths[image.node().attribute("id").value()] = from.child("ref") ? from.child_value("ref") : from.child_value();
    }
    Wrapping wrapping;
    for (const pugi::xpath_node& found : document.select_nodes("/COLLADA/library_effects//sampler2D")) {
        const pugi::xml_node sampler = found.node();
        const pugi::xml_node surface =
            sampler.parent().parent().find_child_by_attribute("newparam", "sid", sampler.child_value("source"));
        const std::string_view url = sampler.child("instance_image").attribute("url").value();
        const std::string image(url.empty() ? surface.child("surface").child_value("init_from") : url.substr(1));
        note(wrapping, paths[image],
             {dae_wrap(sampler.child_value("wrap_s")), dae_wrap(sampler.child_value("wrap_t"))});
    }
    return wrapping;
}

}  // namespace

std::string wrapping_key(std::string_view path) {
    const std::vector<std::string> readings = candidate_paths(path);
    return readings.empty() ? "" : folded(readings.back().substr(readings.back().rfind('/') + 1));
}

Wrapping read_wrapping(const std::filesystem::path& model, Format format) {
    if (format != Format::fbx && format != Format::dae) return {};
    const auto file = os::read_file(model, std::uint64_t{1} << 30);
    if (!file) return {};
    return format == Format::fbx ? fbx_wrapping(text_of(file->bytes)) : dae_wrapping(text_of(file->bytes));
}

}  // namespace meshsmith::import
