#pragma once

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::worker {

/// The word that makes the program a worker's child.
inline constexpr std::string_view child_command = "convert-job";

/// A job's bundle, as the grid leases it, to the bundle of its result.
[[nodiscard]] Result<Bytes> convert_job(ByteView job);

/// The whole life of a worker's child. Standard input is a file that holds the job. It writes the result to standard
/// output and exits with 0, or writes `{refusals}` and exits with 1.
[[noreturn]] void run_as_child();

}  // namespace meshsmith::worker
