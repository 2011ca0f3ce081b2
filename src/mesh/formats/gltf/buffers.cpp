#include <algorithm>

#include "base/base64.hpp"
#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/sections.hpp"

namespace meshsmith::gltf {
namespace {

/// Bytes, or nothing if they cannot be read. The cause is reported once, and not again by what uses them.
using MaybeBytes = std::optional<ByteView>;

struct BufferView {
    MaybeBytes bytes;
    std::size_t stride = 0;
};

struct Shape {
    std::string_view name;
    std::size_t columns;
    std::size_t rows;
};

constexpr std::array<Shape, 7> shapes{
    {{"SCALAR", 1, 1}, {"VEC2", 1, 2}, {"VEC3", 1, 3}, {"VEC4", 1, 4}, {"MAT2", 2, 2}, {"MAT3", 3, 3}, {"MAT4", 4, 4}}};

MaybeBytes read_uri(const Fields& owner, Document& document) {
    const auto uri = owner.text("uri");
    if (!uri) return std::nullopt;
    if (!uri->starts_with("data:")) {
        owner.refuse({.code = Code::external_uri,
                      .message = concat("The file points outside itself, to ", in_quotes(*uri), "."),
                      .found = valid_utf8(uri->substr(0, 200)),
                      .remedy = "Export as glTF Binary (.glb) with buffers and images embedded."},
                     "uri");
        return std::nullopt;
    }
    const std::size_t comma = uri->find(',');
    const bool is_base64 = comma != std::string_view::npos && uri->substr(0, comma).ends_with(";base64");
    auto decoded = is_base64 ? decode_base64(uri->substr(comma + 1)) : std::nullopt;
    if (!decoded) {
        owner.refuse_value("uri", "valid base64 data");
        return std::nullopt;
    }
    return *document.decoded_uris.emplace_back(std::make_shared<Bytes>(std::move(*decoded)));
}

MaybeBytes checked_slice(const Fields& owner, Code code, MaybeBytes whole, std::string_view whole_name,
                         std::uint64_t offset, std::uint64_t size) {
    if (!whole) return std::nullopt;
    const auto part = slice(*whole, offset, size);
    if (!part) {
        owner.refuse({.code = code,
                      .message = concat("This needs ", counted(offset + size, "byte"), " of ", whole_name,
                                        ", which has ", grouped(whole->size()), "."),
                      .found = figure(offset + size),
                      .limit = figure(whole->size())});
    }
    return part;
}

MaybeBytes read_buffer(const Fields& buffer, ByteView binary_chunk, Document& document) {
    // A compression extension's stand-in holds no bytes; it is the extension that gets refused.
    if (!buffer.require({"byteLength"}) || (buffer.has("extensions") && !buffer.has("uri"))) return std::nullopt;
    const auto length = buffer.whole_number("byteLength");
    const MaybeBytes stored = buffer.has("uri") ? read_uri(buffer, document) : binary_chunk;
    return length ? checked_slice(buffer, Code::malformed_glb, stored, "the binary data", 0, *length) : std::nullopt;
}

BufferView read_view(const Fields& view, const std::vector<MaybeBytes>& buffers) {
    if (!view.require({"buffer", "byteLength"})) return {};
    const Index buffer = view.index("buffer", buffers.size());
    const auto offset = view.whole_number("byteOffset").value_or(0);
    const auto length = view.whole_number("byteLength");
    const auto stride = view.whole_number("byteStride").value_or(0);
    if (stride > 252) view.refuse_value("byteStride", "at most 252");
    if (buffer == no_index || !length || stride > 252) return {};
    return {.bytes = checked_slice(view, Code::invalid_accessor, buffers[buffer], "its buffer", offset, *length),
            .stride = stride};
}

std::optional<Component> read_component(const Fields& owner) {
    const auto code = owner.whole_number("componentType");
    if (!code) return std::nullopt;
    if (*code >= 5120 && *code <= 5126 && *code != 5124) return static_cast<Component>(*code);
    owner.refuse_value("componentType", "one of glTF's component types");
    return std::nullopt;
}

class AccessorReader {
public:
    AccessorReader(const std::vector<BufferView>& views, std::size_t file_size)
        : views_(views), sparse_budget_(file_size) {}

    Accessor read(const Fields& fields) {
        if (!fields.require({"componentType", "count", "type"})) return {};
        const auto component = read_component(fields);
        const auto count = fields.whole_number("count");
        const auto* shape = std::ranges::find(shapes, fields.json()["type"].text(), &Shape::name);
        if (shape == shapes.end()) fields.refuse_value("type", "one of glTF's accessor types");
        if (count >= no_index) fields.refuse_value("count", "less than 2^32");
        if (!component || !count || *count >= no_index || shape == shapes.end()) return {};

        Accessor accessor{.component = *component,
                          .normalized = fields.boolean("normalized").value_or(false),
                          .width = shape->columns * shape->rows,
                          .count = *count};
        // Each column of a matrix starts on a multiple of four bytes.
        const std::size_t column_size = shape->rows * size_of(*component);
        const std::size_t element_size =
            shape->columns == 1 ? column_size : shape->columns * ((column_size + 3) / 4 * 4);
        accessor.readable = (!fields.has("bufferView") || read_dense(fields, element_size, accessor)) &&
                            (!fields.has("sparse") || read_sparse(fields.object("sparse"), element_size, accessor));
        if (accessor.width == 3) read_bounds(fields, accessor);
        return accessor;
    }

private:
    [[nodiscard]] BufferView view_of(const Fields& owner) const {
        const Index view = owner.index("bufferView", views_.size());
        return view == no_index ? BufferView{} : views_[view];
    }

    static MaybeBytes bytes_in(const Fields& owner, const BufferView& view, std::uint64_t size) {
        const auto offset = owner.whole_number("byteOffset").value_or(0);
        return checked_slice(owner, Code::invalid_accessor, view.bytes, "its buffer view", offset, size);
    }

    bool read_dense(const Fields& fields, std::size_t element_size, Accessor& accessor) const {
        const BufferView view = view_of(fields);
        accessor.stride = view.stride == 0 ? element_size : view.stride;
        if (accessor.stride < element_size) {
            fields.refuse(
                {.code = Code::invalid_accessor,
                 .message = concat("Elements of ", element_size, " bytes overlap at a stride of ", view.stride, "."),
                 .found = figure(view.stride),
                 .limit = figure(element_size)});
            return false;
        }
        const auto bytes =
            bytes_in(fields, view, accessor.count == 0 ? 0 : (accessor.count - 1) * accessor.stride + element_size);
        accessor.data = bytes.value_or(ByteView{});
        return bytes.has_value();
    }

    bool read_sparse(const Fields& fields, std::size_t element_size, Accessor& accessor) {
        const Fields indices = fields.object("indices");
        const Fields values = fields.object("values");
        if (!fields.require({"count", "indices", "values"}) || !indices.require({"bufferView", "componentType"}) ||
            !values.require({"bufferView"}))
            return false;
        const auto count = fields.whole_number("count");
        const auto component = read_component(indices);
        if (!count || !component) return false;
        const auto refuse = [&](std::string message) {
            fields.refuse({.code = Code::invalid_accessor, .message = std::move(message)});
            return false;
        };
        if (!is_unsigned(*component)) return refuse("Sparse indices must be unsigned integers.");
        // Accessors may share their entries, which would let a small file ask for endless checking.
        if (*count > sparse_budget_) return refuse("Sparse accessors claim more entries than the file has bytes.");
        sparse_budget_ -= *count;

        const auto index_bytes = bytes_in(indices, view_of(indices), *count * size_of(*component));
        const auto value_bytes = bytes_in(values, view_of(values), *count * element_size);
        if (!index_bytes || !value_bytes) return false;
        for (std::size_t entry = 0, least = 0; entry < *count; ++entry) {
            const std::size_t replaced = unsigned_at(*index_bytes, *component, entry);
            if (replaced < least || replaced >= accessor.count)
                return refuse(concat("Sparse indices must rise and stay below ", accessor.count, ", but entry ", entry,
                                     " is ", replaced, "."));
            least = replaced + 1;
        }
        accessor.sparse = {
            .count = *count, .index_component = *component, .indices = *index_bytes, .values = *value_bytes};
        return true;
    }

    static void read_bounds(const Fields& fields, Accessor& accessor) {
        const std::array corners{fields.numbers("min", 3), fields.numbers("max", 3)};
        if (corners[0].empty() || corners[1].empty()) return;
        accessor.bounds.emplace();
        for (const std::vector<double>& corner : corners)
            accessor.bounds->add(DVec3(interpreted(accessor, corner[0]), interpreted(accessor, corner[1]),
                                       interpreted(accessor, corner[2])));
    }

    const std::vector<BufferView>& views_;
    std::size_t sparse_budget_;
};

}  // namespace

void read_binary_data(const Fields& root, ByteView file, ByteView binary_chunk, AnimationData& animations,
                      Document& document) {
    // Only the first buffer may be the binary chunk.
    const auto buffers = root.read_each("buffers", [&](const Fields& buffer) {
        return read_buffer(buffer, std::exchange(binary_chunk, {}), document);
    });
    const auto read_all = [&](std::string_view key, const std::set<std::uint64_t>& excused, const auto& read) {
        std::uint64_t index = 0;
        return root.read_each(key, [&](const Fields& item) {
            return read(excused.contains(index++) ? item.reporting_to(animations.faults) : item);
        });
    };
    const auto views =
        read_all("bufferViews", animations.views, [&](const Fields& view) { return read_view(view, buffers); });

    AccessorReader reader(views, file.size());
    document.accessors =
        read_all("accessors", animations.accessors, [&](const Fields& accessor) { return reader.read(accessor); });

    document.images = root.read_each("images", [&](const Fields& image) {
        MaybeBytes bytes;
        if (image.has("uri")) {
            bytes = read_uri(image, document);
        } else if (image.require({"bufferView"})) {
            if (const Index view = image.index("bufferView", views.size()); view != no_index) bytes = views[view].bytes;
        }
        if (bytes && bytes->empty()) image.refuse({.code = Code::malformed_image, .message = "The image is empty."});
        return Image{.where = image.where(), .file = bytes.value_or(ByteView{})};
    });
}

}  // namespace meshsmith::gltf
