#include "support/image_files.hpp"

#include <stdexcept>

#include <libdeflate.h>
#include <turbojpeg.h>

#include "base/bytes.hpp"
#include "mesh/formats/llsd/zlib.hpp"

namespace meshsmith::testing {

Bytes png_file(const PngForm& form) {
    Bytes file;
    append(file, bytes_of("\x89PNG\r\n\x1a\n"));
    const auto add_chunk = [&](std::string_view type, ByteView content) {
        append_big(file, static_cast<std::uint32_t>(content.size()));
        const std::size_t start = file.size();
        append(file, bytes_of(type));
        append(file, content);
        append_big(file, libdeflate_crc32(0, &file[start], file.size() - start));
    };
    Bytes header;
    append_big(header, form.size.width);
    append_big(header, form.size.height);
    for (const int field : {form.bit_depth, form.colour_type, 0, 0, form.interlaced ? 1 : 0})
        header.push_back(static_cast<std::uint8_t>(field));
    add_chunk("IHDR", header);
    add_chunk("gAMA", Bytes{0, 1, 0x86, 0xa0});  // Linear, which glTF says to ignore.
    if (!form.palette.empty()) add_chunk("PLTE", form.palette);
    if (!form.transparency.empty()) add_chunk("tRNS", form.transparency);
    add_chunk("IDAT", llsd::deflate(form.scanlines, 6));
    add_chunk("IEND", {});
    return file;
}

Bytes jpeg_file(const Picture& picture, bool progressive, bool grey) {
    tjhandle encoder = tj3Init(TJINIT_COMPRESS);
    tj3Set(encoder, TJPARAM_QUALITY, 97);
    tj3Set(encoder, TJPARAM_SUBSAMP, grey ? TJSAMP_GRAY : TJSAMP_444);
    tj3Set(encoder, TJPARAM_PROGRESSIVE, progressive ? 1 : 0);
    unsigned char* bytes = nullptr;
    std::size_t size = 0;
    const int failure = tj3Compress8(encoder, picture.texels[0].data(), static_cast<int>(picture.size.width), 0,
                                     static_cast<int>(picture.size.height), TJPF_RGBA, &bytes, &size);
    Bytes file(bytes, bytes + size);
    tj3Free(bytes);
    tj3Destroy(encoder);
    if (failure != 0) throw std::runtime_error("cannot make a JPEG");
    return file;
}

}  // namespace meshsmith::testing
