#include "import/reader/formats/fbx_records.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

#include <libdeflate.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

constexpr std::size_t deepest_record = 64;

class BinaryFbxParser {
public:
    /// The signature takes 22 bytes. A byte that is 1 for big-endian follows, and then the version.
    explicit BinaryFbxParser(ByteView file) : in_(file) {
        in_.take(22);
        is_big_endian_ = in_.little<std::uint8_t>() == 1;
        has_wide_offsets_ = read<std::uint32_t>() >= 7500;
    }

    /// Reads records up to `end`, or to the record of zeros that closes a list. False if the file is damaged.
    bool read_children(FbxRecord& parent, std::uint64_t end, std::size_t depth) {
        while (in_.position() < end) {
            const std::uint64_t own_end = read_offset();
            const std::uint64_t count = read_offset();
            read_offset();
            FbxRecord record{.name = text_of(in_.take(in_.little<std::uint8_t>()))};
            if (in_.failed() || own_end > end || depth > deepest_record) return false;
            if (own_end == 0) return true;
            for (std::uint64_t i = 0; i < count; ++i)
                if (!read_value(record.values)) return false;
            if (!read_children(record, own_end, depth + 1) || in_.position() > own_end) return false;
            in_.take(own_end - in_.position());
            parent.children.push_back(std::move(record));
        }
        return !in_.failed();
    }

    [[nodiscard]] std::size_t position() const { return in_.position(); }

private:
    template <typename Number>
    Number read() {
        return is_big_endian_ ? in_.big<Number>() : in_.little<Number>();
    }

    std::uint64_t read_offset() { return has_wide_offsets_ ? read<std::uint64_t>() : read<std::uint32_t>(); }

    bool read_value(std::vector<FbxValue>& values) {
        switch (const char type = in_.little<char>()) {
            case 'B':
            case 'C':
            case 'Z': values.emplace_back(std::int64_t{in_.little<std::uint8_t>()}); break;
            case 'Y': values.emplace_back(std::int64_t{read<std::int16_t>()}); break;
            case 'I': values.emplace_back(std::int64_t{read<std::int32_t>()}); break;
            case 'L': values.emplace_back(read<std::int64_t>()); break;
            case 'F': values.emplace_back(double{read<float>()}); break;
            case 'D': values.emplace_back(read<double>()); break;
            case 'S':
            case 'R': values.emplace_back(text_of(in_.take(read<std::uint32_t>()))); break;
            case 'b':
            case 'c':
            case 'i':
            case 'l':
            case 'f':
            case 'd':
                values.emplace_back(FbxArray{.type = type,
                                             .count = read<std::uint32_t>(),
                                             .is_deflated = read<std::uint32_t>() != 0,
                                             .is_big_endian = is_big_endian_,
                                             .data = text_of(in_.take(read<std::uint32_t>()))});
                break;
            default: return false;
        }
        return !in_.failed();
    }

    ByteReader in_;
    bool is_big_endian_ = false;
    bool has_wide_offsets_ = false;
};

/// A record is `Name: value, value {children}`, and an array is `*COUNT {a: number, number}`.
class TextFbxParser {
public:
    explicit TextFbxParser(std::string_view text) : rest_(text) {}

    /// Reads records up to the brace that closes them, or at depth 0 to the end. False if the file is damaged.
    bool read_children(FbxRecord& parent, std::size_t depth) {
        while (true) {
            if (peek() == 0) return depth == 0;
            if (skip('}')) return depth > 0;
            FbxRecord record{.name = bare_word()};
            rest_.remove_prefix(record.name.size());
            if (record.name.empty() || !skip(':') || depth > deepest_record || !read_values(record.values))
                return false;
            if (skip('{') && !read_children(record, depth + 1)) return false;
            parent.children.push_back(std::move(record));
        }
    }

    [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

private:
    /// The next letter that is neither blank nor in a comment, or 0 at the end.
    char peek() {
        while (!rest_.empty()) {
            if (rest_.front() == ';') {
                take_line(rest_);
            } else if (static_cast<unsigned char>(rest_.front()) <= ' ') {
                rest_.remove_prefix(1);
            } else {
                return rest_.front();
            }
        }
        return 0;
    }

    bool skip(char letter) {
        if (peek() != letter) return false;
        rest_.remove_prefix(1);
        return true;
    }

    [[nodiscard]] std::string_view bare_word() const {
        return {rest_.begin(), std::ranges::find_if(rest_, [](char letter) {
                    return static_cast<unsigned char>(letter) <= ' ' || letter == ',' || letter == ':' ||
                           letter == '{' || letter == '}';
                })};
    }

    /// Removes the text up to and with `end`, and returns what was before that. Nothing if there is no `end`.
    std::optional<std::string_view> take_until(char end) {
        const std::size_t length = rest_.find(end);
        if (length == std::string_view::npos) return std::nullopt;
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(length + 1);
        return taken;
    }

    bool read_values(std::vector<FbxValue>& values) {
        // Embedded content starts with a comma.
        skip(',');
        do {
            const char first = peek();
            const std::string_view word = first == '"' || first == '*' ? "" : bare_word();
            if (skip('"')) {
                const std::optional<std::string_view> text = take_until('"');
                if (!text) return false;
                values.emplace_back(*text);
            } else if (first == '*') {
                const std::optional<std::string_view> block =
                    take_until('{').and_then([&](auto) { return take_until('}'); });
                if (!block) return false;
                values.emplace_back(FbxArray{.data = block->substr(block->find(':') + 1)});
            } else if (word.empty() || rest_.substr(word.size()).starts_with(':')) {
                return true;  // It is the next record's name.
            } else {
                rest_.remove_prefix(word.size());
                values.push_back(value_of(word));
            }
        } while (skip(','));
        return true;
    }

    static FbxValue value_of(std::string_view word) {
        std::int64_t whole = 0;
        if (const auto [end, error] = std::from_chars(word.begin(), word.end(), whole);
            end == word.end() && error == std::errc())
            return whole;
        const std::optional<double> real = coordinate_of(word);
        return real ? FbxValue(*real) : FbxValue(word);
    }

    std::string_view rest_;
};

template <typename Number>
std::vector<double> decode_as(const FbxArray& array) {
    constexpr std::uint64_t greatest_inflation = 1040;
    const std::uint64_t size = std::uint64_t{array.count} * sizeof(Number);
    if (size > array.data.size() * (array.is_deflated ? greatest_inflation : 1)) return {};
    Bytes inflated(array.is_deflated ? size : 0);
    if (array.is_deflated) {
        const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
        if (!inflater) throw std::bad_alloc();
        if (libdeflate_zlib_decompress(inflater.get(), array.data.data(), array.data.size(), inflated.data(), size,
                                       nullptr) != LIBDEFLATE_SUCCESS)
            return {};
    }
    const ByteView bytes = array.is_deflated ? ByteView(inflated) : bytes_of(array.data);
    std::vector<double> numbers(array.count);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto number = load<Number>(&bytes[i * sizeof(Number)]);
        numbers[i] = static_cast<double>(array.is_big_endian ? byte_reversed(number) : number);
    }
    return numbers;
}

std::string without_comments(std::string_view text) {
    std::string kept;
    while (!text.empty()) {
        const std::string_view line = take_line(text);
        kept += line.substr(0, line.find(';'));
    }
    return kept;
}

std::vector<double> decode_text(std::string_view text) {
    if (text.contains(';')) return decode_text(without_comments(text));
    std::vector<double> numbers;
    while (!trimmed(text).empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        text.remove_prefix(std::min(item.size() + 1, text.size()));
        const std::optional<double> number = coordinate_of(trimmed(item));
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::vector<double> decode(const FbxArray& array) {
    switch (array.type) {
        case 0: return decode_text(trimmed(array.data));
        case 'i': return decode_as<std::int32_t>(array);
        case 'l': return decode_as<std::int64_t>(array);
        case 'f': return decode_as<float>(array);
        case 'd': return decode_as<double>(array);
        default: return decode_as<std::uint8_t>(array);
    }
}

}  // namespace

const FbxRecord& FbxRecord::operator[](std::string_view key) const {
    static const FbxRecord none;
    const auto found = std::ranges::find(children, key, &FbxRecord::name);
    return found == children.end() ? none : *found;
}

std::string_view FbxRecord::text(std::size_t place) const {
    const auto* found = place < values.size() ? std::get_if<std::string_view>(&values[place]) : nullptr;
    return found != nullptr ? *found : "";
}

std::optional<double> FbxRecord::number(std::size_t place) const {
    if (place >= values.size()) return std::nullopt;
    if (const auto* whole = std::get_if<std::int64_t>(&values[place])) return static_cast<double>(*whole);
    const auto* real = std::get_if<double>(&values[place]);
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

std::vector<double> FbxRecord::numbers() const {
    if (const auto* array = values.empty() ? nullptr : std::get_if<FbxArray>(&values.front())) return decode(*array);
    std::vector<double> all;
    while (const auto next = number(all.size())) all.push_back(*next);
    return all;
}

std::expected<FbxRecord, std::string> read_binary_fbx(ByteView file) {
    BinaryFbxParser parser(file);
    FbxRecord root;
    if (parser.read_children(root, file.size(), 0)) return root;
    return std::unexpected(concat("it is damaged or cut short, near byte ", grouped(parser.position())));
}

std::expected<FbxRecord, std::string> read_text_fbx(std::string_view text) {
    TextFbxParser parser(text);
    FbxRecord root;
    if (parser.read_children(root, 0)) return root;
    const auto line = std::ranges::count(text.substr(0, text.size() - parser.remaining()), '\n') + 1;
    return std::unexpected(concat("it is damaged or cut short on line ", line));
}

}  // namespace meshsmith::import
