#include <algorithm>

#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/command/commands.hpp"
#include "cli/command/progress_bar.hpp"
#include "cli/command/summary.hpp"
#include "cli/common/print.hpp"
#include "export/pack.hpp"
#include "export/write_archive.hpp"
#include "os/output_file.hpp"

namespace meshsmith::cli {
namespace {

namespace fs = std::filesystem;

ConvertResult convert_model(const std::string& file, const Arguments& arguments, const Policy& policy,
                            const Progress& progress) {
    ConvertResult outcome = import::convert_file(file, convert_settings(arguments, policy), progress);
    if (outcome) outcome->input = {};
    if (!outcome || import::is_of_a_model(outcome->converted)) return outcome;
    return import::not_a_model();
}

/// An archive with a model missing would pass for whole, so one failure stops it.
Status print_failures(const Arguments& arguments, const std::vector<ConvertResult>& outcomes) {
    if (outcomes.size() == 1) return print_failure(arguments.files.front(), outcomes.front().error(), arguments.json);
    Status worst = Status::done;
    Json results;
    for (std::size_t index = 0; index < outcomes.size(); ++index) {
        if (outcomes[index]) continue;
        const Failure& failure = outcomes[index].error();
        worst = std::max(worst, status_of(failure));
        results.push_back(json_of(arguments.files[index], failure));
        if (!arguments.json) print_failure(arguments.files[index], failure, false);
    }
    print(arguments.json ? Json::object({{"results", results}}).pretty() : "No archive was written.\n");
    return worst;
}

Json object_json(const std::string& file, const archive::ArchivedModel& model, const ConvertedFile& result,
                 archive::Kind kind, const fs::path& glb) {
    return Json::object({{"file", file},
                         {"name", model.name},
                         {"position", kind == archive::Kind::oar ? Json(model.position) : Json()},
                         {"imported", result.imported ? Json(glb.string()) : Json()},
                         {"manifest", meshsmith::json_of(result.converted.manifest)}});
}

}  // namespace

Status run_export(const Arguments& arguments, const Policy& policy) {
    const fs::path output = arguments.output;
    const std::string ending = lower_case(output.extension().string());
    if (ending != ".oar" && ending != ".iar") {
        print_error("--output must end in .oar, for a region, or .iar, for an inventory.", arguments.json);
        return Status::wrong_usage;
    }
    const archive::Kind kind = ending == ".oar" ? archive::Kind::oar : archive::Kind::iar;
    const std::vector<std::string>& files = arguments.files;
    std::vector<ConvertResult> outcomes(files.size());
    {
        ProgressBar bar(files.size());
        parallel_for(files.size(), [&](std::size_t index) {
            outcomes[index] =
                convert_model(files[index], arguments, policy, [&](double done) { bar.set(index, done); });
            bar.set(index, 1);
        });
    }
    if (!std::ranges::all_of(outcomes, &ConvertResult::has_value)) return print_failures(arguments, outcomes);

    const std::vector<std::string> names = distinct_names(files);
    const auto glb_path = [&](std::size_t index) {
        return output.parent_path() /
               concat(output.stem().string(), files.size() > 1 ? "-" + names[index] : "", ".imported.glb");
    };
    std::vector<archive::ArchivedModel> models;
    std::vector<os::OutputFile> written;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const auto& [conversion, imported, input] = *outcomes[index];
        models.push_back({.name = names[index], .converted = conversion});
        if (imported)
            written.push_back({.path = glb_path(index), .bytes = imported->glb, .is_own = import::is_imported_glb});
    }
    archive::arrange(models, {arguments.base[0], arguments.base[1], arguments.base[2]});
    const Bytes bytes = write_archive(kind, models, output.stem().string());
    written.push_back({.path = output, .bytes = bytes, .is_own = archive::is_own_archive});
    if (const auto done = os::write_output_files(written, files); !done)
        return print_failure(arguments.output, done.error(), arguments.json);

    Json objects;
    std::string text;
    std::vector<BatchRow> rows;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const ConvertedFile& result = *outcomes[index];
        objects.push_back(object_json(files[index], models[index], result, kind, glb_path(index)));
        rows.push_back(batch_row(files[index], result.converted));
        if (result.imported)
            text += describe_import(files[index], glb_path(index).string(), result.imported->summary, {});
        text += describe_archived_model(
            result.imported ? glb_path(index).string() : files[index], arguments.output, result.converted,
            kind == archive::Kind::oar ? std::optional(models[index].position) : std::nullopt);
    }
    if (files.size() > 1) text = concat(describe_batch(std::move(rows)), "--json explains each warning.\n");
    print(
        arguments.json
            ? Json::object({{"output", arguments.output}, {"format", ending.substr(1)}, {"objects", objects}}).pretty()
            : text + describe_loading(arguments.output, kind == archive::Kind::oar));
    return Status::done;
}

}  // namespace meshsmith::cli
