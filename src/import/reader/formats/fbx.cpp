#include <glm/matrix.hpp>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/formats/fbx_geometry.hpp"
#include "import/reader/formats/fbx_materials.hpp"
#include "import/reader/formats/fbx_transform.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/formats/words.hpp"
#include "import/text.hpp"

namespace meshsmith::import {
namespace {

/// The file's "Creator" is often only the library that wrote it.
std::string program_of(const FbxRecord& file) {
    const FbxRecord& header = file["FBXHeaderExtension"];
    const FbxProperties info(header["SceneInfo"].exists() ? header["SceneInfo"] : file["Objects"]["SceneInfo"]);
    const std::string_view application = info.text("Original|ApplicationName");
    return valid_utf8((application.empty() ? header["Creator"].text() : application).substr(0, 200));
}

void read_fbx_settings(const FbxRecord& file, Scene& scene) {
    const FbxProperties settings(file["GlobalSettings"].exists() ? file["GlobalSettings"]
                                                                 : file["Objects"]["GlobalSettings"]);
    // Some writers keep it as a float, whose further digits mean nothing.
    const double centimetres = settings.number("UnitScaleFactor").value_or(1);
    scene.declared = {.unit = sane_float(centimetres) ? Json(static_cast<float>(centimetres)).get<double>() / 100 : 0,
                      .up = "y",
                      .program = program_of(file)};
    // Its rows are the file's directions for right, up and front.
    glm::dmat3 axes(0);
    for (int row = 0; const std::string_view key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        const Index axis = as_index(settings.number(key).value_or(row));
        if (axis < 3) axes[static_cast<int>(axis)][row] = settings.number(concat(key, "Sign")).value_or(1) < 0 ? -1 : 1;
        if (axis < 3 && row == 1) scene.declared.up = std::string_view("xyz").substr(axis, 1);
        ++row;
    }
    if (glm::determinant(axes) != 0) scene.axes = axes;
}

/// From the mesh's node to each joint, as they were bound. A cluster's "Transform" is just that, as the SDK saves it.
/// Other writers put there what the SDK's interface calls by that name, the node's place in the world, which is then
/// the same in every cluster.
std::vector<glm::dmat4> bind_matrices(std::span<const FbxObject* const> clusters, const glm::dmat4& node_world) {
    std::vector<glm::dmat4> given;
    std::vector<glm::dmat4> links;
    for (const FbxObject* cluster : clusters) {
        given.push_back(fbx_matrix((*cluster->record)["Transform"]).value_or(glm::dmat4(1)));
        links.push_back(fbx_matrix((*cluster->record)["TransformLink"]).value_or(glm::dmat4(1)));
    }
    const auto are_alike = [](const std::vector<glm::dmat4>& all) {
        return std::ranges::all_of(all, [&](const glm::dmat4& one) { return one == all.front(); });
    };
    if (given.empty() || !are_alike(given) || (are_alike(links) && given.front() != glm::dmat4(1))) return given;
    const glm::dmat4 bound_at = given.front() == glm::dmat4(1) ? node_world : given.front();
    for (glm::dmat4& link : links) link = glm::inverse(link) * bound_at;
    return links;
}

class FbxSceneReader {
public:
    FbxSceneReader(const FbxRecord& file, bool is_binary)
        : objects_(file), materials_(objects_, is_binary, lower_case(program_of(file))) {
        read_fbx_settings(file, scene_);
        // The file's order of materials is kept.
        for (const FbxObject& object : objects_.all()) {
            if (object.type == "Material") material_index(&object, nullptr);
            if (object.type == "AnimationCurve") dropped_.emplace("animations");
        }
    }

    Result<Scene> read(Findings& warnings) {
        if (auto added = add_children(objects_.root(), no_index, {}, true, 0); !added)
            return unreadable(Format::fbx, added.error());
        for (const auto& [node, instance, clusters] : skins_)
            for (std::size_t joint = 0; joint < clusters.size(); ++joint)
                if (const auto bone = nodes_.find(clusters[joint]->children("Model").front()); bone != nodes_.end())
                    scene_.tree[node].instances[instance].joints[joint].node = bone->second;
        for (const std::string_view kind : dropped_) report_left_out(warnings, concat("The file's ", kind), "");
        if (!curved_.empty())
            report_left_out(warnings, concat("The curves and NURBS surfaces ", listed(curved_)),
                            "If they matter, turn them into polygons.");
        return std::move(scene_);
    }

private:
    using Added = std::expected<void, std::string>;

    Index material_index(const FbxObject* material, const FbxObject* texture) {
        if (material == nullptr && texture == nullptr) return no_index;
        const auto [known, is_new] = material_indices_.try_emplace({material, texture}, scene_.materials.size());
        if (!is_new) return known->second;
        SourceMaterial& added =
            scene_.materials.emplace_back(material != nullptr ? materials_.material(*material) : SourceMaterial());
        if (texture != nullptr && !added.colour) added.colour = materials_.texture(*texture);
        return known->second;
    }

    std::vector<Index> materials_of(const FbxObject& model, const FbxGeometry& geometry) {
        const std::vector<const FbxObject*> materials = model.children("Material");
        const std::vector<const FbxObject*> textures = model.children("Texture");
        std::vector<Index> indices;
        for (Index slot = 0; slot < geometry.mesh->triangles.size(); ++slot) {
            const auto [material, texture] = geometry.materials_and_textures.empty()
                                                 ? std::pair(slot, no_index)
                                                 : geometry.materials_and_textures[slot];
            indices.push_back(
                material_index(materials.empty() ? nullptr : materials[material < materials.size() ? material : 0],
                               texture < textures.size() ? textures[texture] : nullptr));
        }
        return indices;
    }

    Added add_mesh(const FbxObject& model, const FbxObject& source, Index node, const glm::dmat4& world) {
        auto known = geometries_.find(&source);
        if (known == geometries_.end()) {
            auto read = read_fbx_geometry(source, dropped_);
            if (!read) return std::unexpected(concat("the mesh of ", in_quotes(model.name), " ", read.error()));
            known = geometries_.emplace(&source, std::move(*read)).first;
        }
        const FbxGeometry& geometry = known->second;
        if (geometry.mesh->triangles.empty()) return {};
        const glm::dmat4 geometric = geometric_transform(model.properties);
        MeshInstance instance{.mesh = geometry.mesh,
                              .to_node = geometry.clusters.empty() ? geometric : world * geometric,
                              .materials = materials_of(model, geometry)};
        const std::vector<glm::dmat4> binds = bind_matrices(geometry.clusters, world);
        for (std::size_t joint = 0; joint < binds.size(); ++joint)
            instance.joints.push_back({.name = valid_utf8(geometry.clusters[joint]->children("Model").front()->name),
                                       .from_mesh = binds[joint] * geometric});
        if (!binds.empty()) skins_.emplace_back(node, scene_.tree[node].instances.size(), geometry.clusters);
        scene_.tree[node].instances.push_back(std::move(instance));
        return {};
    }

    Added add_children(const FbxObject& parent, Index parent_node, const FbxPlacement& above, bool is_parent_visible,
                       std::size_t depth) {
        for (const FbxObject* model : parent.children("Model")) {
            if (model->kind == "Camera" || model->kind == "Light") dropped_.emplace("cameras and lights");
            const auto index = static_cast<Index>(scene_.tree.size());
            // A model has one parent, so a second connection is a mistake, and may be a loop.
            if (model->kind.ends_with("Effector") || !nodes_.try_emplace(model, index).second) continue;
            if (depth > deepest_scene_node) return std::unexpected("its objects are nested too deeply");
            const FbxProperties& properties = model->properties;
            const FbxPlacement placement = place_model(properties, above);
            // "Show" hides a model alone, where its visibility is handed down.
            const bool is_visible = properties.number("Visibility") != 0 &&
                                    (is_parent_visible || properties.number("Visibility Inheritance") == 0);
            scene_.tree.push_back(
                {.name = std::string(model->name),
                 .parent = parent_node,
                 .to_parent = placement.to_parent,
                 .is_lod_group = model->kind == "LodGroup" || !model->children("NodeAttribute", "LodGroup").empty(),
                 .is_hidden = !is_visible || properties.number("Show") == 0});
            if (model->kind.contains("Nurb") || model->kind == "Patch") curved_.push_back(in_quotes(model->name));
            std::vector<const FbxObject*> meshes = model->children("Geometry", "Mesh");
            // Version 6 keeps the mesh in the model's own record.
            if ((*model->record)["PolygonVertexIndex"].exists()) meshes.push_back(model);
            for (const FbxObject* mesh : meshes)
                if (Added added = add_mesh(*model, *mesh, index, placement.world); !added) return added;
            if (Added added = add_children(*model, index, placement, is_visible, depth + 1); !added) return added;
        }
        return {};
    }

    FbxObjects objects_;
    FbxMaterials materials_;
    Scene scene_;
    std::map<const FbxObject*, Index> nodes_;
    std::map<const FbxObject*, FbxGeometry> geometries_;
    std::map<std::pair<const FbxObject*, const FbxObject*>, Index> material_indices_;
    /// Each skinned instance's node, its place in that, and its clusters, whose joints may not have been read yet.
    std::vector<std::tuple<Index, std::size_t, std::vector<const FbxObject*>>> skins_;
    std::set<std::string_view> dropped_;
    std::vector<std::string> curved_;
};

}  // namespace

Result<Scene> read_fbx(ByteView file, Findings& warnings) {
    constexpr double oldest_version = 6000;
    const bool is_binary = text_of(file).starts_with("Kaydara FBX Binary");
    const std::string text = is_binary ? std::string() : text_in_file(file);
    const auto records = is_binary ? read_binary_fbx(file) : read_text_fbx(text);
    if (!records) return unreadable(Format::fbx, records.error());
    const double version = (*records)["FBXHeaderExtension"]["FBXVersion"].number().value_or(0);
    if (!(*records)["Objects"].exists() && version < oldest_version)
        return refused({.code = Code::unsupported_version,
                        .message = "The file is from before FBX 6, which is the oldest that can be imported.",
                        .found = version,
                        .limit = oldest_version,
                        .remedy = "Export it as FBX 2013 or later, or update it with Autodesk's FBX Converter."});
    if (!(*records)["Connections"].exists()) return unreadable(Format::fbx, "it ends early");
    return FbxSceneReader(*records, is_binary).read(warnings);
}

}  // namespace meshsmith::import
