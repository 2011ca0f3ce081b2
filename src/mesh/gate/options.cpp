#include "mesh/gate/options.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {
namespace {

constexpr std::array<std::string_view, 5> collision_names{"hull", "box", "none", "hulls", "mesh"};
constexpr std::array<std::string_view, 4> rig_names{"check", "keep-proportions", "retarget", "static"};

constexpr std::size_t max_joint_map_entries = 2000;

void check_range(Findings& refusals, std::string_view option, double value, double least, double most) {
    if (value >= least && value <= most) return;
    refusals.push_back({.code = Code::invalid_option,
                        .message = concat(option, " is ", rounded(value), ", which is out of range."),
                        .found = value,
                        .limit = value < least ? least : most,
                        .remedy = concat("Give a value from ", rounded(least), " to ", rounded(most), ".")});
}

template <typename Number>
bool read_number(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(static_cast<double>(number));
}

/// Nothing if it was read, and otherwise what to give instead.
std::optional<std::string_view> read_option(std::string_view key, std::string_view text, Options& options) {
    const auto unless = [](bool read, std::string_view wanted) { return read ? std::nullopt : std::optional(wanted); };
    if (key == "size") return unless(read_number(text, options.size.emplace()), "a number");
    if (key == "lodPixels") return unless(read_number(text, options.lod_pixels), "a number");
    if (key == "maxHulls") return unless(read_number(text, options.max_hulls.emplace()), "a whole number");
    if (key == "maxLandImpact") return unless(read_number(text, options.max_land_impact.emplace()), "a whole number");
    if (key == "maxTextureSize") return unless(read_number(text, options.max_texture_size), "a whole number");
    if (key == "rig") {
        options.rig = parse_rig(text).value_or(options.rig);
        return unless(parse_rig(text).has_value(), "check, keep-proportions, retarget or static");
    }
    if (key == "rigMap") {
        const std::optional<JointMap> map = parse_joint_map(text);
        options.rig_map = map.value_or(JointMap());
        return unless(map.has_value(), joint_map_form);
    }
    if (key == "skipTextures") {
        options.skip_textures = text == "true" || text == "1";
        return unless(options.skip_textures || text == "false" || text == "0", "true or false");
    }
    if (key != "collision") return "only options that the policy's `defaultOptions` names";
    options.collision = parse_collision(text).value_or(options.collision);
    return unless(parse_collision(text).has_value(), "hulls, hull, mesh, box or none");
}

/// "--max-hulls is 0" as "maxHulls is 0".
std::string with_key_for_flag(std::string message) {
    if (!message.starts_with("--")) return message;
    message.erase(0, 2);
    for (std::size_t dash = message.find('-'); dash < message.find(' '); dash = message.find('-'))
        message.replace(dash, 2, 1, static_cast<char>(message[dash + 1] - 'a' + 'A'));
    return message;
}

}  // namespace

std::string_view to_string(Collision collision) {
    return collision_names.at(static_cast<std::size_t>(collision));
}

std::optional<Collision> parse_collision(std::string_view name) {
    const auto* found = std::ranges::find(collision_names, name);
    if (found == collision_names.end()) return std::nullopt;
    return static_cast<Collision>(found - collision_names.begin());
}

std::string_view to_string(Rig rig) {
    return rig_names.at(static_cast<std::size_t>(rig));
}

std::optional<Rig> parse_rig(std::string_view name) {
    const auto* found = std::ranges::find(rig_names, name);
    if (found == rig_names.end()) return std::nullopt;
    return static_cast<Rig>(found - rig_names.begin());
}

std::optional<JointMap> parse_joint_map(std::string_view json) {
    const auto document = parse_json(json);
    if (!document || !document->root.is_object()) return std::nullopt;
    JointMap map;
    for (const auto& [name, joint] : document->root.members()) {
        if (!joint.text() && joint.copy().compact() != "null") return std::nullopt;
        map.emplace_back(name, joint.text().value_or(""));
    }
    return map;
}

Json json_of(const Options& options) {
    Json map = options.rig_map.empty() ? Json() : Json::object();
    for (const auto& [name, joint] : options.rig_map) map[name] = joint;
    return Json::object({{"collision", to_string(options.collision)},
                         {"maxHulls", Json(options.max_hulls)},
                         {"size", Json(options.size)},
                         {"lodPixels", options.lod_pixels},
                         {"maxLandImpact", Json(options.max_land_impact)},
                         {"skipTextures", options.skip_textures},
                         {"maxTextureSize", options.max_texture_size},
                         {"rig", to_string(options.rig)},
                         {"rigMap", map}});
}

Result<Options> parse_options(JsonView json) {
    Options options;
    Verdict verdict;
    for (const auto& [key, value] : json.members()) {
        const std::string text = value.text() ? std::string(*value.text()) : value.copy().compact();
        if (text.empty() || (text == "null" && !value.text())) continue;
        if (const auto wanted = read_option(key, text, options))
            report(verdict.refusals,
                   {.code = Code::invalid_option,
                    .message = concat("The option ", in_quotes(key), " cannot be ", in_quotes(text), "."),
                    .remedy = concat("Give ", *wanted, ".")});
    }
    if (verdict.accepted()) verdict.refusals = check_options(options);
    for (Finding& refusal : verdict.refusals) refusal.message = with_key_for_flag(std::move(refusal.message));
    if (!verdict.accepted()) return std::unexpected(std::move(verdict));
    return options;
}

Findings check_options(const Options& options) {
    Findings refusals;
    if (options.size) check_range(refusals, "--size", *options.size, min_prim_scale, max_prim_scale);
    if (options.max_hulls) check_range(refusals, "--max-hulls", *options.max_hulls, 1, 256);
    check_range(refusals, "--lod-pixels", options.lod_pixels, min_lod_pixels, max_lod_pixels);
    if (options.max_land_impact) check_range(refusals, "--max-land-impact", *options.max_land_impact, 1, 1e6);
    if (!options.rig_map.empty() && options.rig != Rig::retarget)
        refusals.push_back({.code = Code::invalid_option,
                            .message = "--rig-map is used only in retargeting.",
                            .remedy = "Choose the rig mode retarget, or leave the map out."});
    if (options.rig_map.size() > max_joint_map_entries)
        refusals.push_back({.code = Code::invalid_option,
                            .message = concat("--rig-map names ", counted(options.rig_map.size(), "joint"), "."),
                            .found = figure(options.rig_map.size()),
                            .limit = figure(max_joint_map_entries),
                            .remedy = "Name only the joints that are not mapped rightly without it."});
    if (!std::has_single_bit(options.max_texture_size) || options.max_texture_size < 32 ||
        options.max_texture_size > 2048) {
        refusals.push_back({.code = Code::invalid_option,
                            .message = concat("--max-texture-size is ", options.max_texture_size,
                                              ", which no viewer's texture can be."),
                            .found = static_cast<double>(options.max_texture_size),
                            .remedy = "Give a power of two from 32 to 2048."});
    }
    return refusals;
}

}  // namespace meshsmith
