#pragma once

#include "os/http/message.hpp"
#include "server/grid/vault.hpp"
#include "server/protocol/wearing.hpp"

/// What users wear. It is theirs in every region and is part of no scene, so nothing collides with it.
/// An item is worn once at most, and its id is the attachment's.
namespace meshsmith::grid {

/// Puts the user's item on, or moves it. The answer is 201 with its entry.
[[nodiscard]] http::Response wear(Vault& vault, std::string_view user, const protocol::Wearing& wearing);

[[nodiscard]] http::Response take_off(Vault& vault, std::string_view user, std::string_view item_id);

/// The entries, in the order that they were put on.
[[nodiscard]] Json worn_by(Vault& vault, std::string_view user);

/// Whether anyone wears it, alone or in a linkset. Everyone must then be able to draw it.
[[nodiscard]] bool is_worn(storage::Sql& sql, std::string_view asset_id);

}  // namespace meshsmith::grid
