#pragma once

#include <filesystem>

/// What a folder's name says about whose files it holds. A model on disk does not say where its download ends, and a
/// picture from beyond that would be published with it.
namespace meshsmith::import {

/// Whether it holds things that have nothing to do with each other, as a home folder, Downloads and /tmp do.
[[nodiscard]] bool is_personal_folder(const std::filesystem::path& folder);

/// Whether it is the part of a download that holds its models, as `meshes`, `source` and `FBX` are.
[[nodiscard]] bool is_mesh_folder(const std::filesystem::path& folder);

/// Whether it is the part of a download that holds its images, as `textures` and `materials` are.
[[nodiscard]] bool is_texture_folder(const std::filesystem::path& folder);

/// Such as `images`. Only a download's own holds its textures.
[[nodiscard]] bool is_image_folder(const std::filesystem::path& folder);

/// Such as `Table Textures`, which may be another model's.
[[nodiscard]] bool mentions_textures(const std::filesystem::path& folder);

/// Whether it is named after the model, as `chair.fbm` and `Chair maps` are after `chair.fbx`.
[[nodiscard]] bool is_named_after(const std::filesystem::path& folder, const std::filesystem::path& model);

}  // namespace meshsmith::import
