#pragma once

#include <memory>
#include <new>

#include <openjpeg.h>

/// Ownership of OpenJPEG's objects, for the encoder and the decoder.
namespace meshsmith::image {

template <auto destroy>
struct Destroyer {
    template <typename Object>
    void operator()(Object* object) const {
        destroy(object);
    }
};

using OpjCodec = std::unique_ptr<opj_codec_t, Destroyer<opj_destroy_codec>>;
using OpjStream = std::unique_ptr<opj_stream_t, Destroyer<opj_stream_destroy>>;
using OpjImage = std::unique_ptr<opj_image_t, Destroyer<opj_image_destroy>>;

}  // namespace meshsmith::image
