#include "packing.hpp"

#include "base/bytes.hpp"
#include "export/pack.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "mesh/formats/llsd/zlib.hpp"

namespace meshsmith::fuzz {
namespace {

Bytes unchanged(ByteView input) {
    return {input.begin(), input.end()};
}

/// Removes the separator too. Without one, it takes all.
std::string_view take_until(std::string_view& text, std::string_view separator) {
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
    return taken;
}

llsd::Value integer(std::size_t number) {
    return {static_cast<std::int32_t>(number)};
}

}  // namespace

Bytes pack_glb(ByteView input) {
    if (gltf::is_glb(input)) return unchanged(input);
    std::string_view rest = text_of(input);
    const std::string_view json = take_until(rest, std::string_view("\0", 1));
    return gltf::join_glb(json, bytes_of(rest));
}

Bytes pack_sl_mesh(ByteView input) {
    const auto loose = llsd::parse_binary(input);
    if (!loose || loose->value.items().empty()) return unchanged(input);
    const auto* blocks = std::get_if<llsd::Map>(&loose->value.items().front().data);
    if (blocks == nullptr) return unchanged(input);

    llsd::Map header;
    Bytes body;
    for (const auto& [name, block] : *blocks) {
        constexpr int stored = 0;
        const Bytes stream = llsd::deflate(llsd::format_binary(block), stored);
        header.emplace_back(name, llsd::Map{{"offset", integer(body.size())}, {"size", integer(stream.size())}});
        append(body, stream);
    }
    Bytes file = llsd::format_binary({header});
    append(file, body);
    return file;
}

Bytes pack_material(ByteView input) {
    if (!text_of(input).starts_with("{\"")) return unchanged(input);
    Bytes file = unchanged(bytes_of(llsd::binary_banner));
    append(file, llsd::format_binary({llsd::Map{{"data", {std::string(text_of(input))}},
                                                {"type", {std::string("GLTF 2.0")}},
                                                {"version", {std::string("1.1")}}}}));
    return file;
}

Bytes pack_archive(ByteView input) {
    constexpr std::string_view marker = "--entry ";
    std::string_view rest = text_of(input);
    if (!rest.starts_with(marker)) return unchanged(input);
    std::vector<archive::PackedFile> files;
    for (rest.remove_prefix(marker.size()); !rest.empty();) {
        std::string_view content = take_until(rest, marker);
        const std::string_view name = take_until(content, "\n").substr(0, 100);
        // The writer takes only such names as meshsmith gives.
        const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
        if (!name.empty() && !name.ends_with('/') && std::ranges::all_of(name, is_printable))
            files.push_back({std::string(name), pack_sl_mesh(bytes_of(content))});
    }
    return archive::pack_tar(files);
}

Bytes pack_bundle(ByteView input) {
    if (!text_of(input).starts_with('{')) return unchanged(input);
    Bytes body;
    append_little(body, std::uint32_t{1});
    append_little(body, std::uint64_t{input.size()});
    append(body, input);
    return body;
}

}  // namespace meshsmith::fuzz
