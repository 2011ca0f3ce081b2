#pragma once

#include <span>

#include "base/json.hpp"
#include "mesh/model/material.hpp"
#include "meshsmith/bytes.hpp"
#include "meshsmith/finding.hpp"

/// The viewer's PBR material, asset type 57: glTF JSON in LLSD. docs/creators/materials.md describes it.
namespace meshsmith::slmaterial {

/// Only the properties that a viewer reads are set. Occlusion is the metal-rough map's red channel.
struct Asset {
    Material material;
    std::vector<std::string> texture_ids;  ///< Each map's `image` is an index into this list.
};

/// Makes an asset that lists only the texture ids that the material uses, each once.
[[nodiscard]] Asset make_asset(Material material, std::span<const std::string> texture_ids);

/// The asset as a glTF document, whose images' URIs are their ids followed by `uri_ending`.
[[nodiscard]] Json gltf_document(const Asset& asset, std::string_view uri_ending);

[[nodiscard]] Bytes write_asset(const Asset& asset);

/// The format has no magic number: this looks for LLSD that says it holds glTF.
[[nodiscard]] bool is_material_asset(ByteView file);

/// Reads an asset as a viewer would draw it, adding every fault to `verdict`.
[[nodiscard]] Asset read_asset(ByteView file, Verdict& verdict);

}  // namespace meshsmith::slmaterial
