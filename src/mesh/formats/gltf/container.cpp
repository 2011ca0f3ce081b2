#include "mesh/formats/gltf/container.hpp"

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::gltf {
namespace {

constexpr std::string_view magic = "glTF";
constexpr std::string_view json_chunk = "JSON";
constexpr std::string_view binary_chunk{"BIN\0", 4};
constexpr std::size_t header_size = 12;

std::unexpected<Verdict> malformed(std::string message, Figure found = {}, Figure limit = {}) {
    return refused({.code = Code::malformed_glb,
                    .message = std::move(message),
                    .found = std::move(found),
                    .limit = std::move(limit),
                    .remedy = "The file is damaged or incomplete. Copy or export it again."});
}

void append_chunk(Bytes& glb, std::string_view type, ByteView content, std::uint8_t padding) {
    const std::size_t padded = (content.size() + 3) / 4 * 4;
    append_little(glb, static_cast<std::uint32_t>(padded));
    append(glb, bytes_of(type));
    append(glb, content);
    glb.resize(glb.size() + padded - content.size(), padding);
}

}  // namespace

bool is_glb(ByteView file) {
    return text_of(file).starts_with(magic);
}

Result<Container> split_glb(ByteView file) {
    ByteReader header(file);
    header.take(magic.size());
    const auto version = header.little<std::uint32_t>();
    const auto length = header.little<std::uint32_t>();
    if (!is_glb(file) || header.failed()) return malformed("The file has no whole GLB header.");
    if (version != 2) {
        return refused({.code = Code::unsupported_version,
                        .message = concat("The file is glTF ", version, ", and only glTF 2 is read."),
                        .found = figure(version),
                        .limit = 2.0,
                        .remedy = "Export it again as glTF 2.0 Binary (.glb)."});
    }
    if (length > file.size() || length < header_size) {
        return malformed(
            concat("The file has ", counted(file.size(), "byte"), ", but its header declares ", grouped(length), "."),
            figure(file.size()), figure(length));
    }

    Container container{.trailing_bytes = file.size() - length};
    ByteReader chunks(file.subspan(header_size, length - header_size));
    for (int index = 0; index == 0 || chunks.remaining() >= 8; ++index) {
        const auto size = chunks.little<std::uint32_t>();
        const std::string_view type = text_of(chunks.take(4));
        const ByteView content = chunks.take(size);
        if (chunks.failed()) return malformed(concat("Chunk ", index, " runs past the end of the file."));
        if (index == 0 && type != json_chunk) return malformed("The first chunk is not JSON.");
        if (index == 0) container.json = text_of(content);
        if (index == 1 && type == binary_chunk) container.binary = content;
    }
    return container;
}

Bytes join_glb(std::string_view json, ByteView binary) {
    Bytes chunks;
    append_chunk(chunks, json_chunk, bytes_of(json), ' ');
    if (!binary.empty()) append_chunk(chunks, binary_chunk, binary, 0);

    Bytes glb;
    append(glb, bytes_of(magic));
    append_little(glb, std::uint32_t{2});
    append_little(glb, static_cast<std::uint32_t>(header_size + chunks.size()));
    append(glb, chunks);
    return glb;
}

}  // namespace meshsmith::gltf
