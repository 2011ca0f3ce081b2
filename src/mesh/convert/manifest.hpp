#pragma once

#include "base/json.hpp"
#include "mesh/gate/gate.hpp"
#include "meshsmith/convert.hpp"

namespace meshsmith {

/// The manifest: what is common to every conversion, round the members of `details`.
[[nodiscard]] std::string write_manifest(ByteView source, gate::Format format, const Options& options,
                                         const Conversion& conversion, const Json::object_t& details);

/// The same for a source that does not come through the gate.
[[nodiscard]] std::string write_manifest(ByteView source, std::string_view format, const Json& options,
                                         const Conversion& conversion, const Json::object_t& details);

[[nodiscard]] Rendition make_rendition(std::string_view kind, std::string file, Bytes bytes);

/// To a thousandth, for figures whose further digits mean nothing.
[[nodiscard]] double thousandths(double value);

}  // namespace meshsmith
