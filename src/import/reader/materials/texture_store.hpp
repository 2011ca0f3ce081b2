#pragma once

#include <functional>
#include <map>

#include "base/json_view.hpp"
#include "import/reader/materials/pictures.hpp"
#include "import/reader/sources/side_files.hpp"
#include "mesh/formats/gltf/draft.hpp"
#include "meshsmith/finding.hpp"

struct aiScene;  // NOLINT(readability-identifier-naming)

namespace meshsmith::import {

/// An image that is known to decode. It is kept as a file, since a model's pictures together may not fit in memory.
struct SourceImage {
    std::string hash;
    std::string name;
    Bytes file;
    ImageTraits traits;

    [[nodiscard]] Picture picture() const;
};

struct StoredImage {
    Index index = 0;
    AlphaMode alpha = AlphaMode::opaque;
};

/// Opens each of a scene's textures once, and stores each image in the draft once.
class TextureStore {
public:
    TextureStore(gltf::Draft& draft, const aiScene& scene, SideFiles& side_files, Findings& warnings)
        : draft_(draft), scene_(scene), side_files_(side_files), warnings_(warnings) {}

    /// Notes the images that the draft has already, given its JSON.
    void note_existing_images(JsonView document);

    /// Finds an image, embedded or beside the model. If it cannot be read, this warns once and gives null.
    [[nodiscard]] const SourceImage* open(const std::string& reference, const std::string& where);

    /// Adds a PNG or a JPEG to the draft as it is, and any other as a PNG.
    [[nodiscard]] StoredImage store(const SourceImage& source);
    /// Adds a picture that is made from source images. `make` is called only if `recipe` is new.
    [[nodiscard]] StoredImage store(const std::string& recipe, const std::string& name,
                                    const std::function<Picture()>& make);

    /// The index of the texture for a map's image and wrapping.
    [[nodiscard]] Index texture_for(const Map& map);

private:
    [[nodiscard]] std::expected<const SourceImage*, std::string> admit(SideFile file);
    [[nodiscard]] Index add_image(ByteView file, const std::string& name);

    gltf::Draft& draft_;
    const aiScene& scene_;
    SideFiles& side_files_;
    Findings& warnings_;
    std::map<std::string, const SourceImage*> by_reference_;
    std::map<std::string, SourceImage> by_hash_;
    std::map<std::string, StoredImage> stored_;  ///< By a source's hash or a recipe.
    std::map<std::string, Index> images_;        ///< By the hash of what is in the draft.
    std::map<std::array<Wrap, 2>, Index> samplers_;
    std::map<std::pair<Index, std::array<Wrap, 2>>, Index> textures_;
};

}  // namespace meshsmith::import
