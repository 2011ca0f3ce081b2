#include "import/zips.hpp"

#include <libdeflate.h>

#include "base/bytes.hpp"

namespace meshsmith::testing {
namespace {

void add_words(Bytes& bytes, std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) append_little(bytes, static_cast<std::uint32_t>(word));
}

}  // namespace

std::string zip_of(const std::vector<ZipFile>& files) {
    Bytes zip;
    Bytes directory;
    for (const auto& [name, content, marks] : files) {
        // These fields are the same in both of an entry's headers.
        Bytes shared{20, 0};
        add_words(shared, {marks.is_utf8 ? 0x800U : 0U, 0, libdeflate_crc32(0, content.data(), content.size()),
                           content.size(), content.size(), name.size()});
        append(directory, Bytes{'P', 'K', 1, 2, 20, 3});
        append(directory, shared);
        append(directory, Bytes(6));
        add_words(directory, {(marks.is_link ? 0120777U : 0100644U) << 16, zip.size()});
        append(directory, bytes_of(name));
        append(zip, Bytes{'P', 'K', 3, 4});
        append(zip, shared);
        append(zip, bytes_of(name));
        append(zip, bytes_of(content));
    }
    add_words(directory, {0x06054b50, 0, files.size() * 0x10001, directory.size(), zip.size()});
    append(zip, directory);
    append(zip, Bytes(2));
    return std::string(text_of(zip));
}

}  // namespace meshsmith::testing
