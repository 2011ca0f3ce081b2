#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {
namespace {

constexpr std::size_t first_triangle_at = 84;

Result<Source> binary_source(ByteView file, std::uint64_t length) {
    if (length > file.size())
        return unreadable(Format::stl, concat("it ends early, at ", grouped(file.size()), " of the ", grouped(length),
                                              " bytes that its count of triangles calls for"));
    if (file.size() - length >= 256) return unreadable(Format::stl, "it is longer than its count of triangles allows");
    Source source{.content = std::string(text_of(file.first(length))), .names = {{"", ""}}};
    const auto count = static_cast<std::uint32_t>((length - first_triangle_at) / 50);
    std::memcpy(&source.content[80], &count, sizeof(count));
    // assimp would take the header for a byte-order mark.
    if (source.content.front() != 'C') source.content.front() = ' ';
    return source;
}

/// assimp wants lower case and ASCII names, and does not notice a file that stops short.
Result<Source> text_source(std::string_view text) {
    Source source;
    bool is_open = false;
    std::size_t corners = 0;
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = take_line(text);
        for (std::string word; !(word = lower_case(take_word(line))).empty();) {
            if (word == "solid") {
                const std::string key = concat("solid", source.names.size());
                source.names[key] = trimmed(std::exchange(line, ""));
                source.content += concat(is_open ? "endsolid\n" : "", "solid ", key, "\n");
                is_open = true;
            } else if (word == "endsolid") {
                source.content += "endsolid\n";
                line = "";
                is_open = false;
            } else if (word == "vertex") {
                source.content += corners++ % 3 == 0 ? "facet normal 0 0 0\nvertex" : "vertex";
                for (int axis = 0; axis < 3; ++axis) {
                    const std::string_view value = take_word(line);
                    if (!number_of(value) || !is_open)
                        return unreadable(Format::stl, concat("the vertex on line ", number, " is not valid"));
                    source.content += concat(" ", value);
                }
                source.content += '\n';
            } else if (word == "endfacet" && corners % 3 != 0) {
                return unreadable(Format::stl, concat("the facet that ends on line ", number, " is not a triangle"));
            }
        }
    }
    if (is_open) return unreadable(Format::stl, "it ends early, without \"endsolid\"");
    if (corners == 0) return unreadable(Format::stl, "it has no facets");
    return source;
}

}  // namespace

Result<Source> stl_source(ByteView file) {
    if (file.size() >= first_triangle_at) {
        // A writer that streams may never go back to fill in the count.
        const bool is_uncounted = load<std::uint32_t>(&file[80]) == 0 && (file.size() - first_triangle_at) % 50 == 0;
        const std::uint64_t length =
            is_uncounted ? file.size() : first_triangle_at + std::uint64_t{50} * load<std::uint32_t>(&file[80]);
        const bool is_utf16 = text_of(file).starts_with("\xff\xfe") || text_of(file).starts_with("\xfe\xff");
        // Any count under 16 million has a zero byte, which text has not.
        if (length == file.size() || (file[83] == 0 && !is_utf16)) return binary_source(file, length);
    }
    return text_source(plain_text(file));
}

}  // namespace meshsmith::import
