#include "import/reader/materials/maps.hpp"

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

/// A use of a texture, or nothing if it has no source.
struct OpenedMap {
    const SourceImage* source = nullptr;
    Map placement;

    explicit operator bool() const { return source != nullptr; }
    [[nodiscard]] std::string hash() const { return source != nullptr ? source->hash : ""; }
    [[nodiscard]] std::optional<Picture> picture() const {
        return source != nullptr ? std::optional(source->picture()) : std::nullopt;
    }
    [[nodiscard]] Map placed(const StoredImage& image) const {
        Map map = placement;
        map.image = image.index;
        map.blocky |= source->traits.is_pixel_art;
        return map;
    }
};

OpenedMap open(const std::optional<TextureUse>& use, const SourceMaterial& from, TextureStore& textures) {
    const ImageContent content =
        &use == &from.colour || &use == &from.emissive ? ImageContent::colour : ImageContent::data;
    return use ? OpenedMap{textures.open(*use, content, place_of(from.plain)), use->placement} : OpenedMap{};
}

/// Of two maps that become one, the one that places it.
OpenedMap leader(const OpenedMap& first, const OpenedMap& second, SourceMaterial& from) {
    if (first && second && first.placement != second.placement)
        from.losses.emplace_back("two maps that were placed differently now share one placement");
    return first ? first : second;
}

void add_colour(Material& to, SourceMaterial& from, TextureStore& textures) {
    const OpenedMap colour = open(from.colour, from, textures);
    const OpenedMap opacity = open(from.opacity, from, textures);
    if (colour) to.colour = Vec4(colour.source->traits.is_grey ? from.tint : Vec3(1), to.colour.w);
    // Maya writes black for a colour that a map feeds.
    if (from.colour && !colour && Vec3(to.colour) == Vec3(0)) to.colour = Vec4(Vec3(0.8F), to.colour.w);
    if (colour || opacity) {
        const OpenedMap lead = leader(colour, opacity, from);
        const StoredImage image =
            !opacity || opacity.source == colour.source
                ? textures.store(*colour.source)
                : textures.store(concat("opacity ", colour.hash(), " ", opacity.hash()), lead.source->name,
                                 [&] { return with_opacity(colour.picture(), opacity.source->picture()); });
        to.map(Slot::colour) = lead.placed(image);
        const bool alpha_is_data =
            !from.opacity && from.unconnected_alpha != UnconnectedAlpha::opacity &&
            (from.unconnected_alpha == UnconnectedAlpha::data || !colour.source->traits.has_solid_parts);
        to.alpha_mode = alpha_is_data ? AlphaMode::opaque : image.alpha;
    }
    if (to.colour.w < 1) to.alpha_mode = AlphaMode::blend;
}

void add_metal_rough(Material& to, SourceMaterial& from, TextureStore& textures) {
    const OpenedMap roughness = open(from.roughness, from, textures);
    const OpenedMap metallic = open(from.metallic, from, textures);
    if (!roughness && !metallic) return;
    const OpenedMap lead = leader(roughness, metallic, from);
    // One image in both slots is packed already, and blue does no harm where a factor of 0 scales it.
    const bool serves =
        roughness && !from.roughness_is_gloss && (metallic ? metallic.source == roughness.source : to.metallic == 0);
    const std::string recipe =
        concat(from.roughness_is_gloss ? "gloss " : "rough ", roughness.hash(), " ", metallic.hash());
    const auto pack = [&] {
        return packed_metal_rough(metallic.picture(), roughness.picture(), from.roughness_is_gloss);
    };
    to.map(Slot::metal_rough) =
        lead.placed(serves ? textures.store(*lead.source) : textures.store(recipe, lead.source->name, pack));
    if (roughness) to.roughness = 1;
    if (metallic) to.metallic = 1;
}

/// Either slot may hold either kind of map, so the picture decides.
void add_relief(Material& to, SourceMaterial& from, TextureStore& textures) {
    const OpenedMap normal = open(from.normal, from, textures);
    const OpenedMap bump = open(from.bump, from, textures);
    if (!normal && !bump) return;
    if (normal && bump && normal.source != bump.source)
        from.losses.emplace_back("the bump map is left out, as there is a normal map");
    const OpenedMap& relief = normal ? normal : bump;
    const SourceImage& source = *relief.source;
    if (normal ? !source.traits.is_grey : source.traits.is_bluish) {
        to.map(Slot::normal) = relief.placed(textures.store(source));
        return;
    }
    from.losses.emplace_back("a height map became a normal map, whose depth is a guess");
    to.map(Slot::normal) = relief.placed(
        textures.store("heights " + source.hash, source.name, [&] { return normals_from_heights(source.picture()); }));
}

}  // namespace

Material with_maps(SourceMaterial& described, TextureStore& textures) {
    Material material = described.plain;
    add_colour(material, described, textures);
    add_metal_rough(material, described, textures);
    add_relief(material, described, textures);
    if (const OpenedMap occlusion = open(described.occlusion, described, textures))
        material.map(Slot::occlusion) = occlusion.placed(textures.store(*occlusion.source));
    // Without its map, the whole surface would glow.
    if (described.emissive) material.emissive = Vec3(0);
    if (const OpenedMap emissive = open(described.emissive, described, textures)) {
        material.map(Slot::emissive) = emissive.placed(textures.store(*emissive.source));
        material.emissive = described.glow;
    }
    return material;
}

}  // namespace meshsmith::import
