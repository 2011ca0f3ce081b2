#include "mesh/convert/manifest.hpp"

#include "base/findings.hpp"
#include "base/hash.hpp"
#include "mesh/gate/options.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith {

std::string write_manifest(ByteView source, gate::Format format, const Options& options, const Conversion& conversion,
                           const Json::object_t& details) {
    return write_manifest(source, to_string(format), json_of(options), conversion, details);
}

std::string write_manifest(ByteView source, std::string_view format, const Json& options, const Conversion& conversion,
                           const Json::object_t& details) {
    Json manifest = Json::object(
        {{"generator", generator()},
         {"source", Json::object({{"format", format}, {"sha256", sha256(source)}, {"bytes", source.size()}})},
         {"options", options}});
    if (conversion.parts > 0) {
        manifest["referenceExtent"] = conversion.box.extent;
        manifest["referenceCenter"] = conversion.box.center;
        manifest["scale"] = conversion.scale;
    }
    for (const auto& [key, value] : details) manifest[key] = value;
    manifest["renditions"] = Json::array();
    for (const Rendition& rendition : conversion.renditions)
        manifest["renditions"].push_back(
            Json::object({{"kind", rendition.kind}, {"id", rendition.id}, {"file", rendition.file}}));
    manifest["warnings"] = json_of(conversion.warnings);
    return manifest.pretty();
}

Rendition make_rendition(std::string_view kind, std::string file, Bytes bytes) {
    return {
        .kind = std::string(kind), .id = derived_id(kind, bytes), .file = std::move(file), .bytes = std::move(bytes)};
}

double thousandths(double value) {
    return std::round(value * 1000) / 1000;
}

}  // namespace meshsmith
