#pragma once

#include <expected>
#include <optional>
#include <string_view>

#include "mesh/model/picture.hpp"

/// The one entry of meshsmith-images.so. That module links OpenImageIO, which is slow to load, so the importer opens
/// it only when an image needs it.
namespace meshsmith::import {

/// What an image's values mean. Linear colour is turned into sRGB, and data, such as normals or roughness, is not.
enum class ImageContent { colour, data };

struct ImageJob {
    ByteView file;
    std::string_view reader;  ///< OpenImageIO's name for the format.
    ImageContent content{};
    /// Says why a picture of this size is not to be decoded.
    std::optional<std::string> (*size_fault)(std::int64_t width, std::int64_t height) = nullptr;
};

/// An error is a phrase, such as "it is damaged or cut short".
extern "C" void meshsmith_decode_image(const ImageJob& job, std::expected<Picture, std::string>& result);

}  // namespace meshsmith::import
