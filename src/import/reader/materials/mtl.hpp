#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "mesh/model/geometry.hpp"

/// What assimp leaves out of an MTL: a map's scale and offset, which statements were made, and who wrote it.
namespace meshsmith::import {

struct MtlMap {
    std::string file;
    Vec2 offset{0};
    Vec2 scale{1};
    float bump_multiplier = 1;
    bool clamps = false;
};

struct MtlMaterial {
    std::string heading;                                         ///< The first line of its file, in lower case.
    std::map<std::string, std::string, std::less<>> statements;  ///< By keyword, in lower case.

    /// The first of a statement.
    [[nodiscard]] std::optional<float> number(std::string_view keyword) const;
    /// Of the first of these statements that was made.
    [[nodiscard]] std::optional<MtlMap> map(std::initializer_list<std::string_view> keywords) const;
};

/// By name, in UTF-8.
using MtlLibrary = std::map<std::string, MtlMaterial>;

/// From the text of each MTL file, in UTF-8.
[[nodiscard]] MtlLibrary read_mtl_library(std::span<const std::string> texts);

}  // namespace meshsmith::import
