#pragma once

#include "os/http/message.hpp"
#include "server/grid/assets.hpp"

/// What a region needs in order to hold an asset of its scene by itself. docs/programmers/grid.md gives the answers.
namespace meshsmith::grid {

/// How its conversion stands, and each of its files that exists.
[[nodiscard]] Json dossier_of(Vault& vault, const Asset& asset);

/// One of the files that its dossier lists.
[[nodiscard]] http::Response read_dossier_file(Vault& vault, const Asset& asset, std::string_view checksum);

/// The asset that stands for a model's collision in another mode, made and queued if it is new. As an asset, it is
/// retried, regenerated and collected like any other. Nothing if there is no such mode, or it is not of a model.
[[nodiscard]] std::optional<Asset> collision_asset(Vault& vault, const Asset& model, std::string_view mode);

}  // namespace meshsmith::grid
