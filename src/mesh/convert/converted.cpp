#include "mesh/convert/converted.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "meshsmith/version.hpp"

namespace meshsmith {

Rendition make_rendition(const Kind& kind, std::string_view stem, Bytes bytes) {
    return {.kind = std::string(kind.name),
            .id = derived_id(kind.name, bytes),
            .file = concat(stem, kind.extension),
            .bytes = std::move(bytes)};
}

FileRef Converted::add(const Kind& kind, std::string_view stem, Bytes bytes) {
    return add(make_rendition(kind, stem, std::move(bytes)));
}

FileRef Converted::add(Rendition rendition) {
    const Rendition& added = renditions.emplace_back(std::move(rendition));
    manifest.renditions.push_back({.kind = added.kind, .id = added.id, .file = added.file});
    return {.id = added.id, .file = added.file};
}

void Converted::set_source(std::string_view format, ByteView source) {
    manifest.generator = generator();
    manifest.source = {.format = std::string(format), .sha256 = sha256(source), .bytes = source.size()};
}

Conversion to_conversion(Converted converted) {
    const Manifest& manifest = converted.manifest;
    const std::vector<LinksetPart>& parts = manifest.linkset.parts;
    const ModelSize size = manifest.size.value_or(ModelSize{});
    Conversion conversion{.renditions = std::move(converted.renditions),
                          .manifest = json_of(manifest).pretty(),
                          .warnings = manifest.warnings,
                          .box = size.box,
                          .scale = size.scale,
                          .linkset = manifest.linkset,
                          .parts = std::max<std::size_t>(parts.size(), manifest.size ? 1 : 0),
                          .faces = converted.faces,
                          .levels = total_levels(manifest),
                          .land_impact = manifest.land_impact.value_or(LandImpact{}),
                          .collision = manifest.collision.value_or(ManifestCollision{}).report};
    for (std::size_t part = 0; part < parts.size(); ++part) {
        conversion.looks.resize(part * slmesh::max_faces);
        conversion.looks.append_range(looks_of(parts[part]));
    }
    return conversion;
}

}  // namespace meshsmith
