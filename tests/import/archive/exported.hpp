#pragma once

#include <fstream>
#include <ranges>

#include <glm/gtc/quaternion.hpp>

#include "import/fixtures.hpp"
#include "import/reader/archive/contents.hpp"
#include "mesh/formats/slmesh/asset.hpp"

namespace meshsmith::testing {

/// An archive that `meshsmith export` has written.
struct Exported {
    std::string path;
    JsonDocument report;
    std::vector<opensim::Object> objects;

    /// The text of the entries that match a pattern, as GNU tar reads them.
    [[nodiscard]] std::string entries(const std::string& pattern) const {
        return run_program({"tar", "--wildcards", "-xzOf", path, pattern}).out;
    }

    [[nodiscard]] slmesh::Asset mesh_of(const opensim::Part& part) const {
        return decoded(bytes_of(entries("assets/" + part.extra.sculpt.asset + "_mesh.llmesh")));
    }
};

/// Levels are plain simplified surfaces, so that they add no faces or assets.
inline Exported exported(std::vector<std::string> arguments, const std::string& path) {
    arguments.insert(arguments.begin(), {"export", "-o", path, "--json", "--lod-pixels", "2"});
    const Exit exit = run_meshsmith(arguments);
    if (exit.status != 0) throw std::runtime_error(exit.out + exit.err);
    std::ifstream file(path, std::ios::binary);
    return {.path = path,
            .report = parse_json(exit.out).value(),
            .objects = archive::read_contents(file, {}).value().objects};
}

inline std::vector<std::string> names_of(const opensim::Object& object) {
    std::vector<std::string> names;
    names.reserve(object.parts.size());
    for (const opensim::Part& part : object.parts) names.push_back(part.name);
    return names;
}

/// Expects the same prims in the same links, at the same places but for one `shift`.
inline void expect_same_prims(const opensim::Object& was, const opensim::Object& is, const DVec3& shift = DVec3(0)) {
    ASSERT_EQ(names_of(is), names_of(was));
    for (const auto& [before, after] : std::views::zip(was.parts, is.parts)) {
        SCOPED_TRACE(before.name);
        EXPECT_EQ(after.is_root, before.is_root);
        EXPECT_EQ(after.physics == opensim::PhysicsShape::none, before.physics == opensim::PhysicsShape::none);
        EXPECT_TRUE(near(after.pose.position, before.pose.position + shift));
        EXPECT_TRUE(near(after.pose.scale, before.pose.scale));
        EXPECT_NEAR(std::abs(glm::dot(after.pose.rotation, before.pose.rotation)), 1, 1e-6);
    }
}

}  // namespace meshsmith::testing
