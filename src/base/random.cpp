#include "base/random.hpp"

#include <stdexcept>

#include <openssl/rand.h>

#include "base/hash.hpp"

namespace meshsmith {

Bytes random_bytes(std::size_t count) {
    Bytes bytes(count);
    if (RAND_bytes(bytes.data(), static_cast<int>(count)) != 1) throw std::runtime_error("OpenSSL has no random bytes");
    return bytes;
}

std::string random_id() {
    return uuid_of(random_bytes(16), 4);
}

}  // namespace meshsmith
