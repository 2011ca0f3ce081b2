#include "mesh/formats/opensim/tar_writer.hpp"

#include <memory>
#include <numeric>

#include <libdeflate.h>

#include "base/bytes.hpp"
#include "mesh/formats/opensim/tar_reader.hpp"

namespace meshsmith::opensim {
namespace {

using namespace std::string_view_literals;

/// Deflate, with a comment and no time, from Unix.
constexpr std::string_view gzip_header = "\x1f\x8b\x08\x10\0\0\0\0\0\x03meshsmith\0"sv;

/// Padded with zeros, and ended by the zero byte that is there already.
void write_octal(std::span<std::uint8_t> field, std::uint64_t number) {
    for (std::size_t digit = field.size() - 1; digit-- > 0; number /= 8)
        field[digit] = static_cast<std::uint8_t>('0' + number % 8);
}

}  // namespace

void append_tar_entry(Bytes& tar, std::string_view name, ByteView content) {
    const bool is_folder = name.ends_with('/');
    std::array<std::uint8_t, tar_block> header{};
    const auto field = [&](std::size_t start, std::size_t length) { return std::span(header).subspan(start, length); };
    std::ranges::copy(name.substr(0, longest_entry_name), header.begin());
    write_octal(field(100, 8), is_folder ? 0755 : 0644);
    write_octal(field(108, 8), 0);  // Owner, group and time are zero, so that the same input gives the same bytes.
    write_octal(field(116, 8), 0);
    write_octal(field(124, 12), content.size());
    write_octal(field(136, 12), 0);
    header[156] = is_folder ? '5' : '0';
    std::ranges::copy("ustar\00000"sv, field(257, 8).begin());
    std::ranges::fill(field(148, 8), ' ');
    const unsigned checksum = std::accumulate(header.begin(), header.end(), 0U);
    header[154] = 0;
    write_octal(field(148, 7), checksum);

    append(tar, header);
    append(tar, content);
    tar.resize((tar.size() + tar_block - 1) / tar_block * tar_block);
}

Bytes finish_archive(Bytes tar) {
    tar.resize(tar.size() + 2 * tar_block);
    // Nearly all of it is compressed already.
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(3), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    Bytes file(gzip_header.begin(), gzip_header.end());
    const std::size_t room = libdeflate_deflate_compress_bound(compressor.get(), tar.size());
    file.resize(gzip_header.size() + room);
    file.resize(gzip_header.size() +
                libdeflate_deflate_compress(compressor.get(), tar.data(), tar.size(), &file[gzip_header.size()], room));
    append_little(file, libdeflate_crc32(0, tar.data(), tar.size()));
    append_little(file, static_cast<std::uint32_t>(tar.size()));
    return file;
}

bool is_own_archive(ByteView file) {
    return text_of(file).starts_with(gzip_header);
}

}  // namespace meshsmith::opensim
