#pragma once

#include <array>
#include <filesystem>

#include "base/json_view.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import {

enum class Up { y, z };

struct Unit {
    std::string_view name;
    double metres;
};

inline constexpr std::array<Unit, 4> units{{{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}}};

/// Nothing unless it names one of `units`.
[[nodiscard]] std::optional<double> metres_in(std::string_view unit);

/// What the user says of a model. Given, a unit or an axis wins over the file's own.
struct Choices {
    std::optional<double> unit;  ///< In metres.
    std::optional<Up> up;
    std::vector<std::filesystem::path> texture_folders;
    std::vector<std::string> objects;  ///< Of an archive, by name, id or number. With none, all.

    /// If set, a folder above the model that holds a stranger's files and no links. Side files may lie anywhere in it,
    /// and nothing outside it is looked at, even to say that it is there.
    std::filesystem::path drop;
};

struct Request {
    std::filesystem::path file;
    Choices choices;
    Policy policy;
    bool lists_only = false;  ///< An archive is described, and no GLB is made.
};

struct Imported {
    Bytes glb;
    std::string summary;  ///< JSON, without the warnings: see docs/creators/import.md.
    Findings warnings;
};

// Between the command and its importer.
[[nodiscard]] Bytes write_request(const Request& request);
[[nodiscard]] Request read_request(ByteView bytes);
[[nodiscard]] Bytes write_outcome(const Result<Imported>& outcome);
/// Nothing if it is not one.
[[nodiscard]] std::optional<Result<Imported>> read_outcome(ByteView bytes);

}  // namespace meshsmith::import
