#pragma once

#include "server/grid/store.hpp"

/// The tables `credentials`, of those who may call the grid, and `secrets`, of the store's own id, keys and flags.
namespace meshsmith::grid {

inline constexpr std::array<std::string_view, 3> roles{"region", "worker", "operator"};

/// Whom a credential belongs to. A region's name is also the one that its tickets carry.
struct Principal {
    std::string role;
    std::string name;
};

[[nodiscard]] std::string new_credential();

/// Returns the credential, of which only a hash is kept. The principal's earlier one stops working.
[[nodiscard]] std::string issue_credential(Store& store, const Principal& principal);

/// False if the principal had none.
bool revoke_credential(Store& store, const Principal& principal);

[[nodiscard]] std::optional<Principal> find_principal(Sql& sql, std::string_view credential);

[[nodiscard]] std::optional<std::string> find_secret(Sql& sql, std::string_view name);
void set_secret(Sql& sql, std::string_view name, std::string_view value = "");
void delete_secret(Sql& sql, std::string_view name);

}  // namespace meshsmith::grid
