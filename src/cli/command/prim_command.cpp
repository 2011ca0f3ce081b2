#include "base/text.hpp"
#include "cli/command/commands.hpp"
#include "cli/command/summary.hpp"
#include "cli/common/print.hpp"
#include "meshsmith/prim.hpp"
#include "os/output_folder.hpp"

namespace meshsmith::cli {

Status run_prim(const Arguments& arguments, const Policy& policy) {
    const std::string& file = arguments.files.front();
    const auto input = import::read_input(file, policy);
    if (!input) return print_failure(file, input.error(), arguments.json);

    // A wrong name is the description's fault, and so a refusal. Anything else is reported as it is.
    std::optional<Failure> map_failure;
    const auto read_map = [&](std::string_view name) -> std::expected<Bytes, std::string> {
        const auto map = import::read_input(std::filesystem::path(file).parent_path() / name, policy);
        if (map) return Bytes(map->bytes.begin(), map->bytes.end());
        const auto* error = std::get_if<os::FileError>(&map.error());
        if (!error || !error->wrong_path) map_failure = map.error();
        return std::unexpected(error ? error->message : "");
    };
    const auto prim = convert_prim_description(input->bytes, read_map, policy);
    if (!prim) return print_failure(file, map_failure.value_or(prim.error()), arguments.json);

    const std::string manifest = meshsmith::json_of(prim->converted.manifest).pretty();
    std::vector<os::NamedBytes> files;
    for (const Rendition& rendition : prim->converted.renditions)
        files.push_back({.name = rendition.file, .bytes = rendition.bytes});
    if (const auto written = os::write_output_folder(arguments.output, files, manifest, file); !written)
        return print_failure(file, written.error(), arguments.json);
    print(arguments.json ? manifest : describe_prim(file, arguments.output, *prim));
    return Status::done;
}

}  // namespace meshsmith::cli
