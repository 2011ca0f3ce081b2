#include "cli/command/arguments.hpp"

#include <CLI/CLI.hpp>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/gate/options.hpp"
#include "os/files.hpp"

namespace meshsmith::cli {
namespace {

/// Throws the parser's own error, so that it is reported as any other wrong usage is.
void set_from_argument(const Option& option, const std::string& argument, Options& options) {
    const std::string flag = flag_of(option.key);
    if (!option.is_document()) {
        if (const auto wanted = set_option(option, argument, options))
            throw CLI::ValidationError(concat(flag, " is ", in_quotes(argument), ". Give ", *wanted));
        return;
    }
    const auto content = os::read_file(argument, 1 << 20);
    if (!content) throw CLI::ValidationError(flag, content.error().message);
    if (const auto wanted = set_option(option, text_of(content->bytes), options))
        throw CLI::ValidationError(flag, concat(argument, " must hold ", *wanted));
}

void add_conversion_options(CLI::App& command, Arguments& arguments) {
    for (const Option& option : option_table()) {
        const auto set = [&](const std::string& argument) { set_from_argument(option, argument, arguments.options); };
        if (option.value_name.empty()) {
            command.add_flag_callback(flag_of(option.key), [set] { set("true"); }, full_help(option));
        } else {
            command.add_option_function<std::string>(flag_of(option.key), set, full_help(option))
                ->type_name(std::string(option.value_name));
        }
    }
    command.add_option("--jobs", arguments.jobs, "Threads to use (default: every core)")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
}

std::string file_help(Command command) {
    constexpr std::string_view importable = "FBX, OBJ, DAE, STL, glTF, VRM, OAR or IAR";
    if (command == Command::import_model || command == Command::export_archive) return concat("A GLB, ", importable);
    return concat("A GLB, or a viewer's mesh, material or texture",
                  command == Command::check ? "" : concat("; or an ", importable));
}

void add_import_limits(CLI::App& command, os::ChildLimits& limits) {
    command
        .add_option_function<double>(
            "--import-seconds",
            [&](double seconds) { limits.time = std::chrono::milliseconds(std::llround(seconds * 1000)); },
            "Time for reading one file that is not a GLB (default: 120)")
        ->type_name("N")
        ->check(CLI::Range(0.001, 1e5).description(""));
    command
        .add_option_function<unsigned>(
            "--import-memory-mib", [&](unsigned mib) { limits.memory_bytes = std::uint64_t{mib} << 20; },
            "Memory for that (default: 4096)")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
}

void add_import_options(CLI::App& command, Arguments& arguments) {
    import::Choices& choices = arguments.choices;
    command
        .add_option_function<std::string>(
            "--unit", [&](const std::string& unit) { choices.unit = import::metres_in(unit); },
            "The file's unit: m, cm, mm or in (default: as it declares, or m)")
        ->type_name("UNIT")
        ->transform(CLI::IsMember({"m", "cm", "mm", "in"}, CLI::ignore_case).description(""));
    command
        .add_option_function<std::string>(
            "--up", [&](const std::string& axis) { choices.up = axis == "z" ? import::Up::z : import::Up::y; },
            "The file's up axis: y or z (default: as it declares, or y)")
        ->type_name("AXIS")
        ->transform(CLI::IsMember({"y", "z"}, CLI::ignore_case).description(""));
    command
        .add_option("--textures", choices.texture_folders, "Another folder to look for textures in; may be repeated")
        ->type_name("DIR")
        ->allow_extra_args(false)
        ->check(CLI::ExistingDirectory.description(""));
    command
        .add_option("--object", choices.objects,
                    "Of an OAR or IAR, take only this object, by name, id or number; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    add_import_limits(command, arguments.import_limits);
}

}  // namespace

std::expected<Arguments, Status> parse_arguments(CommandLine words) {
    Arguments arguments;
    CLI::App app("Converts models between glTF and Second Life's formats, and serves them.");
    set_up_parser(app);

    const auto add_command = [&](Command command, const std::string& name,
                                 const std::string& description) -> CLI::App& {
        CLI::App& added = *app.add_subcommand(name, description);
        added.callback([&arguments, command] { arguments.command = command; });
        added.add_flag("--json", arguments.json, "Print one JSON document and nothing else");
        if (command == Command::policy) return added;
        auto* files = command == Command::prim ? added.add_option("SHAPE.json", arguments.files,
                                                                  "The prim's parameters: see docs/creators/prims.md")
                                               : added.add_option("FILE", arguments.files, file_help(command));
        files->required()->type_name("");
        if (command != Command::convert && command != Command::export_archive) files->expected(1);
        added
            .add_option("--policy", arguments.policy_file,
                        "Use this acceptance policy, or this region's, instead of the default")
            ->type_name("FILE_OR_URL");
        return added;
    };
    CLI::App& convert =
        add_command(Command::convert, "convert",
                    "A model to a viewer's meshes, materials and textures, or one of those to glTF or PNG");
    convert.add_option("-o,--output", arguments.output, "The folder to write; several inputs get a subfolder each")
        ->required()
        ->type_name("DIR");
    convert.add_flag("--report", arguments.report, "Also write report.html, which shows the result in a browser");
    add_conversion_options(convert, arguments);
    add_import_options(convert, arguments);
    CLI::App& import = add_command(Command::import_model, "import",
                                   "Another format, or a GLB that is refused, to a GLB that passes the gate");
    import.add_option("-o,--output", arguments.output, "The GLB to write")->required()->type_name("OUT.glb");
    add_import_options(import, arguments);
    CLI::App& archive = add_command(Command::export_archive, "export", "Models to an archive that OpenSimulator loads");
    archive.add_option("-o,--output", arguments.output, "The archive to write: of a region, or of an inventory")
        ->required()
        ->type_name("OUT.oar|OUT.iar");
    archive.add_option("--at", arguments.base, "Where in the region an OAR's models stand (default: 128,128,25)")
        ->delimiter(',')
        ->type_name("X,Y,Z")
        ->check(CLI::Range(0.0, 10'000.0).description(""));
    add_conversion_options(archive, arguments);
    add_import_options(archive, arguments);
    add_conversion_options(add_command(Command::check, "check", "Say whether a file would be accepted, and why not"),
                           arguments);
    add_import_limits(add_command(Command::inspect, "inspect", "Say what a file holds"), arguments.import_limits);
    add_command(Command::prim, "prim", "A parametric or sculpted prim to a GLB in metres, with its collision")
        .add_option("-o,--output", arguments.output, "The folder to write")
        ->required()
        ->type_name("DIR");
    add_command(Command::policy, "policy", "Print the default acceptance policy as JSON");
    // These are listed for `--help`. main() has handed them to the server before it gets here.
    for (const auto& [name, help] : service_commands) app.add_subcommand(std::string(name), std::string(help));

    if (const auto parsed = parse_command_line(app, words); !parsed) return std::unexpected(parsed.error());
    if ((arguments.command == Command::convert || arguments.command == Command::prim) && arguments.output.empty())
        return wrong_usage("--output is empty. Give a folder.", arguments.json);
    if (arguments.command == Command::import_model && arguments.output.empty())
        return wrong_usage("--output is empty. Give the name of a GLB.", arguments.json);
    if (archive.count("--at") > 0 && lower_case(arguments.output).ends_with(".iar"))
        return wrong_usage("--at places models in a region, and an IAR is an inventory. Leave it out.", arguments.json);
    if (const Findings faults = check_options(arguments.options); !faults.empty())
        return wrong_usage(concat(faults.front().message, " ", faults.front().remedy), arguments.json);
    return arguments;
}

}  // namespace meshsmith::cli
