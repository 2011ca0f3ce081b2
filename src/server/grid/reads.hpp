#pragma once

#include "os/http/message.hpp"
#include "server/grid/vault.hpp"

/// What regions ask for on a user's behalf. docs/programmers/grid.md gives the answers.
namespace meshsmith::grid {

struct Reading {
    Vault& vault;
    std::string user;
    std::string region;
    std::string id;
    std::string held;  ///< The ETag of the copy that the region has, if any.
};

[[nodiscard]] http::Response read_viewer_asset(const Reading& reading, std::string_view kind);
[[nodiscard]] http::Response read_modern_form(const Reading& reading);
[[nodiscard]] http::Response read_progress(const Reading& reading);
[[nodiscard]] http::Response read_item(const Reading& reading);
[[nodiscard]] http::Response read_item_model(const Reading& reading);
[[nodiscard]] http::Response read_attachments(const Reading& reading, std::string_view wearer);

}  // namespace meshsmith::grid
