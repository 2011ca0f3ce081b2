#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

constexpr std::uint64_t repeat_wrap = 10497;

struct Texture {
    bool repeats = true;
};

std::vector<Texture> read_textures(const Fields& root, std::size_t image_count) {
    const auto samplers = root.read_each("samplers", [](const Fields& sampler) {
        return Texture{.repeats = sampler.whole_number("wrapS").value_or(repeat_wrap) == repeat_wrap &&
                                  sampler.whole_number("wrapT").value_or(repeat_wrap) == repeat_wrap};
    });
    return root.read_each("textures", [&](const Fields& texture) {
        texture.index("source", image_count);
        const Index sampler = texture.index("sampler", samplers.size());
        return sampler == no_index ? Texture{} : samplers[sampler];
    });
}

/// Core glTF and every material extension end the names of their texture slots alike.
void read_maps(const Fields& owner, const std::vector<Texture>& textures, Material& material) {
    for (const auto& [key, member] : owner.json().members()) {
        if (key == "extras" || !member.is_object()) continue;
        const Fields fields = owner.object(key);
        if (!key.ends_with("Texture")) {
            read_maps(fields, textures, material);
        } else if (fields.require({"index"})) {
            const Index texture = fields.index("index", textures.size());
            material.textured = true;
            material.uvs_repeat &=
                texture != no_index && textures[texture].repeats && !fields.extension("KHR_texture_transform").exists();
        }
    }
}

AlphaMode read_alpha_mode(const Fields& material) {
    const std::string_view mode = material.text("alphaMode").value_or("OPAQUE");
    if (mode == "MASK") return AlphaMode::mask;
    if (mode == "BLEND") return AlphaMode::blend;
    if (mode != "OPAQUE") material.refuse_value("alphaMode", "OPAQUE, MASK or BLEND");
    return AlphaMode::opaque;
}

/// Text that is equal for equal definitions, whatever their names, key order or spelling of numbers.
std::string definition_of(JsonView json) {
    if (const auto number = json.number()) return Json(*number).compact();
    if (!json.is_object() && !json.is_array()) return json.copy().compact();
    auto members = json.members();
    std::ranges::stable_sort(members, {}, [](const auto& member) { return member.first; });
    std::string text = "(";
    for (const auto& [key, member] : members)
        if (key != "name") text += concat(Json(key).compact(), definition_of(member), ",");
    for (const JsonView& item : json.items()) text += definition_of(item) + ",";
    return text + ")";
}

}  // namespace

std::vector<MaterialEntry> read_materials(const Fields& root, std::size_t image_count) {
    const std::vector<Texture> textures = read_textures(root, image_count);
    std::map<std::string, Index> first_with_definition;
    Index index = 0;
    return root.read_each("materials", [&](const Fields& fields) {
        MaterialEntry entry{
            .material = {.name = fields.name(),
                         .source = index,
                         .alpha_mode = read_alpha_mode(fields),
                         .double_sided = fields.boolean("doubleSided").value_or(false)},
            .first_equal = first_with_definition.try_emplace(definition_of(fields.json()), index).first->second,
            .has_lower_levels = fields.extension("MSFT_lod").exists()};
        entry.material.see_through =
            entry.material.alpha_mode != AlphaMode::opaque || fields.extension("KHR_materials_transmission").exists();
        read_maps(fields, textures, entry.material);
        ++index;
        return entry;
    });
}

}  // namespace meshsmith::gltf
