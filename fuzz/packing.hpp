#pragma once

#include "meshsmith/bytes.hpp"

/// Nearly any change to a file breaks its lengths or its compression, and would test only the check for that. So
/// the fuzzer mutates a loose form, which these make into a file. Any other input is taken as the file itself.
namespace meshsmith::fuzz {

/// From JSON, a zero byte, and the binary chunk.
[[nodiscard]] Bytes pack_glb(ByteView input);

/// From a binary LLSD array that holds one map of the blocks, inflated.
[[nodiscard]] Bytes pack_sl_mesh(ByteView input);

/// From a glTF document's JSON.
[[nodiscard]] Bytes pack_material(ByteView input);

/// From a plain tar, or from entries that each start with a line "--entry NAME". A mesh among those may be loose.
[[nodiscard]] Bytes pack_archive(ByteView input);

/// From its JSON.
[[nodiscard]] Bytes pack_bundle(ByteView input);

}  // namespace meshsmith::fuzz
