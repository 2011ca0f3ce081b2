#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "base/bytes.hpp"
#include "mesh/formats/image/codecs.hpp"
#include "mesh/formats/image/j2c_codestream.hpp"
#include "mesh/formats/image/openjpeg.hpp"

namespace meshsmith::image {
namespace {

/// Layers past the quality floor. They and a last one that holds all the rest are kept only while they are almost free.
/// They spare smooth and flat pictures from blotches that the floor alone would allow.
constexpr std::array bonus_decibels{5.0F, 12.0F};

/// OpenJPEG codes every bit plane before it chooses what to keep, and the lowest is the dearest. Where that one is sure
/// to be thrown away, the encoder is given samples of 7 bits, and its header is then made to say 8. The quantiser's
/// steps are stated in proportion to the precision, so any decoder gives back the whole range.
struct Coding {
    int channels = 3;
    float floor = 0;  ///< In decibels.
    bool is_halved = false;
};

unsigned coin_toss(std::uint32_t number) {
    number *= 0x9e3779b1;
    return (number ^ number >> 15) * 0x85ebca6b >> 31;
}

OpjImage planes_of(const Picture& picture, const Coding& coding) {
    const int channels = coding.channels;
    std::array<opj_image_cmptparm_t, 4> components{};
    components.fill(
        {.dx = 1, .dy = 1, .w = picture.size.width, .h = picture.size.height, .prec = coding.is_halved ? 7U : 8U});
    OpjImage planes(opj_image_create(channels, components.data(), OPJ_CLRSPC_SRGB));
    if (!planes) throw std::bad_alloc();
    planes->x1 = picture.size.width;
    planes->y1 = picture.size.height;
    const unsigned shift = coding.is_halved ? 1 : 0;
    for (int channel = 0; channel < channels; ++channel) {
        OPJ_INT32* samples = planes->comps[channel].data;
        // Rounding up or down at random keeps every mean. A regular pattern would be worth coding, and would show.
        for (std::uint32_t i = 0; i < picture.texels.size(); ++i) {
            const unsigned up = coin_toss(3 * i + channel) & shift;
            samples[i] = static_cast<OPJ_INT32>((picture.texels[i][channel] + up) >> shift);
        }
    }
    return planes;
}

double variance_of(const Picture& picture, int channel) {
    double sum = 0;
    double squares = 0;
    double count = 0;
    for (std::size_t i = 0; i < picture.texels.size(); i += 13, ++count) {
        sum += picture.texels[i][channel];
        squares += picture.texels[i][channel] * picture.texels[i][channel];
    }
    return (squares - sum * sum / count) / count;
}

/// The quality of showing the picture as one flat colour, which is where any encoding starts.
float flat_decibels(const Picture& picture, int channels) {
    double variance = 0;
    for (int channel = 0; channel < channels; ++channel) variance += variance_of(picture, channel) / channels;
    return static_cast<float>(std::round(10 * std::log10(255 * 255 / (variance + 1))));
}

/// The quality at the end of each layer. A viewer cuts the file wherever its request ends, so the
/// steps are small enough that any cut leaves every part of the picture about equally good.
std::vector<float> layer_qualities(float start, float floor) {
    constexpr std::array shares{0.07F, 0.19F, 0.35F, 0.54F, 0.76F, 1.0F};
    start = std::min(start, floor - 6);
    std::vector<float> qualities(shares.size());
    std::ranges::transform(shares, qualities.begin(), [&](float share) { return start + (floor - start) * share; });
    return qualities;
}

/// OpenJPEG's estimate is a mean over all channels and texels, so whatever is easy to code flatters
/// it: alpha, blank space that is never seen, and a channel of data that barely varies.
float margin_for(const Picture& picture, int channels, const J2cSettings& settings) {
    double demanding_share = 1;
    if (channels == 4) {
        const auto seen = std::ranges::count_if(picture.texels, [](const Texel& texel) { return texel[3] > 0; });
        demanding_share = 0.75 * std::max(static_cast<double>(seen) / static_cast<double>(picture.texels.size()), 0.1);
    } else if (settings.each_channel) {
        constexpr double varied = 100;
        double count = 0;
        for (int channel = 0; channel < channels; ++channel) count += variance_of(picture, channel) > varied ? 1 : 0;
        demanding_share = std::max(count, 1.0) / channels;
    }
    return static_cast<float>(std::round(-40 * std::log10(demanding_share)) / 4);
}

/// With grain over a fifth of it, a picture has no room for the bonus layers.
bool is_grainy(const Picture& picture) {
    constexpr int least_bend = 4;
    const std::vector<Texel>& texels = picture.texels;
    std::size_t grainy = 0;
    std::size_t count = 0;
    for (std::size_t i = 1; i + 1 < texels.size(); i += 13, ++count) {
        const auto bends = [&](int c) {
            return std::abs(texels[i - 1][c] + texels[i + 1][c] - 2 * texels[i][c]) >= least_bend;
        };
        if (bends(0) || bends(1) || bends(2)) ++grainy;
    }
    return 5 * grainy > count;
}

Coding coding_for(const Picture& picture, const J2cSettings& settings) {
    // Above this floor, halving costs several percent more bytes. A small picture always keeps its bonus layers.
    constexpr float highest_halved_floor = 42;
    constexpr std::size_t least_halved_texels = 256 * 256;
    // The mean square error that halving adds, and that the encoder cannot see.
    constexpr double unseen_error = 0.35 / (255 * 255);
    const int channels = uses_alpha(picture) ? 4 : 3;
    const float floor = settings.decibels.value_or(45) + margin_for(picture, channels, settings);
    if (channels == 4 || floor > highest_halved_floor || picture.texels.size() < least_halved_texels ||
        !is_grainy(picture))
        return {.channels = channels, .floor = floor};
    const double raised = -10 * std::log10(std::pow(10.0, -floor / 10.0) - unseen_error);
    return {.floor = static_cast<float>(std::round(raised * 64) / 64), .is_halved = true};
}

opj_cparameters_t parameters_for(const Picture& picture, const Coding& coding, const J2cSettings& settings) {
    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    // A viewer needs five levels. More make the coarsest band tiny, so that 600 bytes hold all of it.
    const int shorter_side_bits = std::countr_zero(std::min(picture.size.width, picture.size.height));
    parameters.numresolution = std::max(5, shorter_side_bits - 2) + 1;
    parameters.prog_order = OPJ_LRCP;
    parameters.irreversible = settings.decibels ? 1 : 0;
    parameters.tcp_mct = settings.colour ? 1 : 0;
    parameters.tp_on = 1;
    parameters.tp_flag = 'L';

    std::vector<float> qualities = layer_qualities(flat_decibels(picture, coding.channels), coding.floor);
    if (settings.decibels)
        for (const float bonus : bonus_decibels) qualities.push_back(coding.floor + bonus);
    qualities.push_back(0);  // All that is left.
    parameters.cp_fixed_quality = 1;
    parameters.tcp_numlayers = static_cast<int>(qualities.size());
    std::ranges::copy(qualities, parameters.tcp_distoratio);
    return parameters;
}

Bytes compress(const Picture& picture, const Coding& coding, const J2cSettings& settings) {
    Bytes output;
    const OpjCodec codec(opj_create_compress(OPJ_CODEC_J2K));
    const OpjStream stream(opj_stream_create(1 << 16, OPJ_FALSE));
    if (!codec || !stream) throw std::bad_alloc();
    opj_stream_set_user_data(stream.get(), &output, nullptr);
    opj_stream_set_write_function(stream.get(), [](void* bytes, OPJ_SIZE_T size, void* sink) {
        append(*static_cast<Bytes*>(sink), {static_cast<const std::uint8_t*>(bytes), size});
        return size;
    });

    const OpjImage planes = planes_of(picture, coding);
    opj_cparameters_t parameters = parameters_for(picture, coding, settings);
    std::string comment = "meshsmith";  // The default is longer, and the first 600 bytes are precious.
    parameters.cp_comment = comment.data();
    opj_codec_set_threads(codec.get(), settings.threads > 1 ? static_cast<int>(settings.threads) : 0);
    constexpr std::array<const char*, 2> list_packet_sizes{"PLT=YES", nullptr};
    if (!opj_setup_encoder(codec.get(), &parameters, planes.get()) ||
        !opj_encoder_set_extra_options(codec.get(), list_packet_sizes.data()) ||
        !opj_start_compress(codec.get(), planes.get(), stream.get()) || !opj_encode(codec.get(), stream.get()) ||
        !opj_end_compress(codec.get(), stream.get()))
        throw std::bad_alloc();                     // The settings are always valid, so nothing else can fail.
    constexpr std::size_t first_precision_at = 42;  // In the SIZ marker, which always comes first.
    for (int channel = 0; channel < coding.channels; ++channel) output[first_precision_at + 3 * channel] = 8 - 1;
    return output;
}

/// Where a request ends inside a packet, OpenJPEG throws away all that it had of that band, and a
/// coarse band is most of the picture. This finds the padding that moves the ends of a viewer's
/// requests to where they do least harm.
std::size_t best_padding(const Codestream& stream, std::size_t layers) {
    struct Request {
        std::size_t bytes;
        int discard;
    };
    constexpr std::array<Request, 6> requests{{{600, 5}, {2648, 5}, {4696, 4}, {12888, 3}, {45656, 2}, {176728, 1}}};
    const std::size_t packets_a_layer = stream.packet_sizes.size() / stream.tile_parts.size();
    std::vector<std::size_t> ends(packets_a_layer * layers);
    std::partial_sum(stream.packet_sizes.begin(), stream.packet_sizes.begin() + std::ssize(ends), ends.begin());

    const auto harm_with = [&](std::size_t padding) {
        double harm = static_cast<double>(padding) / 50;
        for (const Request& request : requests) {
            const std::size_t received =
                request.bytes - std::min(request.bytes, stream.main_header.size() + padding + tile_part_header_size);
            const auto cut = std::ranges::lower_bound(ends, received);
            const auto packet = static_cast<std::size_t>(cut - ends.begin());
            if (cut == ends.end() || *cut == received || packet < packets_a_layer) continue;
            const auto resolution = static_cast<int>(packet % packets_a_layer / stream.components);
            const int finest_shown = std::min(stream.levels, std::max(stream.levels - request.discard, 3));
            const int coarseness = std::max(finest_shown - resolution + 1, 0);
            const bool holds_brightness = packet % stream.components == 0;
            harm += coarseness * (coarseness + 1) * (holds_brightness ? 1 : 0.4);
        }
        return harm;
    };
    std::size_t best = 0;
    double least_harm = harm_with(best);
    for (std::size_t padding = 8; padding <= 200; ++padding) {
        const double harm = harm_with(padding);
        if (harm < least_harm) {
            best = padding;
            least_harm = harm;
        }
    }
    return best;
}

}  // namespace

Bytes encode_j2c(const Picture& picture, const J2cSettings& settings) {
    const Coding coding = coding_for(picture, settings);
    const Bytes layered = compress(picture, coding, settings);
    const Codestream stream = read_codestream(layered);
    if (stream.fault || std::ssize(stream.tile_parts) != stream.layers)
        throw std::runtime_error("OpenJPEG did not write a tile-part for each layer");

    const std::size_t almost_free = std::max<std::size_t>(picture.texels.size() * coding.channels / 128, 4096);
    const std::size_t required = stream.tile_parts.size() - (settings.decibels ? bonus_decibels.size() + 1 : 0);
    std::size_t layers = 0;
    for (std::size_t bytes = 0; const ByteView layer : stream.tile_parts) {
        bytes += layer.size();
        if (layers >= required && bytes > almost_free) break;
        ++layers;
    }
    return keep_layers(stream, layers, best_padding(stream, layers));
}

}  // namespace meshsmith::image
