#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "meshsmith/bytes.hpp"

namespace meshsmith::os {

struct ChildLimits {
    /// This bounds resident memory, since address space says little about an allocator's real use.
    std::uint64_t memory_bytes = std::uint64_t{4} << 30;
    std::chrono::milliseconds time{600'000};
};

enum class Ending { exited, signalled, out_of_memory, out_of_time, cancelled, not_started };

struct ChildOutcome {
    Ending ending{};
    int number = 0;  ///< The exit status, the signal, or the `errno` that stopped it starting.
    Bytes output;
};

/// Runs a program with `input` as its standard input, and kills it at a limit or when `is_cancelled`.
/// The child is given none of meshsmith's environment variables, which hold credentials. `on_note` receives what the
/// child passes to `send_note`.
[[nodiscard]] ChildOutcome run_child(std::vector<std::string> words, ByteView input, const ChildLimits& limits,
                                     const std::function<bool()>& is_cancelled,
                                     const std::function<void(std::uint8_t)>& on_note = {});

/// Why a child gave no answer, as a sentence that begins with `work`, such as "Reading the file".
[[nodiscard]] std::string describe_failure(const ChildOutcome& outcome, const ChildLimits& limits,
                                           std::string_view work);

/// The path that a program has if it is installed in the same folder as the one that is running.
[[nodiscard]] std::string program_beside_this_one(std::string_view name);

/// Lets a child tell its parent how it is getting on.
void send_note(std::uint8_t note);

struct ChildAnswer {
    Bytes output;
    int status = 0;
};

/// The whole life of a child: it reads its input, does the work, writes the answer and exits. An exception is logged,
/// and the status is then 3. `niceness` lowers its priority, and that of its own children.
[[noreturn]] void answer_parent(const std::function<ChildAnswer(ByteView input)>& work, int niceness = 0);

/// `answer_parent` calls this first. It then goes with its parent, leaves no core of a creator's file, and is the
/// kernel's first choice when memory runs out.
void become_expendable();

}  // namespace meshsmith::os
