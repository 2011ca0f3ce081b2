#include "import/reader/archive/scene.hpp"

#include <map>
#include <ranges>

#include "base/text.hpp"
#include "mesh/convert/assemble_faces.hpp"

namespace meshsmith::archive {

ScenePrim joined_prims(std::span<const ScenePrim> prims) {
    ScenePrim whole{.name = prims.front().name, .object = prims.front().object, .collides = false};
    std::map<Index, Surface> by_material;
    for (const ScenePrim& prim : prims) {
        whole.collides |= prim.collides;
        for (const Surface& face : prim.faces)
            if (!face.triangles.empty()) append(by_material[face.material], placed_surface(face, prim.pose));
    }
    for (auto& [material, surface] : by_material) whole.faces.emplace_back(std::move(surface)).material = material;
    return whole;
}

Scene with_face_numbers(Scene scene, std::size_t most_materials) {
    std::map<std::pair<std::size_t, Index>, std::vector<Surface*>> uses;
    for (ScenePrim& prim : scene.linksets | std::views::join)
        for (std::size_t number = 0; number < prim.faces.size(); ++number)
            if (Surface& face = prim.faces[number]; !face.triangles.empty())
                uses[{number, face.material}].push_back(&face);
    if (uses.size() > most_materials) return scene;
    std::vector<Material> numbered;
    for (const auto& [use, faces] : uses) {
        for (Surface* face : faces) face->material = static_cast<Index>(numbered.size());
        numbered.emplace_back(scene.materials[use.second]).name = concat("Face ", use.first);
    }
    scene.materials = std::move(numbered);
    return scene;
}

}  // namespace meshsmith::archive
