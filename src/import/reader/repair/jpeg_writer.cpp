#include "import/reader/repair/jpeg_writer.hpp"

#include <memory>
#include <stdexcept>

#include <turbojpeg.h>

#include "base/bytes.hpp"

namespace meshsmith::import::repairs {

Bytes encode_jpeg(const Picture& picture) {
    constexpr int quality = 92;
    const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), &tj3Destroy);
    if (!encoder) throw std::bad_alloc();
    tj3Set(encoder.get(), TJPARAM_QUALITY, quality);
    tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_444);
    unsigned char* data = nullptr;
    std::size_t size = 0;
    const int status =
        tj3Compress8(encoder.get(), bytes_of(picture.texels).data(), static_cast<int>(picture.size.width), 0,
                     static_cast<int>(picture.size.height), TJPF_RGBX, &data, &size);
    const std::unique_ptr<void, decltype(&tj3Free)> owner(data, &tj3Free);
    if (status != 0) throw std::runtime_error(tj3GetErrorStr(encoder.get()));
    return {data, data + size};
}

}  // namespace meshsmith::import::repairs
