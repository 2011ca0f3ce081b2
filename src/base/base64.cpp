#include "base/base64.hpp"

#include <simdutf.h>

#include "base/bytes.hpp"

namespace meshsmith {
namespace {

std::string encode(ByteView bytes, simdutf::base64_options alphabet) {
    std::string text(simdutf::base64_length_from_binary(bytes.size(), alphabet), '\0');
    simdutf::binary_to_base64(reinterpret_cast<const char*>(bytes.data()), bytes.size(), text.data(), alphabet);
    return text;
}

std::optional<Bytes> decode(std::string_view text, simdutf::base64_options alphabet) {
    // Exporters write too much padding as well as too little.
    text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
    Bytes bytes(simdutf::maximal_binary_length_from_base64(text.data(), text.size()));
    const simdutf::result result =
        simdutf::base64_to_binary(text.data(), text.size(), reinterpret_cast<char*>(bytes.data()), alphabet);
    if (result.error != simdutf::SUCCESS) return std::nullopt;
    bytes.resize(result.count);
    return bytes;
}

}  // namespace

std::optional<Bytes> decode_base64(std::string_view text) {
    return decode(text, simdutf::base64_default);
}

std::string encode_base64(ByteView bytes) {
    return encode(bytes, simdutf::base64_default);
}

std::string encode_base64url(ByteView bytes) {
    return encode(bytes, simdutf::base64_url);
}

std::optional<Bytes> decode_base64url(std::string_view text) {
    // Only one spelling is taken, so that no changed token can pass for the one it was made from.
    std::optional<Bytes> bytes = decode(text, simdutf::base64_url);
    return bytes && encode_base64url(*bytes) == text ? bytes : std::nullopt;
}

}  // namespace meshsmith
