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

    /// A statement's first number.
    [[nodiscard]] std::optional<float> number(std::string_view keyword) const;
    /// The map that the first of these statements gives, of those that the material has.
    [[nodiscard]] std::optional<MtlMap> map(std::initializer_list<std::string_view> keywords) const;
};

/// The materials by their names.
using MtlLibrary = std::map<std::string, MtlMaterial>;

/// Reads the text of each MTL file.
[[nodiscard]] MtlLibrary read_mtl_library(std::span<const std::string> texts);

}  // namespace meshsmith::import
