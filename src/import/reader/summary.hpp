#pragma once

#include "import/reader/formats/read_model.hpp"

namespace meshsmith::import {

/// Where a GLB came from.
struct Origin {
    std::string format;
    std::optional<std::string> model;  ///< Its path in a zip or a folder.
    Declarations declared;
    bool takes_choices = true;  ///< Whether `--unit` and `--up` apply to this format.
    std::vector<std::string> side_files;
};

/// Puts the GLB through the gate, and says what it holds and what about it looks wrong.
[[nodiscard]] Result<Imported> check_and_summarise(Bytes glb, const Origin& origin, const Request& request,
                                                   Findings warnings);

}  // namespace meshsmith::import
