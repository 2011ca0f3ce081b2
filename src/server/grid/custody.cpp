#include "server/grid/custody.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "os/log.hpp"
#include "server/grid/assets.hpp"
#include "server/grid/map.hpp"
#include "server/grid/notices.hpp"

namespace meshsmith::grid {
namespace {

using storage::Lock;
using storage::Sql;

/// A region that is running asks for news at least three times in this long.
constexpr Time longest_silence = 90'000;

storage::Value or_null(std::string_view text) {
    return text.empty() ? storage::Value() : storage::Value(text);
}

/// Runs `take` on the locked row if the step is of its turn.
std::optional<Custody> in_turn(Vault& vault, const Step& step, const std::function<void(Sql&, const Custody&)>& take) {
    std::optional<Custody> custody;
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        if (sql.first("UPDATE objects SET turn = turn WHERE id = $1 AND turn = $2 RETURNING id", {step.id, step.turn}))
            take(sql, custody_of(sql, step.id).value());
        custody = custody_of(sql, step.id);
    });
    ring(vault.news_bell);
    return custody;
}

void end_turn(Sql& sql, const Custody& custody, std::string_view holder, std::string_view refusal) {
    sql.run(
        "UPDATE objects SET region = $2, turn = turn + 1, destination = NULL, offer = NULL, refusal = $3 WHERE id = $1",
        {custody.id, or_null(holder), or_null(refusal)});
    if (custody.destination.empty()) return;
    for (const std::string& region : std::set{custody.region, custody.destination})
        notify(sql, region, {Subject::object, custody.id});
    os::log(os::Level::info, refusal.empty() ? "crossing_made" : "crossing_called_off",
            {{"object", custody.id}, {"from", custody.region}, {"to", custody.destination}, {"reason", refusal}});
}

/// Empty if there is none.
std::string reason_against(Sql& sql, const Custody& custody, const Offer& offer, Time now) {
    const std::string named = concat("The region ", in_quotes(offer.destination));
    if (offer.destination == custody.region) return "The object is in that region already.";
    const std::optional<Time> heard = last_heard_from(sql, offer.destination);
    if (!heard) return concat(named, " is not known to the grid. Check its name.");
    if (now - *heard > longest_silence) return concat(named, " is not running. Try again when it is.");
    // A region is not trusted to send people's work wherever it likes.
    if (offer.asked_by != custody.owner &&
        !std::ranges::contains(neighbours_of(sql, custody.region), offer.destination, &Neighbour::region))
        return concat(named, " does not border this one, so only the object's owner may send it there.");
    return "";
}

}  // namespace

std::optional<Custody> custody_of(Sql& sql, std::string_view id) {
    return sql.first("SELECT owner, region, turn, destination, offer, refusal FROM objects WHERE id = $1", {id})
        .transform([&](const storage::Row& row) {
            return Custody{.id = std::string(id),
                           .owner = row[0],
                           .region = row[1],
                           .turn = row.number(2),
                           .destination = row[3],
                           .offer = row[4],
                           .refusal = row[5]};
        });
}

Json json_for(Sql& sql, const Custody& custody, std::string_view region) {
    Json json = Json::object({{"id", custody.id},
                              {"owner", custody.owner},
                              {"region", custody.region},
                              {"turn", custody.turn},
                              {"refusal", custody.refusal}});
    if (custody.destination != region) return json;
    json["offer"] = stored_json(custody.offer);
    json["assets"] = Json::array();
    for (const storage::Row& row : sql.run("SELECT asset_id FROM object_assets WHERE object_id = $1", {custody.id}))
        json["assets"].push_back(row[0]);
    return json;
}

Registration register_object(Vault& vault, const Custody& custody, const std::vector<std::string>& assets) {
    for (const std::string& asset : assets)
        if (!vault.database.first("SELECT 1 FROM assets WHERE id = $1 AND creator = $2 AND source_id IS NULL",
                                  {asset, custody.owner}))
            return Registration::not_owners_asset;
    bool is_new = false;
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        is_new = sql.first(
                        "INSERT INTO objects (id, owner, region, turn) VALUES ($1, $2, $3, 0) "
                        "ON CONFLICT DO NOTHING RETURNING id",
                        {custody.id, custody.owner, custody.region})
                     .has_value();
        if (!is_new) return;
        for (const std::string& asset : assets)
            sql.run("INSERT INTO object_assets (asset_id, object_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
                    {asset, custody.id});
    });
    if (is_new) return Registration::made;
    const Custody known = custody_of(vault.database, custody.id).value();
    const bool is_repeat = known.owner == custody.owner && known.region == custody.region && known.turn == 0;
    return is_repeat ? Registration::made : Registration::id_taken;
}

void forget_object(Vault& vault, std::string_view id, std::string_view region) {
    vault.database.transact(Lock::shared, [&](Sql& sql) {
        if (!sql.first("UPDATE objects SET turn = turn WHERE id = $1 AND region = $2 RETURNING id", {id, region}))
            return;
        end_turn(sql, custody_of(sql, id).value(), "", "The object was deleted.");
        sql.run("DELETE FROM object_assets WHERE object_id = $1", {id});
    });
}

bool is_shown(Sql& sql, std::string_view asset_id, std::string_view region) {
    return sql
        .first(
            "SELECT 1 FROM object_assets a JOIN objects o ON o.id = a.object_id WHERE a.asset_id = $1 "
            "AND (o.region = $2 OR o.destination = $2) LIMIT 1",
            {asset_id, region})
        .has_value();
}

std::optional<Custody> offer_object(Vault& vault, const Step& step, const Offer& offer) {
    return in_turn(vault, step, [&](Sql& sql, const Custody& custody) {
        if (custody.region != step.region) return;
        // A repeat reminds the destination, which may have restarted.
        if (!custody.destination.empty()) return notify(sql, custody.destination, {Subject::object, step.id});
        if (const std::string reason = reason_against(sql, custody, offer, vault.clock()); !reason.empty())
            return end_turn(sql, custody, custody.region, reason);
        sql.run("UPDATE objects SET destination = $2, offer = $3, refusal = NULL WHERE id = $1",
                {step.id, offer.destination, offer.object});
        notify(sql, offer.destination, {Subject::object, step.id});
    });
}

std::optional<Custody> accept_object(Vault& vault, const Step& step) {
    return in_turn(vault, step, [&](Sql& sql, const Custody& custody) {
        if (custody.destination == step.region) end_turn(sql, custody, step.region, "");
    });
}

std::optional<Custody> call_off_crossing(Vault& vault, const Step& step, std::string_view reason) {
    // The turn ends even if nothing is on offer, so that an offer still on its way here finds it over.
    return in_turn(vault, step, [&](Sql& sql, const Custody& custody) {
        if (step.region == custody.region || step.region == custody.destination)
            end_turn(sql, custody, custody.region, reason);
    });
}

}  // namespace meshsmith::grid
