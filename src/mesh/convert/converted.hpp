#pragma once

#include "mesh/convert/manifest.hpp"
#include "mesh/model/kinds.hpp"
#include "meshsmith/prim.hpp"

/// Conversions as the rest of this project uses them. The public functions give the same results as a `Conversion`,
/// whose manifest is text.
namespace meshsmith {

/// The files that were made, and their description.
struct Converted {
    Manifest manifest;
    std::vector<Rendition> renditions;
    std::size_t faces = 0;  ///< The number of faces of a model, over all its parts.

    /// Adds a file named `stem` and its kind's extension, and lists it in the manifest.
    FileRef add(const Kind& kind, std::string_view stem, Bytes bytes);

    /// Adds a rendition that was made already, and lists it in the manifest.
    FileRef add(Rendition rendition);

    /// Records in the manifest what the conversion was made from, and by which release.
    void set_source(std::string_view format, ByteView source);
};

/// A file named `stem` and its kind's extension, with the id that its kind and bytes give.
[[nodiscard]] Rendition make_rendition(const Kind& kind, std::string_view stem, Bytes bytes);

/// Does the work of `convert`, and gives a typed result.
[[nodiscard]] Result<Converted> convert_upload(ByteView file, const Options& options, const Policy& policy,
                                               const Progress& progress = {});

/// What a model collides as in a region whose owner has chosen other collision than the upload's.
enum class Substitute {
    derived,        ///< What `options.collision` makes of the drawn surface, whatever proxies it has.
    bounding_hull,  ///< One hull round its own collision, as for a viewer's Convex Hull shape type.
};

/// Makes only the `collision` rendition of a GLB or a viewer's mesh.
[[nodiscard]] Result<Converted> convert_collision(ByteView file, Substitute substitute, const Options& options,
                                                  const Policy& policy);

/// A prim's manifest does not count its triangles, so they stand beside it.
struct ConvertedPrim {
    Converted converted;
    PerLevel<std::size_t> triangles{};
};

/// Does the work of `convert_prim`, and gives a typed result.
[[nodiscard]] Result<ConvertedPrim> convert_prim_description(ByteView json, const ReadSculptMap& read_map,
                                                             const Policy& policy);

/// Turns a typed result into the public `Conversion`, whose summary is filled in from the manifest.
[[nodiscard]] Conversion to_conversion(Converted converted);

}  // namespace meshsmith
