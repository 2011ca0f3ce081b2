#pragma once

#include <expected>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::import {

class Download;

struct SideFile {
    std::filesystem::path path;  ///< From the model's folder, unless it lies in a folder that the user named.
    Bytes bytes;
};

/// The error of `SideFiles::find` for a file that is there, but may not be read.
inline constexpr std::string_view outside_the_folders =
    "it lies outside the model's folder, and was not named with --textures DIR";

/// The only way that a reader opens a file. What is embedded gets published, so a stranger's model must not reach the
/// user's own files.
///
/// Anything may be read in a zip or a folder that the user gave. Around a lone model, a path is followed anywhere below
/// its folder, and to images in the neighbouring folders of the same download. A name alone is looked for only beside
/// the model, and in folders whose own names say that they hold its textures.
class SideFiles {
public:
    /// For `drop`, see `Choices`. If the model lies in a download, its path starts with that one's `top`, and the
    /// download must outlive this object.
    SideFiles(const std::filesystem::path& model, std::vector<std::filesystem::path> named_folders,
              const std::filesystem::path& drop = {}, Download* download = nullptr);

    /// Finds and reads the file that a path in the model means, even if it has moved. The error is a phrase, such as
    /// "it was not found".
    [[nodiscard]] std::expected<SideFile, std::string> find(std::string_view reference);

    /// An image of the same name but for its ending, which is that of a format that can be decoded. `find` tries
    /// this last.
    [[nodiscard]] std::expected<SideFile, std::string> find_in_another_format(std::string_view reference);

    /// The file of this name in the model's own folder, in any letter case.
    [[nodiscard]] std::optional<SideFile> beside(std::string_view name);

    [[nodiscard]] const std::filesystem::path& model() const { return model_; }
    /// The path of each file that has been read, once.
    [[nodiscard]] const std::vector<std::string>& used() const { return used_; }
    /// A warning for each reference that was answered with a namesake from another folder, which may be another's.
    [[nodiscard]] const Findings& guesses() const { return guesses_; }

private:
    struct Listed {
        std::filesystem::path path;
        std::vector<std::string> steps;  ///< From the folder that was searched, folded. The last is its name.
        bool is_related = true;          ///< Whether its name is enough. If not, a reference must end in all its steps.
    };
    /// A folder outside the model's, from which only images are read.
    struct Neighbour {
        std::filesystem::path folder;
        bool is_related = false;
    };

    void find_neighbours();
    void list_files();
    [[nodiscard]] bool is_in_download(const std::filesystem::path& path) const;
    /// A file's path with links resolved, or nothing if it is not a regular file.
    [[nodiscard]] std::filesystem::path real_file(const std::filesystem::path& path) const;
    [[nodiscard]] bool is_in_given_folder(const std::filesystem::path& real) const;
    [[nodiscard]] bool may_read(const std::filesystem::path& path) const;
    /// Where a folded name, or a file's, is not UTF-8, the one listed name that has the same ASCII parts.
    [[nodiscard]] std::string name_on_disk(const std::string& name) const;
    [[nodiscard]] const Listed* best_match(const std::vector<std::string>& steps);
    void note_if_guessed(std::string_view reference, const std::vector<std::string>& steps, const Listed& file);
    [[nodiscard]] std::expected<SideFile, std::string> read(const std::filesystem::path& path);

    std::filesystem::path model_;
    Download* download_;
    std::filesystem::path home_;   ///< The model's folder. Like the folders below, it has its links resolved.
    std::filesystem::path fence_;  ///< The drop or the download, outside which a path is not even looked up.
    std::vector<std::filesystem::path> given_;  ///< The named folders, the download and the drop.
    std::vector<Neighbour> neighbours_;
    /// The folder above the model's, if that is plainly the top of its download. A path may lead to any image in it.
    std::filesystem::path whole_download_;
    std::optional<std::multimap<std::string, Listed>> files_by_name_;
    std::vector<std::string> used_;
    Findings guesses_;
};

}  // namespace meshsmith::import
