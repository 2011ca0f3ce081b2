#include "server/grid/notices.hpp"

#include <algorithm>
#include <set>

namespace meshsmith::grid {
namespace {

constexpr std::array<std::string_view, 3> subject_names{"asset", "object", "neighbours"};

}  // namespace

void notify(storage::Sql& transaction, std::string_view region, const Notice& notice) {
    // The update takes the row's lock, so that no one takes the notice before what it is about is committed.
    transaction.run(
        "INSERT INTO notices (region, subject, id) VALUES ($1, $2, $3) "
        "ON CONFLICT (region, subject, id) DO UPDATE SET id = excluded.id",
        {region, subject_names.at(static_cast<std::size_t>(notice.subject)), notice.id});
}

void notify_of_asset(storage::Sql& transaction, std::string_view asset_id) {
    const std::string shown =
        transaction.first("SELECT COALESCE(source_id, id) FROM assets WHERE id = $1", {asset_id}).value()[0];
    std::set<std::string> regions;
    for (const storage::Row& row :
         transaction.run("SELECT DISTINCT o.region, o.destination FROM object_assets a JOIN objects o ON o.id = "
                         "a.object_id WHERE a.asset_id = $1",
                         {shown}))
        regions.insert_range(row.texts);
    regions.erase("");
    for (const std::string& region : regions) notify(transaction, region, {Subject::asset, shown});
}

std::vector<Notice> take_notices(Vault& vault, std::string_view region) {
    std::vector<Notice> notices;
    if (!vault.database.first("SELECT 1 FROM notices WHERE region = $1 LIMIT 1", {region})) return notices;
    vault.database.transact(storage::Lock::shared, [&](storage::Sql& sql) {
        for (const storage::Row& row : sql.run("DELETE FROM notices WHERE region = $1 RETURNING subject, id", {region}))
            notices.push_back(
                {static_cast<Subject>(std::ranges::find(subject_names, row[0]) - subject_names.begin()), row[1]});
    });
    return notices;
}

}  // namespace meshsmith::grid
