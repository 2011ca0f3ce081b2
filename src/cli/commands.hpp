#pragma once

#include <variant>

#include "cli/arguments.hpp"
#include "meshsmith/policy.hpp"
#include "store/files.hpp"

namespace meshsmith::cli {

[[nodiscard]] Status run(const Arguments& arguments);
[[nodiscard]] Status run_convert(const Arguments& arguments, const Policy& policy);
[[nodiscard]] Status run_import(const Arguments& arguments, const Policy& policy);
[[nodiscard]] Status run_export(const Arguments& arguments, const Policy& policy);
[[nodiscard]] Status run_prim(const Arguments& arguments, const Policy& policy);
[[nodiscard]] Status run_admin(const ServiceArguments& arguments, bool json);

/// Until SIGTERM or SIGINT.
[[nodiscard]] Status run_service(const ServiceArguments& arguments);

/// The whole life of the child that makes a preview for a region: see preview/job.hpp.
[[nodiscard]] Status run_preview_child();

/// Why a file was not dealt with: the gate's verdict, or trouble reading or writing.
using Failure = std::variant<Verdict, store::FileError>;

[[nodiscard]] Status status_of(const Failure& failure);

/// An entry of a batch's `results`.
[[nodiscard]] Json json_of(const std::string& file, const Failure& failure);

/// Prints the failure in the form asked for, and returns its status.
Status print_failure(const std::string& file, const Failure& failure, bool json);

/// A file over the policy's limit is refused without being read.
[[nodiscard]] std::expected<store::FileContent, Failure> read_input(const std::string& file, const Policy& policy);

}  // namespace meshsmith::cli
