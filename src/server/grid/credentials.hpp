#pragma once

#include "server/grid/vault.hpp"

namespace meshsmith::grid {

inline constexpr std::array<std::string_view, 3> roles{"region", "worker", "operator"};

/// A region's name is also the one that its tickets carry.
struct Holder {
    std::string role;
    std::string name;
};

[[nodiscard]] std::string new_secret();

/// Returns the secret, of which only a hash is kept. Any earlier one of that holder stops working.
[[nodiscard]] std::string issue_credential(Vault& vault, const Holder& holder);

/// False if there was none.
bool revoke_credential(Vault& vault, const Holder& holder);

[[nodiscard]] std::optional<Holder> holder_of(Vault& vault, std::string_view secret);

}  // namespace meshsmith::grid
