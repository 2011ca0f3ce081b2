#include "base/bundle.hpp"

#include "base/bytes.hpp"

namespace meshsmith {

Bytes bundle_prefix(const Json& head, std::span<const ByteView> files) {
    const std::string text = head.compact();
    Bytes prefix;
    append_little(prefix, static_cast<std::uint32_t>(files.size() + 1));
    append_little(prefix, std::uint64_t{text.size()});
    for (const ByteView file : files) append_little(prefix, std::uint64_t{file.size()});
    append(prefix, bytes_of(text));
    return prefix;
}

Bytes write_bundle(const Json& head, std::span<const ByteView> files) {
    Bytes body = bundle_prefix(head, files);
    std::size_t size = body.size();
    for (const ByteView file : files) size += file.size();
    body.reserve(size);
    for (const ByteView file : files) append(body, file);
    return body;
}

std::optional<Bundle> read_bundle(ByteView body) {
    constexpr std::uint32_t most_pieces = 1 << 16;
    constexpr std::size_t largest_head = 16 << 20;
    ByteReader reader(body);
    const auto count = reader.little<std::uint32_t>();
    if (count == 0 || count > most_pieces) return std::nullopt;
    ByteReader lengths(reader.take(count * sizeof(std::uint64_t)));
    std::vector<ByteView> pieces(count);
    for (ByteView& piece : pieces) piece = reader.take(lengths.little<std::uint64_t>());
    if (reader.failed() || reader.remaining() > 0 || pieces.front().size() > largest_head) return std::nullopt;
    auto head = parse_json(text_of(pieces.front()));
    if (!head) return std::nullopt;
    return Bundle{.head = std::move(*head), .files = {pieces.begin() + 1, pieces.end()}};
}

}  // namespace meshsmith
