#include <meshoptimizer.h>

#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

/// The library asserts, where it could fail, on a stride or a count that does not suit the mode or the filter.
bool decode_stream(std::string_view mode, ByteView packed, std::size_t count, std::size_t stride, Bytes& out) {
    const bool is_index_size = stride == 2 || stride == 4;
    if (mode == "ATTRIBUTES" && stride % 4 == 0)
        return meshopt_decodeVertexBuffer(out.data(), count, stride, packed.data(), packed.size()) == 0;
    if (mode == "TRIANGLES" && is_index_size && count % 3 == 0)
        return meshopt_decodeIndexBuffer(out.data(), count, stride, packed.data(), packed.size()) == 0;
    if (mode == "INDICES" && is_index_size)
        return meshopt_decodeIndexSequence(out.data(), count, stride, packed.data(), packed.size()) == 0;
    return false;
}

bool undo_filter(std::string_view filter, std::size_t count, std::size_t stride, Bytes& out) {
    const bool is_four_integers = stride == 4 || stride == 8;
    if (filter == "OCTAHEDRAL" && is_four_integers) {
        meshopt_decodeFilterOct(out.data(), count, stride);
    } else if (filter == "COLOR" && is_four_integers) {
        meshopt_decodeFilterColor(out.data(), count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(out.data(), count, stride);
    } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(out.data(), count, stride);
    } else {
        return filter == "NONE";
    }
    return true;
}

}  // namespace

JsonView meshopt_extension(JsonView view) {
    const JsonView ratified = view["extensions"]["KHR_meshopt_compression"];
    return ratified.exists() ? ratified : view["extensions"]["EXT_meshopt_compression"];
}

StepResult decode_meshopt(Asset& asset, const Policy& policy) {
    constexpr std::uint64_t widest_stride = 256;
    const std::vector<JsonView> views = asset.root()["bufferViews"].items();
    std::uint64_t total = 0;
    std::size_t decoded = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
        const JsonView extension = meshopt_extension(views[i]);
        if (!extension.exists()) continue;
        const auto damaged = [&] {
            return refused({.code = Code::invalid_accessor,
                            .message = "Data compressed with meshopt is damaged, or is not as the file describes it.",
                            .where = place_of(views[i], "bufferViews", i),
                            .remedy = "Export again with mesh compression turned off."});
        };
        const auto packed = bytes_in(asset, extension);
        const std::uint64_t count = extension["count"].whole_number().value_or(0);
        const std::uint64_t stride = extension["byteStride"].whole_number().value_or(0);
        if (!packed || count == 0 || stride == 0 || stride > widest_stride) return damaged();
        total += count * stride;
        if (StepResult fits = check_decoded_size(total, policy); !fits) return fits;
        Bytes bytes(count * stride);
        if (!decode_stream(extension["mode"].text().value_or(""), *packed, count, stride, bytes) ||
            !undo_filter(extension["filter"].text().value_or("NONE"), count, stride, bytes))
            return damaged();
        Json& view = asset.json["bufferViews"].at(i);
        view["buffer"] = add_buffer(asset, keep(asset, std::move(bytes)));
        view["byteOffset"] = 0;
        view["byteLength"] = count * stride;
        ++decoded;
    }
    if (decoded == 0) return {};
    note_change(asset,
                {.code = Code::geometry_decoded,
                 .message = concat("The meshopt compression of ", counted(decoded, "buffer view"), " was undone."),
                 .found = "meshopt"});
    refresh(asset);
    return {};
}

}  // namespace meshsmith::import::repairs
