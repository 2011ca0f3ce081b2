#include "mesh/materials/shown.hpp"

#include "mesh/model/material.hpp"
#include "support/drawn.hpp"

namespace meshsmith::testing {
namespace {

/// One map of one face, as a viewer samples it.
class FaceMap {
public:
    FaceMap(const ViewerMaterial& material, std::string_view map)
        : picture_(material[map].exists() ? material.texture(map) : filled_picture({1, 1}, {255, 255, 255, 255})) {
        if (map == "baseColorTexture") factor_ = material.factor("baseColorFactor");
        const JsonView transform = material[map]["extensions"]["KHR_texture_transform"];
        transform_ = {.offset = transform["offset"].vector<Vec2>().value_or(Vec2(0)),
                      .scale = transform["scale"].vector<Vec2>().value_or(Vec2(1)),
                      .rotation = static_cast<float>(transform["rotation"].number().value_or(0))};
    }

    [[nodiscard]] Vec4 at(const Vec2& uv) const {
        const Vec2 size(picture_.size.width, picture_.size.height);
        const Vec2 point = transform_.apply(uv) * size - 0.5F;
        const auto texel = [&](float x, float y) {
            return texel_at(picture_, (glm::floor(point) + Vec2(x, y)) / size);
        };
        const Vec2 along = glm::fract(point);
        Vec4 value = glm::mix(glm::mix(texel(0.5, 0.5), texel(1.5, 0.5), along.x),
                              glm::mix(texel(0.5, 1.5), texel(1.5, 1.5), along.x), along.y);
        if (!factor_) return value;
        value /= 255;
        for (int k = 0; k < 3; ++k) value[k] = linear_from_srgb(value[k]);
        return srgb_levels(value * *factor_);
    }

private:
    Picture picture_;
    UvTransform transform_;
    std::optional<Vec4> factor_;
};

}  // namespace

std::size_t add_whole(GlbBuilder& builder, const Surface& surface, std::string_view name, Json material) {
    Json primitive = builder.primitive(surface, std::move(material));
    const auto add = [&](std::string_view attribute, ByteView bytes, std::string_view type) {
        if (bytes.empty()) return;
        primitive["attributes"][attribute] = builder.add_accessor(
            bytes, Json::object({{"componentType", 5126}, {"type", type}, {"count", surface.positions.size()}}));
    };
    add("COLOR_0", bytes_of(surface.colours), "VEC4");
    add("TEXCOORD_1", bytes_of(surface.second_uvs), "VEC2");
    return builder.add_node(Json::object({{"name", name}, {"mesh", builder.add_mesh({primitive})}}));
}

Vec4 srgb_levels(const Vec4& linear) {
    return Vec4(srgb_from_linear(linear.r), srgb_from_linear(linear.g), srgb_from_linear(linear.b), linear.a) * 255.0F;
}

float wrong_share(const Conversion& conversion, std::string_view map,
                  const std::function<std::optional<Vec4>(Vec3)>& expected, float slack, std::size_t level) {
    const Surfaces faces = drawn_faces(conversion, level);
    const std::size_t points = 4000 / triangle_count(refs_to(faces)) + 1;
    float wrong = 0;
    float compared = 0;
    float turn = 0;
    for (std::size_t index = 0; index < faces.size(); ++index) {
        const Surface& face = faces[index];
        const FaceMap shown(ViewerMaterial(conversion, index), map);
        for (const Triangle& triangle : face.triangles) {
            const Corners corners = at_corners(face.positions, triangle);
            for (std::size_t point = 0; point < points; ++point) {
                Vec2 at = glm::fract(Vec2(0.7548777, 0.5698403) * ++turn);
                if (at.x + at.y > 1) at = 1.0F - at;
                const Vec3 weights(1 - at.x - at.y, at);
                const Vec3 position = blend(corners, weights);
                const std::optional<Vec4> wanted = expected({position.y, position.z, position.x});
                if (!wanted) continue;
                const Vec4 found =
                    shown.at(face.uvs.empty() ? Vec2(0) : blend(at_corners(face.uvs, triangle), weights));
                const float area = glm::length(area_vector(corners));
                compared += area;
                if (largest(glm::abs(found - *wanted) * glm::step(0.0F, *wanted)) > slack) wrong += area;
            }
        }
    }
    return compared > 0 ? wrong / compared : 1;
}

std::ptrdiff_t texture_count(const Conversion& conversion) {
    return std::ranges::count(conversion.renditions, "j2c-texture", &Rendition::kind);
}

}  // namespace meshsmith::testing
