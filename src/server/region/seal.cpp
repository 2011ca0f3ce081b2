#include "server/region/seal.hpp"

#include <memory>
#include <stdexcept>

#include <openssl/evp.h>

#include "base/base64.hpp"
#include "base/bytes.hpp"
#include "base/random.hpp"

namespace meshsmith::region {
namespace {

// What is sealed is a nonce, the text under AES-256-GCM, and its tag.
constexpr int nonce_bytes = 12;
constexpr int tag_bytes = 16;

enum class Way { opening, sealing };

/// Turns the middle of a message into its other form, and writes or checks the tag.
bool run_cipher(Way way, ByteView key, std::string_view purpose, Bytes& message) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* const cipher = owner.get();
    const int size = static_cast<int>(message.size()) - nonce_bytes - tag_bytes;
    if (!cipher || size < 0 || key.size() != sealing_key_bytes) return false;
    std::uint8_t* const text = message.data() + nonce_bytes;
    std::uint8_t* const tag = text + size;
    const bool sealing = way == Way::sealing;
    int written = 0;
    return EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, key.data(), message.data(), sealing) == 1 &&
           EVP_CipherUpdate(cipher, nullptr, &written, bytes_of(purpose).data(), static_cast<int>(purpose.size())) ==
               1 &&
           EVP_CipherUpdate(cipher, text, &written, text, size) == 1 &&
           (sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag) == 1) &&
           EVP_CipherFinal_ex(cipher, tag, &written) == 1 &&
           (!sealing || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag) == 1);
}

}  // namespace

std::string seal(ByteView key, std::string_view purpose, std::string_view text) {
    Bytes message = random_bytes(nonce_bytes);
    append(message, bytes_of(text));
    message.resize(message.size() + tag_bytes);
    if (!run_cipher(Way::sealing, key, purpose, message)) throw std::runtime_error("OpenSSL could not seal a URL");
    return encode_base64url(message);
}

std::optional<std::string> unseal(ByteView key, std::string_view purpose, std::string_view sealed) {
    std::optional<Bytes> message = decode_base64url(sealed);
    if (!message || !run_cipher(Way::opening, key, purpose, *message)) return std::nullopt;
    return std::string(text_of(*message).substr(nonce_bytes, message->size() - nonce_bytes - tag_bytes));
}

}  // namespace meshsmith::region
