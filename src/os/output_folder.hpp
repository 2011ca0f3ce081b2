#pragma once

#include <span>
#include <string_view>

#include "os/files.hpp"

namespace meshsmith::os {

struct NamedBytes {
    std::string_view name;
    ByteView bytes;
};

inline constexpr std::string_view report_name = "report.html";

/// The report with its checksum in a last line, by which a later conversion knows that it may replace the file. The
/// manifest cannot hold that checksum, since the report holds the manifest.
[[nodiscard]] std::string sealed_report(std::string html);

/// Writes a conversion's files and its `manifest.json` into a folder, which is made if need be.
///
/// Everything is written aside first and then renamed, the manifest last, so a failure leaves the
/// folder as it was. An earlier conversion there is replaced, but only its files that still match
/// their ids or their seal, and never `source`. Any other file in the way is an error.
[[nodiscard]] FileResult<void> write_output_folder(const std::filesystem::path& folder,
                                                   std::span<const NamedBytes> files, std::string_view manifest,
                                                   const std::filesystem::path& source);

}  // namespace meshsmith::os
