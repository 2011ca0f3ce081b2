#include "import/reader/sources/side_files.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/sources/path_names.hpp"
#include "os/files.hpp"

namespace meshsmith::import {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_file = std::uint64_t{1} << 30;
constexpr std::size_t longest_reference = 4096;
/// A model may lie in a home folder, with a whole disk below it.
constexpr std::size_t most_entries = 50'000;
constexpr int deepest_folder = 8;

constexpr std::string_view not_found = "it was not found";
constexpr std::array<std::string_view, 6> readable_endings{".png", ".tga", ".bmp", ".webp", ".jpg", ".jpeg"};
constexpr std::array<std::string_view, 10> other_image_endings{".dds", ".tif", ".tiff", ".psd", ".exr",
                                                               ".gif", ".hdr", ".ktx2", ".tx",  ".j2c"};

bool is_under(const fs::path& path, const fs::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Empty if it does not exist.
fs::path resolved(const fs::path& path) {
    std::error_code error;
    return fs::canonical(path, error);
}

bool is_file(const fs::path& path) {
    std::error_code error;
    return fs::is_regular_file(path, error);
}

std::vector<fs::directory_entry> sorted_entries(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error);
         !error && at != fs::directory_iterator() && entries.size() < most_entries; at.increment(error))
        entries.push_back(*at);
    std::ranges::sort(entries);
    return entries;
}

/// The shallowest first. Links to folders are not followed: what they may lead to is reached without them.
std::vector<fs::path> files_under(const fs::path& top) {
    std::vector<fs::path> files;
    std::deque<std::pair<fs::path, int>> waiting{{top, 0}};
    for (std::size_t seen = 0; !waiting.empty() && seen < most_entries; waiting.pop_front()) {
        const auto [folder, depth] = waiting.front();
        for (const fs::directory_entry& entry : sorted_entries(folder)) {
            ++seen;
            std::error_code error;
            if (entry.is_symlink(error) || !entry.is_directory(error)) {
                files.push_back(entry.path());
            } else if (depth < deepest_folder && !entry.path().filename().string().starts_with('.')) {
                waiting.emplace_back(entry.path(), depth + 1);
            }
        }
    }
    return files;
}

std::vector<std::string> candidates_within_limit(std::string_view reference) {
    return reference.size() > longest_reference ? std::vector<std::string>{} : candidate_paths(reference);
}

}  // namespace

SideFiles::SideFiles(const fs::path& model, std::vector<fs::path> named_folders, const fs::path& drop)
    : model_(model), drop_(drop.empty() ? drop : resolved(drop)), folders_(std::move(named_folders)) {
    folders_.insert(folders_.begin(), model.has_parent_path() ? model.parent_path() : ".");
    for (fs::path& folder : folders_) folder = resolved(folder);
    if (!drop.empty()) folders_.push_back(drop_);
}

bool SideFiles::may_read(const fs::path& path) const {
    const fs::path real = resolved(path);
    return is_file(real) && std::ranges::any_of(folders_, [&](const fs::path& top) { return is_under(real, top); });
}

std::string SideFiles::name_on_disk(const std::string& name) const {
    if (files_by_name_->contains(name) || ascii_outline(name) == name) return name;
    const auto is_utf8 = [](std::string_view text) { return valid_utf8(text) == text; };
    const auto stands_for = [&](std::string_view coded, std::string_view other) {
        return !is_utf8(coded) &&
               (ascii_outline(coded) == ascii_outline(other) || ascii_outline(coded, true) == ascii_outline(other));
    };
    std::set<std::string> alike;
    for (const auto& [listed, file] : *files_by_name_)
        if (stands_for(name, listed) || stands_for(listed, name)) alike.insert(listed);
    return alike.size() == 1 ? *alike.begin() : name;
}

const SideFiles::Listed* SideFiles::best_match(const std::vector<std::string>& steps) {
    if (steps.empty()) return nullptr;
    if (!files_by_name_) {
        files_by_name_.emplace();
        std::set<fs::path> seen;  // One folder may lie in another.
        for (const fs::path& folder : folders_)
            for (const fs::path& file : files_under(folder))
                if (seen.insert(file).second)
                    files_by_name_->emplace(folded(file.filename().string()),
                                            Listed{file, folded_steps(file.lexically_relative(folder).string())});
    }
    const std::string own_folder = folded(model_.stem().string()) + ".fbm";
    const auto merit = [&](const Listed& file) {
        const auto shared =
            std::mismatch(steps.rbegin(), steps.rend(), file.steps.rbegin(), file.steps.rend()).first - steps.rbegin();
        const std::string& top = file.steps.front();
        return std::tuple(shared, std::cmp_equal(shared, file.steps.size()), top == own_folder, top == "textures");
    };
    const Listed* best = nullptr;
    for (auto [at, end] = files_by_name_->equal_range(name_on_disk(steps.back())); at != end; ++at)
        if ((best == nullptr || merit(at->second) > merit(*best)) && may_read(at->second.path)) best = &at->second;
    return best;
}

void SideFiles::note_if_guessed(std::string_view reference, const std::vector<std::string>& steps, const Listed& file) {
    if (file.steps.size() == 1) return;
    const std::string& folder = file.steps[file.steps.size() - 2];
    const bool is_usual_place = file.steps.size() == 2 && (folder == "textures" || folder.ends_with(".fbm"));
    const bool is_as_named =
        steps.size() > 1 ? steps[steps.size() - 2] == folder : files_by_name_->count(steps.back()) == 1;
    if (is_usual_place || is_as_named) return;
    const std::string found = valid_utf8((file.path.parent_path().filename() / file.path.filename()).string());
    report(guesses_, {.code = Code::file_repaired,
                      .message = concat(in_quotes(valid_utf8(reference)), " was not found, so ", in_quotes(found),
                                        " takes its place."),
                      .found = valid_utf8(reference),
                      .remedy = "If that is not the same file, put the right one where the model looks for it."});
}

std::expected<SideFile, std::string> SideFiles::read(const fs::path& path) {
    const fs::path real = resolved(path);
    const auto file = os::read_file(real, largest_file);
    if (!file) return std::unexpected("it could not be opened or read");
    if (file->size > largest_file) return std::unexpected(concat("it is over ", counted(largest_file, "byte")));
    // The name that it was found by has the ending that matters, whatever a link leads to.
    const fs::path whole = resolved(path.parent_path()) / path.filename();
    const bool is_near = !drop_.empty() || is_under(whole, folders_.front());
    const fs::path shown = is_near ? whole.lexically_relative(folders_.front()) : whole;
    if (std::string name = valid_utf8(shown.string()); !std::ranges::contains(used_, name))
        used_.push_back(std::move(name));
    return SideFile{shown, {file->bytes.begin(), file->bytes.end()}};
}

std::expected<SideFile, std::string> SideFiles::find(std::string_view reference) {
    const std::vector<std::string> readings = candidates_within_limit(reference);
    bool is_outside = false;
    for (const fs::path& folder : folders_) {
        for (const std::string& reading : readings) {
            // In a drop, `..` is worked out without the disk, which would tell whether a folder on the way exists.
            const fs::path path = drop_.empty() ? folder / reading : (folder / reading).lexically_normal();
            if (!drop_.empty() && (reading.contains('\0') || !is_under(path, drop_))) continue;
            if (folder.empty() || !is_file(path)) continue;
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
    return find_in_another_format(reference);
}

std::expected<SideFile, std::string> SideFiles::find_in_another_format(std::string_view reference) {
    for (const std::string& reading : candidates_within_limit(reference)) {
        std::vector<std::string> steps = folded_steps(reading);
        // With its letters unknown and its ending changed, too little of a name would be left to go by.
        if (steps.empty() || valid_utf8(steps.back()) != steps.back()) continue;
        const fs::path name = steps.back();
        const std::string own = name.extension().string();
        if (!std::ranges::contains(readable_endings, own) && !std::ranges::contains(other_image_endings, own)) continue;
        for (const std::string_view ending : readable_endings) {
            steps.back() = concat(name.stem().string(), ending);
            if (const Listed* file = ending == own ? nullptr : best_match(steps)) return read(file->path);
        }
    }
    return std::unexpected(std::string(not_found));
}

std::optional<SideFile> SideFiles::beside(std::string_view name) {
    const fs::path& folder = folders_.front();
    if (folder.empty() || name.contains('/') || name.contains('\0')) return std::nullopt;
    fs::path path = folder / name;
    if (!may_read(path)) {
        const std::string wanted = folded(name);
        const auto entries = sorted_entries(folder);
        const auto match = std::ranges::find_if(entries, [&](const fs::directory_entry& entry) {
            return folded(entry.path().filename().string()) == wanted && may_read(entry.path());
        });
        if (match == entries.end()) return std::nullopt;
        path = match->path();
    }
    auto file = read(path);
    return file ? std::optional(std::move(*file)) : std::nullopt;
}

}  // namespace meshsmith::import
