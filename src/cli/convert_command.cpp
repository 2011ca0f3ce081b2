#include <algorithm>
#include <atomic>
#include <set>

#include "cli/commands.hpp"
#include "cli/print.hpp"
#include "cli/progress_bar.hpp"
#include "core/findings.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "store/output_folder.hpp"

namespace meshsmith::cli {
namespace {

namespace fs = std::filesystem;

using Outcome = std::expected<Conversion, Failure>;

/// A subfolder for each file, named after it and numbered where names clash in any letter case.
std::vector<fs::path> folders_for(const Arguments& arguments) {
    if (arguments.files.size() == 1) return {arguments.output};
    std::vector<fs::path> folders;
    std::set<std::string> taken;
    for (const std::string& file : arguments.files) {
        std::string stem = fs::path(file).stem();
        if (stem.find_first_not_of('.') == std::string::npos) stem = "model";
        std::string name = stem;
        for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy) name = concat(stem, "-", copy);
        folders.push_back(fs::path(arguments.output) / name);
    }
    return folders;
}

Outcome convert_file(const std::string& file, const fs::path& folder, const Options& options, const Policy& policy,
                     const Progress& progress) try {
    const auto input = read_input(file, policy);
    if (!input) return std::unexpected(input.error());
    auto conversion = convert(input->bytes, options, policy, progress);
    if (!conversion) return std::unexpected(std::move(conversion.error()));

    std::vector<store::NamedBytes> files;
    for (const Rendition& rendition : conversion->renditions)
        files.push_back({.name = rendition.file, .bytes = rendition.bytes});
    if (const auto written = store::write_output_folder(folder, files, conversion->manifest, file); !written)
        return std::unexpected(written.error());
    for (Rendition& rendition : conversion->renditions) rendition.bytes = Bytes();  // A batch keeps only the reports.
    return std::move(*conversion);
} catch (const std::bad_alloc&) {
    return std::unexpected(
        store::FileError{.message = concat("Ran out of memory converting ", file, ". Free some, or use --jobs 1.")});
} catch (const std::exception& failure) {
    return std::unexpected(
        store::FileError{.message = concat("The program or the machine failed on ", file, ": ", failure.what())});
}

Json batch_entry(const std::string& file, const fs::path& folder, const Outcome& outcome) {
    const auto* verdict = outcome ? nullptr : std::get_if<Verdict>(&outcome.error());
    Json entry = verdict ? json_of(*verdict) : Json::object();
    entry["file"] = file;
    entry["status"] = static_cast<int>(outcome ? Status::done : status_of(outcome.error()));
    if (outcome) {
        entry["folder"] = folder.string();
        entry["manifest"] = parse_json(outcome->manifest).value().root.copy();
    } else if (!verdict) {
        entry["error"] = std::get<store::FileError>(outcome.error()).message;
    }
    return entry;
}

}  // namespace

Status run_convert(const Arguments& arguments, const Policy& policy) {
    const std::vector<std::string>& files = arguments.files;
    const std::vector<fs::path> folders = folders_for(arguments);
    std::vector<std::optional<Outcome>> outcomes(files.size());
    Json results;
    Status worst = Status::done;
    std::size_t reported = 0;
    std::size_t converted = 0;

    // In the order given, whichever finishes first.
    const auto report_finished = [&] {
        for (; reported < files.size() && outcomes[reported]; ++reported) {
            const Outcome outcome = std::move(*outcomes[reported]);
            worst = std::max(worst, outcome ? Status::done : status_of(outcome.error()));
            converted += outcome ? 1 : 0;
            if (arguments.json && files.size() > 1) {
                results.push(batch_entry(files[reported], folders[reported], outcome));
            } else if (outcome) {
                print(arguments.json ? outcome->manifest
                                     : describe_conversion(files[reported], folders[reported].string(), *outcome));
            } else {
                print_failure(files[reported], outcome.error(), arguments.json);
            }
        }
    };
    {
        ProgressBar bar(files.size());
        std::atomic<std::size_t> next = 0;
        parallel_for(files.size(), [&](std::size_t) {
            const std::size_t i = next++;
            Outcome outcome =
                convert_file(files[i], folders[i], arguments.options, policy, [&](double done) { bar.set(i, done); });
            bar.set(i, 1);
            bar.aside([&] {
                outcomes[i] = std::move(outcome);
                report_finished();
            });
        });
    }
    if (files.size() > 1)
        print(arguments.json ? Json::object({{"results", results}}).pretty()
                             : concat("Converted ", converted, " of ", files.size(), " files.\n"));
    return worst;
}

}  // namespace meshsmith::cli
