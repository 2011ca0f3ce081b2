#pragma once

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"
#include "server/grid/store.hpp"

/// The tables `credentials`, of those who may call the grid, and `secrets`, of the store's own id, keys and flags.
namespace meshsmith::grid {

inline constexpr std::array<std::string_view, 3> roles{"region", "worker", "operator"};

/// Whom a credential belongs to. A region's name is also the one that its tickets carry.
struct Principal {
    std::string role;
    std::string name;
};

[[nodiscard]] inline std::string new_credential() {
    // Hexadecimal, so that none starts with a dash and is taken for a flag.
    return sha256(random_bytes(32));
}

/// Returns the credential, of which only a hash is kept. The principal's earlier one stops working.
[[nodiscard]] inline std::string issue_credential(Store& store, const Principal& principal) {
    std::string credential = new_credential();
    store.database.transact([&](Sql& sql) {
        sql.run(
            "INSERT INTO credentials (role, name, sha256) VALUES ($1, $2, $3) "
            "ON CONFLICT (role, name) DO UPDATE SET sha256 = excluded.sha256",
            {principal.role, principal.name, sha256(bytes_of(credential))});
    });
    return credential;
}

/// False if the principal had none.
inline bool revoke_credential(Store& store, const Principal& principal) {
    return store.database.transact([&](Sql& sql) {
        return sql.has_rows("DELETE FROM credentials WHERE role = $1 AND name = $2 RETURNING name",
                            {principal.role, principal.name});
    });
}

[[nodiscard]] inline std::optional<Principal> find_principal(Sql& sql, std::string_view credential) {
    return sql.one<Principal>("SELECT role, name FROM credentials WHERE sha256 = $1", {sha256(bytes_of(credential))});
}

[[nodiscard]] inline std::optional<std::string> find_secret(Sql& sql, std::string_view name) {
    return sql.one<std::string>("SELECT value FROM secrets WHERE name = $1", {name});
}

inline void set_secret(Sql& sql, std::string_view name, std::string_view value = "") {
    sql.run("INSERT INTO secrets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2", {name, value});
}

inline void delete_secret(Sql& sql, std::string_view name) {
    sql.run("DELETE FROM secrets WHERE name = $1", {name});
}

}  // namespace meshsmith::grid
