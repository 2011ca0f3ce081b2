#include "import/reader/repair/packing.hpp"

#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/fields.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith::import::repairs {
namespace {

struct Range {
    std::size_t buffer = 0;
    std::size_t start = 0;
    std::size_t end = 0;
    std::size_t view = 0;

    auto operator<=>(const Range&) const = default;
};

/// Views that overlap go on sharing their bytes, or a small file could ask for an endless GLB.
Bytes gather(const Asset& asset, std::vector<Range> ranges, Json& json) {
    std::ranges::sort(ranges);
    Bytes binary;
    for (std::size_t first = 0, last = 0; first < ranges.size(); first = last) {
        Range run = ranges[first];
        for (++last; last < ranges.size() && ranges[last].buffer == run.buffer && ranges[last].start < run.end; ++last)
            run.end = std::max(run.end, ranges[last].end);
        // Those after the first of a run must stay as aligned as they were.
        binary.resize((binary.size() + 3) / 4 * 4 + (last - first > 1 ? run.start % 4 : 0));
        for (const Range& range : std::span(ranges).subspan(first, last - first)) {
            Json& view = json["bufferViews"].at(range.view);
            view["buffer"] = 0;
            view["byteOffset"] = binary.size() + range.start - run.start;
        }
        append(binary, asset.buffers[run.buffer].subspan(run.start, run.end - run.start));
    }
    return binary;
}

}  // namespace

void sign(Asset& asset) {
    const std::string_view old = asset.root()["asset"]["generator"].text().value_or("");
    if (old.starts_with("meshsmith/")) return;
    asset.json["asset"]["generator"] = old.empty() ? std::string(generator()) : concat(generator(), " from ", old);
    refresh(asset);
}

Result<Bytes> packed(const Asset& asset) {
    const JsonView root = asset.root();
    const std::vector<JsonView> views = root["bufferViews"].items();
    std::vector<Range> ranges;
    for (std::size_t i = 0; i < views.size(); ++i) {
        const auto bytes = bytes_in(asset, views[i]);
        if (!bytes)
            return refused({.code = Code::invalid_accessor,
                            .message = "This view does not lie inside any buffer.",
                            .where = place_of(views[i], "bufferViews", i),
                            .remedy = std::string(gltf::export_again)});
        const std::size_t start = views[i]["byteOffset"].whole_number().value_or(0);
        ranges.push_back(
            {.buffer = *views[i]["buffer"].whole_number(), .start = start, .end = start + bytes->size(), .view = i});
    }
    Json json = asset.json;
    const Bytes binary = gather(asset, std::move(ranges), json);

    const std::vector<JsonView> buffers = root["buffers"].items();
    Json buffer = buffers.empty() ? Json::object() : buffers.front().copy();
    buffer.erase("uri");
    buffer["byteLength"] = binary.size();
    json["buffers"] = Json::array({buffer});
    if (binary.empty()) json.erase("buffers");
    // glTF allows no empty list.
    for (const auto& [key, value] : root.members())
        if (key != "buffers" && key != "extras" && value.is_array() && value.items().empty()) json.erase(key);
    return gltf::join_glb(json.compact(), binary);
}

}  // namespace meshsmith::import::repairs
