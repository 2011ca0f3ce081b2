#pragma once

#include "server/grid/vault.hpp"

/// What regions are told of, when they next ask. A notice only says where to look, so a repeat is harmless.
/// Ring the news bell once it is committed.
namespace meshsmith::grid {

enum class Subject { asset, object, neighbours };

struct Notice {
    Subject subject{};
    std::string id;
};

void notify(storage::Sql& transaction, std::string_view region, const Notice& notice);

/// Tells each region that shows it, or the asset that it is collision for, that its conversion has ended.
void notify_of_asset(storage::Sql& transaction, std::string_view asset_id);

/// Each is given once. A region whose call fails must assume that it missed some.
[[nodiscard]] std::vector<Notice> take_notices(Vault& vault, std::string_view region);

}  // namespace meshsmith::grid
