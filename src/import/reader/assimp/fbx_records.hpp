#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The outline of an FBX in either encoding, for what assimp does not pass on. Arrays are never decoded.
namespace meshsmith::import {

/// It points into the file's content.
struct FbxRecord {
    std::string_view name;
    std::string_view values;               ///< All of them, as they are written.
    std::uint64_t value_count = 0;         ///< Only in a binary file.
    std::vector<std::string_view> fields;  ///< The first few of `values`, each with its type letter if binary.
    std::vector<FbxRecord> children;
    bool has_block = false;
    bool is_binary = false;

    /// The first of that name, or an empty record.
    [[nodiscard]] const FbxRecord& child(std::string_view key) const;
    [[nodiscard]] std::string_view text(std::size_t field) const;
    [[nodiscard]] std::optional<double> number(std::size_t field) const;
    [[nodiscard]] std::optional<std::int64_t> id(std::size_t field) const;
    /// `values`, with another ID in a field that holds one.
    [[nodiscard]] std::string values_with_id(std::size_t field, std::int64_t other) const;
};

/// A record whose children are the file's. Nothing if the file is damaged.
[[nodiscard]] std::optional<FbxRecord> read_fbx_records(std::string_view content, bool is_binary);

[[nodiscard]] std::string write_fbx_records(const FbxRecord& file);

}  // namespace meshsmith::import
