#include "gate/options.hpp"

#include <algorithm>
#include <array>
#include <bit>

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
