#pragma once

#include <optional>
#include <string>

#include "mesh/model/picture.hpp"

/// The markers of a JPEG 2000 codestream (ITU-T T.800, annex A), read without decoding.
namespace meshsmith::image {

struct Codestream {
    PixelSize size;  ///< This is zero if even the size cannot be read.
    int components = 0;
    int levels = 0;  ///< The number of levels of wavelet decomposition.
    int layers = 0;
    bool lossless = false;
    ByteView bytes;  ///< The whole codestream, without any JP2 wrapper.
    ByteView main_header;
    std::size_t layer_count_offset = 0;
    std::vector<ByteView> tile_parts;       ///< The packets of each tile-part.
    std::vector<std::size_t> packet_sizes;  ///< Each packet's size in order, if the tile-parts list them.
    std::optional<std::string> fault;       ///< Why the stream must not be given to a decoder, as a phrase.
};

/// The bytes of a tile-part before its first packet, at the least.
inline constexpr std::size_t tile_part_header_size = 14;

/// Whether the file is a raw JPEG 2000 codestream, or a JP2 file that holds one.
[[nodiscard]] bool is_j2c(ByteView file);
[[nodiscard]] Codestream read_codestream(ByteView file);

/// Keeps the first `layers` of a stream, as one tile-part. It must have one tile, with a tile-part for each layer.
/// `padding` is 0, or from 8 up: that many bytes of comment are added to the header.
[[nodiscard]] Bytes keep_layers(const Codestream& stream, std::size_t layers, std::size_t padding);

}  // namespace meshsmith::image
