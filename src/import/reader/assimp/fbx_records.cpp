#include "import/reader/assimp/fbx_records.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {
namespace {

constexpr int deepest = 64;
/// Enough for a property that is a vector.
constexpr std::size_t most_fields = 7;
constexpr std::size_t header_size = 27;

/// In bytes, by the version that ends a binary header.
std::size_t offset_size(std::string_view header) {
    return load<std::uint32_t>(&bytes_of(header)[header_size - 4]) >= 7500 ? 8 : 4;
}

/// Up to the first array, which nothing here needs.
std::vector<std::string_view> binary_fields(std::string_view values) {
    std::vector<std::string_view> fields;
    for (ByteReader in(bytes_of(values)); fields.size() < most_fields;) {
        const std::size_t start = in.position();
        switch (in.little<char>()) {
            case 'C': in.take(1); break;
            case 'Y': in.take(2); break;
            case 'I':
            case 'F': in.take(4); break;
            case 'L':
            case 'D': in.take(8); break;
            case 'S': in.take(in.little<std::uint32_t>()); break;
            default: return fields;
        }
        if (in.failed()) break;
        fields.push_back(values.substr(start, in.position() - start));
    }
    return fields;
}

bool read_binary(ByteReader& in, std::size_t width, std::uint64_t end, int depth, FbxRecord& parent) {
    const auto offset = [&] { return width == 8 ? in.little<std::uint64_t>() : in.little<std::uint32_t>(); };
    while (in.position() < end) {
        const std::uint64_t own_end = offset();
        if (own_end == 0) break;
        FbxRecord record{.value_count = offset(), .is_binary = true};
        const std::uint64_t size = offset();
        record.name = text_of(in.take(in.little<std::uint8_t>()));
        record.values = text_of(in.take(size));
        if (in.failed() || own_end < in.position() || own_end > end || depth > deepest) return false;
        record.fields = binary_fields(record.values);
        record.has_block = in.position() < own_end;
        if (!read_binary(in, width, own_end, depth + 1, record) || in.position() > own_end) return false;
        in.take(own_end - in.position());
        parent.children.push_back(std::move(record));
    }
    return true;
}

/// A brace, a colon, a string in its quotes or a word. Empty at the end.
std::string_view take_token(std::string_view& text) {
    while (true) {
        text.remove_prefix(std::min(text.find_first_not_of(" \t\n\f,"), text.size()));
        if (!text.starts_with(';')) break;
        take_line(text);
    }
    const std::size_t size = text.starts_with('"') ? text.find('"', 1) + 1 : text.find_first_of(" \t\n\f,;:{}\"");
    const std::string_view token = text.substr(0, std::max<std::size_t>(size, 1));
    text.remove_prefix(token.size());
    return token;
}

bool read_text(std::string_view& text, int depth, FbxRecord& parent) {
    for (std::string_view token; !(token = take_token(text)).empty();) {
        if (token == "}") return depth > 0;
        if (const std::size_t next = text.find_first_not_of(" \t\n"); next < text.size() && text[next] == ':') {
            text.remove_prefix(next + 1);
            // An array's numbers are most of a file, and are passed over whole.
            const std::size_t size = token == "a" ? std::min(text.find_first_of("};"), text.size()) : 0;
            parent.children.push_back({.name = token, .values = text.substr(0, size)});
            text.remove_prefix(size);
            continue;
        }
        if (parent.children.empty()) return false;
        FbxRecord& record = parent.children.back();
        if (token == "{") {
            record.has_block = true;
            if (depth > deepest || !read_text(text, depth + 1, record)) return false;
        } else {
            record.values = {record.values.begin(), token.end()};
            if (record.fields.size() < most_fields) record.fields.push_back(token);
        }
    }
    return depth == 0;
}

void write_text(const FbxRecord& parent, std::string& out) {
    for (const FbxRecord& record : parent.children) {
        out.append(record.name).append(":").append(record.values).append(record.has_block ? " {\n" : "\n");
        write_text(record, out);
        if (record.has_block) out += "}\n";
    }
}

void write_binary(const FbxRecord& parent, std::size_t width, std::string& out) {
    for (const FbxRecord& record : parent.children) {
        const std::size_t start = out.size();
        out.append(3 * width, '\0').append(1, static_cast<char>(record.name.size()));
        out.append(record.name).append(record.values);
        if (record.has_block) write_binary(record, width, out);
        const std::array<std::uint64_t, 3> sizes{out.size(), record.value_count, record.values.size()};
        for (std::size_t i = 0; i < sizes.size(); ++i) std::memcpy(&out[start + i * width], &sizes[i], width);
    }
    out.append(3 * width + 1, '\0');
}

}  // namespace

const FbxRecord& FbxRecord::child(std::string_view key) const {
    static const FbxRecord none;
    const auto found = std::ranges::find(children, key, &FbxRecord::name);
    return found == children.end() ? none : *found;
}

std::string_view FbxRecord::text(std::size_t field) const {
    if (field >= fields.size() || !fields[field].starts_with(is_binary ? 'S' : '"')) return "";
    return is_binary ? fields[field].substr(5) : fields[field].substr(1, fields[field].size() - 2);
}

std::optional<double> FbxRecord::number(std::size_t field) const {
    if (field >= fields.size()) return std::nullopt;
    if (!is_binary) return number_of(fields[field]);
    ByteReader in(bytes_of(fields[field]));
    switch (in.little<char>()) {
        case 'I': return in.little<std::int32_t>();
        case 'F': return in.little<float>();
        case 'D': return in.little<double>();
        default: return std::nullopt;
    }
}

std::optional<std::int64_t> FbxRecord::id(std::size_t field) const {
    if (field >= fields.size()) return std::nullopt;
    const std::string_view word = fields[field];
    if (is_binary) return word.starts_with('L') ? std::optional(load<std::int64_t>(&bytes_of(word)[1])) : std::nullopt;
    std::int64_t found = 0;
    if (std::from_chars(word.begin(), word.end(), found).ec != std::errc()) return std::nullopt;
    return found;
}

std::string FbxRecord::values_with_id(std::size_t field, std::int64_t other) const {
    const std::string word = is_binary ? concat("L", text_of(bytes_of(std::vector{other}))) : std::to_string(other);
    return std::string(values).replace(fields.at(field).data() - values.data(), fields[field].size(), word);
}

std::optional<FbxRecord> read_fbx_records(std::string_view content, bool is_binary) {
    FbxRecord file{.is_binary = is_binary};
    if (is_binary) {
        ByteReader in(bytes_of(content));
        file.values = text_of(in.take(header_size));
        if (in.failed() || !read_binary(in, offset_size(file.values), content.size(), 0, file)) return std::nullopt;
    } else if (!read_text(content, 0, file)) {
        return std::nullopt;
    }
    return file;
}

std::string write_fbx_records(const FbxRecord& file) {
    std::string out(file.is_binary ? file.values : "; FBX\n");
    if (file.is_binary) {
        write_binary(file, offset_size(file.values), out);
    } else {
        write_text(file, out);
    }
    return out;
}

}  // namespace meshsmith::import
