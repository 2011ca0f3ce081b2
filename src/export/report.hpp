#pragma once

#include "mesh/convert/converted.hpp"

namespace meshsmith::preview {

/// Whether the conversion has a model to draw, which a lone material or texture has not.
[[nodiscard]] bool can_be_shown(const Converted& converted);

/// The page with one conversion inside it. `source` is what was converted: a GLB, or a viewer's mesh.
[[nodiscard]] std::string write_report(std::string_view name, ByteView source, const Converted& converted,
                                       const Policy& policy);

}  // namespace meshsmith::preview
