#include "import/reader/sources/folder_names.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "import/reader/sources/path_names.hpp"

namespace meshsmith::import {
namespace {

namespace fs = std::filesystem;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::contains(words, word);
}

bool is_texture_word(std::string_view word) {
    return word.starts_with("textur") || word.starts_with("текстур") ||
           is_one_of(word, {"tex", "maps", "material", "materials", "sourceimages", "テクスチャ", "贴图", "貼圖"});
}

}  // namespace

bool is_personal_folder(const fs::path& folder) {
    const std::string name = folded(folder.filename().string());
    const char* home = std::getenv("HOME");
    std::error_code error;
    return name.empty() || name.starts_with('.') || (home != nullptr && fs::equivalent(folder, home, error)) ||
           is_one_of(folded(folder.parent_path().filename().string()), {"home", "users"}) ||
           is_one_of(name, {"home", "users", "tmp", "temp", "downloads", "desktop", "documents", "pictures", "photos",
                            "screenshots", "dcim", "dropbox", "onedrive", "téléchargements", "descargas", "загрузки",
                            "ダウンロード", "下载"});
}

bool is_mesh_folder(const fs::path& folder) {
    const std::vector<std::string> words = folded_words(folder.filename().string());
    const auto is_mesh_word = [](std::string_view word) {
        return is_one_of(word, {"mesh", "meshes", "model", "models", "source", "scenes", "visual", "geometry", "export",
                                "exports", "fbx", "obj", "dae", "collada", "gltf", "glb"});
    };
    // `chair_fbx` is a whole download, so every word must be general.
    return std::ranges::any_of(words, is_mesh_word) && std::ranges::all_of(words, [&](std::string_view word) {
               return is_mesh_word(word) || is_one_of(word, {"3d", "file", "files", "format"});
           });
}

bool is_texture_folder(const fs::path& folder) {
    const std::vector<std::string> words = folded_words(folder.filename().string());
    // `table_textures` is another model's, so any other word must be a size or a format.
    return std::ranges::any_of(words, is_texture_word) && std::ranges::all_of(words, [](std::string_view word) {
               return is_texture_word(word) || (word.front() >= '0' && word.front() <= '9') ||
                      is_one_of(word, {"pbr", "png", "jpg", "tga", "files"});
           });
}

bool is_image_folder(const fs::path& folder) {
    return is_one_of(folded(folder.filename().string()), {"images", "image", "img", "picture"});
}

bool mentions_textures(const fs::path& folder) {
    return std::ranges::any_of(folded_words(folder.filename().string()), is_texture_word);
}

bool is_named_after(const fs::path& folder, const fs::path& model) {
    std::vector<std::string> words = folded_words(folder.filename().string());
    const std::vector<std::string> name = folded_words(model.stem().string());
    while (words.size() > name.size() &&
           (is_texture_word(words.back()) || is_one_of(words.back(), {"fbm", "files", "images", "img"})))
        words.pop_back();
    return !name.empty() && words == name;
}

}  // namespace meshsmith::import
