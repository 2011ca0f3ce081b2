#include "os/output_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <set>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "os/interruption.hpp"

namespace meshsmith::os {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view manifest_name = "manifest.json";
constexpr std::uint64_t largest_own_file = std::uint64_t{1} << 30;

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

FileResult<FileContent> read_plain_file(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(path, ignored))) return std::unexpected(FileError{});
    return read_file(path, largest_own_file);
}

std::string seal_of(ByteView html) {
    return concat("<!-- meshsmith ", sha256(html), " -->\n");
}

bool is_sealed(ByteView report) {
    const std::size_t length = seal_of({}).size();
    return report.size() > length && text_of(report).ends_with(seal_of(report.first(report.size() - length)));
}

/// The files that an earlier conversion wrote here and that no one has changed since.
std::set<std::string> own_files(const fs::path& folder) {
    const auto text = read_plain_file(folder / manifest_name);
    const auto manifest = parse_json(text ? text_of(text->bytes) : "");
    if (!manifest || !manifest->root["generator"].text().value_or("").starts_with("meshsmith/")) return {};

    std::set<std::string> names{std::string(manifest_name)};
    for (const JsonView& rendition : manifest->root["renditions"].items()) {
        const fs::path name = rendition["file"].text().value_or("");
        if (name != name.filename()) continue;
        const auto content = read_plain_file(folder / name);
        if (content && rendition["id"].text() == derived_id(rendition["kind"].text().value_or(""), content->bytes))
            names.insert(name);
    }
    if (const auto report = read_plain_file(folder / report_name); report && is_sealed(report->bytes))
        names.emplace(report_name);
    return names;
}

FileResult<void> check_nothing_is_lost(const fs::path& folder, std::span<const NamedBytes> files,
                                       const std::set<std::string>& own, const fs::path& source) {
    const auto in_the_way = [](const fs::path& path, std::string_view why) {
        return std::unexpected(FileError{
            .wrong_path = true,
            .message = concat("Will not replace ", path.string(), ": ", why, ". Choose another folder with -o.")});
    };
    for (const NamedBytes& file : files)
        if (is_present(folder / file.name) && !own.contains(std::string(file.name)))
            return in_the_way(folder / file.name, "meshsmith did not write it, or it has been changed since");
    for (const std::string& name : own)
        if (std::error_code ignored; fs::equivalent(folder / name, source, ignored))
            return in_the_way(source, "it is the input");
    return {};
}

/// A hidden folder to write into, removed with whatever is left in it.
class Staging {
public:
    explicit Staging(const fs::path& parent) {
        std::string name = parent / ".meshsmith-XXXXXX";
        if (mkdtemp(name.data())) path_ = name;
    }
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging() {
        std::error_code ignored;
        if (!path_.empty()) fs::remove_all(path_, ignored);
    }

    [[nodiscard]] const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

FileResult<void> move(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error) return std::unexpected(file_error("write", to, error));
    return {};
}

/// Swaps the files of a folder that exists. The manifest is absent while the folder is in between.
FileResult<void> swap_in(const fs::path& fresh, const fs::path& aside, const fs::path& folder,
                         std::span<const NamedBytes> files, const std::set<std::string>& own) {
    std::vector<std::pair<fs::path, fs::path>> moves;
    if (!own.empty()) moves.emplace_back(folder / manifest_name, aside / manifest_name);
    for (const std::string& name : own)
        if (name != manifest_name) moves.emplace_back(folder / name, aside / name);
    for (const NamedBytes& file : files) moves.emplace_back(fresh / file.name, folder / file.name);

    for (std::size_t done = 0; done < moves.size(); ++done) {
        auto moved = move(moves[done].first, moves[done].second);
        if (moved) continue;
        for (std::error_code ignored; done-- > 0;) fs::rename(moves[done].second, moves[done].first, ignored);
        return moved;
    }
    return {};
}

}  // namespace

std::string sealed_report(std::string html) {
    html += seal_of(bytes_of(html));
    return html;
}

FileResult<void> write_output_folder(const fs::path& folder, std::span<const NamedBytes> files,
                                     std::string_view manifest, const fs::path& source) {
    std::vector<NamedBytes> all(files.begin(), files.end());
    all.push_back({.name = manifest_name, .bytes = bytes_of(manifest)});
    std::error_code error;
    fs::path target = fs::weakly_canonical(folder, error);
    if (error) return std::unexpected(file_error("write in", folder, error));
    if (!target.has_filename()) target = target.parent_path();
    const bool existed = is_present(target);
    const std::set<std::string> own = own_files(target);
    if (auto safe = check_nothing_is_lost(target, all, own, source); !safe) return safe;

    const UninterruptedScope until_staging_is_gone;
    const fs::path parent = existed ? target : target.has_parent_path() ? target.parent_path() : ".";
    if (!existed) fs::create_directories(parent, error);
    if (error) return std::unexpected(file_error("make", target, error));
    const Staging staging(parent);
    if (staging.path().empty())
        return std::unexpected(file_error("write in", parent, {errno, std::generic_category()}));

    const fs::path fresh = staging.path() / "new";
    fs::create_directory(fresh, error);
    if (error) return std::unexpected(file_error("write in", parent, error));
    for (const NamedBytes& file : all)
        if (auto written = write_new_file(fresh / file.name, file.bytes); !written) return written;
    return existed ? swap_in(fresh, staging.path(), target, all, own) : move(fresh, target);
}

}  // namespace meshsmith::os
