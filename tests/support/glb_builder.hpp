#pragma once

#include "base/bytes.hpp"
#include "base/json.hpp"
#include "mesh/model/surface.hpp"

namespace meshsmith::testing {

/// JSON from text, for fixtures that are clearer written out.
[[nodiscard]] Json json(std::string_view text);

/// Builds a GLB whose every property a test can then set or break.
struct GlbBuilder {
    Json document = json(R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]})");
    Bytes binary;

    std::size_t add_view(ByteView bytes);
    /// `rest` is the accessor but for its view.
    std::size_t add_accessor(ByteView bytes, Json rest);
    /// Whatever of positions, normals, UVs and triangles the surface has.
    Json primitive(const Surface& surface, Json material = {});

    std::size_t add_mesh(Json::array_t primitives, std::string_view name = "");
    std::size_t add_material(std::string_view name, double red);
    std::size_t add_image(ByteView file, std::string_view name = "");
    std::size_t add_node(Json node, bool in_scene = true);
    /// A mesh and a node for it. Returns the node.
    std::size_t add(const Surface& surface, std::string_view name = "", Json material = {}, bool in_scene = true);

    [[nodiscard]] Bytes glb() const;
};

[[nodiscard]] Bytes glb_of(const Surface& surface);

}  // namespace meshsmith::testing
