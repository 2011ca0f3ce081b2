#include "import/reader/sources/side_files.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <tuple>
#include <utility>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/sources/download.hpp"
#include "import/reader/sources/folder_names.hpp"
#include "import/reader/sources/folders.hpp"
#include "import/reader/sources/images.hpp"
#include "import/reader/sources/path_names.hpp"

namespace meshsmith::import {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_reference = 4096;

constexpr std::string_view not_found = "it was not found";
constexpr auto readable_endings = std::to_array<std::string_view>(
    {".png", ".tga", ".bmp", ".webp", ".jpg", ".jpeg", ".tif", ".tiff", ".dds", ".psd", ".exr", ".gif", ".hdr"});
constexpr auto other_image_endings = std::to_array<std::string_view>({".ktx2", ".tx", ".j2c"});

bool has_image_ending(const fs::path& path) {
    const std::string ending = lower_case(path.extension().string());
    return std::ranges::contains(readable_endings, ending) || std::ranges::contains(other_image_endings, ending);
}

/// Empty if it does not exist.
fs::path resolved(const fs::path& path) {
    std::error_code error;
    return fs::canonical(path, error);
}

/// The child of `folder` that is, or holds, a path below it.
fs::path first_step(const fs::path& path, const fs::path& folder) {
    return folder / *path.lexically_relative(folder).begin();
}

/// Whether a name in an unknown code page has an ASCII letter or digit before its ending.
bool has_ascii_stem(const std::string& name) {
    return std::ranges::any_of(ascii_outline(fs::path(name).stem().string(), true),
                               [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

std::vector<std::string> candidates_within_limit(std::string_view reference) {
    return reference.size() > longest_reference ? std::vector<std::string>{} : candidate_paths(reference);
}

}  // namespace

SideFiles::SideFiles(const fs::path& model, std::vector<fs::path> named_folders, const fs::path& drop,
                     Download* download)
    : model_(model), download_(download), given_(std::move(named_folders)) {
    home_ = download ? model.parent_path() : resolved(model.has_parent_path() ? model.parent_path() : ".");
    for (fs::path& folder : given_) folder = resolved(folder);
    if (download) given_.push_back(fence_ = download->top());
    if (!drop.empty()) given_.push_back(fence_ = resolved(drop));
    if (!download && drop.empty()) find_neighbours();
}

void SideFiles::find_neighbours() {
    constexpr int most_levels_up = 3;
    fs::path folder = home_;
    for (int level = 0; level < most_levels_up && !is_personal_folder(folder); ++level, folder = folder.parent_path()) {
        // A folder such as `meshes` is a part of a download, whose other parts lie beside it.
        const bool is_part = is_mesh_folder(folder);
        const bool may_be_part = level == 0 && !is_personal_folder(folder.parent_path());
        if (!is_part && !may_be_part) continue;
        for (const fs::directory_entry& entry : sorted_entries(folder.parent_path())) {
            std::error_code error;
            if (entry.path() == folder || !fs::is_directory(entry.symlink_status(error))) continue;
            if (is_texture_folder(entry.path()) || (may_be_part && is_image_folder(entry.path())))
                neighbours_.push_back({entry.path(), is_part});
            else if (may_be_part && mentions_textures(entry.path()))
                neighbours_.push_back({entry.path(), false});
        }
        if (is_part && may_be_part) whole_download_ = folder.parent_path();
    }
}

bool SideFiles::is_in_download(const fs::path& path) const {
    return download_ != nullptr && is_under(path, download_->top());
}

fs::path SideFiles::real_file(const fs::path& path) const {
    if (is_in_download(path)) return download_->files().contains(path.lexically_relative(download_->top())) ? path : "";
    std::error_code error;
    return fs::is_regular_file(path, error) ? resolved(path) : "";
}

bool SideFiles::is_in_given_folder(const fs::path& real) const {
    return std::ranges::any_of(given_, [&](const fs::path& top) { return is_under(real, top); });
}

bool SideFiles::may_read(const fs::path& path) const {
    const fs::path real = real_file(path);
    if (real.empty()) return false;
    if (is_in_given_folder(real)) return true;
    const auto is_personal_below = [&](const fs::path& top) {
        return real.parent_path() != top && is_personal_folder(first_step(real, top));
    };
    if (is_under(real, home_)) return !is_personal_folder(home_) || !is_personal_below(home_);
    return has_image_ending(real) &&
           ((is_under(real, whole_download_) && !is_personal_below(whole_download_)) ||
            std::ranges::any_of(neighbours_, [&](const Neighbour& other) { return is_under(real, other.folder); }));
}

void SideFiles::list_files() {
    files_by_name_.emplace();
    std::set<fs::path> seen;  // One folder may lie in another.
    const auto add = [&](const fs::path& file, const fs::path& top, bool is_related) {
        if (seen.insert(file).second)
            files_by_name_->emplace(folded(file.filename().string()),
                                    Listed{file, folded_steps(file.lexically_relative(top).string()),
                                           is_related || is_in_given_folder(file)});
    };
    const auto files_in = [&](const fs::path& folder) {
        if (!is_in_download(folder)) return files_under(folder);
        std::vector<fs::path> files;
        for (const auto& [name, file] : download_->files())
            if (fs::path path = download_->top() / name; is_under(path, folder)) files.push_back(std::move(path));
        return files;
    };
    const bool is_own_folder = !is_personal_folder(home_);
    for (const fs::path& file : files_in(home_)) {
        const fs::path step = first_step(file, home_);
        const bool holds_images = is_image_folder(step) || step.extension() == ".fbm";
        add(file, home_,
            step == file || is_texture_folder(step) || is_named_after(step, model_) || (is_own_folder && holds_images));
    }
    for (const fs::path& folder : given_)
        for (const fs::path& file : files_in(folder)) add(file, folder, true);
    for (const auto& [folder, is_related] : neighbours_)
        for (const fs::path& file : files_under(folder)) add(file, folder.parent_path(), is_related);
}

std::string SideFiles::name_on_disk(const std::string& name) const {
    if (files_by_name_->contains(name) || ascii_outline(name) == name) return name;
    const auto is_utf8 = [](std::string_view text) { return valid_utf8(text) == text; };
    const auto stands_for = [&](std::string_view coded, std::string_view other) {
        return !is_utf8(coded) &&
               (ascii_outline(coded) == ascii_outline(other) || ascii_outline(coded, true) == ascii_outline(other));
    };
    std::set<std::string> alike;
    for (const auto& [listed, file] : *files_by_name_) {
        if (!file.is_related || (!stands_for(name, listed) && !stands_for(listed, name))) continue;
        // Among the user's own files, an ending is too little to go by.
        if (has_ascii_stem(name) || !is_personal_folder(file.path.parent_path())) alike.insert(listed);
    }
    return alike.size() == 1 ? *alike.begin() : name;
}

const SideFiles::Listed* SideFiles::best_match(const std::vector<std::string>& steps) {
    if (steps.empty()) return nullptr;
    if (!files_by_name_) list_files();
    // The names are known to match, though perhaps not letter for letter.
    const auto shared_folders = [&](const Listed& file) {
        const auto first = steps.rbegin() + 1;
        return std::mismatch(first, steps.rend(), file.steps.rbegin() + 1, file.steps.rend()).first - first;
    };
    const auto is_as_named = [&](const Listed& file) { return shared_folders(file) + 1 == std::ssize(file.steps); };
    const std::string own_folder = folded(model_.stem().string()) + ".fbm";
    const auto merit = [&](const Listed& file) {
        // In a download of several models, the namesake that lies nearest to this one is its own.
        const auto nearness = std::distance(home_.begin(), std::ranges::mismatch(home_, file.path).in1);
        const std::string& top = file.steps.front();
        return std::tuple(shared_folders(file), nearness, is_as_named(file), top == own_folder, top == "textures");
    };
    const Listed* best = nullptr;
    for (auto [at, end] = files_by_name_->equal_range(name_on_disk(steps.back())); at != end; ++at) {
        const Listed& file = at->second;
        // Among the user's own folders, the end of someone else's longer path matches only by chance.
        const bool is_by_chance = steps.size() != file.steps.size() && is_personal_folder(home_);
        if (!file.is_related && (!is_as_named(file) || is_by_chance)) continue;
        if ((best == nullptr || merit(file) > merit(*best)) && may_read(file.path)) best = &file;
    }
    return best;
}

void SideFiles::note_if_guessed(std::string_view reference, const std::vector<std::string>& steps, const Listed& file) {
    const auto is_in_likely_place = [&] {
        if (file.steps.size() == 1) return true;
        const std::string& folder = file.steps[file.steps.size() - 2];
        const bool is_only_one = files_by_name_->count(steps.back()) == 1;
        if (steps.size() > 1 ? steps[steps.size() - 2] == folder : is_only_one && is_under(file.path, home_))
            return true;
        return (is_texture_folder(folder) || folder.ends_with(".fbm")) && (file.steps.size() == 2 || is_only_one);
    };
    if (is_in_likely_place() && (steps.back() == file.steps.back() || has_ascii_stem(steps.back()))) return;
    const std::string found = valid_utf8((file.path.parent_path().filename() / file.path.filename()).string());
    report(guesses_, {.code = Code::file_repaired,
                      .message = concat(in_quotes(valid_utf8(reference)), " was not found, so ", in_quotes(found),
                                        " takes its place."),
                      .found = valid_utf8(reference),
                      .remedy = "If that is not the same file, put the right one where the model looks for it."});
}

std::expected<SideFile, std::string> SideFiles::read(const fs::path& path) {
    const fs::path real = real_file(path);
    Result<Bytes> bytes = is_in_download(real) ? download_->read(real.lexically_relative(download_->top()))
                                               : read_whole(real).transform([](const os::FileContent& content) {
                                                     return Bytes(std::from_range, content.bytes);
                                                 });
    if (!bytes) {
        const Code code = bytes.error().refusals.front().code;
        return std::unexpected(code == Code::file_too_large || code == Code::archive_too_large
                                   ? "it is too large to be read"
                                   : "it could not be opened or read");
    }
    const bool is_given = is_in_given_folder(real);
    if (!is_given && !is_under(real, home_) && image_format(*bytes).empty())
        return std::unexpected(std::string(outside_the_folders));
    // The name that it was found by has the ending that matters, whatever a link leads to.
    const fs::path whole = is_in_download(real) ? real : resolved(path.parent_path()) / path.filename();
    const bool is_near = !is_given || is_under(whole, fence_) || is_under(whole, home_);
    const fs::path shown = is_near ? whole.lexically_relative(home_) : whole;
    if (std::string name = valid_utf8(shown.string()); !std::ranges::contains(used_, name))
        used_.push_back(std::move(name));
    return SideFile{shown, std::move(*bytes)};
}

std::expected<SideFile, std::string> SideFiles::find(std::string_view reference) {
    const std::vector<std::string> readings = candidates_within_limit(reference);
    std::vector<fs::path> starts{home_};
    starts.append_range(given_);
    bool is_outside = false;
    for (const fs::path& folder : starts) {
        for (const std::string& reading : readings) {
            // Within a fence, `..` is worked out without the disk, which would tell whether a folder on the way exists.
            const fs::path path = fence_.empty() ? folder / reading : (folder / reading).lexically_normal();
            if (folder.empty() || (!fence_.empty() && !is_in_given_folder(path)) || real_file(path).empty()) continue;
            if (may_read(path)) return read(path);
            is_outside = true;
        }
    }
    for (const std::string& reading : readings) {
        const std::vector<std::string> steps = folded_steps(reading);
        const Listed* file = best_match(steps);
        if (file == nullptr) continue;
        note_if_guessed(reference, steps, *file);
        return read(file->path);
    }
    if (is_outside) return std::unexpected(std::string(outside_the_folders));
    if (valid_utf8(reference) != reference)
        return std::unexpected("its name is not UTF-8, and its ASCII letters do not pick out one file");
    return find_in_another_format(reference);
}

std::expected<SideFile, std::string> SideFiles::find_in_another_format(std::string_view reference) {
    for (const std::string& reading : candidates_within_limit(reference)) {
        std::vector<std::string> steps = folded_steps(reading);
        // With its letters unknown and its ending changed, too little of a name would be left to go by.
        if (steps.empty() || valid_utf8(reading) != reading) continue;
        const fs::path name = steps.back();
        if (!has_image_ending(name)) continue;
        for (const std::string_view ending : readable_endings) {
            steps.back() = concat(name.stem().string(), ending);
            if (const Listed* file = ending == name.extension() ? nullptr : best_match(steps)) return read(file->path);
        }
    }
    return std::unexpected(std::string(not_found));
}

std::optional<SideFile> SideFiles::beside(std::string_view name) {
    if (home_.empty() || name.contains('/') || name.contains('\0')) return std::nullopt;
    fs::path path = home_ / name;
    if (!may_read(path)) {
        std::vector<fs::path> files;
        if (download_) {
            for (const auto& [other, file] : download_->files())
                if (fs::path whole = download_->top() / other; whole.parent_path() == home_) files.push_back(whole);
        } else {
            files.append_range(sorted_entries(home_));
        }
        const std::string wanted = folded(name);
        const auto match = std::ranges::find_if(
            files, [&](const fs::path& file) { return folded(file.filename().string()) == wanted && may_read(file); });
        if (match == files.end()) return std::nullopt;
        path = *match;
    }
    auto file = read(path);
    return file ? std::optional(std::move(*file)) : std::nullopt;
}

}  // namespace meshsmith::import
