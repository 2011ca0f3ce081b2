#pragma once

#include <string>
#include <vector>

namespace meshsmith::testing {

struct ZipFile {
    struct Marks {
        bool is_utf8 = false;  ///< Whether the zip declares the name's encoding.
        bool is_link = false;
    };
    std::string name;
    std::string content;
    Marks marks;
};

/// A zip without compression. It is written by hand, so that its names can be any bytes.
[[nodiscard]] std::string zip_of(const std::vector<ZipFile>& files);

}  // namespace meshsmith::testing
