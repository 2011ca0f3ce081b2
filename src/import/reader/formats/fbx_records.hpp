#pragma once

#include <expected>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "meshsmith/bytes.hpp"

/// The syntax of an FBX file, which is a tree of named records in either a binary or a text encoding.
namespace meshsmith::import {

/// A list of numbers that has not been decoded.
struct FbxArray {
    char type = 0;  ///< The binary encoding's letter for its numbers, or 0 for text.
    std::uint32_t count = 0;
    bool is_deflated = false;
    bool is_big_endian = false;
    std::string_view data;
};

using FbxValue = std::variant<std::int64_t, double, std::string_view, FbxArray>;

/// It points into the file's content.
struct FbxRecord {
    std::string_view name;
    std::vector<FbxValue> values;
    std::vector<FbxRecord> children;

    /// The first child of that name, or an empty record.
    [[nodiscard]] const FbxRecord& operator[](std::string_view key) const;
    [[nodiscard]] bool exists() const { return !name.empty(); }

    /// One of its values. What is absent, or of another type, is empty.
    [[nodiscard]] std::string_view text(std::size_t place = 0) const;
    [[nodiscard]] std::optional<double> number(std::size_t place = 0) const;

    /// All of its numbers, whether they are one array or separate values. A damaged array gives none.
    [[nodiscard]] std::vector<double> numbers() const;
};

/// A record whose children are the file's. The error is a phrase.
[[nodiscard]] std::expected<FbxRecord, std::string> read_binary_fbx(ByteView file);
[[nodiscard]] std::expected<FbxRecord, std::string> read_text_fbx(std::string_view text);

}  // namespace meshsmith::import
