#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t absent = std::string_view::npos;
constexpr std::size_t longest_name = 1023;

std::string_view after(std::string_view text, std::string_view key) {
    const std::size_t at = text.find(key);
    return at == absent ? "" : text.substr(at + key.size());
}

std::optional<double> version_of(std::string_view content, bool is_binary) {
    if (is_binary) return content.size() < 27 ? std::optional<double>() : load<std::uint32_t>(&bytes_of(content)[23]);
    std::string_view rest = after(content, "FBXVersion:");
    return number_of(take_word(rest));
}

/// The file's "Creator" is only the library that wrote it. A property's value follows its type, label and flags.
std::string application_of(std::string_view content, bool is_binary) {
    std::string_view rest = after(content, "|ApplicationName");
    if (!is_binary) {
        std::string_view line = take_line(rest);
        line = line.substr(0, line.rfind('"'));
        return std::string(line.substr(line.rfind('"') + 1, longest_name));
    }
    ByteReader reader(bytes_of(rest));
    std::string_view value;
    for (int field = 0; field < 4; ++field)
        value = reader.little<char>() == 'S' ? text_of(reader.take(reader.little<std::uint32_t>())) : "";
    return valid_utf8(value.substr(0, longest_name));
}

/// assimp does not pass on a model's class, which in both encodings follows its name.
std::set<std::string> models_of_class(std::string_view content, bool is_binary, std::string_view kind) {
    std::set<std::string> names;
    const std::string mark =
        is_binary ? concat("\0\1ModelS"sv, std::string(1, static_cast<char>(kind.size())), "\0\0\0"sv, kind)
                  : concat("\"", kind, "\"");
    for (std::size_t at = 0; (at = content.find(mark, at)) != absent; at += mark.size()) {
        const std::size_t reach = std::min(at, longest_name);
        const std::string_view before = content.substr(at - reach, reach);
        if (is_binary) {
            // The name's length ends in a zero byte.
            names.emplace(before.substr(before.rfind('\0') + 1));
        } else if (const auto name = after(before.substr(before.rfind('\n') + 1), "\"Model::"); !name.empty()) {
            names.emplace(name.substr(0, name.find('"')));
        }
    }
    return names;
}

}  // namespace

Result<Source> fbx_source(ByteView file, Findings& warnings) {
    constexpr double oldest_version = 7100;
    const bool is_binary = text_of(file).starts_with("Kaydara FBX Binary");
    Source source{.content = is_binary ? std::string(text_of(file)) : plain_text(file)};
    const std::optional<double> version = version_of(source.content, is_binary);
    if (!version) return unreadable(Format::fbx, "its header is incomplete");
    if (*version < oldest_version)
        return refused({.code = Code::unsupported_version,
                        .message = concat("The file is FBX ", rounded(*version / 1000),
                                          "; the oldest that can be imported is 7.1 (FBX 2011)."),
                        .found = *version,
                        .limit = oldest_version,
                        .remedy = "Export it as FBX 2013 or later, or update it with Autodesk's FBX Converter."});
    source.declared.program = application_of(source.content, is_binary);
    source.lod_groups = models_of_class(source.content, is_binary, "LodGroup");
    std::vector<std::string> curved;
    for (const std::string_view kind : {"Nurbs", "NurbsCurve", "NurbsSurface", "TrimNurbsSurface", "Patch"})
        for (const std::string& name : models_of_class(source.content, is_binary, kind))
            curved.push_back(in_quotes(name));
    if (!curved.empty())
        report(warnings, {.code = Code::content_dropped,
                          .message = concat("NURBS and patches were left out: ", listed(curved), "."),
                          .remedy = "If they matter, turn them into polygons."});
    // Of a damaged file, assimp says where the fault is.
    if (std::optional<FbxRecord> records = read_fbx_records(source.content, is_binary)) {
        source.models = fbx_models(*records);
        if (auto parted = with_instances_parted(std::move(*records))) source.content = std::move(*parted);
    }
    return source;
}

}  // namespace meshsmith::import
