#pragma once

#include <memory>
#include <new>
#include <string>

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

/// Keeps the codec's first error in `error`, instead of printing it.
inline void record_errors(const OpjCodec& codec, std::string& error) {
    const auto record = [](const char* message, void* first) {
        const std::string_view line(message);
        if (auto& text = *static_cast<std::string*>(first); text.empty()) text = line.substr(0, line.find('\n'));
    };
    opj_set_error_handler(codec.get(), record, &error);
}

}  // namespace meshsmith::image
