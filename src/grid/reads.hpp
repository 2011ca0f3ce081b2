#pragma once

#include "grid/vault.hpp"
#include "net/http.hpp"

/// What regions ask for on a user's behalf. docs/grid.md gives the answers.
namespace meshsmith::grid {

struct Reading {
    Vault& vault;
    std::string user;
    std::string region;
    std::string id;
    std::string held;  ///< The ETag of the copy that the region has, if any.
};

[[nodiscard]] net::Response read_viewer_asset(const Reading& reading, std::string_view kind);
[[nodiscard]] net::Response read_modern_form(const Reading& reading);
[[nodiscard]] net::Response read_progress(const Reading& reading);
[[nodiscard]] net::Response read_item(const Reading& reading);
[[nodiscard]] net::Response read_item_model(const Reading& reading);
[[nodiscard]] net::Response read_attachments(const Reading& reading, std::string_view wearer);

}  // namespace meshsmith::grid
