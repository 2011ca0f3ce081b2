#include "support/pictures.hpp"

#include <stdexcept>

#include "base/text.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "support/drawn.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing {
namespace {

/// As a viewer reads a pair: only if both are spelled as reals.
Vec2 reals_or(JsonView pair, Vec2 fallback) {
    const std::vector<JsonView> items = pair.items();
    if (items.size() != 2 || items[0].is_integer() || items[1].is_integer()) return fallback;
    return {items[0].number().value(), items[1].number().value()};
}

}  // namespace

Picture painted(PixelSize size, const std::function<Vec4(Vec2)>& colour_at) {
    Picture picture{.size = size};
    for (std::uint32_t y = 0; y < size.height; ++y) {
        for (std::uint32_t x = 0; x < size.width; ++x) {
            const Vec4 colour =
                glm::clamp(colour_at((Vec2(x, y) + 0.5F) / Vec2(size.width, size.height)), 0.0F, 255.0F) + 0.5F;
            picture.texels.push_back(std::bit_cast<Texel>(glm::vec<4, std::uint8_t>(colour)));
        }
    }
    return picture;
}

Picture chart(PixelSize size) {
    return painted(size, [](Vec2 at) {
        const Vec2 cell = glm::floor(at * 4.0F);
        return Vec4(20 + 70 * cell.x, 30 + 60 * cell.y, 10 + 25 * cell.x * cell.y, 255);
    });
}

Picture landscape(PixelSize size) {
    return painted(size, [](Vec2 at) {
        Vec3 colour(128);
        for (int octave = 0; octave < 9; ++octave) {
            const Vec2 p = at * std::ldexp(5.0F, octave) + static_cast<float>(octave);
            colour += Vec3(std::sin(p.x + 2 * std::sin(p.y)), std::sin(p.y * 1.3F + std::cos(p.x)),
                           std::sin(p.x * 0.7F + p.y)) *
                      40.0F * std::pow(0.75F, static_cast<float>(octave));
        }
        return Vec4(colour, 255);
    });
}

Vec4 texel_at(const Picture& picture, Vec2 uv) {
    const glm::uvec2 at = glm::fract(uv) * Vec2(picture.size.width, picture.size.height);
    const Texel& texel = picture.texels.at(at.y * picture.size.width + at.x);
    return {texel[0], texel[1], texel[2], texel[3]};
}

double decibels_between(const Picture& one, const Picture& other) {
    if (one.size != other.size) throw std::runtime_error("the pictures differ in size");
    double squares = 1e-9;
    for (std::size_t i = 0; i < one.texels.size(); ++i)
        for (int k = 0; k < 3; ++k) squares += std::pow(one.texels[i][k] - other.texels[i][k], 2);
    return 10 * std::log10(255.0 * 255 * 3 * static_cast<double>(one.texels.size()) / squares);
}

GlbBuilder textured_quad(std::string_view material, const std::vector<Picture>& pictures, Vec2 uv_from, Vec2 uv_to) {
    GlbBuilder builder;
    for (const Picture& picture : pictures) {
        const std::size_t image = builder.add_image(image::encode_png(picture), "Picture");
        builder.document["textures"].push_back(Json::object({{"source", image}, {"sampler", 0}}));
    }
    builder.document["samplers"] = json("[{}]");
    builder.document["materials"].push_back(json(material));
    builder.document["materials"].at(0)["name"] = "Paint";
    Surface quad = sheet(1, 1, [&](Vec2 share) { return Vec3(glm::mix(uv_from, uv_to, share), 0); });
    for (Vec2& uv : quad.uvs) uv = glm::mix(uv_from, uv_to, uv);
    builder.add(quad, "Quad", 0);
    return builder;
}

const Bytes& rendition_with_id(const Conversion& conversion, std::string_view id) {
    for (const Rendition& rendition : conversion.renditions)
        if (rendition.id == id) return rendition.bytes;
    throw std::runtime_error(concat("no rendition has the id ", id));
}

ViewerMaterial::ViewerMaterial(Conversion conversion, std::size_t face) : conversion_(std::move(conversion)) {
    const llsd::Parsed asset =
        llsd::parse_binary(rendition_with_id(conversion_, conversion_.looks.at(face).material)).value();
    document_ = parse_json(asset.value["data"].text()).value();
}

JsonView ViewerMaterial::operator[](std::string_view key) const {
    const JsonView material = document_.root["materials"].items().at(0);
    return material[key].exists() ? material[key] : material["pbrMetallicRoughness"][key];
}

Vec4 ViewerMaterial::factor(std::string_view key) const {
    Vec4 values(static_cast<float>((*this)[key].number().value_or(0)));
    for (int k = 0; const JsonView& item : (*this)[key].items())
        values[k++] = static_cast<float>(item.number().value());
    return values;
}

const Bytes& ViewerMaterial::codestream(std::string_view map) const {
    const JsonView texture = document_.root["textures"].items().at((*this)[map]["index"].whole_number().value());
    return rendition_with_id(
        conversion_,
        document_.root["images"].items().at(texture["source"].whole_number().value())["uri"].text().value());
}

Picture ViewerMaterial::texture(std::string_view map) const {
    return image::decode_j2c(codestream(map)).value();
}

Vec4 ViewerMaterial::sample(std::string_view map, Vec2 stored_uv) const {
    const JsonView transform = (*this)[map]["extensions"]["KHR_texture_transform"];
    const auto turn =
        static_cast<float>(transform["rotation"].is_integer() ? 0 : transform["rotation"].number().value_or(0));
    const Vec2 scaled = Vec2(stored_uv.x, 1 - stored_uv.y) * reals_or(transform["scale"], Vec2(1));
    const Vec2 turned(std::cos(turn) * scaled.x + std::sin(turn) * scaled.y,
                      std::cos(turn) * scaled.y - std::sin(turn) * scaled.x);
    return texel_at(texture(map), turned + reals_or(transform["offset"], Vec2(0)));
}

Vec2 ViewerMaterial::stored_uv_at(Vec2 point) const {
    const slmesh::Face face = decoded(conversion_.renditions.at(0).bytes).levels[high].at(0);
    std::array<Vec2, 3> places{};
    std::array<Vec2, 3> uvs{};
    for (int k = 0; k < 3; ++k) {
        const DVec3 position =
            face.position_domain.unpack(face.positions[face.triangles[0][k]]) * conversion_.box.extent +
            conversion_.box.center;
        places[k] = Vec2(position.y, position.z) - point;
        uvs[k] = face.uv_domain.unpack(face.uvs[face.triangles[0][k]]);
    }
    const Vec3 weights =
        glm::cross(Vec3(places[0].x, places[1].x, places[2].x), Vec3(places[0].y, places[1].y, places[2].y));
    return blend(uvs, weights / (weights.x + weights.y + weights.z));
}

}  // namespace meshsmith::testing
