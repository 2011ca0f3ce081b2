#pragma once

#include <span>

#include "import/reader/sources/download.hpp"

namespace meshsmith::import {

/// The path of the model in a download, chosen as a creator would: of one model's files the best format, and never a
/// lower level or a collision shape. `names` are those given with `--object`. Several models are a refusal that lists
/// them, unless a name picks one.
[[nodiscard]] Result<std::filesystem::path> choose_model(const Download::Files& files,
                                                         std::span<const std::string> names);

}  // namespace meshsmith::import
