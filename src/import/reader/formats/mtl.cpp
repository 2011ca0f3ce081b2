#include "import/reader/formats/mtl.hpp"

#include <algorithm>
#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/formats/words.hpp"
#include "import/text.hpp"

namespace meshsmith::import {
namespace {

/// What follows each keyword of one material, by the keyword in lower case.
using Statements = std::map<std::string, std::string_view, std::less<>>;

std::optional<float> take_number(std::string_view& text) {
    std::string_view rest = text;
    const std::optional<float> number = sane_float(number_of(take_word(rest)));
    if (number) text = rest;
    return number;
}

/// One to three numbers, of which the third is for solid textures.
Vec2 take_pair(std::string_view& text, float otherwise) {
    const Vec2 pair{take_number(text).value_or(otherwise), take_number(text).value_or(otherwise)};
    take_number(text);
    return pair;
}

struct MtlMap {
    TextureUse use;
    float bump_multiplier = 1;
};

MtlMap parse_map(std::string_view text) {
    constexpr std::array<std::string_view, 7> with_one_word{"-blendu",  "-blendv", "-boost", "-cc",
                                                            "-imfchan", "-texres", "-type"};
    MtlMap map;
    Vec2 offset(0);
    Vec2 scale(1);
    std::string_view file;
    for (text = text.substr(0, text.find(" # ", text.find('.')));;) {
        file = trimmed(text);
        const std::string option = lower_case(take_word(text));
        if (option == "-o") {
            offset = take_pair(text, 0);
        } else if (option == "-s") {
            scale = take_pair(text, 1);
        } else if (option == "-t" || option == "-mm") {
            take_pair(text, 0);
        } else if (option == "-bm") {
            map.bump_multiplier = take_number(text).value_or(1);
        } else if (option == "-clamp") {
            map.use.placement.wrap.fill(lower_case(take_word(text)) == "on" ? Wrap::clamp : Wrap::repeat);
        } else if (std::ranges::contains(with_one_word, option)) {
            take_word(text);
        } else {
            break;
        }
    }
    // Maya puts this option after the name.
    if (const std::size_t at = file.rfind(" -bm "); at != std::string_view::npos) {
        std::string_view rest = file.substr(at + 5);
        map.bump_multiplier = take_number(rest).value_or(1);
        file = file.substr(0, at);
    }
    map.use.paths = {std::string(file)};
    map.use.placement.transform = with_v_down(scale, 0, offset);
    return map;
}

/// Reads one material's statements, and notes those that it cannot use.
struct MtlReader {
    const Statements& statements;
    std::vector<std::string>& unusable;
    bool& has_byte_colours;

    [[nodiscard]] std::optional<float> number(std::string_view keyword) const {
        const auto found = statements.find(keyword);
        if (found == statements.end()) return std::nullopt;
        std::string_view text = found->second;
        if (text.starts_with("-halo")) take_word(text);
        const std::optional<float> value = take_number(text);
        if (!value) unusable.push_back(in_quotes(concat(keyword, " ", found->second)));
        return value;
    }

    /// One number stands for a grey.
    [[nodiscard]] std::optional<Vec3> colour(std::string_view keyword) const {
        if (!number(keyword)) return std::nullopt;
        std::string_view text = statements.find(keyword)->second;
        Vec3 rgb(take_number(text).value_or(0));
        rgb.y = take_number(text).value_or(rgb.x);
        rgb.z = take_number(text).value_or(rgb.y);
        constexpr float brightest_likely = 10;
        const bool are_bytes = keyword != "ke" && largest(rgb) > brightest_likely;
        has_byte_colours |= are_bytes;
        return are_bytes ? rgb / 255.0F : rgb;
    }

    /// The map of the first of these statements that names a file. Blender writes a dot for an image that has none.
    [[nodiscard]] std::optional<MtlMap> map(std::initializer_list<std::string_view> keywords) const {
        for (const std::string_view keyword : keywords)
            if (const auto found = statements.find(keyword); found != statements.end() && found->second != ".")
                return parse_map(found->second);
        return std::nullopt;
    }

    [[nodiscard]] std::optional<TextureUse> texture(std::initializer_list<std::string_view> keywords) const {
        return map(keywords).transform([](const MtlMap& found) { return found.use; });
    }
};

float opacity_of(const MtlReader& mtl) {
    if (const auto dissolve = mtl.number("d")) return *dissolve;
    // Some programs mean opacity by `Tr`, and write 1 for everything.
    if (const auto clarity = mtl.number("tr")) return *clarity >= 1 ? 1 : 1 - *clarity;
    // Maya writes only a filter.
    const float filter = mtl.number("illum") == 4 ? mtl.number("tf").value_or(1) : 1;
    return filter > 0 ? filter : 1;
}

void take_mtl_maps(SourceMaterial& to, const MtlReader& mtl, bool is_blender) {
    to.colour = mtl.texture({"map_kd", "map_ka"});
    to.opacity = mtl.texture({"map_d", "map_opacity"});
    to.emissive = mtl.texture({"map_ke", "map_emissive"});
    to.normal = mtl.texture({"norm", "map_kn", "map_normal"});
    to.bump = mtl.texture({"map_bump", "bump"});
    to.roughness = mtl.texture({"map_pr", "map_ns"});
    to.roughness_is_gloss = !is_blender && !mtl.map({"map_pr"});
    to.metallic = is_blender ? mtl.texture({"map_pm", "map_refl", "refl"}) : mtl.texture({"map_pm"});
    to.occlusion = mtl.texture({"map_ao"});
    if (const auto relief = mtl.map({"norm", "map_kn", "map_normal", "map_bump", "bump"}))
        to.plain.normal_scale = relief->bump_multiplier;
    to.leave_out(mtl.texture({"map_ks"}), "the specular map is left out");
    to.leave_out(mtl.texture({"map_ka"}), "the ambient map is left out");
    to.leave_out(mtl.texture({"map_refl", "refl"}), "the reflection map is left out");
    to.leave_out(mtl.texture({"map_disp", "disp"}), "the displacement map is left out");
}

/// `program` is the opening comments of the library and its OBJ, in lower case.
SourceMaterial material_of(const MtlReader& mtl, std::string_view program) {
    const auto is_from = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names, [&](std::string_view name) { return program.contains(name); });
    };
    const bool is_blender = is_from({"blender"});
    SourceMaterial to;
    take_mtl_maps(to, mtl, is_blender);
    to.plain.colour = {mtl.colour("kd").value_or(Vec3(is_blender ? 0.8F : 0.9F)), opacity_of(mtl)};
    to.plain.emissive = mtl.colour("ke").value_or(Vec3(0));
    const std::optional<float> exponent = mtl.number("ns");
    if (is_blender) {
        if (exponent) to.plain.roughness = roughness_of_blender(*exponent, is_from({"blender mtl"}) ? 900 : 1000);
        if (mtl.number("illum") == 3 || mtl.number("illum") == 6) to.plain.metallic = mtl.number("ka").value_or(0);
        to.glow = Vec3(std::max(largest(to.plain.emissive), 1.0F));
    } else {
        if (mean(mtl.colour("ks").value_or(Vec3(0))) > 0) to.plain.roughness = roughness_of_phong(exponent.value_or(0));
        // By the format's rules `Kd` multiplies its map. Modelling programs let the map take its place instead, and a
        // grey one is only what the exporter had before.
        const Vec3 diffuse = to.plain.colour;
        if (largest(diffuse) - mean(diffuse) > 0.01F &&
            !is_from({"sketchup", "3ds max", "3dsmax", "cinema 4d", "non-parametric"}))
            to.tint = diffuse;
        to.take_colours_as_srgb();
        if (to.plain.emissive != Vec3(0)) to.glow = to.plain.emissive;
    }
    to.plain.roughness = mtl.number("pr").value_or(to.plain.roughness);
    to.plain.metallic = mtl.number("pm").value_or(to.plain.metallic);
    if (mtl.number("ps") > 0 || mtl.number("pc") > 0 || mtl.number("aniso") > 0)
        to.losses.emplace_back("sheen, clear coat or anisotropy is left out");
    // These write `map_d` whenever a map's alpha is in use. Otherwise it holds other data, such as gloss.
    if (is_blender || is_from({"3ds max"})) to.unconnected_alpha = UnconnectedAlpha::data;
    if (!is_blender || to.opacity) to.distrust_zero_opacity();
    if (to.colour && is_from({"blockbench", "magicavoxel", "mineways", "jmc2obj", "qubicle", "goxel", "crocotile"}))
        to.colour->placement.blocky = true;
    return to;
}

}  // namespace

std::vector<SourceMaterial> read_mtl(const SideFile& file, std::string_view program, Findings& warnings) {
    const std::string whole = text_in_file(file.bytes);
    std::string comments(program);
    std::vector<std::pair<std::string_view, Statements>> blocks;
    for (std::string_view text = whole; !text.empty();) {
        std::string_view line = trimmed(take_line(text));
        if (line.starts_with('#') && blocks.empty() && comments.size() < 2000) comments += line.substr(0, 200);
        const std::string keyword = lower_case(take_word(line));
        if (keyword == "newmtl") {
            blocks.emplace_back(trimmed(line), Statements());
        } else if (!blocks.empty() && !trimmed(line).empty()) {
            blocks.back().second[keyword] = trimmed(line);
        }
    }
    std::vector<SourceMaterial> materials;
    std::vector<std::string> unusable;
    bool has_byte_colours = false;
    comments = lower_case(comments);
    for (const auto& [name, statements] : blocks) {
        materials.push_back(material_of({statements, unusable, has_byte_colours}, comments));
        materials.back().plain.name = name;
    }
    const std::string where = in_quotes(file.path.string());
    if (has_byte_colours)
        report(warnings, {.code = Code::file_repaired,
                          .message = "Colours far above 1 were taken to run from 0 to 255.",
                          .where = where});
    unusable.erase(std::ranges::unique(unusable).begin(), unusable.end());
    if (!unusable.empty())
        report(warnings,
               {.code = Code::material_approximated,
                .message = concat("These lines could not be used: ", listed(unusable), "."),
                .where = where,
                .remedy = "Give plain numbers, or set the material in a modelling program and export it again."});
    return materials;
}

}  // namespace meshsmith::import
