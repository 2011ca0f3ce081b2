#include "base/base64.hpp"

#include <algorithm>

namespace meshsmith {
namespace {

int digit_value(char digit) {
    if (digit >= 'A' && digit <= 'Z') return digit - 'A';
    if (digit >= 'a' && digit <= 'z') return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9') return digit - '0' + 52;
    if (digit == '+') return 62;
    return digit == '/' ? 63 : -1;
}

}  // namespace

std::optional<Bytes> decode_base64(std::string_view text) {
    Bytes bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    std::uint32_t pending = 0;
    int pending_bits = 0;
    for (const char digit : text.substr(0, text.find_last_not_of("= \t\r\n") + 1)) {
        const int value = digit_value(digit);
        if (value < 0 && std::string_view(" \t\r\n").contains(digit)) continue;
        if (value < 0) return std::nullopt;
        pending = pending << 6 | value;
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            bytes.push_back(static_cast<std::uint8_t>(pending >> pending_bits));
        }
    }
    if (pending_bits == 6) return std::nullopt;
    return bytes;
}

std::string encode_base64url(ByteView bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::string text;
    std::uint32_t pending = 0;
    int pending_bits = 0;
    for (const std::uint8_t byte : bytes) {
        pending = pending << 8 | byte;
        for (pending_bits += 8; pending_bits >= 6; pending_bits -= 6)
            text += digits[pending >> (pending_bits - 6) & 63];
    }
    if (pending_bits > 0) text += digits[pending << (6 - pending_bits) & 63];
    return text;
}

std::string encode_base64(ByteView bytes) {
    std::string text = encode_base64url(bytes);
    std::ranges::replace(text, '-', '+');
    std::ranges::replace(text, '_', '/');
    text.resize((text.size() + 3) / 4 * 4, '=');
    return text;
}

std::optional<Bytes> decode_base64url(std::string_view text) {
    std::string standard(text);
    std::ranges::replace(standard, '-', '+');
    std::ranges::replace(standard, '_', '/');
    // Only one spelling is taken, so that no changed token can pass for the one it was made from.
    std::optional<Bytes> bytes = decode_base64(standard);
    return bytes && encode_base64url(*bytes) == text ? bytes : std::nullopt;
}

}  // namespace meshsmith
