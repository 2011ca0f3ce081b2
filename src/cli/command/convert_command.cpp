#include <algorithm>
#include <atomic>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command/commands.hpp"
#include "cli/command/progress_bar.hpp"
#include "cli/command/summary.hpp"
#include "cli/common/print.hpp"
#include "export/report.hpp"
#include "os/output_folder.hpp"

namespace meshsmith::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_for(const Arguments& arguments) {
    if (arguments.files.size() == 1) return {arguments.output};
    std::vector<fs::path> folders;
    for (const std::string& name : distinct_names(arguments.files))
        folders.push_back(fs::path(arguments.output) / name);
    return folders;
}

bool has_report(const Arguments& arguments, const ConvertedFile& result) {
    return arguments.report && preview::can_be_shown(result.converted);
}

ConvertResult convert_to_folder(const std::string& file, const fs::path& folder, const Arguments& arguments,
                                const Policy& policy, const Progress& progress) {
    ConvertResult outcome = import::convert_file(file, convert_settings(arguments, policy), progress);
    if (!outcome) return outcome;
    Converted& conversion = outcome->converted;
    // As a rendition, it is known to a later conversion as meshsmith's own.
    if (outcome->imported) conversion.add("imported", "imported", std::move(outcome->imported->glb));

    std::vector<os::NamedBytes> files;
    files.reserve(conversion.renditions.size());
    for (const Rendition& rendition : conversion.renditions)
        files.push_back({.name = rendition.file, .bytes = rendition.bytes});
    std::string report;
    if (has_report(arguments, *outcome)) {
        const ByteView source = outcome->imported ? conversion.renditions.back().bytes : outcome->input.bytes;
        report =
            os::sealed_report(preview::write_report(fs::path(file).filename().string(), source, conversion, policy));
        files.push_back({.name = os::report_name, .bytes = bytes_of(report)});
    }
    if (const auto written =
            os::write_output_folder(folder, files, meshsmith::json_of(conversion.manifest).pretty(), file);
        !written)
        return std::unexpected(written.error());
    // A batch keeps only the figures.
    for (Rendition& rendition : conversion.renditions) rendition.bytes = Bytes();
    outcome->input = {};
    return outcome;
}

std::string describe(const std::string& file, const fs::path& folder, const ConvertedFile& result) {
    if (!result.imported) return describe_conversion(file, folder.string(), result.converted);
    const std::string glb = folder / "imported.glb";
    return describe_import(file, glb, result.imported->summary, {}) +
           describe_conversion(glb, folder.string(), result.converted);
}

void tell_of_report(const std::string& file, const fs::path& folder, const Arguments& arguments,
                    const ConvertedFile& result) {
    if (!has_report(arguments, result))
        print_error(concat(file, " is a lone material or texture, so it has no report."), false);
    else if (!arguments.json && arguments.files.size() == 1)
        print(describe_report((folder / os::report_name).string()));
}

Json batch_entry(const std::string& file, const fs::path& folder, const ConvertResult& outcome) {
    if (!outcome) return json_of(file, outcome.error());
    return Json::object({{"file", file},
                         {"status", static_cast<int>(Status::done)},
                         {"folder", folder.string()},
                         {"manifest", meshsmith::json_of(outcome->converted.manifest)}});
}

}  // namespace

Status run_convert(const Arguments& arguments, const Policy& policy) {
    const std::vector<std::string>& files = arguments.files;
    const std::vector<fs::path> folders = folders_for(arguments);
    std::vector<std::optional<ConvertResult>> outcomes(files.size());
    Json results;
    std::vector<BatchRow> rows;
    Status worst = Status::done;
    std::size_t reported = 0;
    std::size_t converted = 0;

    // In the order given, whichever finishes first.
    const auto report_finished = [&] {
        for (; reported < files.size() && outcomes[reported]; ++reported) {
            const ConvertResult outcome = std::move(*outcomes[reported]);
            worst = std::max(worst, outcome ? Status::done : status_of(outcome.error()));
            converted += outcome ? 1 : 0;
            if (arguments.json && files.size() > 1) {
                results.push_back(batch_entry(files[reported], folders[reported], outcome));
            } else if (files.size() > 1) {
                const std::string& file = files[reported];
                rows.push_back(outcome ? batch_row(file, outcome->converted) : batch_row(file, outcome.error()));
                if (!outcome) print_failure(file, outcome.error(), false);
            } else if (outcome) {
                print(arguments.json ? meshsmith::json_of(outcome->converted.manifest).pretty()
                                     : describe(files[reported], folders[reported], *outcome));
            } else {
                print_failure(files[reported], outcome.error(), arguments.json);
            }
            if (outcome && arguments.report) tell_of_report(files[reported], folders[reported], arguments, *outcome);
        }
    };
    {
        ProgressBar bar(files.size());
        std::atomic<std::size_t> next = 0;
        parallel_for(files.size(), [&](std::size_t) {
            const std::size_t i = next++;
            ConvertResult outcome =
                convert_to_folder(files[i], folders[i], arguments, policy, [&](double done) { bar.set(i, done); });
            bar.set(i, 1);
            bar.aside([&] {
                outcomes[i] = std::move(outcome);
                report_finished();
            });
        });
    }
    if (files.size() > 1)
        print(arguments.json
                  ? Json::object({{"results", results}}).pretty()
                  : concat(describe_batch(std::move(rows), arguments.options.target), "Converted ", converted, " of ",
                           files.size(), " files into ", printable(arguments.output), ". Each folder's ",
                           arguments.report ? "report.html" : "manifest.json", " explains its warnings.\n"));
    return worst;
}

}  // namespace meshsmith::cli
