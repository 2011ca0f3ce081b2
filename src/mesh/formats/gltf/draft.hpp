#pragma once

#include "base/bytes.hpp"
#include "base/json.hpp"
#include "mesh/formats/gltf/accessor.hpp"

/// A GLB that is being written. Callers may add to its JSON freely.
namespace meshsmith::gltf {

struct Draft {
    Json json;
    Bytes binary;
};

enum class Target { none = 0, vertices = 34962, indices = 34963 };

/// A draft that holds only one empty scene.
[[nodiscard]] Draft empty_draft();

// Each of these returns the index of what it added.
std::size_t add_view(Draft& draft, ByteView bytes, Target target = Target::none);
std::size_t add_indices(Draft& draft, const std::vector<Triangle>& triangles, std::size_t vertices);
/// Adds an accessor of positions with its bounds. They are written as they are, so must be in glTF's axes.
std::size_t add_positions(Draft& draft, const std::vector<Vec3>& positions);
std::size_t add_scene_node(Draft& draft, Json node);

template <typename Element>
std::size_t add_accessor(Draft& draft, const std::vector<Element>& elements, std::string_view type, Component component,
                         Target target) {
    const std::size_t view = add_view(draft, bytes_of(elements), target);
    return append(draft.json["accessors"], Json::object({{"bufferView", view},
                                                         {"componentType", static_cast<int>(component)},
                                                         {"count", elements.size()},
                                                         {"type", type}}));
}

[[nodiscard]] Bytes finished(Draft& draft);

}  // namespace meshsmith::gltf
