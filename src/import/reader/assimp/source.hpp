#pragma once

#include <map>
#include <set>

#include <glm/mat4x4.hpp>

#include "import/reader/assimp/fbx_models.hpp"
#include "import/reader/assimp/read_model.hpp"

/// Each format's file is checked and put in a form that assimp reads rightly, and what assimp would lose is noted.
namespace meshsmith::import {

struct Source {
    std::string content;
    std::vector<std::string> libraries;  ///< An OBJ's, in UTF-8. Its content calls them all `material_library`.
    Declarations declared;
    std::map<std::string, std::string> names;       ///< The author's, by the name that assimp will give a node.
    std::map<std::string, glm::dmat4> bind_shapes;  ///< By the name that assimp will give a mesh.
    std::set<std::string> lod_groups;
    FbxModels models;  ///< Empty for other formats, and for a damaged FBX.
};

inline constexpr std::string_view material_library = "materials.mtl";

[[nodiscard]] Result<Source> fbx_source(ByteView file, Findings& warnings);
[[nodiscard]] Result<Source> obj_source(ByteView file, SideFiles& side_files, Findings& warnings);
[[nodiscard]] Result<Source> dae_source(ByteView file, Findings& warnings);
[[nodiscard]] Result<Source> stl_source(ByteView file);

/// `cause` is a phrase, such as "it ends early".
[[nodiscard]] std::unexpected<Verdict> unreadable(Format format, std::string_view cause);

/// The text of a file, with every line ending in a line feed alone.
[[nodiscard]] std::string plain_text(ByteView file);

[[nodiscard]] std::string_view trimmed(std::string_view text);
/// These remove what they return from the front of the text.
std::string_view take_line(std::string_view& text);
std::string_view take_word(std::string_view& text);

/// A comma may stand for the point, as exporters in some locales write it.
[[nodiscard]] std::optional<double> number_of(std::string_view word);
/// The numbers at the start of a text, up to the first word that is not one.
[[nodiscard]] std::vector<double> numbers_of(std::string_view text);

}  // namespace meshsmith::import
