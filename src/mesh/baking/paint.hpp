#pragma once

#include <functional>

#include "mesh/baking/batch.hpp"
#include "mesh/baking/channel.hpp"

namespace meshsmith::baking {

/// Where a surface's triangles lie on a texture, which repeats.
struct Layout {
    std::span<const Vec2> uvs;  ///< One for each corner.
    Placer placer;

    [[nodiscard]] std::size_t triangles() const { return uvs.size() / 3; }
    [[nodiscard]] FlatCorners corners(std::size_t triangle) const {
        return placer({uvs[3 * triangle], uvs[3 * triangle + 1], uvs[3 * triangle + 2]});
    }
};

/// Draws a channel as a texture. Where triangles overlap, the first shows. Unused texels take the nearest used one's
/// colour. Its time does not grow with the number of repeats.
[[nodiscard]] Picture paint(Channel& channel, const Layout& layout, PixelSize size);

/// Compressing a texture changes it by about this much, in 8-bit levels.
inline constexpr float unseen_error = 2.5F;

/// Points that are spread evenly over a surface, at which a baked texture is compared with its source.
class Probes {
public:
    explicit Probes(const Surface& surface);

    /// The root mean square difference, in 8-bit levels, between a channel and a texture that was painted from it.
    /// It counts overlaps, blur and bleeding alike. It is raised if a small feature, such as an eye, is very wrong.
    [[nodiscard]] float error_of(const Picture& picture, Channel& channel, const Layout& layout) const;

    /// The same measure, between a channel and what `instead` gives for a point of it.
    [[nodiscard]] float error_of(const std::function<Texel(const Channel::Patch&, const Vec3&)>& instead,
                                 Channel& channel, const Layout& layout) const;

private:
    struct Probe {
        std::size_t triangle;
        Vec3 weights;
    };

    template <typename Drawn>
    float mean_error(Channel& channel, const Layout& layout, const Drawn& drawn) const;

    std::vector<Probe> probes_;
};

}  // namespace meshsmith::baking
