#pragma once

#include "server/grid/appearance.hpp"
#include "server/grid/error.hpp"
#include "server/grid/tables/attachments.hpp"
#include "server/protocol/wearing.hpp"

/// What users wear. It is theirs in every region and is part of no scene, so nothing collides with it.
namespace meshsmith::grid {

struct Attachment {
    AttachmentRow row;
    std::optional<Appearance> appearance;  ///< Nothing if the grid has lost the item's asset.
};

/// All that one user wears, in the order that it was put on.
using Outfit = std::vector<Attachment>;

[[nodiscard]] Outfit outfit_of(Store& store, std::string_view user);

/// Puts the user's item on, or moves it.
[[nodiscard]] Expected<> wear(Store& store, std::string_view user, const protocol::Wearing& wearing);
[[nodiscard]] Expected<> take_off(Store& store, std::string_view user, std::string_view item_id);

/// The attachment as a client is told of it, with its conflicts with the rest of the outfit.
[[nodiscard]] Json json_of(const Attachment& attachment, const Outfit& outfit);

}  // namespace meshsmith::grid
