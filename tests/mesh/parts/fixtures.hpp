#pragma once

#include <numbers>

#include <glm/gtc/quaternion.hpp>

#include "support/testing.hpp"

namespace meshsmith::testing {

/// These tests are about parts, so they ask for the levels and the collision that take least work.
inline Options quickly(Options options = {}) {
    options.collision = Collision::box;
    options.lod_pixels = 8;
    return options;
}

/// Adds an object whose origin is at `at`, in glTF's axes, and returns its node.
inline std::size_t add_at(GlbBuilder& builder, const Surface& surface, std::string_view name, const Vec3& at,
                          Json material = {}) {
    const std::size_t node = builder.add(surface, name, std::move(material));
    builder.document["nodes"][node]["translation"] = at;
    return node;
}

inline Surface moved(Surface surface, const Vec3& by) {
    for (Vec3& position : surface.positions) position += by;
    return surface;
}

inline std::vector<std::string> names_of(const Conversion& conversion) {
    return {std::from_range, conversion.linkset.parts | std::views::transform(&LinksetPart::name)};
}

inline const LinksetPart& part_named(const Conversion& conversion, std::string_view name) {
    const auto found = std::ranges::find(conversion.linkset.parts, name, &LinksetPart::name);
    if (found == conversion.linkset.parts.end()) throw std::runtime_error(concat("There is no part ", name));
    return *found;
}

/// The centre of a part's box, where the file has it, in glTF's axes.
inline Vec3 center_of(const Conversion& conversion, std::string_view name) {
    return gltf_from_region(part_named(conversion, name).pose.position + conversion.box.center);
}

}  // namespace meshsmith::testing
