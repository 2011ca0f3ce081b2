#include "gate/options.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/findings.hpp"
#include "core/text.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {
namespace {

constexpr std::array<std::string_view, 5> collision_names{"hull", "box", "none", "hulls", "mesh"};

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
    if (key == "rig") return unless(text == "check", "check, the only mode while rigged meshes are refused");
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

Json json_of(const Options& options) {
    return Json::object({{"collision", to_string(options.collision)},
                         {"maxHulls", options.max_hulls ? Json(*options.max_hulls) : Json()},
                         {"size", options.size ? Json(*options.size) : Json()},
                         {"lodPixels", options.lod_pixels},
                         {"maxLandImpact", options.max_land_impact ? Json(*options.max_land_impact) : Json()},
                         {"skipTextures", options.skip_textures},
                         {"maxTextureSize", options.max_texture_size}});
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
