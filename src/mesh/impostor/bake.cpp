#include <utility>

#include "mesh/impostor/impostor.hpp"

namespace meshsmith::impostor {
namespace {

/// A weighted sum of what is seen at a texel. Colours have a gamma of 2.
struct Seen {
    Vec3 colour{0};
    Vec3 normal{0};
    Vec3 emission{0};
    float weight = 0;

    void add(const Seen& other, float share) {
        colour += other.colour * share;
        normal += other.normal * share;
        emission += other.emission * share;
        weight += other.weight * share;
    }
};

/// Turns sums into means. A texel that has seen little takes after its surroundings.
/// Gortler, Grzeszczuk, Szeliski and Cohen's pull-push, from "The Lumigraph" (1996).
std::vector<Seen> means_of(std::vector<Seen> sums, std::size_t width) {
    const auto parent_of = [&](std::size_t texel) { return texel / width / 2 * (width / 2) + texel % width / 2; };
    std::vector<Seen> parents;
    if (width > 1 && sums.size() > width) {
        parents.resize(sums.size() / 4);
        for (std::size_t texel = 0; texel < sums.size(); ++texel) parents[parent_of(texel)].add(sums[texel], 1);
        parents = means_of(std::move(parents), width / 2);
    }
    for (std::size_t texel = 0; texel < sums.size(); ++texel) {
        Seen sum = std::exchange(sums[texel], {});
        if (!parents.empty()) sum.add(parents[parent_of(texel)], 0.1F);
        sums[texel].add(sum, 1 / std::max(sum.weight, 1e-6F));
    }
    return sums;
}

/// Where a line of sight crosses the impostor.
struct Crossing {
    Index texel = 0;    ///< The nearest at full size.
    Index corner = 0;   ///< The first of the four that are filtered, in the mipmap that a viewer would read.
    Index stride = 0;   ///< That mipmap's width.
    Vec2 along{0};      ///< The place among those four.
    float miss = 0;     ///< How far it is from the model's surface, in radii.
    float penalty = 1;  ///< How wrong the picture would be if it showed.
};

struct Found {
    std::size_t sample = 0;
    float depth = 0;
    Crossing crossing;
};

struct Ray {
    Seen model;      ///< Its weight is 1 if the ray meets the model, and otherwise 0.
    float hole = 0;  ///< How wrong the picture would be if nothing showed.
    Index end = 0;   ///< Its crossings, nearest first, run from the end of the previous ray's to here.
};

/// A thin part is better drawn too thick, or a little out of place, than not at all.
float penalty_of_a_hole(const render::Sighting& sighting, std::size_t sample) {
    if (!sighting.covers(sample)) return 0;
    const auto is_thin_across = [&](std::size_t step) {
        return sample >= step && sample + step < sighting.depths.size() && !sighting.covers(sample - step) &&
               !sighting.covers(sample + step);
    };
    return is_thin_across(2) || is_thin_across(2 * static_cast<std::size_t>(sighting.view.width)) ? 1.9F : 1.2F;
}

struct Trace {
    std::vector<Ray> rays;
    std::vector<Crossing> crossings;
};

/// Finds the mask by descent. A ray's expected error is that of each crossing, times the chance that it is the first
/// that is solid. So a texel gains by being solid where it looks more like the model than what lies behind it does.
class MapBaker {
public:
    MapBaker(const Impostor& impostor, const render::Survey& survey)
        : impostor_(impostor),
          survey_(survey),
          width_(impostor.atlas.width),
          area_(impostor.atlas.area()),
          alphas_(start_of(mipmap_count), 0.6F),
          votes_(alphas_.size(), Vec2(0)) {
        float texels = 0;
        float area = 0;
        for (const Triangle& triangle : impostor.surface.triangles) {
            texels += std::abs(render::doubled_area(in_atlas(triangle))) / 2;
            area += glm::length(area_vector(at_corners(impostor.surface.positions, triangle)));
        }
        density_ = std::sqrt(texels / std::max(area, 1e-30F));
        for (std::size_t view = 0; view < survey.sightings.size(); ++view) traces_.push_back(trace(view));
    }

    Maps bake() {
        constexpr std::size_t steps = 12;
        constexpr std::size_t batches = 3;
        for (std::size_t step = 0; step < steps; ++step) {
            const float progress = static_cast<float>(step) / (steps - 1);
            sharpness_ = 1 + 3 * progress;
            if (step == 0 || step == 5) set_penalties(means_of(gather(), width_));
            for (std::size_t view = step % batches; view < traces_.size(); view += batches) vote(traces_[view]);
            move_alphas(0.45F - 0.33F * progress);
        }
        return to_maps();
    }

private:
    static constexpr std::size_t mipmap_count = 3;

    [[nodiscard]] std::size_t start_of(std::size_t mipmap) const { return (4 * area_ - (4 * area_ >> 2 * mipmap)) / 3; }

    /// A triangle in the atlas, with the centres of texels at whole numbers.
    [[nodiscard]] Corners in_atlas(const Triangle& triangle) const {
        const auto place = [&](Index vertex) {
            return Vec3(impostor_.surface.uvs[vertex] * Vec2(width_, impostor_.atlas.height) - 0.5F, 0);
        };
        return {place(triangle[0]), place(triangle[1]), place(triangle[2])};
    }

    [[nodiscard]] Crossing crossing_at(const Vec2& texel, std::size_t mipmap) const {
        const Vec2 at = (texel + 0.5F) / static_cast<float>(1 << mipmap) - 0.5F;
        const glm::uvec2 corner(at);
        const glm::uvec2 nearest(texel + 0.5F);
        const auto stride = static_cast<Index>(width_ >> mipmap);
        return {.texel = nearest.y * static_cast<Index>(width_) + nearest.x,
                .corner = static_cast<Index>(start_of(mipmap)) + corner.y * stride + corner.x,
                .stride = stride,
                .along = at - Vec2(corner)};
    }

    [[nodiscard]] Trace trace(std::size_t number) const {
        const render::Sighting& sighting = survey_.sightings[number];
        const render::View& view = sighting.view;
        // The views stand for several distances, so that thin parts last into the mipmaps.
        const float pixels_a_sample = density_ / view.scale * (number % 4 == 0 ? 0.62F : 0.85F);
        const bool is_coarse = density_ < 0.55F * view.scale;
        std::vector<Found> found;
        found.reserve(view.area());
        for (const Triangle& triangle : impostor_.surface.triangles) {
            Corners corners = at_corners(impostor_.surface.positions, triangle);
            for (Vec3& corner : corners) corner = view.project(corner);
            const float pixels = render::doubled_area(corners) * pixels_a_sample * pixels_a_sample;
            if (pixels <= 0) continue;
            const Corners texels = in_atlas(triangle);
            const float footprint = std::abs(render::doubled_area(texels)) / pixels;
            const std::size_t mipmap = footprint < 2 ? 0 : footprint < 8 ? 1 : 2;
            const BoxOf<Vec3> chart = bounds_of(texels);
            render::rasterise(corners, view.width, view.height, [&](std::size_t sample, const Vec3& weights) {
                if (is_coarse && sample % 2 == 0) return;
                found.push_back(
                    {.sample = sample,
                     .depth = blend(corners, weights).z,
                     .crossing = crossing_at(glm::clamp(blend(texels, weights), chart.low, chart.high), mipmap)});
            });
        }
        return along_rays(found, sighting);
    }

    [[nodiscard]] Trace along_rays(const std::vector<Found>& found, const render::Sighting& sighting) const {
        // Each sample has a list of its crossings, with the nearest first.
        std::vector<Index> firsts(sighting.view.area(), no_index);
        std::vector<Index> nexts(found.size());
        for (Index index = 0; index < found.size(); ++index) {
            Index* link = &firsts[found[index].sample];
            while (*link != no_index && found[*link].depth >= found[index].depth) link = &nexts[*link];
            nexts[index] = std::exchange(*link, index);
        }
        const float to_radii = 1 / (sighting.view.scale * survey_.radius());
        Trace result;
        result.crossings.reserve(found.size());
        result.rays.reserve(firsts.size() - std::ranges::count(firsts, no_index));
        for (std::size_t sample = 0; sample < firsts.size(); ++sample) {
            if (firsts[sample] == no_index) continue;
            for (Index index = firsts[sample]; index != no_index; index = nexts[index])
                result.crossings.emplace_back(found[index].crossing).miss =
                    std::abs(found[index].depth - sighting.depths[sample]) * to_radii;
            result.rays.push_back({.model = seen_at(sighting, sample),
                                   .hole = penalty_of_a_hole(sighting, sample),
                                   .end = static_cast<Index>(result.crossings.size())});
        }
        return result;
    }

    static Seen seen_at(const render::Sighting& sighting, std::size_t sample) {
        if (!sighting.covers(sample)) return {};
        const auto& [colour, normal, emission] = sighting.shadings[sample];
        return {
            .colour = render::encoded(colour), .normal = normal, .emission = render::encoded(emission), .weight = 1};
    }

    template <typename Traced, typename Visit>
    static void for_each_ray(Traced& trace, const Visit& visit) {
        for (Index first = 0; const Ray& ray : trace.rays) {
            visit(ray, std::span(trace.crossings).subspan(first, ray.end - first));
            first = ray.end;
        }
    }

    [[nodiscard]] float opacity_of(const Crossing& crossing) const {
        const float* above = &alphas_[crossing.corner];
        const float* below = above + crossing.stride;
        const auto [x, y] = std::pair(crossing.along.x, crossing.along.y);
        const float alpha = glm::mix(glm::mix(above[0], above[1], x), glm::mix(below[0], below[1], x), y);
        return std::clamp(0.5F + (alpha - 0.5F) * sharpness_, 0.0F, 1.0F);
    }

    /// What each texel is seen in place of, weighted by how much it shows.
    [[nodiscard]] std::vector<Seen> gather() const {
        std::vector<Seen> sums(area_);
        for (const Trace& trace : traces_) {
            for_each_ray(trace, [&](const Ray& ray, std::span<const Crossing> crossings) {
                const Seen& model = ray.model;
                if (model.weight == 0) return;
                float clear = 1;
                for (const Crossing& crossing : crossings) {
                    sums[crossing.texel].add(model, (clear + 0.02F) / (1 + 30 * crossing.miss * crossing.miss));
                    clear *= 1 - opacity_of(crossing);
                }
            });
        }
        return sums;
    }

    void set_penalties(const std::vector<Seen>& means) {
        for (Trace& trace : traces_) {
            for_each_ray(trace, [&](const Ray& ray, std::span<Crossing> crossings) {
                const Seen& model = ray.model;
                if (model.weight == 0) return;
                const float brightness = largest(model.colour * model.colour);
                for (Crossing& crossing : crossings) {
                    const Seen& own = means[crossing.texel];
                    // This is about 1 where the difference starts to show.
                    const float wrong = 16 * (length_squared(own.colour - model.colour) +
                                              length_squared(own.emission - model.emission)) +
                                        3 * brightness * length_squared(own.normal - model.normal);
                    crossing.penalty = 0.6F * wrong / (1 + wrong) + 0.15F * std::min(2 * crossing.miss, 1.0F);
                }
            });
        }
    }

    void vote(const Trace& trace) {
        std::vector<Vec2> layers;  // Each crossing's opacity, and how much of the ray reaches it.
        for_each_ray(trace, [&](const Ray& ray, std::span<const Crossing> crossings) {
            layers.clear();
            for (float clear = 1; const Crossing& crossing : crossings) {
                layers.emplace_back(opacity_of(crossing), clear);
                // Even a solid texel lets a little by, or two wrong ones would each wait for the other to go.
                clear *= 1 - 0.9F * layers.back().x;
            }
            float behind = ray.hole;
            for (std::size_t index = crossings.size(); index-- > 0;) {
                const Crossing& crossing = crossings[index];
                const float opacity = layers[index].x;
                const float on_edge = opacity > 0 && opacity < 1 ? 1 : 0.15F;
                const float gain = (behind - crossing.penalty) * layers[index].y * on_edge;
                behind = glm::mix(behind, crossing.penalty, opacity);
                const Vec2 right = Vec2(gain, std::abs(gain)) * crossing.along.x;
                const Vec2 left = Vec2(gain, std::abs(gain)) - right;
                Vec2* above = &votes_[crossing.corner];
                above[0] += left * (1 - crossing.along.y);
                above[1] += right * (1 - crossing.along.y);
                above[crossing.stride] += left * crossing.along.y;
                above[crossing.stride + 1] += right * crossing.along.y;
            }
        });
    }

    /// Calls `visit(texel, parent)` for each texel of a mipmap.
    template <typename Visit>
    void for_each_child(std::size_t mipmap, const Visit& visit) const {
        const std::size_t width = width_ >> mipmap;
        for (std::size_t y = 0; y < impostor_.atlas.height >> mipmap; ++y)
            for (std::size_t x = 0; x < width; ++x)
                visit(start_of(mipmap) + y * width + x, start_of(mipmap + 1) + y / 2 * (width / 2) + x / 2);
    }

    void move_alphas(float rate) {
        for (std::size_t mipmap = mipmap_count - 1; mipmap-- > 0;)
            for_each_child(mipmap,
                           [&](std::size_t texel, std::size_t parent) { votes_[texel] += votes_[parent] / 4.0F; });
        for (std::size_t texel = 0; texel < area_; ++texel) {
            alphas_[texel] =
                std::clamp(alphas_[texel] + rate * votes_[texel].x / (votes_[texel].y + 0.02F), 0.0F, 1.0F);
            votes_[texel] *= 0.4F;
        }
        std::ranges::fill(std::span(votes_).subspan(area_), Vec2(0));
        std::ranges::fill(std::span(alphas_).subspan(area_), 0.0F);
        for (std::size_t mipmap = 0; mipmap + 1 < mipmap_count; ++mipmap)
            for_each_child(mipmap,
                           [&](std::size_t texel, std::size_t parent) { alphas_[parent] += alphas_[texel] / 4; });
    }

    /// The sums of the texels that lie on a triangle, with their normals in its tangent space.
    [[nodiscard]] std::vector<Seen> in_tangent_space(const std::vector<Seen>& sums) const {
        const Surface& surface = impostor_.surface;
        std::vector<Seen> turned(area_);
        for (const Triangle& triangle : surface.triangles) {
            const auto turn = [&](std::size_t texel, const Vec3& weights) {
                const auto [u, v, w] = render::tangent_frame(
                    at_corners(surface.positions, triangle), at_corners(surface.uvs, triangle),
                    unit_or(blend(at_corners(surface.normals, triangle), weights), Vec3(0, 0, 1)));
                const Vec3& normal = sums[texel].normal;
                turned[texel] = sums[texel];
                turned[texel].normal = {glm::dot(normal, u), glm::dot(normal, v), glm::dot(normal, w)};
            };
            render::rasterise(in_atlas(triangle), static_cast<int>(width_), static_cast<int>(impostor_.atlas.height),
                              turn);
        }
        return turned;
    }

    [[nodiscard]] Maps to_maps() const {
        const auto bytes = [](const Vec3& value, float alpha) {
            const glm::vec<4, std::uint8_t> rounded(glm::clamp(Vec4(value, alpha), 0.0F, 1.0F) * 255.0F + 0.5F);
            return Texel{rounded.r, rounded.g, rounded.b, rounded.a};
        };
        std::array<float, 256> to_srgb{};
        for (std::size_t i = 0; i < to_srgb.size(); ++i)
            to_srgb[i] = srgb_from_linear(static_cast<float>(i * i) / (255 * 255));
        const auto srgb_bytes = [&](const Vec3& colour, float alpha) {
            const Texel steps = bytes(colour, 1);
            return bytes({to_srgb[steps[0]], to_srgb[steps[1]], to_srgb[steps[2]]}, alpha);
        };
        Maps maps{.colour = {.size = impostor_.atlas},
                  .normals = {.size = impostor_.atlas},
                  .metallic = survey_.metallic,
                  .roughness = survey_.roughness};
        if (survey_.glows) maps.emission = {.size = impostor_.atlas};
        for (std::size_t texel = 0; const Seen& mean : means_of(in_tangent_space(gather()), width_)) {
            maps.colour.texels.push_back(srgb_bytes(mean.colour, alphas_[texel++]));
            maps.normals.texels.push_back(bytes(unit_or(mean.normal, Vec3(0, 0, 1)) * 0.5F + 0.5F, 1));
            if (maps.emission) maps.emission->texels.push_back(srgb_bytes(mean.emission, 1));
        }
        return maps;
    }

    const Impostor& impostor_;
    const render::Survey& survey_;
    std::size_t width_;
    std::size_t area_;
    float density_ = 0;    ///< Texels to a unit of length.
    float sharpness_ = 1;  ///< The mask starts soft, so that every texel feels its neighbours' rays.
    std::vector<Trace> traces_;
    std::vector<float> alphas_;  ///< The mask, followed by its mipmaps.
    std::vector<Vec2> votes_;    ///< For each alpha, the gain in raising it, and the sum of the sizes of those gains.
};

}  // namespace

Maps bake_maps(const Impostor& impostor, const render::Survey& survey) {
    return MapBaker(impostor, survey).bake();
}

Material material_for(const Maps& maps) {
    const auto hundredths = [](float value) { return std::round(value * 100) / 100; };
    Material material{
        .metallic = hundredths(maps.metallic), .roughness = hundredths(maps.roughness), .alpha_mode = AlphaMode::mask};
    material.map(Slot::colour) = Map{.image = 0};
    material.map(Slot::normal) = Map{.image = 1};
    if (maps.emission) {
        material.emissive = Vec3(1);
        material.map(Slot::emissive) = Map{.image = 2};
    }
    return material;
}

render::Paint paint_for(const Maps& maps) {
    render::Paint paint{
        .material = material_for(maps),
        .textures = {std::make_shared<render::Mipmaps>(maps.colour), std::make_shared<render::Mipmaps>(maps.normals)}};
    if (maps.emission) paint.textures.push_back(std::make_shared<render::Mipmaps>(*maps.emission));
    return paint;
}

}  // namespace meshsmith::impostor
