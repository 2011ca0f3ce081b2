#include "mesh/impostor/cards.hpp"

#include "mesh/impostor/charts.hpp"
#include "mesh/lod/outline.hpp"

namespace meshsmith::impostor {
namespace {

using Plane = CardCloud::Plane;
using Sights = CardCloud::Sights;

/// A card serves a point half as well at this distance from it, in radii.
constexpr float card_reach = 0.06F;
/// So many sights choose the planes, and all of them decide how far each card extends.
constexpr std::size_t choosing_sights = 2400;
constexpr std::size_t most_sights = 10000;

Lanes greater_of(Lanes a, Lanes b) {
    return a > b ? a : b;
}

/// How well a plane shows each point to its camera, from 0 to 1.
Lanes service(const Plane& plane, const Sights& sights) {
    const Lanes height = (dot(sights.points, plane.normal) - plane.offset) * (1 / card_reach);
    const Lanes cosine = greater_of(dot(sights.toward, plane.normal) - 0.1F, Lanes{});
    return cosine * (2 - cosine) / (1 + height * height);
}

float gain_of(const Plane& plane, std::span<const Sights> sights, std::span<const Lanes> served) {
    Lanes sum{};
    for (std::size_t i = 0; i < served.size(); ++i) sum += greater_of(service(plane, sights[i]) - served[i], Lanes{});
    return sum[0] + sum[1] + sum[2] + sum[3];
}

void serve(const Plane& plane, std::span<const Sights> sights, std::span<Lanes> served) {
    for (std::size_t i = 0; i < served.size(); ++i) served[i] = greater_of(served[i], service(plane, sights[i]));
}

/// Tilts and shifts a plane for as long as that adds to what the others serve.
Plane refined(Plane plane, std::span<const Sights> sights, std::span<const Lanes> served) {
    float best = gain_of(plane, sights, served);
    // A plane that is square to the box repeats its coordinates, which compress, so a tilt must earn its bytes.
    const auto attempt = [&](const Plane& other, float margin) {
        const float gain = gain_of(other, sights, served);
        if (gain <= best * margin) return false;
        plane = other;
        best = gain;
        return true;
    };
    for (const float step : {0.16F, 0.16F, 0.08F, 0.04F}) {
        const Vec3 across = unit_or(glm::cross(plane.normal, Vec3(0, 0, 1)), Vec3(1, 0, 0));
        for (const Vec3& axis : {across, glm::cross(plane.normal, across)})
            for (const float sign : {1.0F, -1.0F})
                if (attempt({.normal = glm::normalize(plane.normal + axis * (step * sign)), .offset = plane.offset},
                            1.02F))
                    break;
        for (const float sign : {1.0F, -1.0F})
            if (attempt({.normal = plane.normal, .offset = plane.offset + step * sign / 4}, 1)) break;
    }
    return plane;
}

std::vector<Sights> gather_sights(const render::Survey& survey) {
    std::vector<std::pair<const render::Sighting*, std::size_t>> seen;
    for (const render::Sighting& sighting : survey.sightings) {
        const auto width = static_cast<std::size_t>(sighting.view.width);
        for (std::size_t sample = 2 * width; sample + 2 * width < sighting.depths.size(); ++sample) {
            if (!sighting.covers(sample)) continue;
            // The outline is most of what can go wrong, so it is listed several times.
            const bool is_inner = sighting.covers(sample - 2) && sighting.covers(sample + 2) &&
                                  sighting.covers(sample - 2 * width) && sighting.covers(sample + 2 * width);
            seen.insert(seen.end(), is_inner ? 1 : 4, {&sighting, sample});
        }
    }
    std::vector<Sights> sights(std::min(seen.size(), most_sights) / lane_count);
    for (std::uint32_t number = 0; number < sights.size() * lane_count; ++number) {
        const auto [sighting, sample] = seen[std::uint64_t{number * 2654435769U} * seen.size() >> 32];
        Sights& pack = sights[number / lane_count];
        const int lane = static_cast<int>(number % lane_count);
        pack.points.set(lane, sighting->point_at(sample) / survey.radius());
        pack.toward.set(lane, sighting->view.toward);
    }
    return sights;
}

/// For each plane, where it is crossed by the lines of sight that it serves best.
std::vector<std::vector<Vec3>> crossings_of(std::span<const Plane> planes, std::span<const Sights> sights) {
    std::vector<std::vector<Vec3>> crossings(planes.size());
    for (const Sights& pack : sights) {
        Lanes best{};
        LaneFlags owners = LaneFlags{} - 1;
        for (std::size_t index = 0; index < planes.size(); ++index) {
            const Lanes own = service(planes[index], pack);
            owners = own > best ? LaneFlags{} + static_cast<std::int32_t>(index) : owners;
            best = greater_of(best, own);
        }
        for (int lane = 0; lane < lane_count; ++lane) {
            if (owners[lane] < 0) continue;
            const auto& [normal, offset] = planes[owners[lane]];
            const Vec3 point = pack.points.get(lane);
            const Vec3 toward = pack.toward.get(lane);
            crossings[owners[lane]].push_back(point -
                                              toward * ((glm::dot(point, normal) - offset) / glm::dot(toward, normal)));
        }
    }
    return crossings;
}

/// The part of a convex polygon where `sign` times one coordinate is at most `limit`.
std::vector<Vec3> clipped(const std::vector<Vec3>& polygon, int axis, float sign, float limit) {
    std::vector<Vec3> kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3& from = polygon[i];
        const Vec3& to = polygon[(i + 1) % polygon.size()];
        const float before = sign * from[axis] - limit;
        const float after = sign * to[axis] - limit;
        if (before <= 0) kept.push_back(from);
        if ((before <= 0) != (after <= 0)) kept.push_back(glm::mix(from, to, before / (before - after)));
    }
    return kept;
}

/// Drops the corners that add little area, since each costs as much as a quarter of a card.
void drop_slight_corners(std::vector<Vec3>& polygon) {
    while (polygon.size() >= 3) {
        std::vector<float> ears;
        float area = 0;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Vec3& next = polygon[(i + 1) % polygon.size()];
            ears.push_back(
                glm::length(area_vector({polygon[(i + polygon.size() - 1) % polygon.size()], polygon[i], next})));
            area += glm::length(area_vector({polygon.front(), polygon[i], next}));
        }
        const auto least = std::ranges::min_element(ears);
        if (*least > area * (polygon.size() > 4 ? 0.08F : 0.03F)) return;
        polygon.erase(polygon.begin() + (least - ears.begin()));
    }
}

/// A card over the crossings, as a rectangle in the two axes that the plane lies most along, cut to the box.
std::optional<Chart> card_over(const Plane& plane, std::vector<Vec3> crossings, const render::Survey& survey) {
    if (crossings.size() < 4) return std::nullopt;
    const Vec3 lean = glm::abs(plane.normal);
    const int w = lean.x >= lean.y && lean.x >= lean.z ? 0 : lean.y >= lean.z ? 1 : 2;
    const int u = (w + (plane.normal[w] > 0 ? 1 : 2)) % 3;
    const int v = 3 - w - u;
    const Vec3 half = survey.extent / (2 * survey.radius());
    const auto span_along = [&](int axis) {
        constexpr float margin = 0.04F;
        std::ranges::sort(crossings, {}, [&](const Vec3& point) { return point[axis]; });
        const std::size_t strays = crossings.size() / 200;
        const float step = half[axis] / 8;
        const Vec2 span(std::floor((crossings[strays][axis] - margin) / step + 0.25F),
                        std::ceil((crossings[crossings.size() - 1 - strays][axis] + margin) / step - 0.25F));
        return glm::clamp(span * step, -half[axis], half[axis]);
    };
    const Vec2 us = span_along(u);
    const Vec2 vs = span_along(v);
    std::vector<Vec3> polygon;
    for (const Vec2& corner : {Vec2(us[0], vs[0]), Vec2(us[1], vs[0]), Vec2(us[1], vs[1]), Vec2(us[0], vs[1])}) {
        Vec3& point = polygon.emplace_back(0);
        point[u] = corner.x;
        point[v] = corner.y;
        point[w] = (plane.offset - glm::dot(point, plane.normal)) / plane.normal[w];
    }
    // A corner that is only a little outside is pressed in, which bends the card but adds no vertex.
    for (const float sign : {1.0F, -1.0F}) polygon = clipped(polygon, w, sign, half[w] + card_reach);
    for (Vec3& point : polygon) point = lod::on_grid(point * survey.radius(), survey.extent, 64);
    drop_slight_corners(polygon);
    if (polygon.size() < 3) return std::nullopt;

    Chart card{.positions = polygon, .normals = std::vector(polygon.size(), coarse_normal(plane.normal))};
    const auto stretch = [&](int axis) { return glm::length(Vec2(1, plane.normal[axis] / plane.normal[w])); };
    for (const Vec3& point : polygon)
        card.uvs.push_back(Vec2(point[u] * stretch(u), -point[v] * stretch(v)) / survey.radius());
    for (Index corner = 2; corner < polygon.size(); ++corner) card.triangles.push_back({0, corner - 1, corner});
    return card;
}

}  // namespace

CardCloud::CardCloud(const render::Survey& survey)
    : survey_(survey), sights_(gather_sights(survey)), served_(std::min(sights_.size(), choosing_sights / lane_count)) {
    std::vector<Vec3> normals = cube_directions(1);
    // Upright cards are the most use, so they come at finer steps.
    for (const Vec3& normal : cube_directions(2))
        if (normal.z == 0 && !std::ranges::contains(normals, normal)) normals.push_back(normal);
    for (const Vec3& normal : normals) {
        const float reach = glm::dot(glm::abs(normal), survey.extent) / (2 * survey.radius());
        const int steps = static_cast<int>(reach / card_reach) + 1;
        for (int step = -steps; step <= steps; ++step) {
            const Plane plane{.normal = normal, .offset = reach * static_cast<float>(step) / static_cast<float>(steps)};
            offers_.push_back({.plane = plane, .gain = gain_of(plane, sights_, served_)});
        }
    }
    std::ranges::make_heap(offers_, {}, &Offer::gain);
}

void CardCloud::add_plane() {
    for (;;) {
        std::ranges::pop_heap(offers_, {}, &Offer::gain);
        const Plane plane = offers_.back().plane;
        const float gain = offers_.back().gain = gain_of(plane, sights_, served_);
        const bool is_best = gain >= 0.95F * offers_.front().gain;
        std::ranges::push_heap(offers_, {}, &Offer::gain);
        if (!is_best) continue;
        serve(planes_.emplace_back(refined(plane, sights_, served_)), sights_, served_);
        return;
    }
}

Impostor CardCloud::cards(std::size_t count) {
    while (planes_.size() < count) add_plane();
    // Each plane was chosen before the later ones, so it is placed again among them all.
    std::vector<Plane> planes(planes_.begin(), planes_.begin() + static_cast<std::ptrdiff_t>(count));
    std::vector by_later(count + 1, std::vector<Lanes>(served_.size()));
    for (std::size_t index = count; index-- > 0;) serve(planes[index], sights_, by_later[index] = by_later[index + 1]);
    std::vector<Lanes> by_earlier(served_.size());
    for (std::size_t index = 0; index < count; ++index) {
        std::vector<Lanes>& by_others = by_later[index + 1];
        std::ranges::transform(by_others, by_earlier, by_others.begin(), greater_of);
        planes[index] = refined(planes[index], sights_, by_others);
        serve(planes[index], sights_, by_earlier);
    }

    std::vector<Chart> charts;
    std::vector<std::vector<Vec3>> crossings = crossings_of(planes, sights_);
    for (std::size_t index = 0; index < count; ++index)
        if (auto card = card_over(planes[index], std::move(crossings[index]), survey_))
            charts.push_back(std::move(*card));
    return pack_charts(std::move(charts), std::clamp(4.4F * std::sqrt(static_cast<float>(count)), 19.0F, 36.0F), 4);
}

}  // namespace meshsmith::impostor
