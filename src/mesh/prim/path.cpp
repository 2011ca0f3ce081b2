#include "mesh/prim/path.hpp"

#include <algorithm>
#include <numbers>

namespace meshsmith::prim {
namespace {

using std::numbers::pi;

/// The extra steps that twist needs. It is in single precision, as in the viewer: in double, some counts would differ.
float steps_for_twist(const Parameters& parameters, float detail) {
    return std::abs(parameters.twist_end - parameters.twist_begin) * 3.5F * (detail - 0.5F);
}

double twist_at(const Parameters& parameters, double t) {
    return std::lerp(double{parameters.twist_begin}, double{parameters.twist_end}, t);
}

/// Shrinks towards the end if `taper` is positive, and towards the beginning if it is negative.
double tapered(double taper, double t) {
    return taper >= 0 ? 1 - taper * t : 1 + taper * (1 - t);
}

Frame frame(double t, const DVec3& origin, const DVec3& up, const DVec2& size, double angle) {
    const DVec3 across(1, 0, 0);
    return {.t = t,
            .origin = origin,
            .x = size.x * (across * std::cos(angle) + up * std::sin(angle)),
            .y = size.y * (up * std::cos(angle) - across * std::sin(angle)),
            .forward = glm::cross(across, up)};
}

Path line(const Parameters& parameters, float detail) {
    const int steps =
        std::max(static_cast<int>(steps_for_twist(parameters, detail)), split_count(parameters, detail)) + 1;
    Path path;
    for (int step = 0; step <= steps; ++step) {
        const double t =
            std::lerp(double{parameters.path.begin}, double{parameters.path.end}, static_cast<double>(step) / steps);
        path.frames.push_back(frame(t, {parameters.shear[0] * t, parameters.shear[1] * t, t - 0.5}, {0, 1, 0},
                                    {tapered(1.0 - parameters.scale[0], t), tapered(1.0 - parameters.scale[1], t)},
                                    pi * twist_at(parameters, t)));
    }
    return path;
}

Path circle(const Parameters& parameters, int steps) {
    const Range& kept = parameters.path;
    constexpr double rounding = 1e-6;
    std::vector<double> samples{kept.begin};
    for (int step = 1; step < steps; ++step)
        if (const double t = static_cast<double>(step) / steps; t > kept.begin + rounding && t < kept.end - rounding)
            samples.push_back(t);
    samples.push_back(kept.end);

    Path path{.capped = kept != Range{} || parameters.skew != 0 || parameters.taper != Parameters{}.taper ||
                        parameters.radius_offset != 0 || parameters.twist_begin != parameters.twist_end};
    for (const double t : samples) {
        const double angle = 2 * pi * parameters.revolutions * t;
        const double radius = corner_radius(steps) * (1.0 - parameters.scale[1]) * tapered(parameters.radius_offset, t);
        const DVec3 outward(0, std::cos(angle), std::sin(angle));
        const DVec3 origin = radius * (outward + outward.z * DVec3(parameters.shear[0], parameters.shear[1], 0)) +
                             DVec3(parameters.skew * (t - 0.5), 0, 0);
        const DVec2 size(parameters.scale[0] * (1.0 - std::abs(parameters.skew)) * tapered(parameters.taper[0], t),
                         parameters.scale[1] * tapered(parameters.taper[1], t));
        path.frames.push_back(frame(t, origin, outward, size, 2 * pi * twist_at(parameters, t) - pi));
    }
    return path;
}

/// A relic that no build tool offers: a circle whose samples alternate between the ends of its axis.
Path zigzag(const Parameters& parameters, float detail) {
    Path path = circle(parameters, static_cast<int>(6 * detail));
    for (std::size_t i = 0; i < path.frames.size(); ++i) path.frames[i].origin.x = i % 2 == 0 ? 0.5 : -0.5;
    return path;
}

}  // namespace

Vec3 Frame::place(const DVec2& point) const {
    constexpr double grid = 1 << 22;
    // Not a half: the parameters are floats, which often land exactly there, and a tie could part a seam.
    constexpr double rounding = std::numbers::inv_sqrtpi;
    return glm::floor((origin + x * point.x + y * point.y) * grid + rounding) / grid;
}

Path path_of(const Parameters& parameters, float detail) {
    if (parameters.path_kind == PathKind::line) return line(parameters, detail);
    if (parameters.path_kind == PathKind::zigzag) return zigzag(parameters, detail);
    const float steps_a_turn = std::floor(6 * detail + steps_for_twist(parameters, detail));
    return circle(parameters, static_cast<int>(steps_a_turn * parameters.revolutions));
}

}  // namespace meshsmith::prim
