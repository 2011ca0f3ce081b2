#pragma once

#include <functional>
#include <map>

#include "import/reader/materials/pictures.hpp"
#include "import/reader/materials/source_material.hpp"
#include "import/reader/sources/image_library.hpp"
#include "import/reader/sources/side_files.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "meshsmith/finding.hpp"

namespace meshsmith::import {

/// An image that is known to decode. It is kept as a file, since a model's pictures together may not fit in memory.
struct SourceImage {
    std::string hash;
    std::string name;
    Bytes file;
    ImageTraits traits;
    ImageContent content = ImageContent::colour;  ///< As it was first opened.

    [[nodiscard]] Picture picture() const;
};

struct StoredImage {
    Index index = 0;
    AlphaMode alpha = AlphaMode::opaque;
};

/// Opens each of a scene's textures once, and stores each image in the draft once.
class TextureStore {
public:
    TextureStore(gltf::Draft& draft, SideFiles& side_files, Findings& warnings)
        : draft_(draft), side_files_(side_files), warnings_(warnings) {}

    /// Finds an image, embedded or beside the model. If it cannot be read, this warns once and gives null.
    [[nodiscard]] const SourceImage* open(const TextureUse& use, ImageContent content, const std::string& where);

    /// Adds a PNG or a JPEG to the draft as it is, and any other as a PNG.
    [[nodiscard]] StoredImage store(const SourceImage& source);
    /// Adds a picture that is made from source images. `make` is called only if `recipe` is new.
    [[nodiscard]] StoredImage store(const std::string& recipe, const std::string& name,
                                    const std::function<Picture()>& make);

    /// The index of the texture for a map's image and sampler.
    [[nodiscard]] Index texture_for(const Map& map);

private:
    [[nodiscard]] std::expected<const SourceImage*, std::string> admit(SideFile file, ImageContent content);
    [[nodiscard]] Index add_image(ByteView file, const std::string& name);

    gltf::Draft& draft_;
    SideFiles& side_files_;
    Findings& warnings_;
    std::map<std::pair<std::vector<std::string>, const Bytes*>, const SourceImage*> by_use_;
    std::map<std::string, SourceImage> by_hash_;
    std::map<std::string, StoredImage> stored_;            ///< By a source's hash or a recipe.
    std::map<std::string, Index> images_;                  ///< By the hash of what is in the draft.
    using Sampler = std::pair<std::array<Wrap, 2>, bool>;  ///< How a map wraps, and whether it is blocky.
    std::map<Sampler, Index> samplers_;
    std::map<std::pair<Index, Sampler>, Index> textures_;
};

}  // namespace meshsmith::import
