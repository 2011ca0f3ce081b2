#include "mesh/render/frame.hpp"

namespace meshsmith::render {
namespace {

std::array<Vec2, 3> uvs_of(const Surface& surface, const Triangle& vertices) {
    return surface.uvs.empty() ? std::array<Vec2, 3>{} : at_corners(surface.uvs, vertices);
}

float doubled_uv_area(const std::array<Vec2, 3>& uvs) {
    return doubled_area({Vec3(uvs[0], 0), Vec3(uvs[1], 0), Vec3(uvs[2], 0)});
}

/// The alpha that a blended surface needs to cover a sample. It goes by depth and not by triangle, so that two levels
/// of one pane get the same pattern, and panes behind each other do not.
float screen_door(std::size_t sample, float depth) {
    const auto layer = static_cast<std::uint32_t>(static_cast<int>(std::floor(depth / 16)));
    const std::uint32_t turns = static_cast<std::uint32_t>(sample) * 2654435769U + layer * 3242174889U;
    return (static_cast<float>(turns >> 16) + 0.5F) / 65536;
}

}  // namespace

std::array<Vec3, 3> tangent_frame(const Corners& corners, const std::array<Vec2, 3>& uvs, const Vec3& normal) {
    const Vec3 first = corners[1] - corners[0];
    const Vec3 second = corners[2] - corners[0];
    const Vec2 first_uv = uvs[1] - uvs[0];
    const Vec2 second_uv = uvs[2] - uvs[0];
    const float sign = doubled_uv_area(uvs) < 0 ? -1 : 1;
    const Vec3 along_u = (first * second_uv.y - second * first_uv.y) * sign;
    const Vec3 along_v = (second * first_uv.x - first * second_uv.x) * sign;
    const Vec3 tangent = unit_or(along_u - normal * glm::dot(along_u, normal), Vec3(0));
    const Vec3 across = glm::cross(normal, tangent);
    // Green points up the picture, and glTF's V points down it.
    return {tangent, glm::dot(across, along_v) > 0 ? -across : across, normal};
}

Frame::Frame(const Scene& scene, const View& view, float samples_a_pixel)
    : paints_(scene.paints), view_(view), depths_(view.area(), background), fragments_(view.area()) {
    // A heap of large triangles, all over each other, is cut short, so that no model can make drawing slow.
    const std::size_t most_work = 128 * view.area() + 128 * triangle_count(scene.surfaces);
    const float to_pixels = 1 / (samples_a_pixel * samples_a_pixel);
    std::size_t work = 0;
    std::vector<Vec3> projected;
    for (const Surface* surface : scene.surfaces) {
        projected.resize(surface->positions.size());
        std::ranges::transform(surface->positions, projected.begin(), [&](const Vec3& p) { return view.project(p); });
        const bool double_sided = paints_[surface->material].material.double_sided;
        for (const Triangle& vertices : surface->triangles) {
            const Corners corners = at_corners(projected, vertices);
            const float area = doubled_area(corners);
            if (area <= 0 && !double_sided) continue;
            work += draw({.surface = surface, .vertices = vertices, .pixels = area * to_pixels}, corners);
            if (work > most_work) return;
        }
    }
}

Frame::Lookup Frame::lookup(const Drawn& triangle, Slot slot) const {
    const Paint& paint = paints_[triangle.surface->material];
    const std::optional<Map>& map = paint.material.map(slot);
    if (!map) return {};
    std::array uvs = uvs_of(*triangle.surface, triangle.vertices);
    if (map->transform != UvTransform{})
        for (Vec2& uv : uvs) uv = map->transform.apply(uv);
    return {.picture = &paint.textures[map->image]->level_for(std::abs(doubled_uv_area(uvs) / triangle.pixels)),
            .uvs = uvs};
}

std::size_t Frame::draw(const Drawn& triangle, const Corners& projected) {
    const Material& material = paints_[triangle.surface->material].material;
    const Vec3 corner_depths(projected[0].z, projected[1].z, projected[2].z);
    const auto number = static_cast<Index>(drawn_.size());
    bool shows = false;
    const auto draw_where = [&](const auto& is_solid) {
        return rasterise(projected, view_.width, view_.height, [&](std::size_t sample, const Vec3& weights) {
            const float depth = glm::dot(weights, corner_depths);
            if (depth <= depths_[sample] || !is_solid(sample, weights, depth)) return;
            depths_[sample] = depth;
            fragments_[sample] = {.triangle = number, .weights = {weights.y, weights.z}};
            shows = true;
        });
    };
    std::size_t work = 0;
    if (material.alpha_mode == AlphaMode::opaque) {
        work = draw_where([](std::size_t, const Vec3&, float) { return true; });
    } else {
        const Lookup map = lookup(triangle, Slot::colour);
        work = draw_where([&](std::size_t sample, const Vec3& weights, float depth) {
            const float alpha = material.colour.a * (map.picture ? map.at(weights).a : 1);
            return alpha >=
                   (material.alpha_mode == AlphaMode::mask ? material.alpha_cutoff : screen_door(sample, depth));
        });
    }
    if (shows) drawn_.push_back(triangle);
    return work;
}

Shading Frame::shading_at(std::size_t sample) const {
    const Drawn& triangle = drawn_[fragments_[sample].triangle];
    const Surface& surface = *triangle.surface;
    const Material& material = paints_[surface.material].material;
    const Vec3 weights = fragments_[sample].all_weights();
    Shading shading{.colour = material.colour,
                    .normal = unit_or(blend(at_corners(surface.normals, triangle.vertices), weights), view_.toward),
                    .emission = material.emissive};
    if (material.map(Slot::colour)) shading.colour *= decoded_srgb(lookup(triangle, Slot::colour).at(weights));
    if (material.map(Slot::emissive)) shading.emission *= decoded_srgb(lookup(triangle, Slot::emissive).at(weights));
    if (material.map(Slot::normal)) {
        const std::array axes = tangent_frame(at_corners(surface.positions, triangle.vertices),
                                              uvs_of(surface, triangle.vertices), shading.normal);
        const Vec3 bent = Vec3(lookup(triangle, Slot::normal).at(weights)) * 2.0F - 1.0F;
        shading.normal = unit_or(blend(axes, bent), shading.normal);
    }
    if (triangle.pixels < 0) shading.normal = -shading.normal;
    return shading;
}

Vec2 Frame::finish_at(std::size_t sample) const {
    const Drawn& triangle = drawn_[fragments_[sample].triangle];
    const Material& material = paints_[triangle.surface->material].material;
    const Lookup map = lookup(triangle, Slot::metal_rough);
    const Vec4 texel = map.picture ? map.at(fragments_[sample].all_weights()) : Vec4(1);
    return {material.metallic * texel.b, material.roughness * texel.g};
}

}  // namespace meshsmith::render
