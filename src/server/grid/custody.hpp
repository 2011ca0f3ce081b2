#pragma once

#include "base/json.hpp"
#include "server/grid/vault.hpp"

/// Which region holds each object. A crossing is decided here, by one row's change, and each step names the turn
/// that it belongs to: so a step that is repeated or late changes nothing, and only learns how things stand.
namespace meshsmith::grid {

struct Custody {
    std::string id;
    std::string owner;
    std::string region;  ///< Empty once it is deleted.
    std::int64_t turn = 0;
    std::string destination;  ///< Empty unless it is on offer.
    std::string offer;        ///< JSON: the object, as its holder describes it.
    std::string refusal;      ///< Why the last crossing did not happen.
};

[[nodiscard]] std::optional<Custody> custody_of(storage::Sql& sql, std::string_view id);

/// As a region may know it. Only its destination is given an offer.
[[nodiscard]] Json json_for(storage::Sql& sql, const Custody& custody, std::string_view region);

enum class Registration { made, not_owners_asset, id_taken };

/// Its assets are then shown in whichever region holds it.
[[nodiscard]] Registration register_object(Vault& vault, const Custody& custody,
                                           const std::vector<std::string>& assets);

/// Does nothing unless the region holds it.
void forget_object(Vault& vault, std::string_view id, std::string_view region);

/// Whether an object in the region, or on offer to it, uses the asset.
[[nodiscard]] bool is_shown(storage::Sql& sql, std::string_view asset_id, std::string_view region);

struct Step {
    std::string id;
    std::string region;  ///< The one that takes it.
    std::int64_t turn = 0;
};

struct Offer {
    std::string destination;
    std::string object;    ///< JSON.
    std::string asked_by;  ///< The user whose ticket came with it, if one did.
};

// Each gives the custody that follows, or nothing if the grid does not know the object.
[[nodiscard]] std::optional<Custody> offer_object(Vault& vault, const Step& step, const Offer& offer);
[[nodiscard]] std::optional<Custody> accept_object(Vault& vault, const Step& step);
/// For either region.
[[nodiscard]] std::optional<Custody> call_off_crossing(Vault& vault, const Step& step, std::string_view reason);

}  // namespace meshsmith::grid
