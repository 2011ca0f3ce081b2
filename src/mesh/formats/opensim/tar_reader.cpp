#include "mesh/formats/opensim/tar_reader.hpp"

#include <charconv>
#include <istream>

#include <zlib.h>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::opensim {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t chunk = 1 << 16;
constexpr std::uint64_t longest_extension = 1 << 16;

std::unexpected<Verdict> too_large(std::string_view what, std::uint64_t found, std::uint64_t limit) {
    return refused({.code = Code::archive_too_large,
                    .message = concat(what, "; the limit is ", grouped(limit), "."),
                    .found = figure(found),
                    .limit = figure(limit),
                    .remedy = "Save a smaller archive, with only the objects that you need."});
}

class Inflater {
public:
    Inflater(std::istream& gzip, const TarLimits& limits) : gzip_(gzip), limits_(limits) {
        constexpr int gzip_only = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    /// Passes over the next bytes, adding them to `kept` if there is one. It stops short only where the gzip ends.
    Result<std::uint64_t> read_up_to(std::uint64_t size, Bytes* kept) {
        std::uint64_t done = 0;
        while (done < size) {
            // Gzip files may be joined end to end.
            if (member_ended_ && !has_input()) break;
            if (member_ended_) inflateReset(&stream_);
            const Result<ByteView> piece = inflate_some(std::min<std::uint64_t>(size - done, chunk));
            if (!piece) return std::unexpected(piece.error());
            if (kept != nullptr) append(*kept, *piece);
            done += piece->size();
        }
        return done;
    }

    /// An entry's content and its padding.
    Result<void> read_content(std::uint64_t size, Bytes* kept) {
        const Result<std::uint64_t> done = read_up_to(size, kept);
        if (!done) return std::unexpected(done.error());
        if (*done < size) return malformed_archive("it ends inside an entry");
        return read_up_to((tar_block - size % tar_block) % tar_block, nullptr).transform([](std::uint64_t) {});
    }

    /// The checksum comes last, and is all that shows some damage.
    Result<void> finish() {
        while (!member_ended_)
            if (const Result<ByteView> piece = inflate_some(chunk); !piece) return std::unexpected(piece.error());
        return {};
    }

private:
    bool has_input() {
        if (stream_.avail_in > 0) return true;
        gzip_.read(reinterpret_cast<char*>(input_.data()), chunk);
        stream_.next_in = input_.data();
        stream_.avail_in = static_cast<uInt>(gzip_.gcount());
        compressed_ += stream_.avail_in;
        return stream_.avail_in > 0;
    }

    Result<ByteView> inflate_some(std::size_t most) {
        if (!has_input()) return malformed_archive("it ends early");
        stream_.next_out = output_.data();
        stream_.avail_out = static_cast<uInt>(most);
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END) return malformed_archive("its gzip compression is damaged");
        member_ended_ = status == Z_STREAM_END;
        const std::size_t size = most - stream_.avail_out;
        inflated_ += size;
        const std::uint64_t limit =
            std::min(limits_.inflated_bytes, limits_.entry_bytes + compressed_ * limits_.inflation);
        if (inflated_ > limit)
            return too_large(concat("The archive's first ", counted(compressed_, "byte"), " inflate to at least ",
                                    grouped(inflated_)),
                             inflated_, limit);
        return ByteView(output_).first(size);
    }

    std::istream& gzip_;
    TarLimits limits_;
    z_stream stream_{};
    Bytes input_ = Bytes(chunk);
    Bytes output_ = Bytes(chunk);
    std::uint64_t compressed_ = 0;
    std::uint64_t inflated_ = 0;
    bool member_ended_ = false;
};

std::string_view before_nul(std::string_view text) {
    return text.substr(0, text.find('\0'));
}

/// Spaces may stand round it.
std::optional<std::uint64_t> whole_number(std::string_view text, int base) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    text = text.substr(0, text.find_first_of(" \0"sv));
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

std::string name_in(std::string_view header) {
    const std::string_view name = before_nul(header.substr(0, 100));
    // Older headers, and GNU's, have no prefix there.
    const std::string_view prefix = header.substr(257, 6) == "ustar\0"sv ? before_nul(header.substr(345, 155)) : "";
    return prefix.empty() ? std::string(name) : concat(prefix, "/", name);
}

/// What a GNU or pax entry says of the one after it.
struct Extension {
    std::optional<std::string> name;
    std::optional<std::uint64_t> size;
};

/// Each record is "LENGTH key=value\n", and its length counts all of it.
Result<void> read_pax(std::string_view records, Extension& extension) {
    while (!records.empty()) {
        const std::uint64_t length = whole_number(records, 10).value_or(0);
        const std::size_t start = records.find(' ') + 1;
        if (start == 0 || length <= start || length > records.size())
            return malformed_archive("one of its pax headers is damaged");
        const std::string_view record = records.substr(start, length - start - 1);
        if (record.starts_with("path=")) extension.name = record.substr(5);
        if (record.starts_with("size=")) extension.size = whole_number(record.substr(5), 10);
        records.remove_prefix(length);
    }
    return {};
}

Result<void> read_extension(Inflater& inflater, char type, std::uint64_t size, Extension& extension) {
    if (size > longest_extension) return malformed_archive("an entry's name is far too long");
    Bytes content;
    if (auto read = inflater.read_content(size, &content); !read) return read;
    if (type == 'x') return read_pax(text_of(content), extension);
    extension.name = before_nul(text_of(content));
    return {};
}

}  // namespace

std::unexpected<Verdict> malformed_archive(std::string_view fault) {
    return refused({.code = Code::malformed_archive,
                    .message = concat("The file cannot be read as an OAR or IAR: ", fault, "."),
                    .remedy = "Copy it again, or save it again with OpenSimulator's `save oar` or `save iar`."});
}

Result<void> read_tar(std::istream& gzip, const TarLimits& limits, const WantsEntry& wants, const TakeEntry& take) {
    Inflater inflater(gzip, limits);
    Extension extension;
    for (std::uint64_t count = 1;; ++count) {
        Bytes bytes;
        if (const auto read = inflater.read_up_to(tar_block, &bytes); !read) return std::unexpected(read.error());
        const std::string_view header = text_of(bytes);
        if (header.find_first_not_of('\0') == std::string_view::npos) return inflater.finish();
        if (count > limits.entries) return too_large("The archive has too many entries", count, limits.entries);
        const auto size = header.size() == tar_block ? whole_number(header.substr(124, 12), 8) : std::nullopt;
        if (!size)
            return malformed_archive(count == 1 ? "it is gzipped, but what it holds is not a tar"
                                                : concat("the header of its entry ", count, " is damaged"));
        const char type = header[156];
        if (type == 'L' || type == 'x') {
            if (auto read = read_extension(inflater, type, *size, extension); !read) return read;
            continue;
        }
        TarEntry entry{.name = extension.name.value_or(name_in(header)), .size = extension.size.value_or(*size)};
        extension = {};
        if (entry.name.starts_with("./")) entry.name.erase(0, 2);
        if (entry.size > limits.entry_bytes)
            return too_large(
                concat("The entry ", in_quotes(valid_utf8(entry.name)), " is ", counted(entry.size, "byte")),
                entry.size, limits.entry_bytes);
        const bool is_wanted = (type == '0' || type == '\0') && !entry.name.ends_with('/') && wants(entry);
        Bytes content;
        // Growing would hold half as much again.
        if (is_wanted) content.reserve(entry.size);
        if (auto read = inflater.read_content(entry.size, is_wanted ? &content : nullptr); !read) return read;
        if (!is_wanted) continue;
        if (auto taken = take(entry, std::move(content)); !taken) return taken;
    }
}

}  // namespace meshsmith::opensim
