#include "server/grid/credentials.hpp"

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/random.hpp"

namespace meshsmith::grid {

std::string new_secret() {
    // Hexadecimal, so that none starts with a dash and is taken for a flag.
    return sha256(random_bytes(32));
}

std::string issue_credential(Vault& vault, const Holder& holder) {
    std::string secret = new_secret();
    vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
        sql.run(
            "INSERT INTO credentials (role, name, sha256) VALUES ($1, $2, $3) "
            "ON CONFLICT (role, name) DO UPDATE SET sha256 = excluded.sha256",
            {holder.role, holder.name, sha256(bytes_of(secret))});
    });
    return secret;
}

bool revoke_credential(Vault& vault, const Holder& holder) {
    bool found = false;
    vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
        found =
            !sql.run("DELETE FROM credentials WHERE role = $1 AND name = $2 RETURNING name", {holder.role, holder.name})
                 .empty();
    });
    return found;
}

std::optional<Holder> holder_of(Vault& vault, std::string_view secret) {
    return vault.database.first("SELECT role, name FROM credentials WHERE sha256 = $1", {sha256(bytes_of(secret))})
        .transform([](const storage::Row& row) { return Holder{.role = row[0], .name = row[1]}; });
}

}  // namespace meshsmith::grid
