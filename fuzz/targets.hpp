#pragma once

#include <span>
#include <string_view>

#include "meshsmith/bytes.hpp"

/// The parsers, as the fuzzer and the tests call them. docs/programmers/fuzzing.md gives each one's form of input.
namespace meshsmith::fuzz {

/// Which mutations keep an input whole enough to get past its outer syntax.
enum class Syntax { text, binary_llsd };

struct Target {
    std::string_view name;
    /// Whether the input was accepted. It throws if what was accepted breaks a promise of the parser's.
    bool (*read)(ByteView input);
    Syntax syntax;
};

[[nodiscard]] std::span<const Target> targets();

}  // namespace meshsmith::fuzz
