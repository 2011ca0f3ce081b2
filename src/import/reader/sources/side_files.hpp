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

struct SideFile {
    std::filesystem::path path;  ///< From the model's folder if it is under that, for telling the user.
    Bytes bytes;
};

/// The error of `SideFiles::find` for a file that is there, but may not be read.
inline constexpr std::string_view outside_the_folders =
    "it lies outside the model's folder, and was not named with --textures DIR";

/// The only way that a reader opens a file. Nothing is read that is not under the model's folder, or a folder that
/// the user named.
class SideFiles {
public:
    /// For `drop`, see `Choices`.
    SideFiles(const std::filesystem::path& model, std::vector<std::filesystem::path> named_folders,
              const std::filesystem::path& drop = {});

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
    };

    [[nodiscard]] bool may_read(const std::filesystem::path& path) const;
    /// Where a folded name, or a file's, is not UTF-8, the one listed name that has the same ASCII parts.
    [[nodiscard]] std::string name_on_disk(const std::string& name) const;
    [[nodiscard]] const Listed* best_match(const std::vector<std::string>& steps);
    void note_if_guessed(std::string_view reference, const std::vector<std::string>& steps, const Listed& file);
    [[nodiscard]] std::expected<SideFile, std::string> read(const std::filesystem::path& path);

    std::filesystem::path model_;
    std::filesystem::path drop_;
    std::vector<std::filesystem::path> folders_;  ///< The model's, then the named ones, with links resolved.
    std::optional<std::multimap<std::string, Listed>> files_by_name_;
    std::vector<std::string> used_;
    Findings guesses_;
};

}  // namespace meshsmith::import
