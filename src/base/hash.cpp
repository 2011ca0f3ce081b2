#include "base/hash.hpp"

#include <array>
#include <memory>
#include <stdexcept>

#include <openssl/evp.h>

#include "base/bytes.hpp"

namespace meshsmith {
namespace {

using Digest = std::array<std::uint8_t, 32>;

Digest digest_of(std::initializer_list<ByteView> pieces) {
    // With `EVP_sha256()` OpenSSL looks the algorithm up at every use, which takes as long as hashing a short text.
    // Never freed, since a thread may hash while the program ends.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    bool working = algorithm && context && EVP_DigestInit_ex(context.get(), algorithm, nullptr) == 1;
    for (const ByteView piece : pieces)
        working = working && EVP_DigestUpdate(context.get(), piece.data(), piece.size()) == 1;
    Digest digest{};
    if (!working || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1)
        throw std::runtime_error("OpenSSL could not compute a SHA-256");
    return digest;
}

}  // namespace

std::string hexadecimal(ByteView bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text(2 * bytes.size(), '0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return text;
}

std::string sha256(ByteView bytes) {
    return hexadecimal(digest_of({bytes}));
}

std::string sha256_of_joined(std::initializer_list<ByteView> pieces) {
    return hexadecimal(digest_of(pieces));
}

bool is_uuid(std::string_view text) {
    return std::ranges::equal(text, null_id, [](char letter, char pattern) {
        return pattern == '-' ? letter == '-' : (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
    });
}

std::string derived_id(std::string_view kind, ByteView bytes) {
    constexpr std::array<std::uint8_t, 1> separator{};
    return uuid_of(digest_of({bytes_of(kind), separator, bytes}), 8);
}

std::string uuid_of(ByteView bits, int version) {
    Bytes marked(bits.begin(), bits.begin() + 16);
    marked[6] = static_cast<std::uint8_t>((marked[6] & 0x0f) | version << 4);
    marked[8] = (marked[8] & 0x3f) | 0x80;
    return uuid_text(marked);
}

std::string uuid_text(ByteView bits) {
    std::string id = hexadecimal(bits);
    for (const std::size_t at : {20, 16, 12, 8}) id.insert(at, 1, '-');
    return id;
}

}  // namespace meshsmith
