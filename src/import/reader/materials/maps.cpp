#include "import/reader/materials/maps.hpp"

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

/// A use of a texture, or nothing if it has no source.
struct Opened {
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
        return map;
    }
};

Opened open(const std::optional<TextureUse>& use, const Description& from, TextureShelf& shelf) {
    return use ? Opened{shelf.open(use->reference, place_of(from.plain)), use->placement} : Opened{};
}

/// Of two maps that become one, the one that places it.
Opened leader(const Opened& first, const Opened& second, Description& from) {
    if (first && second && first.placement != second.placement)
        from.losses.emplace_back("two maps that were placed differently now share one placement");
    return first ? first : second;
}

void add_colour(Material& to, Description& from, TextureShelf& shelf) {
    const Opened colour = open(from.colour, from, shelf);
    const Opened opacity = open(from.opacity, from, shelf);
    if (colour) to.colour = Vec4(from.tint, to.colour.w);
    // Maya writes black for a colour that a map feeds.
    if (from.colour && !colour && Vec3(to.colour) == Vec3(0)) to.colour = Vec4(Vec3(0.8F), to.colour.w);
    if (colour || opacity) {
        const Opened lead = leader(colour, opacity, from);
        const StoredImage image =
            !opacity || opacity.source == colour.source
                ? shelf.store(*colour.source)
                : shelf.store(concat("opacity ", colour.hash(), " ", opacity.hash()), lead.source->name,
                              [&] { return with_opacity(colour.picture(), opacity.source->picture()); });
        to.map(Slot::colour) = lead.placed(image);
        to.alpha_mode = image.alpha;
    }
    if (to.colour.w < 1) to.alpha_mode = AlphaMode::blend;
}

void add_metal_rough(Material& to, Description& from, TextureShelf& shelf) {
    const Opened roughness = open(from.roughness, from, shelf);
    const Opened metallic = open(from.metallic, from, shelf);
    if (!roughness && !metallic) return;
    const Opened lead = leader(roughness, metallic, from);
    // One image in both slots is packed already, and blue does no harm where a factor of 0 scales it.
    const bool serves =
        roughness && !from.roughness_is_gloss && (metallic ? metallic.source == roughness.source : to.metallic == 0);
    const std::string recipe =
        concat(from.roughness_is_gloss ? "gloss " : "rough ", roughness.hash(), " ", metallic.hash());
    const auto pack = [&] {
        return packed_metal_rough(metallic.picture(), roughness.picture(), from.roughness_is_gloss);
    };
    to.map(Slot::metal_rough) =
        lead.placed(serves ? shelf.store(*lead.source) : shelf.store(recipe, lead.source->name, pack));
    if (roughness) to.roughness = 1;
    if (metallic) to.metallic = 1;
}

/// Either slot may hold either kind of map, so the picture decides.
void add_relief(Material& to, Description& from, TextureShelf& shelf) {
    const Opened normal = open(from.normal, from, shelf);
    const Opened bump = open(from.bump, from, shelf);
    if (!normal && !bump) return;
    if (normal && bump && normal.source != bump.source)
        from.losses.emplace_back("the bump map is left out, as there is a normal map");
    const Opened& relief = normal ? normal : bump;
    const SourceImage& source = *relief.source;
    if (normal ? !source.traits.is_grey : source.traits.is_bluish) {
        to.map(Slot::normal) = relief.placed(shelf.store(source));
        return;
    }
    from.losses.emplace_back("a height map became a normal map, whose depth is a guess");
    to.map(Slot::normal) = relief.placed(
        shelf.store("heights " + source.hash, source.name, [&] { return normals_from_heights(source.picture()); }));
}

}  // namespace

Material with_maps(Description& described, TextureShelf& shelf) {
    Material material = described.plain;
    add_colour(material, described, shelf);
    add_metal_rough(material, described, shelf);
    add_relief(material, described, shelf);
    if (const Opened occlusion = open(described.occlusion, described, shelf))
        material.map(Slot::occlusion) = occlusion.placed(shelf.store(*occlusion.source));
    // Without its map, the whole surface would glow.
    if (described.emissive) material.emissive = Vec3(0);
    if (const Opened emissive = open(described.emissive, described, shelf)) {
        material.map(Slot::emissive) = emissive.placed(shelf.store(*emissive.source));
        material.emissive = described.glow;
    }
    return material;
}

}  // namespace meshsmith::import
