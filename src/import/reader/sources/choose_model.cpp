#include "import/reader/sources/choose_model.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/sources/path_names.hpp"
#include "import/unread_formats.hpp"
#include "os/printable.hpp"

namespace meshsmith::import {
namespace {

namespace fs = std::filesystem;

/// The formats that keep most of a model come first.
constexpr auto model_endings =
    std::to_array<std::string_view>({"glb", "gltf", "vrm", "fbx", "obj", "dae", "ply", "stl", "oar", "iar"});
/// Sites and exporters give these names to any model.
constexpr auto default_names = std::to_array<std::string_view>({"", "scene", "model", "mesh", "untitled"});
constexpr auto collision_words =
    std::to_array<std::string_view>({"phys", "physics", "collision", "collisions", "collider", "col"});

struct Candidate {
    fs::path path;
    std::uint64_t size = 0;
    std::string model;  ///< Its name without the words that tell one model's files apart.
    bool is_collision = false;
    bool is_level = false;
    std::ptrdiff_t format = 0;  ///< Its place in `model_endings`.

    /// The lowest is the best. Programs number levels in either direction, so the largest is taken for the finest.
    [[nodiscard]] auto rank() const { return std::tuple(is_collision, is_level, format, is_level ? ~size : 0); }
};

std::optional<Candidate> as_candidate(const fs::path& path, std::uint64_t size) {
    const std::string name = lower_case(path.filename().string());
    const auto* ending = std::ranges::find(model_endings, name.substr(name.rfind('.') + 1));
    // A folder may hold what an earlier run wrote.
    if (!path.has_extension() || ending == model_endings.end() || name == "imported.glb" ||
        name.ends_with(".imported.glb"))
        return std::nullopt;
    Candidate candidate{
        .path = path,
        .size = size,
        .is_collision = std::ranges::contains(collision_words, lower_case(path.parent_path().filename().string())),
        .format = ending - model_endings.begin()};
    std::vector<std::string> words = folded_words(path.stem().string());
    std::erase_if(words, [](const std::string& word) { return std::ranges::contains(model_endings, word); });
    if (!words.empty()) {
        const std::string& last = words.back();
        const bool names_collision = std::ranges::contains(collision_words, last);
        candidate.is_collision |= names_collision;
        candidate.is_level = last.size() == 4 && last.starts_with("lod") && last[3] >= '0' && last[3] <= '9';
        if (names_collision || candidate.is_level || last == "visual") words.pop_back();
    }
    for (const std::string& word : words) candidate.model += word;
    return candidate;
}

/// Whether a name is the end of the path, with or without the file's ending.
bool is_named(const fs::path& path, const std::string& name) {
    const std::vector<std::string> wanted = folded_steps(with_forward_slashes(name));
    const auto ends_so = [&](const fs::path& whole) {
        const std::vector<std::string> steps = folded_steps(os::printable(whole.string()));
        return std::mismatch(wanted.rbegin(), wanted.rend(), steps.rbegin(), steps.rend()).first == wanted.rend();
    };
    return !wanted.empty() && (ends_so(path) || ends_so(fs::path(path).replace_extension()));
}

/// The inner zip that holds a file, or nothing.
fs::path zip_around(fs::path path) {
    while (!path.empty() && lower_case(path.extension().string()) != ".zip") path = path.parent_path();
    return path;
}

/// The best file of each model.
std::vector<Candidate> distinct_models(std::vector<Candidate> files) {
    if (!std::ranges::all_of(files, &Candidate::is_collision))
        std::erase_if(files, std::mem_fn(&Candidate::is_collision));
    // An archive beside a model was most likely exported from it.
    const auto is_archive = [](const Candidate& file) { return model_endings[file.format].ends_with("ar"); };
    if (!std::ranges::all_of(files, is_archive)) std::erase_if(files, is_archive);
    std::set<std::string> names;
    std::set<std::ptrdiff_t> named_formats;
    for (const Candidate& file : files) {
        if (std::ranges::contains(default_names, file.model)) continue;
        names.insert(file.model);
        named_formats.insert(file.format);
    }
    // `scene.gltf` beside `source/chair.fbx` is the chair, whereas `scene.fbx` beside `chair.fbx` is not.
    for (Candidate& file : files)
        if (names.size() <= 1 && !named_formats.contains(file.format)) file.model = names.empty() ? "" : *names.begin();

    std::ranges::stable_sort(files, {}, &Candidate::rank);
    std::map<std::string, const Candidate*> best;
    std::map<std::pair<std::string, std::uint64_t>, fs::path> zips_of_namesakes;
    std::vector<Candidate> models;
    for (const Candidate& file : files) {
        const Candidate& first = *best.try_emplace(file.model, &file).first->second;
        if (file.rank() != first.rank()) continue;
        // A zip may lie beside its own content, unpacked.
        const fs::path zip = zip_around(file.path);
        const fs::path& other = zips_of_namesakes.try_emplace({file.path.filename(), file.size}, zip).first->second;
        if (zip.empty() == other.empty()) models.push_back(file);
    }
    std::ranges::sort(models, {}, &Candidate::path);
    return models;
}

std::unexpected<Verdict> holds_no_model(const Download::Files& files) {
    std::optional<Finding> refusal;
    std::uint64_t largest = 0;
    for (const auto& [path, file] : files) {
        if (refusal && file.size <= largest) continue;
        const std::string subject = concat(in_quotes(valid_utf8(path.filename().string())), " in it");
        if (auto named = refusal_of_unread_format({}, path, subject)) {
            refusal = std::move(named);
            largest = file.size;
        }
    }
    return refused(refusal.value_or(Finding{.code = Code::unknown_format,
                                            .message = concat("It holds no ", readable_formats, " file."),
                                            .remedy = "Download the model in one of those formats."}));
}

/// `fact` is followed by the first few models. `details` has them all.
std::unexpected<Verdict> ask_which(std::string_view fact, std::span<const Candidate> models) {
    std::vector<std::string> names;
    std::vector<std::string> paths;
    for (const Candidate& model : models) {
        const std::string path = os::printable(model.path.string());
        names.push_back(concat("\"", path, "\""));
        paths.push_back(path);
    }
    return refused({.code = Code::object_not_found,
                    .message = concat(fact, listed(names), "."),
                    .remedy = concat("Choose one, as in --object ", names.front(), "."),
                    .details = std::move(paths)});
}

}  // namespace

Result<fs::path> choose_model(const Download::Files& files, std::span<const std::string> names) {
    std::vector<Candidate> candidates;
    for (const auto& [path, file] : files)
        if (auto candidate = as_candidate(path, file.size)) candidates.push_back(std::move(*candidate));
    if (candidates.empty()) return holds_no_model(files);

    std::vector<Candidate> wanted;
    for (const Candidate& candidate : candidates)
        if (std::ranges::all_of(names, [&](const std::string& name) { return is_named(candidate.path, name); }))
            wanted.push_back(candidate);
    // A whole path is also the end of longer ones.
    for (const Candidate& candidate : wanted)
        if (std::ranges::contains(names, candidate.path.string())) return candidate.path;
    if (wanted.empty())
        return ask_which(names.size() > 1 ? "Only one model can be taken at a time. It holds "
                                          : concat("No model in it is named ", in_quotes(names.front()), ". It holds "),
                         distinct_models(std::move(candidates)));
    const std::vector<Candidate> models = distinct_models(std::move(wanted));
    if (models.size() > 1) return ask_which(concat("It holds ", counted(models.size(), "model"), ": "), models);
    return models.front().path;
}

}  // namespace meshsmith::import
