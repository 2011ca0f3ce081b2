#include "convert/manifest.hpp"

#include "core/findings.hpp"
#include "core/hash.hpp"
#include "gate/options.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith {

std::string write_manifest(ByteView source, gate::Format format, const Options& options, const Conversion& conversion,
                           const Json::Object& details) {
    Json manifest = Json::object(
        {{"generator", generator()},
         {"source",
          Json::object({{"format", to_string(format)}, {"sha256", sha256(source)}, {"bytes", source.size()}})},
         {"options", json_of(options)}});
    if (conversion.parts > 0) {
        manifest["referenceExtent"] = Json::vector(conversion.box.extent);
        manifest["referenceCenter"] = Json::vector(conversion.box.center);
        manifest["scale"] = Json::vector(conversion.scale);
    }
    for (const auto& [key, value] : details) manifest[key] = value;
    manifest["renditions"] = Json::array();
    for (const Rendition& rendition : conversion.renditions)
        manifest["renditions"].push(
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
