#include "import/reader/formats/read_model.hpp"

#include <map>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/scene/levels.hpp"
#include "import/reader/scene/skins.hpp"
#include "import/reader/scene/udim.hpp"
#include "import/reader/scene/viewer_rig.hpp"
#include "import/reader/scene/write_scene.hpp"

namespace meshsmith::import {
namespace {

/// Its rows are the file's directions for right, up and front.
glm::dmat3 axes_with_up(std::string_view up) {
    if (up == "x") return {0, 1, 0, -1, 0, 0, 0, 0, 1};
    if (up == "z") return {1, 0, 0, 0, 0, -1, 0, 1, 0};
    return {1};
}

Result<Scene> read_in_own_axes(ByteView file, Format format, SideFiles& side_files, Findings& warnings) {
    switch (format) {
        case Format::fbx: return read_fbx(file, warnings);
        case Format::obj: return read_obj(file, side_files, warnings);
        case Format::dae: return read_dae(file, warnings);
        case Format::ply: return read_ply(file);
        default: return read_stl(file);
    }
}

double unit_of(const Scene& scene, const Choices& choices) {
    return choices.unit.value_or(scene.declared.unit.value_or(1));
}

/// A file's scene in metres with Y up. A node that has a mesh and no name is given `default_name`.
Result<Scene> read_scene(ByteView file, Format format, const Choices& choices, std::string_view default_name,
                         SideFiles& side_files, Findings& warnings) {
    Result<Scene> scene = read_in_own_axes(file, format, side_files, warnings);
    if (!scene) return scene;
    Declarations& declared = scene->declared;
    constexpr double most_extreme_unit = 1e9;
    const bool is_usable = declared.unit > 1 / most_extreme_unit && declared.unit < most_extreme_unit;
    if (declared.unit && !is_usable) {
        declared.unit.reset();
        report(warnings, {.code = Code::file_repaired,
                          .message = "The file's unit is not a usable length, and was ignored.",
                          .remedy = "If the size is wrong, give --unit."});
    }
    glm::dmat3 axes = scene->axes.value_or(axes_with_up(declared.up));
    if (const std::string_view up = choices.up == Up::z ? "z" : "y"; choices.up && up != declared.up)
        axes = axes_with_up(up);
    scene->from_file = glm::dmat4(axes * unit_of(*scene, choices));
    change_basis(scene->tree, scene->from_file);
    for (Node& node : scene->tree)
        node.name = valid_utf8(node.name.empty() && !node.instances.empty() ? default_name : node.name);
    return scene;
}

/// A level shares the model's materials, by name, or its only one. Any others that it has are added to the model's.
void share_materials(Scene& model, Scene& level) {
    std::map<std::string, Index> known;
    for (const Node& node : model.tree)
        for (const MeshInstance& instance : node.instances)
            for (const Index material : instance.materials)
                known.try_emplace(material < model.materials.size() ? model.materials[material].plain.name : "",
                                  material);
    const bool has_only_one = known.size() == 1;
    for (Node& node : level.tree) {
        for (MeshInstance& instance : node.instances) {
            instance.materials.resize(instance.mesh->triangles.size(), no_index);
            for (Index& material : instance.materials) {
                if (has_only_one) {
                    material = known.begin()->second;
                } else if (material != no_index) {
                    const auto [same, is_new] =
                        known.try_emplace(level.materials[material].plain.name, model.materials.size());
                    if (is_new) model.materials.push_back(level.materials[material]);
                    material = same->second;
                }
            }
        }
    }
}

void say_where(Findings& findings, const std::string& file) {
    for (Finding& finding : findings) finding.where = in_quotes(file);
}

/// Second Life's uploader looks for `X_LOD0` to `X_LOD2` and `X_PHYS` beside `X` or `X_LOD3`.
Result<void> add_side_files(Scene& model, Format format, const Choices& choices, SideFiles& side_files,
                            Findings& warnings) {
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
        Result<Scene> side = read_scene(file->bytes, format, choices, stem, side_files, own);
        say_where(side ? own : side.error().refusals, name);
        if (!side) {
            side.error().refusals.front().remedy =
                concat("Mend ", in_quotes(name), ", or move it away from the model.");
            return std::unexpected(side.error());
        }
        for (Finding& warning : own) report(warnings, std::move(warning));
        if (!is_level)
            for (Node& node : side->tree)
                for (MeshInstance& instance : node.instances) instance.materials.clear();
        share_materials(model, *side);
        add_side_objects(model.tree, objects, side->tree, suffix, name, warnings);
    }
    return {};
}

}  // namespace

Result<ReadModel> read_model(ByteView file, Format format, const Choices& choices, SideFiles& side_files,
                             Findings& warnings) {
    Result<Scene> scene = read_scene(file, format, choices, side_files.model().stem().string(), side_files, warnings);
    if (!scene) return std::unexpected(std::move(scene.error()));
    name_lod_groups(scene->tree, warnings);
    remove_hidden(scene->tree, warnings);
    if (auto added = add_side_files(*scene, format, choices, side_files, warnings); !added)
        return std::unexpected(std::move(added.error()));
    split_udim_materials(*scene, side_files);
    if (format == Format::dae) use_viewer_skeleton(*scene, choices.joint_positions, warnings);
    settle_skins(scene->tree, warnings);
    bring_near_origin(scene->tree, warnings);

    const Declarations declared = scene->declared;
    const double unit = unit_of(*scene, choices);
    auto glb = write_scene(std::move(*scene), unit, side_files, warnings);
    if (!glb) return unreadable(format, glb.error());
    return ReadModel{.glb = std::move(*glb), .declared = declared};
}

}  // namespace meshsmith::import
