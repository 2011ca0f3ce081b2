#pragma once

#include "base/json_view.hpp"
#include "mesh/rig/report.hpp"
#include "meshsmith/convert.hpp"

/// The description of a conversion, which is stored as `manifest.json`. docs/programmers/manifest.md explains each key.
namespace meshsmith {

/// The input of a conversion.
struct ManifestSource {
    std::string format;
    std::string sha256;
    std::size_t bytes = 0;
};

struct ManifestRendition {
    std::string kind;
    std::string id;
    std::string file;
};

/// A viewer's material, with the index in the GLB of a material that became it.
struct ManifestMaterial {
    FileRef asset;
    std::optional<Index> source;
};

struct ManifestTexture {
    FileRef asset;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::optional<std::size_t> baked_bytes;  ///< The size of its file, if it was baked for far levels.
};

struct ManifestCollision {
    std::optional<FileRef> asset;  ///< The rendition, or nothing if the model does not collide.
    CollisionReport report;
};

/// The glTF document that is made of a viewer's lone material.
struct ManifestGltfMaterial {
    FileRef asset;
    std::vector<std::string> texture_ids;
};

/// How large a model is: its box in the file, and its size in the world.
struct ModelSize {
    ReferenceBox box;
    DVec3 scale{1};
};

/// A conversion's whole description. The fields that do not apply to its kind of source are empty.
struct Manifest {
    std::string generator;
    ManifestSource source;
    std::optional<Options> options;  ///< Absent for a source that takes no options, such as a prim.
    std::optional<ModelSize> size;

    Linkset linkset;  ///< The prims that a GLB became.
    std::vector<ManifestMaterial> materials;
    std::vector<ManifestTexture> textures;
    std::vector<Index> hidden_nodes;
    std::optional<rig::RigReport> rig;

    std::optional<FileRef> model;                 ///< The GLB that was made, if one was.
    std::optional<PerLevel<LevelReport>> levels;  ///< The levels of a viewer's mesh. A GLB's are in its parts.
    std::optional<ManifestGltfMaterial> material;
    std::optional<ManifestSource> sculpt_map;

    std::optional<ManifestCollision> collision;
    std::optional<LandImpact> land_impact;
    std::vector<ManifestRendition> renditions;
    Findings warnings;
    Json import;  ///< The importer's summary, if the source was imported first. The converter does not look into it.
};

[[nodiscard]] Json json_of(const Manifest& manifest);

/// Reads the manifest of this or any earlier release. What is absent or damaged is left empty.
[[nodiscard]] Manifest read_manifest(JsonView json);

/// The form of `read_manifest` that `json_fields` calls for a field.
void read_json(JsonView json, Manifest& manifest);

/// The levels of detail summed over a linkset's parts, or those of a viewer's mesh.
[[nodiscard]] PerLevel<LevelReport> total_levels(const Manifest& manifest);

/// A face's texture settings as a manifest has them. The services store a prim's faces in the same form.
[[nodiscard]] Json json_of(const LegacyLook& look);

}  // namespace meshsmith
