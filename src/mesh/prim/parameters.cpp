#include "mesh/prim/parameters.hpp"

#include <algorithm>
#include <cmath>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::prim {
namespace {

constexpr float hundredth = 0.01F;
constexpr float cut_step = 0.00002F;
constexpr int line_curve = 16;
constexpr int circle_curve = 32;

void warn(Findings& warnings, std::string_view key, int found, int used, std::string_view why) {
    warnings.push_back({.code = Code::prim_adjusted,
                        .message = concat(key, " is ", found, ", and ", used, " was used: ", why, "."),
                        .where = concat("/", key),
                        .found = static_cast<double>(found),
                        .limit = static_cast<double>(used),
                        .remedy = concat("Set it to ", used, ", or to another legal value.")});
}

/// One packed value, on its way to being legal.
struct Field {
    std::string_view key;
    int packed = 0;
    Findings& warnings;

    [[nodiscard]] float within(int least, int most, std::string_view why = "") const {
        const int used = std::clamp(packed, least, most);
        if (used != packed)
            warn(warnings, key, packed, used, why.empty() ? concat("its range is ", least, " to ", most) : why);
        return static_cast<float>(used);
    }

    /// For limits that fall between hundredths. A viewer itself sends the nearest, so that is no fault.
    [[nodiscard]] float hundredths_within(float least, float most, std::string_view why) const {
        const float used = std::clamp(static_cast<float>(packed) * hundredth, least, most);
        if (const auto nearest = static_cast<int>(std::lround(used * 100)); nearest != packed)
            warn(warnings, key, packed, nearest, why);
        return used;
    }
};

Range unpack_cut(const Field& begin, const Field& end) {
    constexpr int most_removed = 49'000;
    constexpr std::string_view why = "a cut must leave at least 2%";
    const float from_end = end.within(0, most_removed, why);
    return {.begin = begin.within(0, most_removed - static_cast<int>(from_end), why) * cut_step,
            .end = 1 - from_end * cut_step};
}

PathKind unpack_path_kind(int curve, Findings& warnings) {
    constexpr int flexible_curve = 128;
    switch (curve & 0xf0) {
        case line_curve:
        case flexible_curve: return PathKind::line;
        case circle_curve: return PathKind::circle;
        case 48: return PathKind::zigzag;
        default: warn(warnings, "path_curve", curve, line_curve, "the known paths are 16, 32, 48 and 128");
    }
    return PathKind::line;
}

/// Returns the legal `profile_curve`.
int unpack_profile(const PrimShape& shape, Parameters& parameters, Findings& warnings) {
    using enum Outline;
    constexpr std::array outlines{circle, square, triangle, triangle, triangle, half_circle};
    const int outline = (shape.profile_curve & 15) <= 5 ? shape.profile_curve & 15 : 1;
    const int hole = shape.profile_curve >> 4 <= 3 ? shape.profile_curve >> 4 : 0;
    const int curve = hole * 16 + outline;
    if (curve != shape.profile_curve)
        warn(warnings, "profile_curve", shape.profile_curve, curve,
             "it is a profile from 0 to 5 plus a hole shape of 0, 16, 32 or 48");

    parameters.outline = outlines.at(outline);
    parameters.profile =
        unpack_cut({"profile_begin", shape.profile_begin, warnings}, {"profile_end", shape.profile_end, warnings});
    const Field hollow{"profile_hollow", shape.profile_hollow, warnings};
    const bool corners_would_show = hole == 2 && (outline == 0 || outline == 3 || outline == 5);
    parameters.hollow =
        cut_step * (corners_would_show ? hollow.within(0, 35'000, "a larger square hole would break through")
                                       : hollow.within(0, 49'500));
    if (parameters.hollow > 0) parameters.hole = hole == 0 ? parameters.outline : outlines.at(hole - 1);
    if (parameters.hole == half_circle) parameters.hole = circle;
    return curve;
}

float unpack_radius_offset(const Field& offset, const Parameters& parameters) {
    const float taper = static_cast<float>(offset.packed) * parameters.taper[1] < 0 ? 0 : std::abs(parameters.taper[1]);
    const float most = std::max(0.0F, 1 - parameters.scale[1] * (1 - taper) / (1 - parameters.scale[1]));
    return offset.hundredths_within(-most, most, "path_scale_y and path_taper_y leave room for no more");
}

float unpack_skew(const Field& skew, const Parameters& parameters) {
    constexpr float most = 0.95F;
    const float least = parameters.revolutions > 1 ? 1 - 1 / (parameters.revolutions * parameters.scale[0] + 1) : 0;
    const std::string_view why =
        std::abs(skew.packed) > 95 ? "its range is -95 to 95" : "with less, the revolutions would overlap";
    return skew.packed < 0 ? skew.hundredths_within(-most, -least, why) : skew.hundredths_within(least, most, why);
}

void unpack_path(const PrimShape& shape, Parameters& parameters, Findings& warnings) {
    const auto hundredths = [&](std::string_view key, int packed, int most) {
        return Field{key, packed, warnings}.within(-most, most) * hundredth;
    };
    const auto scale = [&](std::string_view key, int packed, int least, int most) {
        return (200 - Field{key, packed, warnings}.within(least, most)) * hundredth;
    };
    parameters.path_kind = unpack_path_kind(shape.path_curve, warnings);
    parameters.path = unpack_cut({"path_begin", shape.path_begin, warnings}, {"path_end", shape.path_end, warnings});
    const bool is_torus = parameters.path_kind == PathKind::circle && parameters.outline != Outline::half_circle;
    parameters.scale = {scale("path_scale_x", shape.path_scale_x, is_torus ? 100 : 0, is_torus ? 199 : 200),
                        scale("path_scale_y", shape.path_scale_y, is_torus ? 150 : 0, is_torus ? 199 : 200)};
    parameters.shear = {hundredths("path_shear_x", shape.path_shear_x, 50),
                        hundredths("path_shear_y", shape.path_shear_y, 50)};
    parameters.twist_begin = hundredths("path_twist_begin", shape.path_twist_begin, 100);
    parameters.twist_end = hundredths("path_twist", shape.path_twist, 100);

    const auto unused = [&](std::string_view key, int packed, std::string_view why) {
        if (packed != 0) warn(warnings, key, packed, 0, why);
    };
    if (parameters.path_kind == PathKind::line) {
        constexpr std::string_view why = "it has no effect on a straight path";
        unused("path_taper_x", shape.path_taper_x, "a straight path is tapered by path_scale_x");
        unused("path_taper_y", shape.path_taper_y, "a straight path is tapered by path_scale_y");
        unused("path_revolutions", shape.path_revolutions, why);
        unused("path_skew", shape.path_skew, why);
    } else {
        parameters.taper = {hundredths("path_taper_x", shape.path_taper_x, 100),
                            hundredths("path_taper_y", shape.path_taper_y, 100)};
        parameters.revolutions =
            1 + Field{"path_revolutions", shape.path_revolutions, warnings}.within(0, 200) * 0.015F;
        parameters.skew = unpack_skew({"path_skew", shape.path_skew, warnings}, parameters);
    }
    if (is_torus) {
        parameters.radius_offset =
            unpack_radius_offset({"path_radius_offset", shape.path_radius_offset, warnings}, parameters);
    } else {
        unused("path_radius_offset", shape.path_radius_offset, "only a torus, tube or ring has one");
    }
}

Result<Parameters> unpack_sculpt(const PrimShape& shape, Findings& warnings) {
    constexpr int invert = 64;
    constexpr int mirror = 128;
    const int kind = shape.sculpt_type & 7;
    if (kind == 5 || kind == 6)
        return invalid_prim("sculpt_type", concat("sculpt_type is ", shape.sculpt_type, ", which marks a mesh."),
                            "Give the mesh itself to `meshsmith convert`.");
    if (kind == 0 || kind == 7)
        return invalid_prim(
            "sculpt_type", concat("sculpt_type is ", shape.sculpt_type, ", which is no kind of sculpt."),
            "Give 1 (sphere), 2 (torus), 3 (plane) or 4 (cylinder), plus 64 to invert and 128 to mirror.");
    if (shape.sculpt_map.empty())
        return invalid_prim("sculpt_map", "The prim is sculpted, but its map is missing or empty.",
                            "Give an image as sculpt_map, or set sculpt_type to 0.");

    const auto expect = [&](std::string_view key, int packed, int used) {
        if (packed != used) warn(warnings, key, packed, used, "a sculpt is a whole, solid circle on a circular path");
    };
    if (const int known = shape.sculpt_type & (7 | invert | mirror); known != shape.sculpt_type)
        warn(warnings, "sculpt_type", shape.sculpt_type, known, "its only flags are 64 and 128");
    expect("path_curve", shape.path_curve, circle_curve);
    expect("profile_curve", shape.profile_curve, 0);
    expect("path_begin", shape.path_begin, 0);
    expect("path_end", shape.path_end, 0);
    expect("profile_begin", shape.profile_begin, 0);
    expect("profile_end", shape.profile_end, 0);
    expect("profile_hollow", shape.profile_hollow, 0);
    return Parameters{.stitching = static_cast<Stitching>(kind),
                      .inverted = (shape.sculpt_type & invert) != 0,
                      .mirrored = (shape.sculpt_type & mirror) != 0};
}

}  // namespace

std::unexpected<Verdict> invalid_prim(std::string_view key, std::string message, std::string remedy) {
    return refused({.code = Code::invalid_prim,
                    .message = std::move(message),
                    .where = key.empty() ? "" : concat("/", key),
                    .remedy = std::move(remedy)});
}

Result<Parameters> unpack(const PrimShape& shape, Findings& warnings) {
    if (shape.sculpt_type != 0) return unpack_sculpt(shape, warnings);
    if (!shape.sculpt_map.empty())
        return invalid_prim("sculpt_type", "There is a sculpt map, but no sculpt_type to say how its edges join.",
                            "Give 1 (sphere), 2 (torus), 3 (plane) or 4 (cylinder), or leave the map out.");
    Parameters parameters;
    const int profile_curve = unpack_profile(shape, parameters, warnings);
    unpack_path(shape, parameters, warnings);
    const bool tapers = parameters.path_kind == PathKind::line && parameters.scale != Parameters{}.scale;
    parameters.split_edges = !tapers || profile_curve < 1 || profile_curve > 4;
    return parameters;
}

}  // namespace meshsmith::prim
