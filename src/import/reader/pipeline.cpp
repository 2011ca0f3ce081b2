#include "import/reader/pipeline.hpp"

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/archive/read_archive.hpp"
#include "import/reader/repair/repair.hpp"
#include "import/reader/summary.hpp"

namespace meshsmith::import {
namespace {

/// Text formats are many times the size of their GLB.
constexpr std::uint64_t largest_file = std::uint64_t{1} << 30;

std::unexpected<Verdict> unknown(Format format, ByteView file) {
    if (format == Format::duf)
        return refused(
            {.code = Code::unknown_format,
             .message = "The file is a Daz Studio scene or preset (DUF), which only Daz Studio can build a model from.",
             .found = "duf",
             .remedy = "Export it from Daz Studio as FBX, with the settings in docs/creators/exporting.md."});
    const std::string_view start = text_of(file).substr(0, 64);
    const auto [message, remedy] = [&]() -> std::pair<std::string_view, std::string_view> {
        if (file.empty()) return {"The file is empty.", "Copy or export it again."};
        if (start.starts_with("version https://git-lfs"))
            return {"The file is a Git LFS pointer, not the model that it stands for.", "Run `git lfs pull`."};
        if (start.starts_with("PK\3\4"))
            return {"The file is a ZIP archive.", "Unpack it, and import the model inside."};
        if (start.starts_with("archive.xml"))
            return {"The file is an OAR or IAR that is not compressed.", "Compress it with gzip."};
        return {"The file is not an FBX, OBJ, DAE, STL, glTF, VRM, OAR or IAR, or its start is damaged.",
                "Export the model in one of those formats. docs/creators/exporting.md has the settings."};
    }();
    return refused({.code = Code::unknown_format, .message = std::string(message), .remedy = std::string(remedy)});
}

Result<os::FileContent> read_whole(const std::filesystem::path& path) {
    auto file = os::read_file(path, largest_file);
    if (!file) return refused({.code = Code::import_failed, .message = file.error().message});
    if (file->size <= largest_file) return std::move(*file);
    return refused({.code = Code::file_too_large,
                    .message = concat("The file is ", counted(file->size, "byte"),
                                      "; the most that can be imported is ", grouped(largest_file), "."),
                    .found = figure(file->size),
                    .limit = figure(largest_file),
                    .remedy = "Give the model fewer triangles, or split it into several files."});
}

Result<Bytes> read_as_glb(const Request& request, Format format, SideFiles& side_files, Origin& origin,
                          Findings& warnings) {
    const Choices& choices = request.choices;
    const auto repaired = [&](ByteView glb, double unit, Up up) {
        return repair(glb, unit, up, side_files, request.policy, warnings);
    };
    if (format == Format::archive) {
        const auto read = archive::read_archive(request.file, choices.objects, request.policy);
        if (!read) return std::unexpected(read.error());
        warnings = read->warnings;
        origin = {.format = read->format, .declared = {.unit = 1, .up = "z"}, .takes_choices = false};
        return repaired(read->glb, 1, Up::y);
    }
    if (!choices.objects.empty())
        return refused({.code = Code::invalid_option,
                        .message = "--object picks from an OAR or IAR, and the file is neither.",
                        .remedy = "Leave it out."});
    const Result<os::FileContent> file = read_whole(request.file);
    if (!file) return std::unexpected(file.error());
    if (format == Format::unknown || format == Format::duf) return unknown(format, file->bytes);
    if (format == Format::glb || format == Format::vrm || format == Format::gltf) {
        origin.declared = {.unit = 1, .up = "y"};
        return repair_with_side_levels(file->bytes, choices.unit.value_or(1), choices.up.value_or(Up::y), side_files,
                                       request.policy, warnings);
    }
    return read_model(file->bytes, format, choices, side_files, warnings).and_then([&](const ReadModel& model) {
        origin.declared = model.declared;
        return repaired(model.glb, 1, Up::y);
    });
}

}  // namespace

Result<Imported> import_file(const Request& request) {
    if (request.lists_only)
        return archive::list_archive(request.file, request.policy).transform([](const Json& list) {
            return Imported{.listing = list};
        });
    const Format format = identify(request.file).value_or(Format::unknown);
    SideFiles side_files(request.file, request.choices.texture_folders, request.choices.drop);
    Origin origin{.format = std::string(to_string(format))};
    Findings warnings;
    Result<Bytes> glb = read_as_glb(request, format, side_files, origin, warnings);
    warnings.append_range(side_files.guesses());
    if (!glb) {
        glb.error().warnings.insert_range(glb.error().warnings.begin(), warnings);
        return std::unexpected(std::move(glb.error()));
    }
    origin.side_files = side_files.used();
    return check_and_summarise(std::move(*glb), origin, request, std::move(warnings));
}

}  // namespace meshsmith::import
