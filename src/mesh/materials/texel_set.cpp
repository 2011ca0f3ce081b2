#include "mesh/materials/texel_set.hpp"

#include <bit>

#include "mesh/materials/resample.hpp"

namespace meshsmith::materials {
namespace {

constexpr std::size_t word_bits = 64;

/// The first and last texel whose centres lie between two coordinates, or else the one texel between them.
std::pair<std::int64_t, std::int64_t> texels_between(double low, double high) {
    const auto first = static_cast<std::int64_t>(std::ceil(low - 0.5));
    const auto last = static_cast<std::int64_t>(std::floor(high - 0.5));
    const auto middle = static_cast<std::int64_t>(std::floor((low + high) / 2));
    return first <= last ? std::pair(first, last) : std::pair(middle, middle);
}

/// Calls `visit` with each triangle's corners, measured in texels. A surface without UVs is drawn at (0, 0).
template <typename Visit>
void for_each_texel_triangle(const SurfaceRefs& surfaces, const Map& map, PixelSize size, const Visit& visit) {
    constexpr double farthest = 1e12;
    const DVec2 texels(size.width, size.height);
    const UvTransform linear{.scale = map.transform.scale, .rotation = map.transform.rotation};
    const DVec2 origin = DVec2(map.transform.offset) * texels;
    const DVec2 along_u = DVec2(linear.apply({1, 0})) * texels;
    const DVec2 along_v = DVec2(linear.apply({0, 1})) * texels;
    const auto placed = [&](const Vec2& uv) {
        return glm::clamp(origin + along_u * double{uv.x} + along_v * double{uv.y}, -farthest, farthest);
    };
    for (const Surface* surface : surfaces) {
        if (surface->uvs.empty()) {
            visit(std::array{origin, origin, origin});
            continue;
        }
        std::vector<DVec2> points(surface->uvs.size());
        std::ranges::transform(surface->uvs, points.begin(), placed);
        for (const Triangle& triangle : surface->triangles) visit(at_corners(points, triangle));
    }
}

}  // namespace

TexelSet::TexelSet(PixelSize size)
    : size_(size), row_words_((size.width + word_bits - 1) / word_bits), words_(row_words_ * size.height) {}

TexelSet TexelSet::with_alpha(const Picture& picture, int least, int most) {
    TexelSet set(picture.size);
    const Texel* texel = picture.texels.data();
    for (std::size_t y = 0; y < picture.size.height; ++y) {
        std::uint64_t* row = &set.words_[y * set.row_words_];
        for (std::size_t x = 0; x < picture.size.width; ++x, ++texel)
            if (const int alpha = (*texel)[3]; alpha >= least && alpha <= most)
                row[x / word_bits] |= std::uint64_t{1} << x % word_bits;
    }
    return set;
}

TexelSet TexelSet::under(const SurfaceRefs& surfaces, const Map& map, PixelSize size) {
    double rows = 0;
    for_each_texel_triangle(surfaces, map, size, [&](const std::array<DVec2, 3>& corners) {
        rows += std::min(bounds_of(corners).extent().y, 2.0 * size.height);
    });
    // Triangles that cross this many rows lie on top of each other, so each may skip rows that the others fill.
    const double affordable = 64.0 * size.height + 4.0 * static_cast<double>(triangle_count(surfaces));
    const auto stride = static_cast<std::int64_t>(rows / affordable) + 1;
    TexelSet set(size);
    std::int64_t phase = 0;
    for_each_texel_triangle(surfaces, map, size, [&](const std::array<DVec2, 3>& corners) {
        // An odd multiple keeps the two triangles of each quad from always taking the same rows.
        set.add_triangle(corners, map.wrap, stride, phase++ * 40503 / 64);
    });
    return set;
}

void TexelSet::add_triangle(std::array<DVec2, 3> corners, const std::array<Wrap, 2>& wrap, std::int64_t stride,
                            std::int64_t phase) {
    std::ranges::sort(corners, {}, [](const DVec2& corner) { return std::pair(corner.y, corner.x); });
    const auto& [top, middle, bottom] = corners;
    const auto [first_row, last_row] = texels_between(top.y, bottom.y);
    if (first_row == last_row) {
        const auto [first, last] =
            texels_between(std::min({top.x, middle.x, bottom.x}), std::max({top.x, middle.x, bottom.x}));
        add_wrapped_run(first_row, first, last, wrap);
        return;
    }
    const std::int64_t rows = last_row - first_row + 1;
    const std::int64_t step = stride * (rows / (2 * std::int64_t{size_.height} + 2) + 1);
    for (std::int64_t row = first_row + phase % std::min(step, rows); row <= last_row; row += step) {
        const double y = static_cast<double>(row) + 0.5;
        const auto crossing = [y](const DVec2& from, const DVec2& to) {
            return to.y > from.y ? from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y) : from.x;
        };
        const double one = crossing(top, bottom);
        const double other = y < middle.y ? crossing(top, middle) : crossing(middle, bottom);
        const auto [first, last] = texels_between(std::min(one, other), std::max(one, other));
        add_wrapped_run(row, first, last, wrap);
    }
}

void TexelSet::add_wrapped_run(std::int64_t row, std::int64_t first, std::int64_t last,
                               const std::array<Wrap, 2>& wrap) {
    const std::int64_t width = size_.width;
    const std::size_t y = wrapped(row, size_.height, wrap[1]);
    if (wrap[0] != Wrap::clamp) last = std::min(last, first + 2 * width);
    while (first <= last) {
        const std::int64_t end =
            wrap[0] == Wrap::clamp ? last : std::min(last, first + width - 1 - wrapped(first, width, Wrap::repeat));
        const std::size_t one = wrapped(first, width, wrap[0]);
        const std::size_t other = wrapped(end, width, wrap[0]);
        add_run(y, std::min(one, other), std::max(one, other));
        first = end + 1;
    }
}

void TexelSet::add_run(std::size_t row, std::size_t first, std::size_t last) {
    for (std::size_t word = first / word_bits; word <= last / word_bits; ++word) {
        std::uint64_t bits = ~std::uint64_t{0};
        if (word == first / word_bits) bits <<= first % word_bits;
        if (word == last / word_bits) bits &= ~std::uint64_t{0} >> (word_bits - 1 - last % word_bits);
        words_[row * row_words_ + word] |= bits;
    }
}

TexelSet TexelSet::dilated(std::uint32_t radius) const {
    TexelSet grown = *this;
    std::vector<std::uint64_t> wide(words_.size());
    std::vector<std::uint64_t>& words = grown.words_;
    for (std::uint32_t step = 0; step < radius; ++step) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            wide[i] = words[i] | words[i] << 1 | words[i] >> 1;
            if (i % row_words_ > 0) wide[i] |= words[i - 1] >> (word_bits - 1);
            if ((i + 1) % row_words_ > 0) wide[i] |= words[i + 1] << (word_bits - 1);
        }
        for (std::size_t i = 0; i < words.size(); ++i)
            words[i] = wide[i] | (i >= row_words_ ? wide[i - row_words_] : 0) |
                       (i + row_words_ < words.size() ? wide[i + row_words_] : 0);
    }
    return grown;
}

void TexelSet::remove_common(const TexelSet& one, const TexelSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~(one.words_[i] & other.words_[i]);
}

std::size_t TexelSet::count_common(const TexelSet& other) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) count += std::popcount(words_[i] & other.words_[i]);
    return count;
}

}  // namespace meshsmith::materials
