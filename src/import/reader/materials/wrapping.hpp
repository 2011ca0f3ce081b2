#pragma once

#include <map>

#include "import/format.hpp"
#include "mesh/model/material.hpp"

namespace meshsmith::import {

/// How each image wraps in U and V, by the `wrapping_key` of its path.
using Wrapping = std::map<std::string, std::array<Wrap, 2>>;

/// A key that is the same however a file or assimp spells the path.
[[nodiscard]] std::string wrapping_key(std::string_view path);

/// How an FBX's textures or a DAE's samplers wrap, which assimp does not read. An image whose uses disagree repeats.
[[nodiscard]] Wrapping read_wrapping(const std::filesystem::path& model, Format format);

}  // namespace meshsmith::import
