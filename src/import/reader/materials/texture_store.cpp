#include "import/reader/materials/texture_store.hpp"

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

int wrap_code(Wrap wrap) {
    return wrap == Wrap::repeat ? 10497 : wrap == Wrap::clamp ? 33071 : 33648;
}

}  // namespace

Picture SourceImage::picture() const {
    return decode_image(file, content).value();
}

std::expected<const SourceImage*, std::string> TextureStore::admit(SideFile file, ImageContent content) {
    const std::string hash = sha256(file.bytes);
    if (const auto known = by_hash_.find(hash); known != by_hash_.end()) return &known->second;
    return decode_image(file.bytes, content).transform([&](const Picture& picture) -> const SourceImage* {
        return &(
            by_hash_[hash] = {hash, last_step(file.path.string()), std::move(file.bytes), traits_of(picture), content});
    });
}

const SourceImage* TextureStore::open(const TextureUse& use, ImageContent content, const std::string& where) {
    const auto [entry, is_new] = by_use_.try_emplace({use.paths, use.embedded.get()});
    if (!is_new) return entry->second;

    std::string path = use.paths.empty() ? "" : use.paths.front();
    std::expected<SideFile, std::string> file = std::unexpected("the model does not say which file it is");
    if (use.embedded) file = SideFile{last_step(path), *use.embedded};
    for (std::size_t i = 0; i < use.paths.size() && !file; ++i)
        if (auto found = side_files_.find(use.paths[i]); found || i == 0) {
            file = std::move(found);
            path = use.paths[i];
        }
    const bool was_found = file.has_value();
    std::string found_name = file ? last_step(file->path.string()) : "";
    const auto admitted = [&](SideFile& found) { return admit(std::move(found), content); };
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
                .found = valid_utf8(path),
                .remedy = was_found ? "Save it again as a PNG or a JPEG, beside the model."
                          : valid_utf8(path) != path
                              ? "Give the file a name in ASCII, and change it in the model too."
                              : "Put it beside the model, or name its folder with --textures DIR."});
        return nullptr;
    }
    const auto is_as_named = [&](const std::string& reading) {
        return valid_utf8(reading) != reading ||
               ascii_outline(folded(last_step(reading))) == ascii_outline(folded(found_name));
    };
    if (!found_name.empty() && std::ranges::none_of(candidate_paths(path), is_as_named))
        report(warnings_,
               {.code = Code::file_repaired,
                .message = concat("The texture ", in_quotes(last_step(path)), " is missing or unreadable, and ",
                                  in_quotes(found_name), " takes its place."),
                .where = where,
                .found = valid_utf8(path)});
    return entry->second = *source;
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
    const Sampler sampler{map.wrap, map.blocky};
    const auto [texture, is_new] = textures_.try_emplace({map.image, sampler});
    if (!is_new) return texture->second;
    Json json = Json::object({{"source", map.image}});
    if (sampler != Sampler{}) {
        constexpr int nearest = 9728;
        Json settings = Json::object({{"wrapS", wrap_code(map.wrap[0])}, {"wrapT", wrap_code(map.wrap[1])}});
        if (map.blocky) settings["magFilter"] = nearest;
        if (!samplers_.contains(sampler))
            samplers_[sampler] = static_cast<Index>(append(draft_.json["samplers"], std::move(settings)));
        json["sampler"] = samplers_[sampler];
    }
    return texture->second = static_cast<Index>(append(draft_.json["textures"], std::move(json)));
}

}  // namespace meshsmith::import
