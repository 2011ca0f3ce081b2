#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "meshsmith/bytes.hpp"
#include "meshsmith/collision.hpp"
#include "meshsmith/face.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/levels.hpp"
#include "meshsmith/linkset.hpp"
#include "meshsmith/options.hpp"
#include "meshsmith/policy.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {

/// One derived file.
struct Rendition {
    /// "sl-mesh", "sl-material" or "j2c-texture" for a viewer; "gltf", "gltf-material" or
    /// "png-texture" for a modern client; "collision" and "part-collision" for a simulator.
    /// Later releases add kinds.
    std::string kind;
    std::string id;    ///< A UUID made from the kind and the bytes.
    std::string file;  ///< The name that the manifest knows it by.
    Bytes bytes;
};

struct LandImpact {
    double streaming = 0;
    double physics = 0;
    double server = 0;
    int total = 0;  ///< The largest of the three, rounded, and at least 1.
};

/// What the `collision` rendition holds. `read_collision` gives its shapes.
struct CollisionReport {
    std::string policy;  ///< "authored", "mixed", or the `Collision` option that derived the shapes.
    std::size_t hulls = 0;
    std::size_t vertices = 0;  ///< The total over all the hulls.
    std::size_t triangles = 0;
    ShapeKind as_static = ShapeKind::none;
    ShapeKind as_dynamic = ShapeKind::none;
    std::string shape_type;  ///< The root prim's physics shape type that gives this shape: "prim", "convex" or "none".
    std::size_t openings = 0;        ///< The ways through the model that an avatar fits.
    std::size_t clear_openings = 0;  ///< Those of them that the collision leaves clear.
};

struct Conversion {
    std::vector<Rendition> renditions;  ///< The parts' meshes come first, starting with the root's.
    std::string manifest;               ///< JSON that describes the renditions: see docs/programmers/manifest.md.
    Findings warnings;

    // The rest describes a model. A lone material or texture has no parts.
    ReferenceBox box;
    glm::dvec3 scale{1};  ///< The size of the whole model in the world. Each part has a scale of its own.
    Linkset linkset;      ///< The prims that a GLB became.
    std::size_t parts = 0;
    std::size_t faces = 0;
    std::vector<FaceLook> looks;  ///< The look of each face of a GLB. Part n has 8n to 8n + 7; unused ones are blank.
    PerLevel<LevelReport> levels{};
    LandImpact land_impact;  ///< The land impact at `scale`.
    CollisionReport collision;
};

/// A callback that is given the share of the work that is done, from 0 to 1. It may be called from any thread, but
/// never from two at once.
using Progress = std::function<void(double done)>;

/// Runs the gate, which lists every reason to refuse a GLB, or a viewer's mesh, material or texture. A file that it
/// accepts converts, unless an image's compressed data turns out to be damaged: the gate decodes none.
[[nodiscard]] Verdict check(ByteView file, const Options& options = {}, const Policy& policy = {});

/// Converts a GLB to a viewer's assets, or a viewer's mesh, material or texture to glTF or PNG.
///
/// It touches no file, socket, clock or global, and gives the same bytes on every run. It uses all the
/// threads of the caller's oneTBB arena.
///
/// Bad input is a verdict. Only a failure of the machine, such as `std::bad_alloc`, is thrown.
[[nodiscard]] Result<Conversion> convert(ByteView file, const Options& options = {}, const Policy& policy = {},
                                         const Progress& progress = {});

/// Describes what a file holds, as JSON. A file that the gate refuses is described as far as it can be read.
[[nodiscard]] Result<std::string> inspect(ByteView file, const Policy& policy = {});

}  // namespace meshsmith
