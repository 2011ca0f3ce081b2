#pragma once

#include <array>
#include <filesystem>

#include <glm/ext/vector_double3.hpp>

#include "base/json_view.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import {

enum class Up { y, z };

struct Unit {
    std::string_view name;
    double metres;
};

inline constexpr std::array<Unit, 4> units{{{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}}};

/// The length of a unit, or nothing if it is not one of `units`.
[[nodiscard]] std::optional<double> metres_in(std::string_view unit);

/// The creator's choices for an import. A unit or an axis that is given here overrides the file's own.
struct Choices {
    std::optional<double> unit;  ///< In metres.
    std::optional<Up> up;
    std::vector<std::filesystem::path> texture_folders;
    std::vector<std::string>
        objects;  ///< Which of an archive's objects to take, by name, id or number, or which of a download's models.

    /// If set, a folder above the model that holds a stranger's files and no links. Side files may lie anywhere in it,
    /// and nothing outside it is looked at, even to say that it is there.
    std::filesystem::path drop;

    /// A DAE that was made for Second Life keeps its own joint positions, as with the uploader's box for that.
    bool joint_positions = false;
};

struct Request {
    std::filesystem::path file;
    Choices choices;
    Policy policy;
    bool lists_only = false;  ///< An archive is described, and no GLB is made.
};

/// Who chose the unit or the up axis: "file", "option" or "default".
using ChosenBy = std::string;

/// What an import made. docs/creators/import.md explains each field.
struct ImportSummary {
    struct UnitUsed {
        double metres = 1;
        ChosenBy from;
    };
    struct UpUsed {
        std::string axis;
        ChosenBy from;
    };
    struct RigSize {
        std::size_t skins = 0;
        std::size_t joints = 0;
    };

    std::string format;
    std::optional<std::string> model;  ///< The path of the file that was chosen, in a zip or a folder.
    UnitUsed unit;
    UpUsed up;
    glm::dvec3 size{0};  ///< In metres, in glTF's axes.
    std::uint64_t triangles = 0;
    std::size_t lower_levels = 0;
    std::size_t collision_proxies = 0;
    std::size_t materials = 0;
    std::size_t images = 0;
    std::size_t animations = 0;
    std::optional<RigSize> rig;
    std::vector<std::string> side_files;
    std::size_t bytes = 0;
};

[[nodiscard]] Json json_of(const ImportSummary& summary);

struct Imported {
    Bytes glb;
    ImportSummary summary;
    Json listing;  ///< What an archive holds, if only that was asked for.
    Findings warnings;
};

// The messages between a program and its importer.
[[nodiscard]] Bytes write_request(const Request& request);
[[nodiscard]] Request read_request(ByteView bytes);
[[nodiscard]] Bytes write_answer(const Result<Imported>& answer);
/// Nothing if the bytes are not an answer.
[[nodiscard]] std::optional<Result<Imported>> read_answer(ByteView bytes);

}  // namespace meshsmith::import
