#include "server/region/url_token.hpp"

#include <memory>
#include <stdexcept>

#include <openssl/evp.h>

#include "base/base64.hpp"
#include "base/bytes.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace meshsmith::region {
namespace {

constexpr std::size_t token_key_bytes = 32;

// A token is a nonce, the text under AES-256-GCM, and its tag.
constexpr int nonce_bytes = 12;
constexpr int tag_bytes = 16;

enum class Direction { decrypt, encrypt };

/// Encrypts or decrypts the middle of a message in place, and writes or checks the tag.
bool run_cipher(Direction direction, ByteView key, std::string_view purpose, Bytes& message) {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* const cipher = owner.get();
    const int size = static_cast<int>(message.size()) - nonce_bytes - tag_bytes;
    if (!cipher || size < 0 || key.size() != token_key_bytes) return false;
    std::uint8_t* const text = message.data() + nonce_bytes;
    std::uint8_t* const tag = text + size;
    const bool encrypts = direction == Direction::encrypt;
    int written = 0;
    return EVP_CipherInit_ex(cipher, EVP_aes_256_gcm(), nullptr, key.data(), message.data(), encrypts) == 1 &&
           EVP_CipherUpdate(cipher, nullptr, &written, bytes_of(purpose).data(), static_cast<int>(purpose.size())) ==
               1 &&
           EVP_CipherUpdate(cipher, text, &written, text, size) == 1 &&
           (encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag) == 1) &&
           EVP_CipherFinal_ex(cipher, tag, &written) == 1 &&
           (!encrypts || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag) == 1);
}

}  // namespace

std::expected<Bytes, std::string> load_token_key(const std::string& folder) {
    std::error_code cause;
    std::filesystem::create_directories(folder, cause);
    if (cause) return std::unexpected(os::file_error("make the region's folder", folder, cause).message);
    const auto path = std::filesystem::path(folder) / "capabilities.key";
    if (!std::filesystem::exists(path, cause)) {
        const auto made = os::replace_file(path, random_bytes(token_key_bytes),
                                           {.is_private = true, .is_durable = true, .keeps_existing = true});
        if (!made) return std::unexpected(made.error().message);
    }
    const auto file = os::read_file(path, token_key_bytes);
    if (!file) return std::unexpected(file.error().message);
    if (file->bytes.size() != token_key_bytes)
        return std::unexpected(concat("The key in ", path.string(), " is damaged. Restore it, or delete it to get a ",
                                      "new one, after which viewers must log in again."));
    return Bytes(file->bytes.begin(), file->bytes.end());
}

std::string encrypt_token(ByteView key, std::string_view purpose, std::string_view text) {
    Bytes message = random_bytes(nonce_bytes);
    append(message, bytes_of(text));
    message.resize(message.size() + tag_bytes);
    if (!run_cipher(Direction::encrypt, key, purpose, message))
        throw std::runtime_error("OpenSSL could not encrypt a token");
    return encode_base64url(message);
}

std::optional<std::string> decrypt_token(ByteView key, std::string_view purpose, std::string_view token) {
    std::optional<Bytes> message = decode_base64url(token);
    if (!message || !run_cipher(Direction::decrypt, key, purpose, *message)) return std::nullopt;
    return std::string(text_of(*message).substr(nonce_bytes, message->size() - nonce_bytes - tag_bytes));
}

}  // namespace meshsmith::region
