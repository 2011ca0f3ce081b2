#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::os {

struct ChildLimits {
    std::uint64_t memory_bytes = std::uint64_t{4}
                                 << 30;  ///< Resident. Address space says little of an allocator's real use.
    std::chrono::milliseconds time{600'000};
};

enum class Ending { exited, signalled, out_of_memory, out_of_time, cancelled, not_started };

struct ChildOutcome {
    Ending ending{};
    int number = 0;  ///< The exit status, the signal, or the `errno` that stopped it starting.
    Bytes output;
};

/// Runs a program with `input` as its standard input, and kills it at a limit or when `is_cancelled`.
/// It is given none of meshsmith's environment variables, which hold credentials. `on_note` gets what it passes to
/// `send_note`.
[[nodiscard]] ChildOutcome run_child(std::vector<std::string> words, ByteView input, const ChildLimits& limits,
                                     const std::function<bool()>& is_cancelled,
                                     const std::function<void(std::uint8_t)>& on_note = {});

/// The path that a program has if it is installed in the same folder as the one that is running.
[[nodiscard]] std::string program_beside_this_one(std::string_view name);

/// For such a program to tell its parent how it is getting on.
void send_note(std::uint8_t note);

/// For such a program to call first. It then goes with its parent, leaves no core of a creator's file, and is the
/// kernel's first choice when memory runs out.
void become_expendable();

}  // namespace meshsmith::os
