#include "mesh/materials/wrapping.hpp"

#include <bit>

namespace meshsmith::materials {
namespace {

/// Padding any wider would leave nothing of the image.
constexpr float farthest_padding = 64;

/// Pads one axis by whole texels, to a power of two if that is near, so that the image need not be resampled.
void pad(Window& window, int axis, const BoxOf<Vec2>& reach, float texels, bool blocky) {
    // The margin keeps the two ends apart in a viewer's smaller copies of the texture.
    const float low = std::clamp(reach.low[axis], -farthest_padding, 0.0F);
    const float high = std::clamp(reach.high[axis], 1.0F, farthest_padding);
    const float margin = (high - low) / 64;
    const float first = std::floor((low - margin) * texels);
    const auto needed = static_cast<std::uint32_t>(std::ceil((high + margin) * texels) - first);
    const std::uint32_t count =
        blocky || needed <= 256 ? std::bit_ceil(needed) : std::max(needed, nearest_power_of_two(needed));
    const std::uint32_t spare_on_each_side = (count - needed) / 2;
    window.low[axis] = (first - static_cast<float>(spare_on_each_side)) / texels;
    window.span[axis] = static_cast<float>(count) / texels;
}

}  // namespace

Window window_for(const Map& map, const std::array<Wrap, 2>& wrap, const BoxOf<Vec2>& reach, const Vec2& texels) {
    Window window;
    for (int axis = 0; axis < 2; ++axis) {
        if (wrap[axis] == Wrap::mirror) window.span[axis] = 2;
        if (wrap[axis] == Wrap::clamp) pad(window, axis, reach, texels[axis], map.blocky);
    }
    if (map.transform.rotation == 0) return window;

    // A transform scales before it turns, so a turned map can only be scaled alike both ways.
    const float period = std::ranges::contains(wrap, Wrap::mirror) ? 2 : 1;
    const float span = largest(window.span);
    window.span = Vec2(wrap == std::array{Wrap::clamp, Wrap::clamp} ? span : std::ceil(span / period) * period);
    return window;
}

UvTransform onto_window(const UvTransform& transform, const Window& window) {
    return {.offset = (transform.offset - window.low) / window.span,
            .scale = transform.scale / window.span,
            .rotation = transform.rotation};
}

void keep_off_edges(Map& map, const std::array<Wrap, 2>& wrap, const Vec2& texels) {
    const Vec2 half = 0.5F / texels;
    for (int axis = 0; axis < 2; ++axis) {
        const bool is_bounded = map.wrap[axis] != wrap[axis];
        if (!is_bounded && !map.blocky) continue;
        const float kept = is_bounded && map.transform.rotation == 0 ? 1 - 2 * half[axis] : 1;
        map.transform.scale[axis] *= kept;
        map.transform.offset[axis] = map.transform.offset[axis] * kept + half[axis];
    }
}

}  // namespace meshsmith::materials
