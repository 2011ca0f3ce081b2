#include "mesh/baking/projection.hpp"

#include "mesh/baking/atlas.hpp"
#include "mesh/baking/paint.hpp"

namespace meshsmith::baking {
namespace {

/// One chart for each surface of the batch.
std::vector<Chart> whole_pieces(const Batch& batch, int direction) {
    std::vector<Chart> charts;
    Index piece = no_index;
    for (Index triangle = 0; triangle < batch.surface.triangles.size(); ++triangle) {
        const Index own = batch.pieces[batch.surface.triangles[triangle][0]];
        if (std::exchange(piece, own) != own) charts.push_back({.direction = direction});
        charts.back().triangles.push_back(triangle);
    }
    return charts;
}

}  // namespace

std::optional<BakedLook> as_projection(const Batch& batch, const Material& material, std::uint32_t longest_side) {
    // With fewer triangles, the lower levels have little to gain.
    constexpr std::size_t fewest_triangles = 256;
    if (batch.surface.triangles.size() < fewest_triangles) return std::nullopt;
    Channel channel(batch.surface, material, Slot::colour, std::nullopt, longest_side);
    const Probes probes(batch.surface);
    std::vector<double> texels(batch.surface.triangles.size());
    for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = channel.texels_for(i);
    const auto attempt = [&](std::span<const Chart> charts, std::uint32_t side) {
        return packed_atlas(batch.surface, charts, texels, side).transform([&](Atlas atlas) {
            const Layout layout{.uvs = atlas.uvs, .placer = Placer({})};
            const auto picture = std::make_shared<Picture>(paint(channel, layout, atlas.size));
            const float error = probes.error_of(*picture, channel, layout);
            return BakedLook{
                .uvs = std::move(atlas.uvs), .maps = {{Slot::colour, {.picture = picture}}}, .error = error};
        });
    };
    for (const int axis : {2, 0, 1}) {
        const std::vector<Chart> charts = whole_pieces(batch, 2 * axis);
        // A small trial rules out most axes quickly.
        std::optional<BakedLook> look = attempt(charts, std::min(longest_side, 256U));
        if (look && look->error > unseen_error && look->error < 4 * unseen_error) look = attempt(charts, longest_side);
        if (look && look->error <= unseen_error) return look;
    }
    return std::nullopt;
}

}  // namespace meshsmith::baking
