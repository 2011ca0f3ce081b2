#include "mesh/prim/profile.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

namespace meshsmith::prim {
namespace {

int circle_sides(float detail) {
    return static_cast<int>(6 * detail);
}

Polygon outline_of(const Parameters& parameters, float detail) {
    // Round a square hole, corners must meet corners.
    const bool square_hole = parameters.hollow > 0 && parameters.hole == Outline::square;
    const int sides = square_hole ? 4 * static_cast<int>(std::ceil(6 * detail / 4)) : circle_sides(detail);
    switch (parameters.outline) {
        case Outline::square: return {.sides = 4, .phase = -0.375};
        case Outline::triangle: return {.sides = 3};
        case Outline::half_circle: return {.sides = sides / 2, .phase = 0.5, .span = 0.5, .round = true};
        case Outline::circle: break;
    }
    return {.sides = sides, .round = true};
}

Polygon hole_of(const Parameters& parameters, const Polygon& outline, float detail) {
    Polygon hole = outline;
    hole.size = parameters.outline == Outline::triangle ? parameters.hollow / 2 : parameters.hollow;
    hole.round = parameters.hole == Outline::circle;
    if (hole.round) {
        hole.sides = outline.round ? outline.sides : circle_sides(detail);
    } else {
        hole.sides = parameters.hole == Outline::triangle ? 3 : static_cast<int>(4 * outline.span);
    }
    return hole;
}

/// What the cut keeps of a polygon: one strip if it is round, and otherwise one for each side.
std::vector<Strip> strips_of(const Polygon& polygon, const Range& kept, int split) {
    const auto sides = static_cast<float>(polygon.sides);
    const int pieces = polygon.round ? 1 : split + 1;
    std::vector<Strip> strips;
    for (auto side = static_cast<int>(kept.begin * sides); side < static_cast<int>(kept.end * sides + 0.999F); ++side) {
        const double from = std::max<double>(kept.begin, static_cast<double>(side) / polygon.sides);
        const double to = std::min<double>(kept.end, (side + 1.0) / polygon.sides);
        const bool continues = polygon.round && !strips.empty();
        if (!continues) strips.emplace_back();
        for (int piece = continues ? 1 : 0; piece <= pieces; ++piece) {
            const double t = std::lerp(from, to, static_cast<double>(piece) / pieces);
            strips.back().push_back(
                {.position = polygon.at(t), .t = t, .u = polygon.round ? t : t * polygon.sides - side});
        }
    }
    return strips;
}

}  // namespace

double corner_radius(int sides) {
    switch (sides) {
        case 4: return std::numbers::sqrt2 / 2;
        case 5: return 0.53;
        case 6: return 0.525;
        default: return 0.5;
    }
}

DVec2 Polygon::at(double t) const {
    const double radius = size * corner_radius(static_cast<int>(sides / span));
    const auto corner = [&](double index) {
        const double angle = 2 * std::numbers::pi * (phase + span * index / sides);
        return radius * DVec2(std::cos(angle), std::sin(angle));
    };
    const double side = std::floor(t * sides);
    return glm::mix(corner(side), corner(side + 1), t * sides - side);
}

int split_count(const Parameters& parameters, float detail) {
    return parameters.split_edges ? static_cast<int>(0.66F * detail) : 0;
}

Profile profile_of(const Parameters& parameters, float detail) {
    const Range& kept = parameters.profile;
    const int split = split_count(parameters, detail);
    Profile profile{.outline = outline_of(parameters, detail)};
    profile.hole = hole_of(parameters, profile.outline, detail);
    profile.outer = strips_of(profile.outline, kept, split);

    const bool hollow = parameters.hollow > 0;
    if (hollow) profile.inner = strips_of(profile.hole, kept, split);
    std::ranges::reverse(profile.inner);
    for (Strip& strip : profile.inner) {
        std::ranges::reverse(strip);
        for (ProfilePoint& point : strip) point.u = point.t * profile.hole.size;
    }

    // A narrower cut than this gets no faces in the viewer, and leaves a slit.
    const bool open =
        parameters.outline == Outline::half_circle ? hollow || kept != Range{} : kept.end - kept.begin < 0.99F;
    if (!open) return profile;
    const auto cut = [](const DVec2& from, const DVec2& to) {
        return Strip{{.position = from, .u = 0}, {.position = to, .u = 1}};
    };
    profile.cuts = {
        cut(hollow ? profile.inner.back().back().position : DVec2(0), profile.outer.front().front().position),
        cut(profile.outer.back().back().position, hollow ? profile.inner.front().front().position : DVec2(0))};
    return profile;
}

std::vector<DVec2> boundary_of(const Profile& profile) {
    const auto same = [](const DVec2& a, const DVec2& b) { return length_squared(a - b) < 1e-20; };
    std::vector<DVec2> loop;
    for (const auto* strips : {&profile.outer, &profile.inner})
        for (const ProfilePoint& point : *strips | std::views::join)
            if (loop.empty() || !same(loop.back(), point.position)) loop.push_back(point.position);
    if (profile.inner.empty() && !profile.cuts.empty()) loop.emplace_back(0);
    if (same(loop.front(), loop.back())) loop.pop_back();
    return loop;
}

}  // namespace meshsmith::prim
