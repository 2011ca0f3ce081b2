#include "base/text.hpp"
#include "cli/command/commands.hpp"
#include "cli/command/summary.hpp"
#include "cli/common/print.hpp"
#include "import/launch.hpp"
#include "os/output_file.hpp"

namespace meshsmith::cli {

Status run_import(const Arguments& arguments, const Policy& policy) {
    const std::string& file = arguments.files.front();
    const auto fail = [&](const Failure& failure) { return print_failure(file, failure, arguments.json); };
    if (const auto format = import::identify(file); !format) return fail(format.error());
    if (std::filesystem::is_other(file))
        return fail(os::FileError{.wrong_path = true,
                                  .message = concat(file, " is not a plain file. Save it as one, and import that.")});

    const auto imported =
        import::run_importer({.file = file, .choices = arguments.choices, .policy = policy}, arguments.import_limits);
    if (!imported) return fail(imported.error());
    const os::OutputFile glb{.path = arguments.output, .bytes = imported->glb, .is_own = import::is_imported_glb};
    if (const auto written = os::write_output_files({&glb, 1}, arguments.files); !written) return fail(written.error());

    Json report = report_of(*imported);
    report["output"] = arguments.output;
    print(arguments.json ? report.pretty()
                         : describe_import(file, arguments.output, imported->summary, imported->warnings));
    return Status::done;
}

}  // namespace meshsmith::cli
