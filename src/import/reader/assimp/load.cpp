#include "import/reader/assimp/load.hpp"

#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <glm/matrix.hpp>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

/// All that assimp can open.
class MemoryFiles final : public Assimp::IOSystem {
public:
    explicit MemoryFiles(std::map<std::string, ByteView> files) : files_(std::move(files)) {}

    bool Exists(const char* name) const override { return files_.contains(name); }
    [[nodiscard]] char getOsSeparator() const override { return '/'; }
    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        const auto file = files_.find(name);
        return file == files_.end() ? nullptr : new Assimp::MemoryIOStream(file->second.data(), file->second.size());
    }
    void Close(Assimp::IOStream* stream) override { delete stream; }

private:
    std::map<std::string, ByteView> files_;
};

Result<Source> source_of(ByteView file, Format format, SideFiles& side_files, Findings& warnings) {
    if (format == Format::fbx) return fbx_source(file, warnings);
    if (format == Format::obj) return obj_source(file, side_files, warnings);
    if (format == Format::dae) return dae_source(file, warnings);
    return stl_source(file);
}

Result<std::shared_ptr<const aiScene>> parse(const Source& source, Format format) {
    const auto importer = std::make_shared<Assimp::Importer>();
    const std::string name = concat("model.", to_string(format));
    std::string materials;
    for (const std::string& library : source.libraries) materials += library;
    importer->SetIOHandler(
        new MemoryFiles({{name, bytes_of(source.content)}, {std::string(material_library), bytes_of(materials)}}));
    importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
    importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
    importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    // A joint without weights may still move the avatar's.
    importer->SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
    // An FBX without normals is a sculpt or a scan, and assimp does not read its smoothing groups.
    importer->SetPropertyFloat(AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, 60);
    const aiScene* scene =
        importer->ReadFile(name, aiProcess_Triangulate | (format == Format::fbx ? aiProcess_GenSmoothNormals : 0U));
    if (scene == nullptr || scene->mRootNode == nullptr) {
        const std::string_view error = trimmed(importer->GetErrorString());
        return unreadable(format, concat("it is damaged or cut short (", error.substr(0, 200), ")"));
    }
    return std::shared_ptr<const aiScene>(importer, scene);
}

/// Its rows are the file's directions for right, up and front.
glm::dmat3 axes_with_up(std::string_view up) {
    if (up == "x") return {0, 1, 0, -1, 0, 0, 0, 0, 1};
    if (up == "z") return {1, 0, 0, 0, 0, -1, 0, 1, 0};
    return {1};
}

glm::dmat3 read_fbx_settings(const aiMetadata& settings, Declarations& declared) {
    if (float centimetres = 0; settings.Get("UnitScaleFactor", centimetres))
        declared.unit = number_of(Json(centimetres).compact()).value_or(0) / 100;
    if (aiString creator; declared.program.empty() && settings.Get(AI_METADATA_SOURCE_GENERATOR, creator))
        declared.program = valid_utf8(creator.C_Str());
    glm::dmat3 axes(0);
    for (int row = 0; const std::string_view key : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        std::int32_t axis = row;
        std::int32_t sign = 1;
        settings.Get(std::string(key), axis);
        settings.Get(concat(key, "Sign"), sign);
        if (axis >= 0 && axis < 3) {
            axes[axis][row] = sign < 0 ? -1 : 1;
            if (row == 1) declared.up = std::string_view("xyz").substr(axis, 1);
        }
        ++row;
    }
    return glm::determinant(axes) == 0 ? axes_with_up(declared.up) : axes;
}

void report_dropped(const aiScene& scene, Findings& warnings) {
    std::size_t morphs = 0;
    std::size_t strokes = 0;
    std::size_t colour_sets = 0;
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        morphs += mesh->mNumAnimMeshes;
        colour_sets += std::max(mesh->GetNumColorChannels(), 1U) - 1;
        strokes += std::ranges::count_if(std::span(mesh->mFaces, mesh->mNumFaces),
                                         [](const aiFace& face) { return face.mNumIndices < 3; });
    }
    const auto note = [&](std::size_t count, std::string_view noun, std::string_view remedy) {
        if (count == 0) return;
        report(warnings, {.code = Code::content_dropped,
                          .message = concat(counted(count, noun), count == 1 ? " was" : " were", " left out."),
                          .found = figure(count),
                          .remedy = std::string(remedy)});
    };
    note(scene.mNumCameras, "camera", "");
    note(scene.mNumLights, "light", "");
    note(scene.mNumAnimations, "animation", "If that matters, export the model as glTF.");
    note(morphs, "morph target", "The mesh has its base shape. Apply the one you want, or export the model as glTF.");
    note(strokes, "loose point or line segment", "If that matters, turn them into polygons.");
    note(colour_sets, "further vertex colour set", "Make the set that you want the first.");
}

}  // namespace

Result<LoadedScene> load_scene(ByteView file, Format format, const Choices& choices, SideFiles& side_files,
                               Findings& warnings) {
    Result<Source> source = source_of(file, format, side_files, warnings);
    if (!source) return std::unexpected(source.error());
    const auto scene = parse(*source, format);
    if (!scene) return std::unexpected(scene.error());
    source->content = std::string();
    report_dropped(**scene, warnings);
    if (format == Format::fbx && source->models.empty())
        report(warnings, {.code = Code::content_dropped,
                          .message = "The file is damaged, so hidden objects, scale compensation and the materials of "
                                     "instances were not looked for.",
                          .remedy = "Export it again."});

    Declarations& declared = source->declared;
    glm::dmat3 axes = axes_with_up(declared.up);
    if (format == Format::fbx && (*scene)->mMetaData != nullptr)
        axes = read_fbx_settings(*(*scene)->mMetaData, declared);
    if (const std::string_view up = choices.up == Up::z ? "z" : "y"; choices.up && up != declared.up)
        axes = axes_with_up(up);
    if (declared.unit && *declared.unit <= 0) {
        declared.unit.reset();
        report(warnings, {.code = Code::file_repaired,
                          .message = "The file's unit is not a positive number, and was ignored.",
                          .remedy = "Give --unit."});
    }
    const double unit = choices.unit.value_or(declared.unit.value_or(1));
    return LoadedScene{.scene = *scene, .source = std::move(*source), .to_gltf = glm::dmat4(axes * unit), .unit = unit};
}

}  // namespace meshsmith::import
