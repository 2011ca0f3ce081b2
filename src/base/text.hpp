#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace meshsmith {

/// A number with its thousands separated: "1,000,000".
[[nodiscard]] std::string grouped(std::uint64_t number);

/// A number to three significant digits, without an exponent at everyday sizes: "0.0188", "64", "2470".
[[nodiscard]] std::string rounded(double number);

/// Rounds to the nearest thousandth, for figures whose further digits mean nothing.
[[nodiscard]] double thousandths(double number);

/// A count with its noun: "1 triangle", "1,200 triangles".
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);

/// A name from a file, in quotes and cut to a readable length.
[[nodiscard]] std::string in_quotes(std::string_view name);

/// Every item, with commas between them and `last_separator` before the last: "a, b or c" for " or ".
[[nodiscard]] std::string comma_separated(std::span<const std::string> items, std::string_view last_separator = ", ");

/// A short list for a message: "a, b and c", or "a, b, c, d, e and 7 more".
[[nodiscard]] std::string listed(std::span<const std::string> items);

/// The name that a table of pairs gives to a value of an enum. Unlike an array, it survives reordering the enum.
template <typename Enum>
[[nodiscard]] constexpr std::string_view enum_name(
    Enum value, std::initializer_list<std::pair<std::type_identity_t<Enum>, std::string_view>> names) {
    for (const auto& [known, name] : names)
        if (known == value) return name;
    return "unknown";
}

[[nodiscard]] std::string lower_case(std::string_view text);

/// Replaces what is not UTF-8 with U+FFFD.
[[nodiscard]] std::string valid_utf8(std::string_view text);

/// Joins text and whole numbers. It stands in for std::format, which costs seconds in each file that uses it.
template <typename... Pieces>
[[nodiscard]] std::string concat(const Pieces&... pieces) {
    std::string text;
    const auto add = [&]<typename Piece>(const Piece& piece) {
        if constexpr (std::integral<Piece>) {
            text += std::to_string(piece);
        } else {
            text += std::string_view(piece);
        }
    };
    (add(pieces), ...);
    return text;
}

}  // namespace meshsmith
