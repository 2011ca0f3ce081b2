#pragma once

#include <compare>

#include "meshsmith/prim.hpp"

namespace meshsmith::prim {

enum class Outline { circle, square, triangle, half_circle };
enum class PathKind { line, circle, zigzag };
/// How a sculpt's edges join, with the numbers of the viewer's protocol.
enum class Stitching { none = 0, sphere = 1, torus = 2, plane = 3, cylinder = 4 };

/// The share of an outline or a path that a cut keeps.
struct Range {
    float begin = 0;
    float end = 1;

    auto operator<=>(const Range&) const = default;
};

/// A legal shape. Whatever has no effect on it keeps its default, so equal shapes compare equal.
/// Values are floats as in the viewer, whose rounding decides some counts of steps.
struct Parameters {
    Outline outline = Outline::square;
    Outline hole = Outline::square;
    Range profile;
    float hollow = 0;
    bool split_edges = true;  ///< Straight edges get extra points, which limit warping.

    PathKind path_kind = PathKind::line;
    Range path;
    std::array<float, 2> scale{1, 1};
    std::array<float, 2> shear{};
    std::array<float, 2> taper{};
    float twist_begin = 0;
    float twist_end = 0;
    float revolutions = 1;
    float radius_offset = 0;
    float skew = 0;

    Stitching stitching = Stitching::none;
    bool inverted = false;
    bool mirrored = false;

    auto operator<=>(const Parameters&) const = default;
};

/// The viewer's detail factor for each level. A circle has six times as many sides.
inline constexpr PerLevel<float> details{4, 2.5F, 1.5F, 1};

/// Unpacks a shape, clamping as the viewer does, and warns of what changed. It does not look inside a sculpt map.
[[nodiscard]] Result<Parameters> unpack(const PrimShape& shape, Findings& warnings);

[[nodiscard]] std::unexpected<Verdict> invalid_prim(std::string_view key, std::string message, std::string remedy);

}  // namespace meshsmith::prim
