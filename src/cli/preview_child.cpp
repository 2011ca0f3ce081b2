#include <sys/resource.h>
#include <unistd.h>

#include "cli/model_input.hpp"
#include "core/findings.hpp"
#include "net/log.hpp"
#include "preview/job.hpp"
#include "store/descriptor.hpp"

namespace meshsmith::cli {
namespace {

namespace fs = std::filesystem;

/// From here on every path is relative to the drop, so no message can show one of the server's.
void enter_drop(const preview::Job& job) {
    fs::create_directories(job.folder);
    fs::permissions(job.folder, fs::perms::owner_all);
    fs::current_path(job.folder);
    for (std::size_t i = 0; i < job.paths.size(); ++i) {
        const fs::path path = job.paths[i];
        if (path.has_parent_path()) fs::create_directories(path.parent_path());
        if (const auto written = store::write_new_file(path, job.files[i]); !written)
            throw std::runtime_error(written.error().message);
    }
}

std::expected<Converted, Failure> convert_drop(const preview::Job& job, const Progress& progress) {
    if (!job.may_import) {
        auto conversion = convert(job.files.front(), job.options, job.policy, progress);
        if (!conversion) return std::unexpected(std::move(conversion.error()));
        return Converted{.conversion = std::move(*conversion)};
    }
    enter_drop(job);
    const Arguments arguments{
        .options = job.options, .choices = {.unit = job.unit, .up = job.up, .drop = "."}, .import_limits = job.limits};
    return convert_input(job.model, arguments, job.policy, Mendable::is_imported, progress,
                         [] { store::send_note(preview::importing_note); });
}

Bytes make_preview(const preview::Job& job) {
    constexpr double share_before_archives = 95;
    std::uint8_t told = 0;
    store::send_note(told);
    auto outcome = convert_drop(job, [&](double done) {
        const auto now = static_cast<std::uint8_t>(done * share_before_archives);
        if (std::exchange(told, now) != now || done == 0) store::send_note(now);
    });
    if (outcome && !is_of_a_model(outcome->conversion)) outcome = not_a_model();
    if (!outcome) {
        if (const auto* verdict = std::get_if<Verdict>(&outcome.error())) return preview::write_refusal(*verdict);
        throw std::runtime_error(std::get<store::FileError>(outcome.error()).message);
    }
    const auto& [conversion, imported, input] = *outcome;
    const ByteView source = imported ? imported->glb : job.may_import ? input.bytes : job.files.front();
    return preview::write_result(job.name, source, imported.has_value(), conversion);
}

}  // namespace

Status run_preview_child() try {
    store::become_expendable();
    // The region's simulation must not wait for a core. An importer inherits this.
    setpriority(PRIO_PROCESS, 0, 10);
    const Bytes job = store::Descriptor(STDIN_FILENO).read_all().value();
    const Bytes output = make_preview(preview::read_job(job));
    return store::Descriptor(STDOUT_FILENO).write_all(output) ? Status::done : Status::failed;
} catch (const std::exception& failure) {
    net::log(net::Level::error, "preview_failed", {{"cause", failure.what()}});
    net::flush_log();
    return Status::failed;
}

}  // namespace meshsmith::cli
