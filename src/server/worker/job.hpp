#pragma once

#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::worker {

/// The argument with which a worker starts the program again, as a child that converts one job.
inline constexpr std::string_view child_command = "convert-job";

/// Converts a job's bundle, as the grid leases it, and returns the bundle of its result.
[[nodiscard]] Result<Bytes> convert_job(ByteView job);

/// The whole life of a worker's child. Standard input is a file that holds the job. It writes the result to standard
/// output and exits with 0, or writes `{refusals}` and exits with 1.
[[noreturn]] void run_as_child();

}  // namespace meshsmith::worker
