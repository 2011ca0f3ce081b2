#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace meshsmith {

/// A kind of file that meshsmith takes or makes. Its name is `Rendition::kind`, and the type of an upload.
struct KindInfo {
    std::string_view name;
    std::string_view media_type;
    std::string_view extension;  ///< The extension of such a file in an output folder.
    std::string_view noun;       ///< The word by which a summary counts such files.

    // The rest is set only for the assets that a viewer fetches.
    std::string_view modern_kind;     ///< The kind that it is converted to for a glTF client.
    std::string_view archive_ending;  ///< Follows its id in the name of its entry in an OAR or IAR.

    [[nodiscard]] constexpr bool is_for_viewers() const { return !modern_kind.empty(); }
};

inline constexpr auto kind_table = std::to_array<KindInfo>({
    {"sl-mesh", "application/vnd.ll.mesh", ".llmesh", "part", "gltf", "_mesh.llmesh"},
    {"sl-material", "application/llsd+xml", ".llmat", "material", "gltf-material", "_prmat.dat"},
    {"j2c-texture", "image/x-j2c", ".j2c", "texture", "png-texture", "_texture.jp2"},
    {"glb", "model/gltf-binary", ".glb", "model"},       // An upload.
    {"imported", "model/gltf-binary", ".glb", "model"},  // What the importer made of another format.
    {"gltf", "model/gltf-binary", ".glb", "model"},
    {"gltf-material", "model/gltf+json", ".gltf", "material"},
    {"png-texture", "image/png", ".png", "texture"},
    {"collision", "model/gltf-binary", ".glb", "collision shape"},
    {"part-collision", "model/gltf-binary", ".glb", "collision shape"},
    {"json", "application/json", ".json", "document"},  // A linkset that a viewer uploaded.
});

/// The kind with this name, or null if there is none.
[[nodiscard]] constexpr const KindInfo* find_kind(std::string_view name) {
    const auto* found = std::ranges::find(kind_table, name, &KindInfo::name);
    return found == kind_table.end() ? nullptr : found;
}

/// A kind that is named in the code. A name that the table lacks does not compile.
struct Kind : KindInfo {
    consteval Kind(const char* kind_name) : KindInfo(*find_kind(kind_name)) {}
};

}  // namespace meshsmith
