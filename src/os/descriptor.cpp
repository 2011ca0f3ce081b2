#include "os/descriptor.hpp"

#include <algorithm>
#include <cerrno>

#include <sys/stat.h>
#include <unistd.h>

namespace meshsmith::os {

void Descriptor::close() {
    if (number_ >= 0) ::close(release());
}

bool Descriptor::write_all(ByteView bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = write(number_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes = bytes.subspan(written);
    }
    return true;
}

std::optional<Bytes> Descriptor::read_all(std::uint64_t most) const {
    struct stat status{};
    if (fstat(number_, &status) != 0) return std::nullopt;
    Bytes bytes(std::min<std::uint64_t>(status.st_size, most));
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count = pread(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
        if (count < 0 && errno != EINTR) return std::nullopt;
        if (count == 0) bytes.resize(done);
        if (count > 0) done += count;
    }
    return bytes;
}

}  // namespace meshsmith::os
