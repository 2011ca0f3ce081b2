#include "mesh/formats/llsd/zlib.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include <libdeflate.h>

namespace meshsmith::llsd {

Bytes deflate(ByteView plain, int effort) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(effort), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    const std::size_t room = libdeflate_zlib_compress_bound(compressor.get(), plain.size());
    const auto buffer = std::make_unique_for_overwrite<std::uint8_t[]>(room);
    const std::size_t size = libdeflate_zlib_compress(compressor.get(), plain.data(), plain.size(), buffer.get(), room);
    return {buffer.get(), buffer.get() + size};
}

std::expected<Bytes, InflateError> inflate(ByteView stream, std::size_t max_size) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();

    // A stream does not say how large it is, so the room grows until it fits.
    for (std::size_t room = stream.size() * 4 + 1024;; room *= 4) {
        Bytes plain(std::min(room, max_size));
        std::size_t read = 0;
        std::size_t size = 0;
        const auto outcome = libdeflate_zlib_decompress_ex(decompressor.get(), stream.data(), stream.size(),
                                                           plain.data(), plain.size(), &read, &size);
        if (outcome == LIBDEFLATE_SUCCESS) {
            plain.resize(size);
            return plain;
        }
        if (outcome != LIBDEFLATE_INSUFFICIENT_SPACE) return std::unexpected(InflateError::damaged);
        if (room >= max_size) return std::unexpected(InflateError::too_large);
    }
}

}  // namespace meshsmith::llsd
