#pragma once

#include "base/bundle.hpp"
#include "meshsmith/policy.hpp"
#include "os/http/message.hpp"
#include "server/protocol/object.hpp"

namespace meshsmith::grid {

/// A mesh and eight textures for each prim.
inline constexpr std::size_t most_files_in_an_upload = 9 * protocol::max_linkset_prims;

struct NewAsset {
    std::string id;
    std::string type;
    http::Body file;
    std::vector<std::string> names;  ///< The ids that its bytes name.
    Json facts = Json::object();
};

struct NewItem {
    std::string id;
    Json details;
    std::string asset_id;
};

/// An upload that the gate has passed. The first assets are its files, in order, and the first item is the one
/// that was asked for.
struct Admitted {
    std::vector<NewAsset> assets;
    std::vector<NewItem> items;
    Options options;
};

/// Checks all that a region sent, trusting none of it. The assets point into the bundle. The error is the answer to
/// give.
[[nodiscard]] std::expected<Admitted, http::Response> admit_upload(const Bundle& upload, const Policy& policy);

}  // namespace meshsmith::grid
