#include "import/reader/scene/udim.hpp"

#include <map>
#include <set>

#include "base/text.hpp"

namespace meshsmith::import {
namespace {

/// A square's column and row.
using Tile = std::pair<int, int>;

constexpr int tiles_in_a_row = 10;
constexpr int most_tile_rows = 100;

/// The path of one tile's image, or nothing if the path does not name a set. A program writes either a placeholder or
/// the name of the first tile. Only a placeholder makes the set certain.
struct TilePath {
    std::string path;
    bool is_certain = false;
};

std::optional<TilePath> path_of_tile(const std::string& path, Tile tile) {
    const std::string number = concat(1001 + tile.first + tiles_in_a_row * tile.second);
    const std::string from_one = concat("u", tile.first + 1, "_v", tile.second + 1);
    const std::string lower = lower_case(path);
    const auto replaced = [&](std::size_t at, std::size_t length, const std::string& by, bool is_certain) {
        return TilePath{std::string(path).replace(at, length, by), is_certain};
    };
    for (const std::string_view token : {"<udim>", "%3cudim%3e", "%(udim)d", "$udim"})
        if (const std::size_t at = lower.rfind(token); at != std::string::npos)
            return replaced(at, token.size(), number, true);
    if (const std::size_t at = lower.rfind("<uvtile>"); at != std::string::npos) return replaced(at, 8, from_one, true);
    const std::size_t name = path.find_last_of("/\\") + 1;
    if (const std::size_t at = lower.rfind("u1_v1"); at != std::string::npos && at >= name)
        return replaced(at, 5, from_one, false);
    const std::size_t at = lower.rfind("1001");
    const auto is_separator = [&](std::size_t place) {
        return place < lower.size() && std::string_view("._-").contains(lower[place]);
    };
    if (at != std::string::npos && at > name && is_separator(at - 1) && is_separator(at + 4))
        return replaced(at, 4, number, false);
    return std::nullopt;
}

bool names_a_set(SourceMaterial& material, bool certainly) {
    return std::ranges::any_of(material.uses(), [&](const std::optional<TextureUse>* use) {
        const auto first = *use && !(*use)->paths.empty() ? path_of_tile((*use)->paths.front(), {}) : std::nullopt;
        return first && (first->is_certain || !certainly);
    });
}

/// The tile under the triangle's middle. Nothing if that is outside the grid, or if `strictly` and it spans several.
std::optional<Tile> tile_of(const Mesh& mesh, const Triangle& triangle, bool strictly) {
    std::array<Vec2, 3> uvs{};
    for (std::size_t i = 0; i < 3; ++i)
        if (const Vec2* uv = mesh.uv_sets.empty() ? nullptr : mesh.uv_sets.front().uvs.at(triangle[i])) uvs[i] = *uv;
    const Vec2 low = glm::floor((uvs[0] + uvs[1] + uvs[2]) / 3.0F);
    const bool is_a_tile = low.x >= 0 && low.x < tiles_in_a_row && low.y >= 0 && low.y < most_tile_rows;
    if (!is_a_tile) return std::nullopt;
    const auto strays = [&](const Vec2& uv) { return largest(glm::abs(uv - low - 0.5F)) > 0.51F; };
    if (strictly && std::ranges::any_of(uvs, strays)) return std::nullopt;
    return Tile(static_cast<int>(low.x), static_cast<int>(low.y));
}

class UdimSplitter {
public:
    UdimSplitter(Scene& scene, SideFiles& side_files) : materials_(scene.materials), side_files_(side_files) {}

    void split(MeshInstance& instance) {
        const auto is_tiled = [&](Index material) {
            return material < materials_.size() && names_a_set(materials_[material], false);
        };
        if (std::ranges::none_of(instance.materials, is_tiled)) return;
        const auto [done, is_new] = done_.try_emplace({instance.mesh, instance.materials});
        if (is_new) {
            Mesh mesh = *instance.mesh;
            std::map<Index, std::vector<Triangle>> by_material;
            instance.materials.resize(mesh.triangles.size(), no_index);
            for (std::size_t slot = 0; slot < mesh.triangles.size(); ++slot) {
                const Index material = instance.materials[slot];
                // A repeating texture may have such a number in its name by chance, but then its UVs cross the squares.
                const bool splits =
                    is_tiled(material) && (names_a_set(materials_[material], true) ||
                                           std::ranges::all_of(mesh.triangles[slot], [&](const Triangle& one) {
                                               return tile_of(mesh, one, true).has_value();
                                           }));
                for (const Triangle& triangle : mesh.triangles[slot])
                    by_material[splits ? material_for(material, tile_of(mesh, triangle, false).value_or(Tile()))
                                       : material]
                        .push_back(triangle);
            }
            mesh.triangles.clear();
            for (auto& [material, triangles] : by_material) {
                done->second.materials.push_back(material);
                mesh.triangles.push_back(std::move(triangles));
            }
            done->second.mesh = std::make_shared<const Mesh>(std::move(mesh));
        }
        instance.mesh = done->second.mesh;
        instance.materials = done->second.materials;
    }

private:
    Index material_for(Index material, Tile tile) {
        const auto [known, is_new] = by_tile_.try_emplace({material, tile}, material);
        if (!is_new) return known->second;
        SourceMaterial copy = materials_[material];
        bool has_changed = false;
        for (std::optional<TextureUse>* use : copy.uses()) {
            if (!*use) continue;
            std::vector<std::string> paths;
            for (const std::string& path : (*use)->paths)
                if (const auto own = path_of_tile(path, tile);
                    own && own->path != path && (own->is_certain || side_files_.find(own->path)))
                    paths.push_back(own->path);
            if (paths.empty()) continue;
            // The image repeats, so it lands on its own square without a shift.
            **use = {.paths = std::move(paths), .uv_set = (*use)->uv_set};
            has_changed = true;
        }
        if (!has_changed) return material;
        copy.plain.name += concat(".", 1001 + tile.first + tiles_in_a_row * tile.second);
        materials_.push_back(std::move(copy));
        return known->second = static_cast<Index>(materials_.size() - 1);
    }

    std::vector<SourceMaterial>& materials_;
    SideFiles& side_files_;
    std::map<std::pair<Index, Tile>, Index> by_tile_;
    std::map<std::pair<std::shared_ptr<const Mesh>, std::vector<Index>>, MeshInstance> done_;
};

}  // namespace

void split_udim_materials(Scene& scene, SideFiles& side_files) {
    UdimSplitter splitter(scene, side_files);
    for (Node& node : scene.tree)
        for (MeshInstance& instance : node.instances) splitter.split(instance);
}

}  // namespace meshsmith::import
