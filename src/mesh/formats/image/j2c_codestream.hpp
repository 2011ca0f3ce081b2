#pragma once

#include <optional>
#include <string>

#include "mesh/model/picture.hpp"

/// The markers of a JPEG 2000 codestream (ITU-T T.800, annex A), read without decoding.
namespace meshsmith::image {

struct Codestream {
    PixelSize size;  ///< Empty if even that cannot be read.
    int components = 0;
    int levels = 0;  ///< Of wavelet decomposition.
    int layers = 0;
    bool lossless = false;
    ByteView bytes;  ///< The whole codestream, without any JP2 wrapper.
    ByteView main_header;
    std::size_t layer_count_offset = 0;
    std::vector<ByteView> tile_parts;       ///< Their packets.
    std::vector<std::size_t> packet_sizes;  ///< In order, if the tile-parts list them.
    std::optional<std::string> fault;       ///< A phrase, if it must not be given to a decoder.
};

/// The bytes of a tile-part before its first packet, at the least.
inline constexpr std::size_t tile_part_header_size = 14;

/// A raw codestream, or one in a JP2 file.
[[nodiscard]] bool is_j2c(ByteView file);
[[nodiscard]] Codestream read_codestream(ByteView file);

/// For a single tile that has a tile-part for each layer: its first `layers`, as one tile-part.
/// `padding` is 0, or from 8 up: that many bytes of comment are added to the header.
[[nodiscard]] Bytes keep_layers(const Codestream& stream, std::size_t layers, std::size_t padding);

}  // namespace meshsmith::image
