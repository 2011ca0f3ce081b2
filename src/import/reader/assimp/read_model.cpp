#include "import/reader/assimp/read_model.hpp"

#include <assimp/scene.h>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/levels.hpp"
#include "import/reader/assimp/skins.hpp"
#include "import/reader/assimp/write_tree.hpp"

namespace meshsmith::import {
namespace {

struct Model {
    gltf::Draft draft = gltf::empty_draft();
    Format format = Format::unknown;
    std::vector<LoadedScene> files;        ///< The model's own first.
    std::vector<AddedMaterial> materials;  ///< Of that one.
    Tree tree;
};

/// A level shares the model's materials, by name. Only one with others brings its own.
std::vector<AddedMaterial> level_materials(Model& model, const LoadedScene& file, SideFiles& side_files,
                                           Findings& warnings) {
    const aiScene& level = *file.scene;
    const aiScene& main = *model.files.front().scene;
    std::map<std::string, AddedMaterial> known;
    for (const aiMesh* mesh : std::span(main.mMeshes, main.mNumMeshes))
        known[main.mMaterials[mesh->mMaterialIndex]->GetName().C_Str()] = model.materials.at(mesh->mMaterialIndex);
    std::vector<AddedMaterial> own;
    std::vector<AddedMaterial> materials(level.mNumMaterials);
    for (const aiMesh* mesh : std::span(level.mMeshes, level.mNumMeshes)) {
        const unsigned index = mesh->mMaterialIndex;
        const auto same = known.size() == 1 ? known.begin() : known.find(level.mMaterials[index]->GetName().C_Str());
        if (same == known.end() && own.empty())
            own = add_materials(model.draft, level, model.format, file.source.libraries, side_files, warnings);
        materials.at(index) = same == known.end() ? own.at(index) : same->second;
    }
    return materials;
}

void say_where(Findings& findings, const std::string& file) {
    for (Finding& finding : findings) finding.where = in_quotes(file);
}

/// Second Life's uploader looks for `X_LOD0` to `X_LOD2` and `X_PHYS` beside `X` or `X_LOD3`.
Result<void> add_side_files(Model& model, const Choices& choices, SideFiles& side_files, Findings& warnings) {
    std::string stem = side_files.model().stem().string();
    if (lower_case(stem).ends_with("_lod3")) stem = without_suffix(stem);
    const std::vector<Index> objects = drawn_objects(model.tree);
    const bool has_levels = std::ranges::any_of(objects, [&](Index object) {
        const std::string& name = model.tree[object].name;
        return without_suffix(name) != name && !name.ends_with('3');
    });
    for (const std::string_view suffix : {"_LOD2", "_LOD1", "_LOD0", "_PHYS"}) {
        const auto file = side_files.beside(concat(stem, suffix, side_files.model().extension().string()));
        if (!file) continue;
        const std::string name = file->path.filename().string();
        const bool is_level = suffix != "_PHYS";
        if (is_level && has_levels) {
            report(warnings,
                   {.code = Code::content_dropped,
                    .message = concat(in_quotes(name), " was left out, since the model has its own levels.")});
            continue;
        }
        Findings own;
        Result<LoadedScene> loaded = load_scene(file->bytes, model.format, choices, side_files, own);
        say_where(loaded ? own : loaded.error().refusals, name);
        if (!loaded) {
            loaded.error().refusals.front().remedy =
                concat("Mend ", in_quotes(name), ", or move it away from the model.");
            return std::unexpected(loaded.error());
        }
        for (Finding& warning : own) report(warnings, std::move(warning));
        const auto materials =
            is_level ? level_materials(model, *loaded, side_files, warnings) : std::vector<AddedMaterial>();
        Tree side = tree_of(*loaded, model.format, materials, stem);
        add_side_objects(model.tree, objects, side, suffix, name, warnings);
        model.files.push_back(std::move(*loaded));
    }
    return {};
}

}  // namespace

Result<ReadModel> read_model(ByteView file, Format format, const Choices& choices, SideFiles& side_files,
                             Findings& warnings) {
    const Result<LoadedScene> loaded = load_scene(file, format, choices, side_files, warnings);
    if (!loaded) return std::unexpected(loaded.error());
    Model model{.format = format, .files = {*loaded}};
    model.materials =
        add_materials(model.draft, *loaded->scene, format, loaded->source.libraries, side_files, warnings);
    model.tree = tree_of(*loaded, format, model.materials, side_files.model().stem().string());
    name_lod_groups(model.tree, warnings);
    report_hidden(model.tree, warnings);
    if (const auto added = add_side_files(model, choices, side_files, warnings); !added)
        return std::unexpected(added.error());
    settle_skins(model.tree, warnings);
    if (const auto written = write_tree(model.draft, model.tree, loaded->unit, warnings); !written)
        return unreadable(format, written.error());
    return ReadModel{.glb = gltf::finished(model.draft), .declared = loaded->source.declared};
}

}  // namespace meshsmith::import
