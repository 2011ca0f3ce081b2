// What other programs write: the corpus, where MESHSMITH_CORPUS names it, and Blender's exports, where it is installed.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <glm/gtc/quaternion.hpp>

#include "import/formats/accessors.hpp"

namespace meshsmith::testing {
namespace {

void expect_valid(const std::vector<Bytes>& glbs) {
    const JsonDocument errors = ask_oracle("gltf", glbs);
    for (const JsonView& of_one_file : errors.root.items()) EXPECT_EQ(of_one_file.copy().compact(), "[]");
}

Vec4 vector_or(JsonView list, Vec4 vector) {
    for (int i = 0; const JsonView& item : list.items()) vector[i++] = static_cast<float>(item.number().value());
    return vector;
}

/// Every vertex, unposed. The size that an import reports is of declared boxes, which is more where a node is turned.
std::vector<Vec3> vertices_under(const Import& result, JsonView gltf, JsonView node_list) {
    std::vector<Vec3> all;
    for (const JsonView& index : node_list.items()) {
        const JsonView node = gltf["nodes"].items().at(index.whole_number().value());
        std::vector<Vec3> own = vertices_under(result, gltf, node["children"]);
        if (const auto mesh = node["mesh"].whole_number())
            for (const JsonView& primitive : gltf["meshes"].items().at(*mesh)["primitives"].items())
                own.append_range(elements<Vec3>(result, gltf, primitive["attributes"]["POSITION"]));
        const Vec4 turn = vector_or(node["rotation"], {0, 0, 0, 1});
        const Vec3 scale = vector_or(node["scale"], Vec4(1));
        const Vec3 shift = vector_or(node["translation"], Vec4(0));
        for (const Vec3& vertex : own) all.push_back(glm::quat(turn.w, Vec3(turn)) * (vertex * scale) + shift);
    }
    return all;
}

TEST(ImportCorpus, EveryModelIsValidAndOfItsMeasuredSize) {
    const std::vector<std::string> tables = corpus_files("import", "FACTS.tsv");
    if (tables.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    std::ifstream table(tables.front());
    std::vector<Bytes> glbs;
    std::string line;
    for (std::getline(table, line); std::getline(table, line);) {
        std::vector<std::string> cells;
        std::istringstream row(line);
        for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
        SCOPED_TRACE(cells.at(0));
        const Import result = run_import(std::filesystem::path(tables.front()).replace_filename(cells[0]));
        ASSERT_EQ(result.status, 0) << result.text();
        const JsonDocument gltf = result.gltf();
        Box box;
        for (const Vec3& vertex : vertices_under(result, gltf.root, gltf.root["scenes"].items().at(0)["nodes"]))
            box.add(vertex);
        // A rig that was made for Second Life faces +X in its file, and is turned to face as glTF's models do.
        const bool is_turned = gltf.root["skins"].exists() && text_of(result.glb).contains("mPelvis") &&
                               (box.extent().x > box.extent().z) != (std::stod(cells.at(7)) > std::stod(cells.at(9)));
        for (int axis = 0; axis < 3; ++axis) {
            const double extent = std::stod(cells.at(7 + (is_turned ? 2 - axis : axis)));
            EXPECT_NEAR(box.extent()[axis], extent, 0.01 * extent + 1e-6);
        }
        glbs.push_back(result.glb);
    }
    expect_valid(glbs);
}

TEST(ImportCorpus, BentoRigsAreKept) {
    std::vector<Bytes> glbs;
    for (const std::string& file : corpus_files("rigged-bento", ".dae")) {
        const Import result = run_import(file);
        ASSERT_EQ(result.status, 0) << result.text();
        EXPECT_EQ(std::ranges::contains(result.codes(), "rig_kept"), !check(result.glb).accepted()) << file;
        EXPECT_TRUE(check(result.glb, {.rig = Rig::keep_proportions}).accepted()) << file;
        glbs.push_back(result.glb);
    }
    if (glbs.empty()) GTEST_SKIP() << "MESHSMITH_CORPUS is not set";
    expect_valid(glbs);
}

// In Blender's world the corners are (1, 2, 3), (1, 3, 3), (-1, 2, 3) and (1, 2, 7).
constexpr std::string_view blender_script = R"(
import bpy, math, os
bpy.ops.wm.read_factory_settings(use_empty=True)
mesh = bpy.data.meshes.new('shape')
mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 2)], [], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
shape = bpy.data.objects.new('shape', mesh)
shape.location, shape.rotation_euler, shape.scale = (1, 2, 3), (0, 0, math.pi / 2), (1, 1, 2)
bpy.context.scene.collection.objects.link(shape)
bpy.context.view_layer.update()
def export(name, operator, **settings):
    try:
        operator(filepath=os.path.join(os.path.dirname(__file__), name), **settings)
    except Exception as error:
        print(name, error)
export('a.fbx', bpy.ops.export_scene.fbx)
export('z-up.fbx', bpy.ops.export_scene.fbx, axis_up='Z', axis_forward='Y', apply_scale_options='FBX_SCALE_ALL')
export('a.obj', bpy.ops.wm.obj_export)
export('a.stl', bpy.ops.wm.stl_export if 'stl_export' in dir(bpy.ops.wm) else bpy.ops.export_mesh.stl)
export('a.gltf', bpy.ops.export_scene.gltf, export_format='GLTF_SEPARATE')
export('a.dae', bpy.ops.wm.collada_export)
)";

TEST(ImportFromBlender, EachFormatComesBackTheSame) {
    if (run_program({"/bin/sh", "-c", "command -v blender"}).status != 0) GTEST_SKIP() << "blender is not on PATH";
    const Scratch scratch;
    const Exit blender = run_program({"/usr/bin/env", "blender", "--background", "--factory-startup", "--python",
                                      scratch.write("export.py", bytes_of(blender_script))});
    for (const std::string name : {"a.fbx", "z-up.fbx", "a.obj", "a.stl", "a.dae", "a.gltf"}) {
        SCOPED_TRACE(name);
        // Blender may be built without COLLADA.
        if (name == "a.dae" && !std::filesystem::exists(scratch.path(name))) continue;
        const Import result = run_import(
            scratch.path(name), name == "a.stl" ? std::vector<std::string>{"--up", "z"} : std::vector<std::string>{});
        ASSERT_EQ(result.status, 0) << result.text() << blender.out;
        // A region's X is Blender's -Y, and its Y is Blender's X.
        const Surface shape = drawn(converted(result.glb));
        EXPECT_TRUE(has_bounds(shape, {-3, -1, 3}, {-2, 1, 7}));
        EXPECT_NEAR(signed_volume(shape), 8 / 6.0, 0.01);
    }
}

}  // namespace
}  // namespace meshsmith::testing
