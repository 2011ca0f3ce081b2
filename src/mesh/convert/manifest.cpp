#include "mesh/convert/manifest.hpp"

#include "base/findings.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmaterial/legacy.hpp"
#include "mesh/gate/options.hpp"

namespace meshsmith {

// The fields of each part of a manifest, in the order in which they are written.

void json_fields(FileRef& asset, auto&& field) {
    field("id", asset.id);
    field("file", asset.file);
}

void json_fields(ManifestSource& source, auto&& field) {
    field("format", source.format, Omit::if_empty);
    field("sha256", source.sha256);
    field("bytes", source.bytes);
}

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup must find it.
static Json json_of(LegacyAlpha alpha) {
    return slmaterial::name_of(alpha);
}

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup must find it.
static void read_json(JsonView json, LegacyAlpha& alpha) {
    alpha = slmaterial::legacy_alpha_named(json.text().value_or(""));
}

void json_fields(LegacyLook& look, auto&& field) {
    field("texture", look.texture);
    field("tint", look.tint);
    field("repeats", look.repeats);
    field("offset", look.offset);
    field("rotation", look.rotation);
    field("fullbright", look.fullbright);
    field("alpha", look.alpha);
    field("alphaCutoff", look.alpha_cutoff);
}

void json_fields(LinksetFace& face, auto&& field) {
    field("material", face.look.material);
    field("source", face.source);
    field("name", face.name);
    field("baked", face.baked);
    field("fallback", face.look.fallback);
}

void json_fields(LevelReport& level, auto&& field) {
    field("triangles", level.triangles);
    field("bytes", level.bytes);
    field("pixels", level.pixels);
    field("authored", level.authored);
    field("baked", level.baked);
    field("changed", level.changed, Omit::if_empty);
}

void json_fields(PerLevel<LevelReport>& levels, auto&& field) {
    for (std::size_t level = 0; level < level_count; ++level) field(level_names[level], levels[level]);
}

void json_fields(LinksetPart& part, auto&& field) {
    json_fields(part.mesh, field);
    field("name", part.name);
    field("position", part.pose.position);
    field("rotation", part.pose.rotation);
    field("scale", part.pose.scale);
    field("shapeType", part.shape_type);
    field("collision", part.collision);
    field("apart", part.apart, Omit::if_empty);
    field("linkset", part.linkset);
    field("faces", part.faces);
    field("lods", part.levels);
    field("joints", part.joints, Omit::if_empty);
}

void json_fields(ManifestMaterial& material, auto&& field) {
    json_fields(material.asset, field);
    field("source", material.source);
}

void json_fields(ManifestTexture& texture, auto&& field) {
    json_fields(texture.asset, field);
    field("width", texture.width);
    field("height", texture.height);
    field("bakedBytes", texture.baked_bytes, Omit::if_empty);
}

void json_fields(ManifestGltfMaterial& material, auto&& field) {
    json_fields(material.asset, field);
    field("textures", material.texture_ids);
}

void json_fields(LandImpact& impact, auto&& field) {
    field("streaming", impact.streaming);
    field("physics", impact.physics);
    field("server", impact.server);
    field("total", impact.total);
}

void json_fields(ModelSize& size, auto&& field) {
    field("referenceExtent", size.box.extent);
    field("referenceCenter", size.box.center);
    field("scale", size.scale);
}

void json_fields(ManifestRendition& rendition, auto&& field) {
    field("kind", rendition.kind);
    field("id", rendition.id);
    field("file", rendition.file);
}

/// All that follows the model's size.
void json_fields(Manifest& manifest, auto&& field) {
    // A linkset lists its materials and textures even if it has none.
    const Omit without_parts = manifest.linkset.parts.empty() ? Omit::if_empty : Omit::never;
    field("parts", manifest.linkset.parts, Omit::if_empty);
    field("materials", manifest.materials, without_parts);
    field("textures", manifest.textures, without_parts);
    field("model", manifest.model, Omit::if_empty);
    field("lods", manifest.levels, Omit::if_empty);
    field("material", manifest.material, Omit::if_empty);
    field("sculptMap", manifest.sculpt_map, Omit::if_empty);
    field("collision", manifest.collision, Omit::if_empty);
    field("landImpact", manifest.land_impact, Omit::if_empty);
    // It follows from the parts, so what is read goes nowhere.
    auto prims = manifest.linkset.parts.empty() ? std::nullopt : std::optional(manifest.linkset.parts.size());
    field("prims", prims, Omit::if_empty);
    field("hiddenNodes", manifest.hidden_nodes, Omit::if_empty);
    field("rig", manifest.rig, Omit::if_empty);
    field("renditions", manifest.renditions);
    field("warnings", manifest.warnings);
    field("import", manifest.import, Omit::if_empty);
}

// Collision has nulls where its fields are empty, so it is written out by hand.

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup must find it.
static Json json_of(const ManifestCollision& collision) {
    const auto kind = [](ShapeKind shape) { return shape == ShapeKind::none ? Json() : Json(to_string(shape)); };
    const auto& [asset, shapes] = collision;
    return Json::object({{"id", asset.transform([](const FileRef& file) { return file.id; })},
                         {"file", asset.transform([](const FileRef& file) { return file.file; })},
                         {"policy", shapes.policy},
                         {"hulls", shapes.hulls},
                         {"vertices", shapes.vertices},
                         {"triangles", shapes.triangles},
                         {"static", kind(shapes.as_static)},
                         {"dynamic", kind(shapes.as_dynamic)},
                         {"shapeType", shapes.shape_type},
                         {"openings", shapes.openings},
                         {"clearOpenings", shapes.clear_openings}});
}

// NOLINTNEXTLINE(misc-use-anonymous-namespace): argument-dependent lookup must find it.
static void read_json(JsonView json, ManifestCollision& collision) {
    const auto kind = [](JsonView name) {
        using enum ShapeKind;
        for (const ShapeKind shape : {box, sphere, trimesh, hull, hulls})
            if (name.text() == to_string(shape)) return shape;
        return none;
    };
    if (json["id"].text()) collision.asset = read_fields<FileRef>(json);
    collision.report = {.policy = read_fields<std::string>(json["policy"]),
                        .hulls = read_fields<std::size_t>(json["hulls"]),
                        .vertices = read_fields<std::size_t>(json["vertices"]),
                        .triangles = read_fields<std::size_t>(json["triangles"]),
                        .as_static = kind(json["static"]),
                        .as_dynamic = kind(json["dynamic"]),
                        .shape_type = read_fields<std::string>(json["shapeType"]),
                        .openings = read_fields<std::size_t>(json["openings"]),
                        .clear_openings = read_fields<std::size_t>(json["clearOpenings"])};
}

Json json_of(const Manifest& manifest) {
    Json json = Json::object({{"generator", manifest.generator},
                              {"source", write_fields(manifest.source)},
                              {"options", manifest.options ? json_of(*manifest.options) : Json::object()}});
    if (manifest.size) json.update(write_fields(*manifest.size));
    json.update(write_listed_fields(manifest));
    if (manifest.land_impact) json["landImpact"]["physics"] = thousandths(manifest.land_impact->physics);
    // The error of a viewer's own levels is not measured.
    if (manifest.levels)
        for (Json& level : json["lods"]) level.erase("pixels");
    return json;
}

Manifest read_manifest(JsonView json) {
    Manifest manifest{.generator = read_fields<std::string>(json["generator"]),
                      .source = read_fields<ManifestSource>(json["source"])};
    if (auto options = parse_options(json["options"]); options && !json["options"].members().empty())
        manifest.options = std::move(*options);
    if (json["scale"].exists()) manifest.size = read_fields<ModelSize>(json);
    read_listed_fields(json, manifest);

    // Before 0.4.0 the parts shared the model's box, and the root carried all of its collision.
    std::vector<LinksetPart>& parts = manifest.linkset.parts;
    if (parts.empty() || !parts.front().shape_type.empty()) return manifest;
    for (LinksetPart& part : parts) {
        part.pose.scale = manifest.size.value_or(ModelSize{}).scale;
        part.shape_type = "none";
    }
    if (manifest.collision) {
        parts.front().shape_type = manifest.collision->report.shape_type;
        parts.front().collision = manifest.collision->asset;
    }
    return manifest;
}

void read_json(JsonView json, Manifest& manifest) {
    manifest = read_manifest(json);
}

PerLevel<LevelReport> total_levels(const Manifest& manifest) {
    PerLevel<LevelReport> total = manifest.levels.value_or(PerLevel<LevelReport>{});
    for (const LinksetPart& part : manifest.linkset.parts) {
        for (std::size_t level = 0; level < level_count; ++level) {
            const LevelReport& own = part.levels[level];
            total[level] = {.triangles = total[level].triangles + own.triangles,
                            .bytes = total[level].bytes + own.bytes,
                            .pixels = std::max(total[level].pixels, own.pixels),
                            .authored = total[level].authored || own.authored,
                            .baked = total[level].baked || own.baked,
                            .changed = std::max(total[level].changed, own.changed)};
        }
    }
    return total;
}

Json json_of(const LegacyLook& look) {
    return write_fields(look);
}

}  // namespace meshsmith
