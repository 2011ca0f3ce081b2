#pragma once

#include "import/format.hpp"
#include "import/reader/materials/mtl.hpp"
#include "import/reader/materials/wrapping.hpp"

struct aiMaterial;  // NOLINT(readability-identifier-naming)

namespace meshsmith::import {

struct TextureUse {
    std::string reference;  ///< As the file has it.
    Map placement;          ///< In glTF's terms, and without its image.
};

/// What a material means in PBR's terms, before any texture is opened.
struct SourceMaterial {
    Material plain;  ///< As it is to look without its maps. A map takes the place of its figure.
    Vec3 tint{1};    ///< It multiplies the colour map.
    Vec3 glow{1};    ///< It multiplies the emissive map.

    std::optional<TextureUse> colour, opacity, emissive, normal, bump, roughness, metallic, occlusion;
    bool roughness_is_gloss = false;

    std::vector<std::string_view> losses;  ///< Each ends the sentence "In this material, ...".

    [[nodiscard]] std::array<std::optional<TextureUse>*, 8> uses() {
        return {&colour, &opacity, &emissive, &normal, &bump, &roughness, &metallic, &occlusion};
    }
};

/// What decides the meaning of a material's figures.
struct ExporterConventions {
    Format format = Format::unknown;
    std::string program;  ///< The program that wrote the file, in lower case.
    MtlLibrary mtl;
    Wrapping wrapping;
};

/// Translates one of assimp's materials. Every figure of the result is finite and in glTF's range.
[[nodiscard]] SourceMaterial describe(const aiMaterial& source, const ExporterConventions& conventions);

}  // namespace meshsmith::import
