#pragma once

#include "import/format.hpp"
#include "import/reader/scene/scene.hpp"
#include "import/reader/sources/side_files.hpp"

/// The reader of each format. A scene is in the file's own unit and axes, and no reader opens a texture.
namespace meshsmith::import {

[[nodiscard]] Result<Scene> read_fbx(ByteView file, Findings& warnings);
[[nodiscard]] Result<Scene> read_obj(ByteView file, SideFiles& side_files, Findings& warnings);
[[nodiscard]] Result<Scene> read_dae(ByteView file, Findings& warnings);
[[nodiscard]] Result<Scene> read_stl(ByteView file);
[[nodiscard]] Result<Scene> read_ply(ByteView file);

/// The refusal of a damaged file. `cause` is a phrase, such as "it ends early".
[[nodiscard]] std::unexpected<Verdict> unreadable(Format format, std::string_view cause);

/// The refusal of a file that holds only points. `kind` is such as "a point cloud".
[[nodiscard]] std::unexpected<Verdict> has_no_surface(std::string_view kind);

/// Warns that `what`, such as "The file's animations", were left out.
void report_left_out(Findings& warnings, std::string_view what, std::string_view remedy);

/// The unit and the up axis of a format that has no place for them, where its opening comment states them or names a
/// program that always writes the same. `longest_side` is the model's, in its own unit.
[[nodiscard]] Declarations declarations_in_comment(std::string_view comment, double longest_side);

}  // namespace meshsmith::import
