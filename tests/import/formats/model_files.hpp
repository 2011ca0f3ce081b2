// Small model files of each format. The tetrahedron has corners at the origin and at 1, 2 and 4 along X, Y and Z, so
// any swapped or negated axis moves a bound. Bounds are in region axes: glTF's Z, X and Y.
#pragma once

#include "import/formats/accessors.hpp"

namespace meshsmith::testing {

inline constexpr std::string_view obj_shape =
    "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

inline Import imported(std::string_view name, std::string_view content, const std::vector<std::string>& options = {}) {
    const Scratch scratch;
    return run_import(scratch.write(name, bytes_of(content)), options);
}

inline Surface shape_of(const Import& result) {
    if (result.glb.empty()) throw std::runtime_error(result.text());
    return drawn(converted(result.glb));
}

inline std::vector<std::string> node_names(const Import& result) {
    const JsonDocument gltf = result.gltf();
    std::vector<std::string> names;
    for (const JsonView& node : gltf.root["nodes"].items()) names.emplace_back(node["name"].text().value_or(""));
    return names;
}

template <typename Element>
std::vector<Element> attribute(const Import& result, std::string_view name) {
    const JsonDocument gltf = result.gltf();
    return elements<Element>(result, gltf.root,
                             gltf.root["meshes"].items().at(0)["primitives"].items().at(0)["attributes"][name]);
}

inline std::string fbx_model(int id, std::string_view name, std::string_view kind,
                             const std::map<std::string, std::string>& properties = {}) {
    std::string text =
        concat("Model: ", id, ", \"Model::", name, "\", \"", kind, "\" {\nVersion: 232\nProperties70: {\n");
    for (const auto& [key, value] : properties)
        text +=
            concat("P: \"", key, "\", \"", value.contains(',') ? "Vector3D" : "Number", R"(", "", "",)", value, "\n");
    return text + "}\n}\n";
}

/// The tetrahedron is object 1. A link is "SOURCE,TARGET", with a property's name in quotes after that if it feeds one.
inline std::string fbx(std::string_view objects, const std::vector<std::string>& links, int centimetres = 100,
                       std::string_view settings = "", std::string_view layers = "") {
    std::string text = concat(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n",
        R"(P: "UnitScaleFactor", "double", "Number", "",)", centimetres, "\n", settings,
        "}\n}\nObjects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *12 {\na: 0,0,0,1,0,0,0,2,0,0,0,4\n}\n"
        "PolygonVertexIndex: *12 {\na: 0,2,-2,0,1,-4,0,3,-3,1,2,-4\n}\nLayerElementMaterial: 0 {\n"
        "MappingInformationType: \"AllSame\"\nReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: "
        "0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n",
        layers, "}\n", objects, "}\nConnections: {\n");
    for (const std::string& link : links)
        text += concat(link.contains('"') ? R"(C: "OP",)" : R"(C: "OO",)", link, "\n");
    return text + "}\n";
}

inline std::string dae(std::string_view asset, std::string_view nodes, int count = 4) {
    return concat(
        R"(<COLLADA version="1.4.1"><asset>)", asset, R"(</asset><library_geometries><geometry id="g"><mesh>
        <source id="p"><float_array id="pa" count="12">0 0 0 1 0 0 0 2 0 0 0 4</float_array><technique_common>
        <accessor source="#pa" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
        </technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <polylist count=")",
        count, R"("><input semantic="VERTEX" source="#v" offset="0"/><vcount>3 3 3 3</vcount>
        <p>0 2 1 0 1 3 0 3 2 1 2 3</p></polylist></mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="s">)",
        nodes, R"(</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)");
}

inline constexpr std::string_view dae_node = R"(<node name="a b"><instance_geometry url="#g"/></node>)";

/// One of the materials of an import.
inline Json material_of(const Import& result, std::size_t index = 0) {
    return result.gltf().root["materials"].items().at(index).copy();
}

inline Vec4 colour_of(const Import& result, std::size_t index = 0) {
    const Json channels = material_of(result, index)["pbrMetallicRoughness"]["baseColorFactor"];
    return {channels.at(0).get<double>(), channels.at(1).get<double>(), channels.at(2).get<double>(),
            channels.at(3).get<double>()};
}

}  // namespace meshsmith::testing
