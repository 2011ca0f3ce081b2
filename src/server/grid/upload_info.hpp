#pragma once

#include <map>

#include "mesh/convert/manifest.hpp"

namespace meshsmith::grid {

/// Each joint's offset from its parent, where that is not the standard one.
using JointOverrides = std::map<std::string, DVec3>;

/// What the gate learnt of an upload. It is kept in the column `assets.facts`, so that it is known before any
/// conversion, and the upload is answered with it.
struct UploadInfo {
    ModelSize size;  ///< Of a GLB, or of a viewer's mesh that is rigged.
    bool is_rigged = false;
    JointOverrides overrides;
    std::optional<rig::RigReport> rig;  ///< Of a GLB that came with a skin.
    bool is_reposed = false;            ///< It is re-posed or turned, so clients draw its conversion's GLB.
    Findings warnings;
    std::vector<std::string> texture_items;  ///< The items that were made for a linkset's textures.
};

/// Writes the members that apply to this type of asset.
[[nodiscard]] Json json_of(const UploadInfo& info, std::string_view type);
[[nodiscard]] Json json_of(const JointOverrides& overrides);

/// Reads what any release stored, but for the warnings and the texture items, which only the uploader is told.
[[nodiscard]] UploadInfo read_upload_info(JsonView json);

}  // namespace meshsmith::grid
