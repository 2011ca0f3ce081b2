#pragma once

#include <filesystem>
#include <iosfwd>

#include "base/json.hpp"
#include "import/reader/archive/limits.hpp"
#include "meshsmith/assemble.hpp"

namespace meshsmith::archive {

/// `{format, bytes, objects, assets, warnings}`, for `inspect`. Its format is "oar" or "iar".
[[nodiscard]] Result<Json> list_archive(const std::filesystem::path& file, const Policy& policy);

struct ReadArchive {
    std::string format;
    Bytes glb;  ///< In metres.
    Findings warnings;
};

/// Makes one GLB of the objects that are picked by name, id or number, or of all if none is picked.
[[nodiscard]] Result<ReadArchive> read_archive(const std::filesystem::path& file, std::span<const std::string> objects,
                                               const Policy& policy);

/// The same from streams, which must be able to go back to their start.
[[nodiscard]] Result<Json> list_archive(std::istream& file, const Limits& limits = {});
[[nodiscard]] Result<ReadArchive> read_archive(std::istream& file, std::span<const std::string> objects,
                                               const Policy& policy, const Limits& limits = {});

}  // namespace meshsmith::archive
