#include "mesh/materials/resample.hpp"

#include <bit>

#include "base/parallel.hpp"

namespace meshsmith::materials {
namespace {

struct Tap {
    std::uint32_t source;
    float weight;
};

/// For each row or column of the result, those of the source that make it.
using Taps = std::vector<std::vector<Tap>>;

/// Catmull and Rom's cubic: sharp, with little ringing.
double cubic(double distance) {
    const double x = std::abs(distance);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

Taps taps_for(std::uint32_t from, std::uint32_t to, const Resampling& how, int axis) {
    const Wrap wrap = how.wrap[axis];
    const double start = static_cast<double>(from) * how.window.low[axis];
    const double step = static_cast<double>(from) * how.window.span[axis] / to;
    const double width = std::max(step, 1.0);
    Taps taps(to);
    for (std::uint32_t i = 0; i < to; ++i) {
        const double centre = start + (i + 0.5) * step - 0.5;
        const auto before = static_cast<std::int64_t>(std::floor(centre));
        const auto add = [&](std::int64_t index, double weight) {
            if (weight == 0) return;
            const std::uint32_t source = wrapped(index, from, wrap);
            // Beyond a clamped edge, every tap is of the same texel.
            if (taps[i].empty() || taps[i].back().source != source) taps[i].push_back({.source = source, .weight = 0});
            taps[i].back().weight += static_cast<float>(weight);
        };
        if (how.blocky && step <= 1) {
            add(std::llround(centre), 1);
        } else if (step <= 0.5) {
            // A tiny picture is often a palette. This blends as a client would, but stays level round
            // each old texel's centre, so that sampling there still gives that colour exactly.
            const double along = std::clamp((centre - static_cast<double>(before) - step / 2) / (1 - step), 0.0, 1.0);
            add(before, 1 - along);
            add(before + 1, along);
        } else {
            const auto reach = static_cast<std::int64_t>(std::ceil(2 * width));
            for (std::int64_t index = before - reach + 1; index <= before + reach; ++index)
                add(index, cubic((static_cast<double>(index) - centre) / width));
        }
        float total = 0;
        for (const Tap& tap : taps[i]) total += tap.weight;
        for (Tap& tap : taps[i]) tap.weight /= total;
    }
    return taps;
}

void resample_row(const Picture& source, const std::vector<Tap>& rows, const Taps& columns, const Resampling& how,
                  std::span<Texel> result) {
    const Transfer& transfer = *how.transfer;
    std::vector<Vec4> blended(source.size.width, Vec4(0));
    for (const Tap& row : rows) {
        const Texel* texels = &source.texels[std::size_t{row.source} * source.size.width];
        for (std::size_t x = 0; x < blended.size(); ++x) {
            const float alpha = static_cast<float>(texels[x][3]) * (1.0F / 255);
            blended[x] += Vec4(transfer.decode(texels[x]) * (how.alpha_is_coverage ? alpha : 1), alpha) * row.weight;
        }
    }
    for (std::size_t x = 0; x < result.size(); ++x) {
        Vec4 sum(0);
        for (const Tap& column : columns[x]) sum += blended[column.source] * column.weight;
        result[x] = transfer.encode(Vec3(sum) / (how.alpha_is_coverage ? std::max(sum.w, 1e-3F) : 1),
                                    Transfer::linear().encode(sum.w));
    }
}

/// Gives texels that cannot be seen the colour of the nearest that can. A viewer filters colour
/// without regard to alpha, so anything else there would show as a fringe.
/// Gortler, Grzeszczuk, Szeliski and Cohen's pull-push, from "The Lumigraph" (1996).
void fill_unseen(Picture& picture) {
    const auto [width, height] = picture.size;
    if (picture.size.area() == 1 ||
        std::ranges::none_of(picture.texels, [](const Texel& texel) { return texel[3] == 0; }))
        return;
    const PixelSize half{.width = (width + 1) / 2, .height = (height + 1) / 2};
    const auto parent_of = [&](std::size_t i) { return i / width / 2 * half.width + i % width / 2; };

    std::vector<glm::uvec4> sums(half.area(), glm::uvec4(0));
    for (std::size_t i = 0; i < picture.texels.size(); ++i) {
        const auto [red, green, blue, alpha] = picture.texels[i];
        sums[parent_of(i)] += glm::uvec4(red, green, blue, 1) * unsigned{alpha};
    }
    Picture coarse = filled_picture(half, {});
    for (std::size_t i = 0; i < sums.size(); ++i) {
        for (int k = 0; k < 3 && sums[i].w > 0; ++k)
            coarse.texels[i][k] = static_cast<std::uint8_t>((sums[i][k] + sums[i].w / 2) / sums[i].w);
        coarse.texels[i][3] = static_cast<std::uint8_t>((sums[i].w + 3) / 4);
    }
    fill_unseen(coarse);
    for (std::size_t i = 0; i < picture.texels.size(); ++i)
        if (picture.texels[i][3] == 0) std::copy_n(coarse.texels[parent_of(i)].begin(), 3, picture.texels[i].begin());
}

}  // namespace

std::uint32_t nearest_power_of_two(std::uint32_t side) {
    const std::uint32_t below = std::bit_floor(side);
    return side * 5 > below * 7 ? 2 * below : below;
}

std::uint32_t wrapped(std::int64_t index, std::int64_t count, Wrap wrap) {
    if (wrap == Wrap::clamp) return static_cast<std::uint32_t>(std::clamp<std::int64_t>(index, 0, count - 1));
    const std::int64_t period = wrap == Wrap::mirror ? 2 * count : count;
    const std::int64_t within = (index % period + period) % period;
    return static_cast<std::uint32_t>(within < count ? within : period - 1 - within);
}

Transfer::Transfer(bool is_srgb) {
    for (std::size_t i = 0; i < to_linear_.size(); ++i) {
        const float value = static_cast<float>(i) / 255;
        to_linear_[i] = is_srgb ? linear_from_srgb(value) : value;
    }
    for (std::size_t i = 0; i <= steps; ++i) {
        const float value = std::min((static_cast<float>(i) + 0.5F) / steps, 1.0F);  // The middle of the step.
        from_linear_[i] = static_cast<std::uint8_t>(std::lround(255 * (is_srgb ? srgb_from_linear(value) : value)));
    }
}

const Transfer& Transfer::srgb() {
    static const Transfer transfer(true);
    return transfer;
}

const Transfer& Transfer::linear() {
    static const Transfer transfer(false);
    return transfer;
}

Picture resampled(Picture source, PixelSize size, const Resampling& how) {
    if (source.size == size && how.window == Window{}) {
        if (how.alpha_is_coverage) fill_unseen(source);
        return source;
    }
    const Taps columns = taps_for(source.size.width, size.width, how, 0);
    const Taps rows = taps_for(source.size.height, size.height, how, 1);
    Picture result = filled_picture(size, {});
    parallel_for(size.height, [&](std::size_t y) {
        resample_row(source, rows[y], columns, how, std::span(result.texels).subspan(y * size.width, size.width));
    });
    if (how.alpha_is_coverage) fill_unseen(result);
    return result;
}

}  // namespace meshsmith::materials
