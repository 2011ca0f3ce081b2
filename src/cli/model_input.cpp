#include "cli/model_input.hpp"

#include <algorithm>
#include <set>

#include "core/findings.hpp"
#include "core/text.hpp"
#include "formats/gltf/container.hpp"
#include "gate/gate.hpp"
#include "import/launch.hpp"

namespace meshsmith::cli {
namespace {

/// The import's first, but for those that the gate gave again, or that these options have dealt with.
void add_import_warnings(Findings& warnings, const import::Imported& imported, const Options& options) {
    Findings own = imported.warnings;
    std::erase_if(own, [&](const Finding& warning) {
        if (warning.code == Code::size_doubtful) return options.size || options.rig == Rig::retarget;
        if (warning.code == Code::rig_kept) return true;
        // The importer's own codes are the last. An earlier one may be the gate's, under other options.
        const bool may_be_gates = warning.code < Code::import_failed;
        return may_be_gates && (warning.code == Code::scale_clamped || warning.code == Code::texture_reduced ||
                                std::ranges::contains(warnings, warning.message, &Finding::message));
    });
    warnings.insert_range(warnings.begin(), own);
}

bool can_be_mended(const Finding& refusal) {
    return refusal.code == Code::file_too_large || gate::import_mends(refusal.code);
}

std::expected<Converted, Failure> import_and_convert(const std::string& file, const Arguments& arguments,
                                                     const Policy& policy, const Progress& progress,
                                                     const std::function<void()>& on_import) {
    on_import();
    auto imported =
        import::run_importer({.file = file, .choices = arguments.choices, .policy = policy}, arguments.import_limits);
    if (!imported) return std::unexpected(std::move(imported.error()));
    progress(0);
    auto conversion = convert(imported->glb, arguments.options, policy, progress);
    add_import_warnings(conversion ? conversion->warnings : conversion.error().warnings, *imported, arguments.options);
    if (!conversion) return std::unexpected(std::move(conversion.error()));

    Json manifest = parse_json(conversion->manifest).value().root.copy();
    manifest["warnings"] = json_of(conversion->warnings);
    manifest["import"] = parse_json(imported->summary).value().root.copy();
    conversion->manifest = manifest.pretty();
    return Converted{.conversion = std::move(*conversion), .imported = std::move(*imported)};
}

}  // namespace

bool needs_import(import::Format format) {
    return format != import::Format::unknown && format != import::Format::glb;
}

Json report_of(const import::Imported& imported) {
    Json report = parse_json(imported.summary).value().root.copy();
    report["warnings"] = json_of(imported.warnings);
    return report;
}

bool is_imported_glb(ByteView file) {
    const auto container = gltf::split_glb(file);
    const auto json = parse_json(container ? container->json : "");
    return json && json->root["asset"]["generator"].text().value_or("").starts_with("meshsmith/");
}

std::expected<Converted, Failure> convert_input(const std::string& file, const Arguments& arguments,
                                                const Policy& policy, Mendable mendable, const Progress& progress,
                                                const std::function<void()>& on_import) try {
    const auto format = import::identify(file);
    if (!format) return std::unexpected(format.error());
    const import::Choices& choices = arguments.choices;
    const bool has_choices = choices.unit || choices.up || !choices.objects.empty() || !choices.texture_folders.empty();
    if (needs_import(*format) || (has_choices && *format == import::Format::glb))
        return import_and_convert(file, arguments, policy, progress, on_import);

    auto input = read_input(file, policy);
    auto conversion = input.and_then([&](const store::FileContent& content) -> std::expected<Conversion, Failure> {
        return convert(content.bytes, arguments.options, policy, progress);
    });
    if (conversion) return Converted{.conversion = std::move(*conversion), .input = std::move(*input)};
    const auto* verdict = std::get_if<Verdict>(&conversion.error());
    if (mendable == Mendable::is_imported && *format == import::Format::glb && verdict &&
        std::ranges::any_of(verdict->refusals, can_be_mended))
        return import_and_convert(file, arguments, policy, progress, on_import);
    return std::unexpected(std::move(conversion.error()));
} catch (const std::bad_alloc&) {
    return std::unexpected(
        store::FileError{.message = concat("Ran out of memory converting ", file, ". Free some, or use --jobs 1.")});
} catch (const std::exception& failure) {
    return std::unexpected(
        store::FileError{.message = concat("The program or the machine failed on ", file, ": ", failure.what())});
}

bool is_of_a_model(const Conversion& conversion) {
    return conversion.renditions.front().kind == "sl-mesh";
}

std::unexpected<Verdict> not_a_model() {
    return refused(
        {.code = Code::unknown_format,
         .message = "The file is a viewer's mesh, material or texture, which has no size and no faces to bind.",
         .remedy = "Give a model. `meshsmith convert` makes a GLB of a viewer's mesh."});
}

std::vector<std::string> distinct_names(const std::vector<std::string>& files) {
    std::vector<std::string> names;
    std::set<std::string> taken;
    for (const std::string& file : files) {
        std::string stem = std::filesystem::path(file).stem();
        if (stem.find_first_not_of('.') == std::string::npos) stem = "model";
        std::string name = stem;
        for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy) name = concat(stem, "-", copy);
        names.push_back(std::move(name));
    }
    return names;
}

}  // namespace meshsmith::cli
