#include "import/reader/repair/textures.hpp"

#include "import/reader/repair/references.hpp"

namespace meshsmith::import::repairs {
namespace {

using Attempts = std::map<std::size_t, std::expected<EmbeddedImage, std::string>>;

std::vector<ImageUse> image_uses(Asset& asset, const TextureSources& sources, std::size_t images) {
    std::vector<ImageUse> uses(images);
    const std::vector<JsonView> materials = asset.root()["materials"].items();
    for (std::size_t i = 0; i < materials.size(); ++i) {
        const bool is_opaque = materials[i]["alphaMode"].text().value_or("OPAQUE") == "OPAQUE";
        each_object(materials[i], asset.json["materials"].at(i), [&](std::string_view slot, JsonView map, Json&) {
            const auto texture = index_in(map["index"], sources.size());
            if (!texture) return;
            const bool is_base = slot == "baseColorTexture" || slot == "diffuseTexture";
            for (const std::size_t image : sources[*texture]) {
                uses[image].is_colour |= is_base || slot.ends_with("ColorTexture") || slot == "emissiveTexture" ||
                                         slot == "specularGlossinessTexture";
                uses[image].alpha_is_coverage |= is_base && !is_opaque;
            }
        });
    }
    return uses;
}

void note_missing(Asset& asset, JsonView image, std::size_t index, std::string_view cause, bool has_stand_in) {
    std::string name(image["uri"].text().value_or(""));
    if (name.empty() || name.starts_with("data:")) name = image["name"].text().value_or("");
    if (name.empty()) name = concat("image ", index);
    note_change(asset,
                {.code = Code::texture_missing,
                 .message = concat("The texture ", in_quotes(name), " cannot be used: ", cause, ". ",
                                   has_stand_in ? "Its fallback is used." : "Its material does without."),
                 .where = place_of(image, "images", index),
                 .found = valid_utf8(name.substr(0, 200)),
                 .remedy = "Put it beside the model as a PNG or JPEG, or export again with such images embedded."});
}

void detach(Asset& asset, const Indices& lost) {
    const std::vector<JsonView> materials = asset.root()["materials"].items();
    for (std::size_t i = 0; i < materials.size(); ++i) {
        each_object(materials[i], asset.json["materials"].at(i), [&](std::string_view, JsonView owner, Json& edited) {
            for (const auto& [slot, map] : owner.members()) {
                if (!slot.ends_with("Texture") || !lost.contains(map["index"].whole_number().value_or(no_index)))
                    continue;
                edited.erase(slot);
                if (slot != "emissiveTexture" || !owner["emissiveFactor"].exists()) continue;
                edited.erase("emissiveFactor");
                note_change(asset, {.code = Code::content_dropped,
                                    .message = "Without its emissive texture the material would glow all over, so its "
                                               "glow was turned off.",
                                    .where = place_of(materials[i], "materials", i)});
            }
        });
    }
}

/// Those that are neither tried nor another form of one that was.
void note_unused(Asset& asset, const std::vector<JsonView>& images, const Indices& accounted_for) {
    std::vector<std::string> places;
    for (std::size_t i = 0; i < images.size(); ++i)
        if (!accounted_for.contains(i)) places.push_back(place_of(images[i], "images", i));
    if (places.empty()) return;
    note_change(asset, {.code = Code::content_dropped,
                        .message = concat("The GLB leaves out ", counted(places.size(), "image"),
                                          " that no material uses any more."),
                        .where = listed(places),
                        .found = figure(places.size())});
}

}  // namespace

TextureSources texture_sources(JsonView root) {
    const std::size_t images = root["images"].items().size();
    TextureSources sources;
    for (const JsonView& texture : root["textures"].items()) {
        // A client that can shows the WebP, so that is what the creator saw.
        std::vector<JsonView> owners{texture["extensions"]["EXT_texture_webp"], texture};
        for (const auto& [name, extension] : texture["extensions"].members()) owners.push_back(extension);
        std::vector<std::size_t>& found = sources.emplace_back();
        for (const JsonView& owner : owners)
            if (const auto image = index_in(owner["source"], images); image && !std::ranges::contains(found, *image))
                found.push_back(*image);
    }
    return sources;
}

std::vector<EmbeddedImage> embed_textures(Asset& asset, const TextureSources& sources, SideFiles& side_files,
                                          const Policy& policy) {
    const std::vector<JsonView> images = asset.root()["images"].items();
    const std::vector<JsonView> views = asset.root()["bufferViews"].items();
    const std::vector<ImageUse> uses = image_uses(asset, sources, images.size());
    const Indices wanted = items_wanted(asset, "textures");
    Attempts attempts;
    const auto embeds = [&](std::size_t i) {
        if (!attempts.contains(i))
            attempts.emplace(i, embed_image(asset, images[i], i, views, uses[i], side_files, policy));
        return attempts.at(i).has_value();
    };

    Indices lost;
    Indices replaced;
    Indices accounted_for = asset.spare["images"];
    for (const std::size_t texture : wanted) {
        if (texture >= sources.size() || sources[texture].empty()) continue;
        accounted_for.insert(sources[texture].begin(), sources[texture].end());
        if (const auto chosen = std::ranges::find_if(sources[texture], embeds); chosen != sources[texture].end()) {
            asset.json["textures"].at(texture)["source"] = *chosen;
            replaced.insert(sources[texture].begin(), chosen);
        } else {
            lost.insert(texture);
            asset.spare["textures"].erase(texture);
        }
    }
    std::erase_if(asset.spare["images"], [&](std::size_t image) { return !embeds(image); });

    std::vector<EmbeddedImage> embedded;
    for (const auto& [index, attempt] : attempts) {
        if (attempt) {
            embedded.push_back(*attempt);
        } else {
            note_missing(asset, images[index], index, attempt.error(), replaced.contains(index));
        }
    }
    detach(asset, lost);
    note_unused(asset, images, accounted_for);
    refresh(asset);
    return embedded;
}

}  // namespace meshsmith::import::repairs
