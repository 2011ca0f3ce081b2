#pragma once

#include <array>
#include <map>
#include <optional>

#include "mesh/formats/llsd/value.hpp"
#include "mesh/formats/slprim/extra_params.hpp"

/// Readers of a prim's packed fields. Each gives nothing if its bytes are damaged.
namespace meshsmith::slprim {

/// The most faces of any prim, which a cut, hollow box has. A mesh has at most eight.
inline constexpr std::size_t most_faces = 9;

/// The texture of a new prim. Viewers fetch it from the grid, so an archive seldom holds it.
inline constexpr std::string_view plywood_texture_id = "89556747-24cb-43ed-920b-47caed15465f";

struct FaceEntry {
    LegacyLook look{.texture = std::string(plywood_texture_id)};
    std::string legacy_material;  ///< The material's id, or empty for none.
    bool is_bumpy_or_shiny = false;
    bool has_media = false;
    bool is_planar = false;
    bool glows = false;
};

using TextureEntry = std::array<FaceEntry, most_faces>;

/// An empty entry gives plywood on every face. Repeats are as stored, and may not be finite.
[[nodiscard]] std::optional<TextureEntry> read_texture_entry(ByteView bytes);

/// A text, such as an id, for some of a prim's faces. The key is the face's number.
using TextByFace = std::map<std::size_t, std::string>;

struct ExtraParams {
    Sculpt sculpt{.type = 0};
    TextByFace materials;
    bool is_flexible = false;
    bool is_light = false;
    bool is_reflection_probe = false;
};

[[nodiscard]] std::optional<ExtraParams> read_extra_params(ByteView bytes);

/// OpenSimulator's `MatOvrd`: each face's changes to its PBR material, in LLSD notation.
[[nodiscard]] std::optional<TextByFace> read_material_overrides(ByteView bytes);

/// A UUID as lower-case text, or an empty text for the null id.
[[nodiscard]] std::string id_text(const llsd::Uuid& id);

}  // namespace meshsmith::slprim
