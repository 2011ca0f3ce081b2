#include "mesh/baking/paint.hpp"

namespace meshsmith::baking {
namespace {

class Canvas {
public:
    explicit Canvas(PixelSize size)
        : picture_(filled_picture(size, {255, 255, 255, 255})),
          texels_(materials::texels_of(size)),
          is_painted_(size.area()) {}

    /// Paints the texels whose centres are in a triangle, and says how many there were.
    std::size_t fill(const Channel& channel, const Channel::Patch& patch, const FlatCorners& corners) {
        std::size_t visited = 0;
        for_each_cell(scaled(corners, texels_), texels_, [&](std::int64_t x, std::int64_t y, const Vec3& weights) {
            ++visited;
            if (const std::size_t index = index_of(x, y); claim(index))
                picture_.texels[index] = channel.at(patch, weights);
        });
        return visited;
    }

    /// Paints the free texels that filtering reads along a triangle's edges, and says how many steps that took.
    template <typename MakePatch>
    std::size_t outline(const Channel& channel, const MakePatch& make_patch, const FlatCorners& corners) {
        std::optional<Channel::Patch> patch;
        std::size_t visited = 0;
        const FlatCorners points = scaled(corners, texels_);
        for (int k = 0; k < 3; ++k) {
            const DVec2 from = points[k];
            const DVec2 edge = points[(k + 1) % 3] - from;
            if (largest(glm::abs(from) + glm::abs(edge)) > 1e12) continue;
            const auto steps = static_cast<int>(std::min(largest(glm::abs(edge)), 2 * largest(texels_))) + 1;
            visited += steps;
            for (int step = 0; step < steps; ++step) {
                const DVec2 first = glm::floor(from + edge * (static_cast<double>(step) / steps) - 0.5);
                for (const DVec2& texel : {first, first + DVec2(1, 0), first + DVec2(0, 1), first + 1.0}) {
                    const std::size_t index =
                        index_of(static_cast<std::int64_t>(texel.x), static_cast<std::int64_t>(texel.y));
                    if (!claim(index)) continue;
                    if (!patch) patch = make_patch();
                    const double along = glm::dot(texel + 0.5 - from, edge) / std::max(length_squared(edge), 1e-12);
                    Vec3 weights(0);
                    weights[(k + 1) % 3] = static_cast<float>(std::clamp(along, 0.0, 1.0));
                    weights[k] = 1 - weights[(k + 1) % 3];
                    picture_.texels[index] = channel.at(*patch, weights);
                }
            }
        }
        return visited;
    }

    /// Spreads the painted texels over the rest, since a viewer's smaller copies of a texture blend them in.
    Picture flooded() && {
        std::vector<Index> queue;
        queue.reserve(is_painted_.size());
        for (Index index = 0; index < is_painted_.size(); ++index)
            if (is_painted_[index] != 0) queue.push_back(index);
        for (std::size_t next = 0; next < queue.size() && queue.size() < is_painted_.size(); ++next) {
            const std::int64_t x = queue[next] % picture_.size.width;
            const std::int64_t y = queue[next] / picture_.size.width;
            for (const std::size_t beside :
                 {index_of(x - 1, y), index_of(x + 1, y), index_of(x, y - 1), index_of(x, y + 1)}) {
                if (!claim(beside)) continue;
                picture_.texels[beside] = picture_.texels[queue[next]];
                queue.push_back(static_cast<Index>(beside));
            }
        }
        return std::move(picture_);
    }

private:
    [[nodiscard]] std::size_t index_of(std::int64_t x, std::int64_t y) const {
        const auto within = [](std::int64_t at, std::int64_t count) -> std::size_t {
            return at >= 0 && at < count ? at : materials::wrapped(at, count, Wrap::repeat);
        };
        return within(y, picture_.size.height) * picture_.size.width + within(x, picture_.size.width);
    }

    bool claim(std::size_t index) { return std::exchange(is_painted_[index], 1) == 0; }

    Picture picture_;
    DVec2 texels_;
    std::vector<std::uint8_t> is_painted_;
};

}  // namespace

Picture paint(Channel& channel, const Layout& layout, PixelSize size) {
    const auto texels = static_cast<double>(size.area());
    // Only triangles that overlap many times over can take this long, and the later ones would not show.
    const std::size_t affordable = 16 * size.area() + 64 * layout.triangles();
    Canvas canvas(size);
    for (std::size_t triangle = 0, work = 0; triangle < layout.triangles() && work < affordable; ++triangle) {
        const FlatCorners corners = layout.corners(triangle);
        work += canvas.fill(channel, channel.patch(triangle, corners, texels), corners);
    }
    for (std::size_t triangle = 0, work = 0; triangle < layout.triangles() && work < affordable; ++triangle) {
        const FlatCorners corners = layout.corners(triangle);
        work += canvas.outline(channel, [&] { return channel.patch(triangle, corners, texels); }, corners);
    }
    return std::move(canvas).flooded();
}

Probes::Probes(const Surface& surface) {
    constexpr double count = 16384;
    const auto area_at = [&](const Triangle& triangle) {
        return glm::length(DVec3(area_vector(at_corners(surface.positions, triangle))));
    };
    double total = 1e-30;
    for (const Triangle& triangle : surface.triangles) total += area_at(triangle);
    double due = 0.5;
    for (std::size_t triangle = 0; triangle < surface.triangles.size(); ++triangle) {
        due += area_at(surface.triangles[triangle]) / total * count;
        while (probes_.size() < static_cast<std::size_t>(due)) {
            Vec2 at = materials::scattered(probes_.size());
            if (at.x + at.y > 1) at = 1.0F - at;
            probes_.push_back({.triangle = triangle, .weights = Vec3(1 - at.x - at.y, at)});
        }
    }
}

template <typename Drawn>
float Probes::mean_error(Channel& channel, const Layout& layout, const Drawn& drawn) const {
    double squares = 0;
    double fourth_powers = 0;
    for (const auto& [triangle, weights] : probes_) {
        const FlatCorners corners = layout.corners(triangle);
        Channel::Patch patch = channel.patch(triangle, corners, std::numeric_limits<float>::max());
        patch.level = 0;
        const Texel wanted = channel.at(patch, weights);
        const Texel found = drawn(corners, patch, weights);
        int most = 0;
        for (int k = 0; k < 4; ++k) most = std::max(most, std::abs(found[k] - wanted[k]));
        squares += most * most;
        fourth_powers += std::pow(most, 4);
    }
    const auto count = static_cast<double>(std::max<std::size_t>(probes_.size(), 1));
    return static_cast<float>(std::max(std::sqrt(squares / count), std::sqrt(std::sqrt(fourth_powers / count)) / 3));
}

float Probes::error_of(const Picture& picture, Channel& channel, const Layout& layout) const {
    return mean_error(channel, layout, [&](const FlatCorners& corners, const Channel::Patch&, const Vec3& weights) {
        const auto& [a, b, c] = corners;
        const DVec2 uv = a + (b - a) * double{weights.y} + (c - a) * double{weights.z};
        return encoded(fetch(picture, uv, {.transfer = &channel.transfer()}), channel.transfer());
    });
}

float Probes::error_of(const std::function<Texel(const Channel::Patch&, const Vec3&)>& instead, Channel& channel,
                       const Layout& layout) const {
    return mean_error(channel, layout, [&](const FlatCorners&, const Channel::Patch& patch, const Vec3& weights) {
        return instead(patch, weights);
    });
}

}  // namespace meshsmith::baking
