#include "import/reader/materials/texture_store.hpp"

#include <charconv>

#include <assimp/scene.h>

#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "import/reader/sources/images.hpp"
#include "import/reader/sources/path_names.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/header.hpp"

namespace meshsmith::import {
namespace {

std::string last_step(std::string_view path) {
    return valid_utf8(path.substr(path.find_last_of("/\\") + 1));
}

/// By its number, as in "*2", by its whole path, or else by its name.
const aiTexture* embedded_texture(const aiScene& scene, std::string_view reference) {
    const std::span textures(scene.mTextures, scene.mNumTextures);
    std::size_t number = 0;
    if (reference.starts_with('*') && std::from_chars(reference.begin() + 1, reference.end(), number).ec == std::errc())
        return number < textures.size() ? textures[number] : nullptr;
    const aiTexture* namesake = nullptr;
    for (const aiTexture* texture : textures) {
        if (texture->mWidth == 0 || texture->pcData == nullptr) continue;
        if (texture->mFilename.C_Str() == reference) return texture;
        if (namesake == nullptr && last_step(texture->mFilename.C_Str()) == last_step(reference)) namesake = texture;
    }
    return namesake;
}

SideFile file_of(const aiTexture& texture) {
    const std::string name = last_step(texture.mFilename.C_Str());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(texture.pcData);
    if (bytes == nullptr || texture.mWidth == 0) return {name, {}};
    if (texture.mHeight == 0) return {name, {bytes, bytes + texture.mWidth}};
    Picture picture{.size = {texture.mWidth, texture.mHeight}};
    for (const aiTexel& texel : std::span(texture.pcData, picture.size.area()))
        picture.texels.push_back({texel.r, texel.g, texel.b, texel.a});
    return {name, image::encode_png(picture)};
}

int wrap_code(Wrap wrap) {
    return wrap == Wrap::repeat ? 10497 : wrap == Wrap::clamp ? 33071 : 33648;
}

}  // namespace

Picture SourceImage::picture() const {
    return decode_image(file).value();
}

std::expected<const SourceImage*, std::string> TextureStore::admit(SideFile file) {
    const std::string hash = sha256(file.bytes);
    if (const auto known = by_hash_.find(hash); known != by_hash_.end()) return &known->second;
    return decode_image(file.bytes).transform([&](const Picture& picture) -> const SourceImage* {
        return &(by_hash_[hash] = {hash, last_step(file.path.string()), std::move(file.bytes), traits_of(picture)});
    });
}

const SourceImage* TextureStore::open(const std::string& reference, const std::string& where) {
    const auto [entry, is_new] = by_reference_.try_emplace(reference);
    if (!is_new) return entry->second;

    const aiTexture* embedded = embedded_texture(scene_, reference);
    const std::string path =
        valid_utf8(embedded != nullptr && embedded->mFilename.length > 0 ? embedded->mFilename.C_Str() : reference);
    auto file = embedded != nullptr ? file_of(*embedded) : side_files_.find(reference);
    const bool was_found = file.has_value();
    std::string found_name = file ? last_step(file->path.string()) : "";
    const auto admitted = [&](SideFile& found) { return admit(std::move(found)); };
    auto source = file.and_then(admitted);
    if (!source && was_found) {
        // A DDS or a PSD often has a PNG beside it.
        auto other = side_files_.find_in_another_format(path);
        if (other) found_name = last_step(other->path.string());
        if (auto stand_in = other.and_then(admitted)) source = std::move(stand_in);
    }
    if (!source) {
        report(warnings_,
               {.code = Code::texture_missing,
                .message = concat("The texture ", in_quotes(last_step(path)), " is left out: ", source.error(), "."),
                .where = where,
                .found = path,
                .remedy = was_found ? "Save it again as a PNG or a JPEG, beside the model."
                                    : "Put it beside the model, or name its folder with --textures DIR."});
        return nullptr;
    }
    const auto is_as_named = [&](const std::string& reading) {
        return ascii_outline(folded(last_step(reading))) == ascii_outline(folded(found_name));
    };
    if (!found_name.empty() && std::ranges::none_of(candidate_paths(path), is_as_named))
        report(warnings_,
               {.code = Code::file_repaired,
                .message = concat("The texture ", in_quotes(last_step(path)), " is missing or unreadable, and ",
                                  in_quotes(found_name), " takes its place."),
                .where = where,
                .found = path});
    return entry->second = *source;
}

void TextureStore::note_existing_images(JsonView document) {
    const std::vector<JsonView> views = document["bufferViews"].items();
    Index index = 0;
    for (const JsonView& entry : document["images"].items()) {
        const JsonView view = views.at(entry["bufferView"].whole_number().value());
        const auto file =
            slice(draft_.binary, view["byteOffset"].whole_number().value(), view["byteLength"].whole_number().value());
        images_[sha256(file.value())] = index++;
    }
}

Index TextureStore::add_image(ByteView file, const std::string& name) {
    const auto [entry, is_new] = images_.try_emplace(sha256(file));
    if (!is_new) return entry->second;
    Json json = Json::object({{"bufferView", gltf::add_view(draft_, file)}, {"mimeType", image::media_type(file)}});
    if (!name.empty()) json["name"] = name;
    return entry->second = static_cast<Index>(append(draft_.json["images"], std::move(json)));
}

StoredImage TextureStore::store(const SourceImage& source) {
    if (const auto known = stored_.find(source.hash); known != stored_.end()) return known->second;
    const std::string format = image_format(source.file);
    if (format == "PNG" || format == "JPEG")
        return stored_[source.hash] = {add_image(source.file, source.name), source.traits.alpha};
    report(warnings_, {.code = Code::image_recoded,
                       .message = concat("The ", format, " image ", in_quotes(source.name), " became a PNG."),
                       .found = format});
    return store(source.hash, source.name, [&] { return source.picture(); });
}

StoredImage TextureStore::store(const std::string& recipe, const std::string& name,
                                const std::function<Picture()>& make) {
    if (const auto known = stored_.find(recipe); known != stored_.end()) return known->second;
    const Picture picture = make();
    return stored_[recipe] = {add_image(image::encode_png(picture), name), traits_of(picture).alpha};
}

Index TextureStore::texture_for(const Map& map) {
    const auto [texture, is_new] = textures_.try_emplace({map.image, map.wrap});
    if (!is_new) return texture->second;
    Json json = Json::object({{"source", map.image}});
    if (map.wrap != Map{}.wrap) {
        if (!samplers_.contains(map.wrap))
            samplers_[map.wrap] = static_cast<Index>(
                append(draft_.json["samplers"],
                       Json::object({{"wrapS", wrap_code(map.wrap[0])}, {"wrapT", wrap_code(map.wrap[1])}})));
        json["sampler"] = samplers_[map.wrap];
    }
    return texture->second = static_cast<Index>(append(draft_.json["textures"], std::move(json)));
}

}  // namespace meshsmith::import
