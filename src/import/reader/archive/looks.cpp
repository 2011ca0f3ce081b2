#include "import/reader/archive/looks.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "mesh/formats/slmaterial/asset.hpp"

namespace meshsmith::archive {
namespace {

// Every viewer knows these, so an archive need not hold them.
constexpr std::string_view transparent_texture_id = "8dcd4a48-2d37-4909-9f78-f7a9eb4ef903";
constexpr std::string_view blank_material_id = "968cbad0-4dad-d64e-71b5-72bf13ad051a";

/// In an override the null id changes nothing, and this takes a texture away.
constexpr std::string_view no_texture_id = "ffffffff-ffff-ffff-ffff-ffffffffffff";

constexpr std::array alpha_modes{AlphaMode::opaque, AlphaMode::blend, AlphaMode::mask};

/// The notation reader knows neither ids nor booleans of one letter.
std::string plain_notation(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string id = text[at] == 'u' ? lower_case(text.substr(at + 1, null_id.size())) : "";
        const bool is_lone_letter = plain.ends_with(':') && text.find_first_of(",}", at) == at + 1;
        if (is_uuid(id)) {
            plain += concat("'", id, "'");
            at += id.size();
        } else if (is_lone_letter && (text[at] == 't' || text[at] == 'f')) {
            plain += text[at] == 't' ? '1' : '0';
        } else {
            plain += text[at];
        }
    }
    return plain;
}

float number_within(const llsd::Value& value, double least, double most) {
    return static_cast<float>(std::isnan(value.number()) ? 0 : std::clamp(value.number(), least, most));
}

template <typename Vector>
void set_vector(Vector& vector, const llsd::Value& list, double least, double most) {
    if (std::ssize(list.items()) < Vector::length()) return;
    for (int k = 0; k < Vector::length(); ++k) vector[k] = number_within(list.items()[k], least, most);
}

void override_maps(slmaterial::Asset& asset, const llsd::Value& changes) {
    constexpr double far = 1e6;
    constexpr std::array slots{Slot::colour, Slot::normal, Slot::metal_rough, Slot::emissive};
    for (std::size_t k = 0; k < slots.size(); ++k) {
        const auto of_slot = [&](std::string_view key) -> const llsd::Value& {
            return k < changes[key].items().size() ? changes[key].items()[k] : llsd::undefined;
        };
        std::optional<Map>& map = asset.material.map(slots[k]);
        const std::string_view id = of_slot("tex").text();
        if (id == no_texture_id) {
            map.reset();
        } else if (is_uuid(id) && id != null_id) {
            map = map.value_or(Map{});
            map->image = static_cast<Index>(asset.texture_ids.size());
            asset.texture_ids.emplace_back(id);
        }
        if (!map) continue;
        const llsd::Value& transform = of_slot("ti");
        set_vector(map->transform.offset, transform["o"], -far, far);
        set_vector(map->transform.scale, transform["s"], -far, far);
        if (transform.has("r")) map->transform.rotation = number_within(transform["r"], -far, far);
    }
}

slmaterial::Asset overridden(slmaterial::Asset asset, const llsd::Value& changes) {
    override_maps(asset, changes);
    Material& material = asset.material;
    set_vector(material.colour, changes["bc"], 0, 1);
    set_vector(material.emissive, changes["ec"], 0, 1);
    if (changes.has("mf")) material.metallic = number_within(changes["mf"], 0, 1);
    if (changes.has("rf")) material.roughness = number_within(changes["rf"], 0, 1);
    if (changes.has("ac")) material.alpha_cutoff = number_within(changes["ac"], 0, 1);
    if (changes.has("am")) material.alpha_mode = alpha_modes.at(std::lround(number_within(changes["am"], 0, 2)));
    if (changes.has("ds")) material.double_sided = changes["ds"].number() != 0;
    return slmaterial::make_asset(material, asset.texture_ids);
}

std::string id_of(const llsd::Value& value) {
    const auto* id = std::get_if<llsd::Uuid>(&value.data);
    return slprim::id_text(id != nullptr ? *id : llsd::uuid_from(value.text()));
}

/// A legacy material's numbers are in ten-thousandths.
bool lays_normals_as(const LegacyLook& look, const llsd::Value& material) {
    const auto is_near = [&](std::string_view key, float value) {
        return std::abs(material[key].number() / 10'000 - value) < 0.002;
    };
    return is_near("NormRepeatX", look.repeats.x) && is_near("NormRepeatY", look.repeats.y) &&
           is_near("NormOffsetX", look.offset.x) && is_near("NormOffsetY", look.offset.y) &&
           is_near("NormRotation", look.rotation);
}

Look look_of(const slprim::FaceEntry& entry, bool has_material) {
    Look look{.face = {.fallback = entry.look}};
    if (entry.glows) look.losses.push_back(Loss::glow);
    if (entry.has_media) look.losses.push_back(Loss::media);
    if (entry.is_planar) look.losses.push_back(Loss::planar_mapping);
    if (entry.is_bumpy_or_shiny && !has_material) look.losses.push_back(Loss::bump_or_shine);
    LegacyLook& fallback = look.face.fallback;
    if (!is_drawable(fallback)) {
        fallback.repeats = Vec2(1);
        look.losses.push_back(Loss::damaged_look);
    }
    if (fallback.texture == transparent_texture_id) fallback = {.tint = {1, 1, 1, 0}};
    return look;
}

}  // namespace

LookReader::LookReader(Assets& materials) : materials_(materials) {
    materials_.try_emplace(std::string(blank_material_id), slmaterial::write_asset({}));
}

PartLooks LookReader::looks_of(const opensim::Part& part) {
    const std::optional<slprim::TextureEntry> entries = slprim::read_texture_entry(part.texture_entry);
    PartLooks looks;
    for (std::size_t face = 0; face < looks.size(); ++face) {
        const slprim::FaceEntry entry = entries ? (*entries)[face] : slprim::FaceEntry{.look = LegacyLook{}};
        const bool has_material = part.extra.materials.contains(face);
        Look& look = looks[face] = look_of(entry, has_material);
        if (!entries) look.losses.push_back(Loss::damaged_look);
        if (has_material) look.face.material = part.extra.materials.at(face);
        if (has_material && part.overrides.contains(face)) add_override(look, part.overrides.at(face));
        if (!has_material && !entry.legacy_material.empty()) add_legacy_material(look, entry.legacy_material);
    }
    return looks;
}

void LookReader::add_legacy_material(Look& look, const std::string& id) {
    constexpr std::size_t largest_file = 1 << 14;
    const auto file = materials_.find(id);
    const llsd::Document material = file != materials_.end() && file->second.size() <= largest_file
                                        ? llsd::parse_document(file->second)
                                        : std::unexpected("");
    if (!material) return look.losses.push_back(Loss::damaged_look);
    LegacyLook& fallback = look.face.fallback;
    if (material->has("DiffuseAlphaMode")) {
        constexpr std::array modes{LegacyAlpha::opaque, LegacyAlpha::blend, LegacyAlpha::mask};
        const std::size_t mode = std::lround(number_within((*material)["DiffuseAlphaMode"], 0, 3));
        if (mode == modes.size()) look.losses.push_back(Loss::emissive_mask);
        fallback.alpha = modes.at(mode % modes.size());
    }
    if (fallback.alpha == LegacyAlpha::mask)
        fallback.alpha_cutoff = number_within((*material)["AlphaMaskCutoff"], 0, 255) / 255;
    if (!id_of((*material)["SpecMap"]).empty()) look.losses.push_back(Loss::specular_map);
    const std::string normals = id_of((*material)["NormMap"]);
    if (lays_normals_as(fallback, *material)) {
        look.normal_map = normals;
    } else if (!normals.empty()) {
        look.losses.push_back(Loss::normal_map);
    }
}

void LookReader::add_override(Look& look, const std::string& notation) {
    const auto [entry, is_new] = overridden_.try_emplace(look.face.material + notation);
    const auto base = materials_.find(look.face.material);
    if (is_new && base != materials_.end()) {
        Verdict verdict;
        slmaterial::Asset asset = slmaterial::read_asset(base->second, verdict);
        const llsd::Document changes = llsd::parse_notation(plain_notation(notation));
        if (verdict.accepted() && changes) {
            Bytes file = slmaterial::write_asset(overridden(std::move(asset), *changes));
            entry->second = derived_id("sl-material", file);
            materials_[entry->second] = std::move(file);
        }
    }
    if (entry->second.empty()) return look.losses.push_back(Loss::material_override);
    look.face.material = entry->second;
}

void LookReader::add_texture_ids(const Look& look, std::set<std::string>& ids) {
    ids.insert(look.face.fallback.texture);
    ids.insert(look.normal_map);
    const auto file = materials_.find(look.face.material);
    if (file == materials_.end() || !searched_materials_.insert(look.face.material).second) return;
    // Its faults are reported when a face is dressed in it.
    Verdict verdict;
    ids.insert_range(slmaterial::read_asset(file->second, verdict).texture_ids);
}

}  // namespace meshsmith::archive
