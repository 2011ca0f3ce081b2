#include "import/unpack.hpp"

#include <clocale>
#include <istream>

#include <archive.h>
#include <archive_entry.h>
#include <libdeflate.h>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

using Reader = std::unique_ptr<struct ::archive, decltype(&archive_read_free)>;

constexpr std::size_t chunk_bytes = 1 << 16;

Reader new_reader() {
    Reader reader(archive_read_new(), archive_read_free);
    if (!reader) throw std::bad_alloc();
    return reader;
}

/// A reader whose one entry is all that a gzip file inflates to.
Reader new_gzip_reader() {
    Reader reader = new_reader();
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_format_raw(reader.get());
    return reader;
}

constexpr std::string_view save_less = "Save a smaller archive, with only the objects that you need.";
constexpr std::string_view unpack_by_hand = "If you trust it, unpack it and give the folder.";

std::unexpected<Verdict> too_large(std::string_view what, std::uint64_t found, std::uint64_t limit,
                                   std::string_view remedy = save_less) {
    return refused({.code = Code::archive_too_large,
                    .message = concat(what, "; the limit is ", grouped(limit), "."),
                    .found = figure(found),
                    .limit = figure(limit),
                    .remedy = std::string(remedy)});
}

Result<void> check_inflation(std::uint64_t compressed, std::uint64_t inflated, const UnpackLimits& limits,
                             std::string_view remedy = save_less) {
    const std::uint64_t limit = std::min(limits.inflated_bytes, limits.entry_bytes + compressed * limits.inflation);
    if (inflated <= limit) return {};
    return too_large(
        concat("The archive's first ", counted(compressed, "byte"), " inflate to at least ", grouped(inflated)),
        inflated, limit, remedy);
}

/// The tar inside a gzip file. It stands between two of libarchive's readers, since one that does both jobs neither
/// bounds what it skips nor compares the gzip's checksum.
class GzipStream {
public:
    GzipStream(std::istream& file, const UnpackLimits& limits) : file_(file), limits_(limits) {
        archive_entry* only = nullptr;
        if (archive_read_open(gzip_.get(), this, nullptr, read_file, nullptr) != ARCHIVE_OK ||
            archive_read_next_header(gzip_.get(), &only) != ARCHIVE_OK ||
            archive_filter_code(gzip_.get(), 0) != ARCHIVE_FILTER_GZIP)
            state_ = malformed_archive("it ends early, or is not gzipped");
    }

    /// libarchive's callback for the next bytes. It gives -1 on a fault, which `state` then holds.
    static la_ssize_t read(struct ::archive* /*reader*/, void* stream, const void** bytes) {
        return static_cast<GzipStream*>(stream)->inflate(*bytes);
    }

    [[nodiscard]] const Result<void>& state() const { return state_; }

    /// Reads what follows the tar. The checksum comes last, and is all that shows some damage.
    Result<void> finish() {
        for (const void* bytes = nullptr; inflate(bytes) > 0;) {
        }
        if (!state_) return state_;
        std::array<std::uint32_t, 2> trailer{};
        file_.clear();
        file_.seekg(archive_filter_bytes(gzip_.get(), -1) - std::streamoff{sizeof(trailer)});
        file_.read(reinterpret_cast<char*>(trailer.data()), sizeof(trailer));
        // The length differs where gzip files are joined end to end, and the checksum is then of the last alone.
        const auto [checksum, length] = trailer;
        if (length == static_cast<std::uint32_t>(inflated_) && checksum != checksum_)
            return malformed_archive("its gzip compression is damaged");
        return {};
    }

private:
    static la_ssize_t read_file(struct ::archive* /*reader*/, void* stream, const void** bytes) {
        GzipStream& self = *static_cast<GzipStream*>(stream);
        *bytes = self.input_.data();
        const std::streamsize count = self.file_.read(self.input_.data(), chunk_bytes).gcount();
        self.compressed_ += count;
        return count;
    }

    la_ssize_t inflate(const void*& bytes) {
        std::size_t size = 0;
        la_int64_t offset = 0;
        if (!state_) return -1;
        if (has_ended_) return 0;
        const int status = archive_read_data_block(gzip_.get(), &bytes, &size, &offset);
        has_ended_ = status == ARCHIVE_EOF;
        if (has_ended_) return 0;
        inflated_ += size;
        if (size > 0) checksum_ = libdeflate_crc32(checksum_, bytes, size);
        state_ = status == ARCHIVE_OK ? check_inflation(compressed_, inflated_, limits_)
                                      : malformed_archive("its gzip compression is damaged or cut short");
        return state_ ? static_cast<la_ssize_t>(size) : -1;
    }

    std::istream& file_;
    UnpackLimits limits_;
    Reader gzip_ = new_gzip_reader();
    std::string input_ = std::string(chunk_bytes, '\0');
    std::uint64_t compressed_ = 0;
    std::uint64_t inflated_ = 0;
    std::uint32_t checksum_ = 0;
    bool has_ended_ = false;
    Result<void> state_;
};

Result<void> read_entries(struct ::archive* reader, const UnpackLimits& limits, const WantsEntry& wants,
                          const TakeEntry& take) {
    for (std::uint64_t count = 1;; ++count) {
        archive_entry* header = nullptr;
        const int status = archive_read_next_header(reader, &header);
        if (status == ARCHIVE_EOF) return {};
        // A warning is about a name that the locale cannot spell, whose bytes are given all the same.
        if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || !archive_entry_pathname(header))
            return malformed_archive(concat("the header of its entry ", count, " is damaged"));
        if (count > limits.entries) return too_large("The archive has too many entries", count, limits.entries);
        ArchiveEntry entry{archive_entry_pathname(header), static_cast<std::uint64_t>(archive_entry_size(header)),
                           count};
        if (entry.name.starts_with("./")) entry.name.erase(0, 2);
        if (entry.size > limits.entry_bytes)
            return too_large(concat("The entry ", in_quotes(entry.name), " is ", counted(entry.size, "byte")),
                             entry.size, limits.entry_bytes);
        // A sparse entry would give any number of zeros that the limit on inflation never sees.
        const bool is_file = archive_entry_filetype(header) == AE_IFREG && archive_entry_sparse_count(header) == 0;
        if (!is_file || entry.name.ends_with('/') || !wants(entry)) continue;
        Bytes content(entry.size);
        if (!content.empty() && archive_read_data(reader, content.data(), content.size()) != std::ssize(content))
            return malformed_archive("it ends inside an entry");
        if (auto taken = take(entry, std::move(content)); !taken) return taken;
    }
}

std::unexpected<Verdict> malformed_zip(std::string_view fault) {
    return refused({.code = Code::malformed_archive,
                    .message = concat("The zip cannot be read: ", fault, "."),
                    .remedy = "Download it again, or unpack it and give the folder."});
}

/// Walks the central directory of a zip in memory.
class ZipReader {
public:
    explicit ZipReader(ByteView zip) {
        archive_read_support_format_zip_seekable(reader_.get());
        archive_read_set_format_option(reader_.get(), "zip", "mac-ext", nullptr);
        status_ = archive_read_open_memory(reader_.get(), zip.data(), zip.size());
    }

    /// The next header, or null at the end or at a fault.
    archive_entry* next() {
        if (status_ != ARCHIVE_OK && status_ != ARCHIVE_WARN) return nullptr;
        // libarchive gives names in the locale's encoding, and drops those that it cannot spell.
        static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        const locale_t before = uselocale(utf8);
        archive_entry* header = nullptr;
        status_ = archive_read_next_header(reader_.get(), &header);
        uselocale(before);
        return status_ == ARCHIVE_OK || status_ == ARCHIVE_WARN ? header : nullptr;
    }

    [[nodiscard]] bool has_ended() const { return status_ == ARCHIVE_EOF; }

    /// Whether the entry fills `content` exactly. Its checksum is compared only by a read at its end.
    bool read(Bytes& content) {
        char spare = 0;
        return (content.empty() ||
                archive_read_data(reader_.get(), content.data(), content.size()) == std::ssize(content)) &&
               archive_read_data(reader_.get(), &spare, 1) == 0;
    }

private:
    Reader reader_ = new_reader();
    int status_ = ARCHIVE_OK;
};

}  // namespace

bool is_gzip(ByteView start) {
    return text_of(start).starts_with("\x1f\x8b\x08");
}

bool is_zip(ByteView start) {
    return text_of(start).starts_with("PK\3\4") || text_of(start).starts_with("PK\5\6");
}

Result<std::vector<ArchiveEntry>> list_zip(ByteView zip, UnpackBudget& budget) {
    ZipReader reader(zip);
    std::vector<ArchiveEntry> entries;
    for (std::uint64_t number = 1; archive_entry* header = reader.next(); ++number) {
        if (++budget.entries > budget.limits.entries)
            return too_large("The zip has too many entries", budget.entries, budget.limits.entries, unpack_by_hand);
        if (archive_entry_filetype(header) == AE_IFREG && archive_entry_pathname(header) != nullptr)
            entries.push_back(
                {archive_entry_pathname(header), static_cast<std::uint64_t>(archive_entry_size(header)), number});
    }
    if (!reader.has_ended()) return malformed_zip("it is damaged or cut short");
    return entries;
}

Result<Bytes> read_zip_entry(ByteView zip, std::uint64_t number, UnpackBudget& budget) {
    ZipReader reader(zip);
    archive_entry* header = nullptr;
    for (std::uint64_t passed = 0; passed < number; ++passed) header = reader.next();
    if (header == nullptr) return malformed_zip("it is damaged or cut short");
    const std::string name = in_quotes(valid_utf8(archive_entry_pathname(header)));
    const auto size = static_cast<std::uint64_t>(archive_entry_size(header));
    if (archive_entry_is_encrypted(header) != 0)
        return refused({.code = Code::malformed_archive,
                        .message = "The zip is locked with a password.",
                        .remedy = "Unpack it, and give the folder."});
    if (size > budget.limits.entry_bytes)
        return too_large(concat("The entry ", name, " is ", counted(size, "byte")), size, budget.limits.entry_bytes,
                         unpack_by_hand);
    if (auto within = check_inflation(budget.compressed, budget.inflated + size, budget.limits, unpack_by_hand);
        !within)
        return std::unexpected(std::move(within.error()));
    budget.inflated += size;
    Bytes content(size);
    if (!reader.read(content)) return malformed_zip(concat(name, " is damaged, or compressed in an unusual way"));
    return content;
}

std::unexpected<Verdict> malformed_archive(std::string_view fault) {
    return refused({.code = Code::malformed_archive,
                    .message = concat("The file cannot be read as an OAR or IAR: ", fault, "."),
                    .remedy = "Copy it again, or save it again with OpenSimulator's `save oar` or `save iar`."});
}

Result<void> read_tar(std::istream& gzip, const UnpackLimits& limits, const WantsEntry& wants, const TakeEntry& take) {
    GzipStream stream(gzip, limits);
    const Reader tar = new_reader();
    archive_read_support_format_tar(tar.get());
    const Result<void> done = archive_read_open(tar.get(), &stream, nullptr, GzipStream::read, nullptr) == ARCHIVE_OK
                                  ? read_entries(tar.get(), limits, wants, take)
                                  : malformed_archive("it is gzipped, but what it holds is not a tar");
    // A fault of the gzip is the cause of any that the tar then seems to have.
    return !stream.state() ? stream.state() : done ? stream.finish() : done;
}

Bytes inflate_start(ByteView gzip, std::size_t most) {
    const Reader reader = new_gzip_reader();
    archive_entry* only = nullptr;
    if (archive_read_open_memory(reader.get(), gzip.data(), gzip.size()) != ARCHIVE_OK ||
        archive_read_next_header(reader.get(), &only) != ARCHIVE_OK)
        return {};
    Bytes start(most);
    start.resize(std::max<la_ssize_t>(archive_read_data(reader.get(), start.data(), start.size()), 0));
    return start;
}

}  // namespace meshsmith::import
