#include "import/reader/formats/fbx_geometry.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

constexpr Index most_fbx_slots = 65'535;

/// For each corner of the mesh, its place among the `count` values of a layer such as "LayerElementUV".
std::vector<Index> corner_indices(const FbxRecord& layer, std::string_view index_list, std::size_t count,
                                  const Mesh& mesh) {
    const bool is_indexed = layer["ReferenceInformationType"].text().starts_with("Index") && layer[index_list].exists();
    const std::vector<double> indices = is_indexed ? layer[index_list].numbers() : std::vector<double>();
    const std::size_t items = is_indexed ? indices.size() : count;
    const std::string_view mapping = layer["MappingInformationType"].text();
    // Some exporters name one mapping and write another, which the number of items gives away.
    const bool by_corner =
        mapping == "ByPolygonVertex" && (items >= mesh.corners.size() || items != mesh.positions.size());
    const bool by_position =
        !by_corner && (mapping == "ByPolygonVertex" || mapping.starts_with("ByVert") || mapping == "ByControlPoint");
    if (!by_corner && !by_position && mapping != "ByPolygon" && mapping != "AllSame") return {};

    std::vector<Index> result(mesh.corners.size());
    for (Index corner = 0, polygon = 0; corner < result.size(); ++corner) {
        while (corner >= mesh.polygons[polygon].end) ++polygon;
        const Index item = by_corner                ? corner
                           : by_position            ? mesh.corners[corner]
                           : mapping == "ByPolygon" ? polygon
                                                    : 0;
        result[corner] = item >= items ? no_index : is_indexed ? as_index(indices[item]) : item;
    }
    return result;
}

template <typename Value>
CornerAttribute<Value> read_layer(const FbxRecord& layer, std::string_view values, std::string_view index_list,
                                  std::size_t width, const Mesh& mesh) {
    CornerAttribute<Value> attribute;
    const std::vector<double> numbers = layer[values].numbers();
    for (std::size_t at = 0; at + width <= numbers.size(); at += width)
        attribute.values.emplace_back(as_floats({numbers[at], numbers[at + 1], width > 2 ? numbers[at + 2] : 0}));
    attribute.indices = corner_indices(layer, index_list, attribute.values.size(), mesh);
    return attribute;
}

/// A layer's number for each polygon. One that it does not reach has the last that it gives.
std::vector<Index> polygon_numbers(const FbxRecord& layer, std::string_view list, const Mesh& mesh) {
    std::vector<Index> numbers;
    for (const double number : layer[list].numbers()) numbers.push_back(as_index(number));
    if (numbers.empty() || layer["MappingInformationType"].text() == "AllSame")
        numbers.assign(mesh.polygons.size(), numbers.empty() ? 0 : Index{numbers.front()});
    else
        numbers.resize(mesh.polygons.size(), Index{numbers.back()});
    return numbers;
}

void read_slots(const FbxRecord& record, Mesh& mesh, FbxGeometry& geometry) {
    std::vector<Index> slots = polygon_numbers(record["LayerElementMaterial"], "Materials", mesh);
    for (Index& slot : slots) slot = slot < most_fbx_slots ? slot : 0;
    if (const FbxRecord& layer = record["LayerElementTexture"];
        layer.exists() && layer["MappingInformationType"].text() != "NoMappingInformation") {
        const std::vector<Index> textures = polygon_numbers(layer, "TextureId", mesh);
        std::map<std::pair<Index, Index>, Index> known;
        for (std::size_t polygon = 0; polygon < slots.size(); ++polygon) {
            const auto [slot, is_new] = known.try_emplace({slots[polygon], textures[polygon]}, known.size());
            if (is_new) geometry.materials_and_textures.push_back(slot->first);
            slots[polygon] = slot->second;
        }
    }
    for (std::size_t polygon = 0; polygon < slots.size(); ++polygon) mesh.polygons[polygon].slot = slots[polygon];
}

void read_layers(const FbxRecord& record, Mesh& mesh, std::set<std::string_view>& dropped) {
    constexpr std::size_t most_sets = 8;
    mesh.normals = read_layer<Vec3>(record["LayerElementNormal"], "Normals", "NormalsIndex", 3, mesh);
    mesh.colours = read_layer<Vec3>(record["LayerElementColor"], "Colors", "ColorIndex", 4, mesh);
    for (const FbxRecord& layer : record.children) {
        if (layer.name == "LayerElementColor" && &layer != &record[layer.name])
            dropped.emplace("further sets of vertex colours");
        if (layer.name == "LayerElementUV" && mesh.uv_sets.size() < most_sets)
            mesh.uv_sets.push_back(
                {std::string(layer["Name"].text()), read_layer<Vec2>(layer, "UV", "UVIndex", 2, mesh)});
    }
    // Smoothing by edges is left to the angle between polygons.
    if (const FbxRecord& layer = record["LayerElementSmoothing"];
        layer["MappingInformationType"].text() == "ByPolygon") {
        const std::vector<Index> groups = polygon_numbers(layer, "Smoothing", mesh);
        for (std::size_t polygon = 0; polygon < groups.size(); ++polygon)
            mesh.polygons[polygon].smoothing = groups[polygon];
    }
}

void add_shape(const FbxRecord& shape, double weight, Mesh& mesh) {
    if (weight == 0) return;
    const std::vector<double> indices = shape["Indexes"].numbers();
    const std::vector<double> moves = shape["Vertices"].numbers();
    for (std::size_t i = 0; i < indices.size() && 3 * i + 2 < moves.size(); ++i)
        if (const Index position = as_index(indices[i]); position < mesh.positions.size())
            mesh.positions[position] += weight * DVec3(moves[3 * i], moves[3 * i + 1], moves[3 * i + 2]);
    // The file's normals are those of the base shape.
    mesh.normals = {};
}

/// A channel passes through its shapes in turn, each of which is reached at a percentage of its own.
void apply_channel(const FbxObject& channel, Mesh& mesh) {
    const double percent = channel.properties.own().contains("DeformPercent")
                               ? channel.properties.number("DeformPercent").value_or(0)
                               : (*channel.record)["DeformPercent"].number().value_or(0);
    const std::vector<const FbxObject*> shapes = channel.children("Geometry", "Shape");
    if (percent == 0 || shapes.empty()) return;
    std::vector<double> reached = (*channel.record)["FullWeights"].numbers();
    if (reached.size() != shapes.size()) reached.assign(shapes.size(), 100);
    std::size_t next = 0;
    while (next + 1 < shapes.size() && reached[next] < percent) ++next;
    const double start = next == 0 ? 0 : reached[next - 1];
    const double share = reached[next] == start ? 1 : (percent - start) / (reached[next] - start);
    add_shape(*shapes[next]->record, share, mesh);
    if (next > 0) add_shape(*shapes[next - 1]->record, 1 - share, mesh);
}

void apply_blend_shapes(const FbxObject& geometry, Mesh& mesh, std::set<std::string_view>& dropped) {
    constexpr std::string_view kind = "blend shapes, apart from the shape that their weights give now,";
    for (const FbxObject* deformer : geometry.children("Deformer", "BlendShape")) {
        dropped.emplace(kind);
        for (const FbxObject* channel : deformer->children("Deformer", "BlendShapeChannel"))
            apply_channel(*channel, mesh);
    }
    // Version 6 keeps its shapes in the mesh, and their percentages as properties of the same names.
    for (const FbxRecord& shape : geometry.record->children) {
        if (shape.name != "Shape") continue;
        dropped.emplace(kind);
        add_shape(shape, geometry.properties.number(shape.text()).value_or(0) / 100, mesh);
    }
}

void read_skin(const FbxObject& geometry, Mesh& mesh, FbxGeometry& result, std::set<std::string_view>& dropped) {
    const std::vector<const FbxObject*> skins = geometry.children("Deformer", "Skin");
    if (skins.size() > 1) dropped.emplace("further skins of one mesh");
    if (skins.empty()) return;
    for (const FbxObject* cluster : skins.front()->children("Deformer", "Cluster")) {
        if (cluster->children("Model").empty()) continue;
        const std::vector<double> indices = (*cluster->record)["Indexes"].numbers();
        const std::vector<double> weights = (*cluster->record)["Weights"].numbers();
        for (std::size_t i = 0; i < indices.size() && i < weights.size(); ++i)
            mesh.weights.push_back(
                {as_index(indices[i]), static_cast<Index>(result.clusters.size()), sane_float(weights[i]).value_or(0)});
        // A joint without weights stays, since it may still move an avatar's.
        result.clusters.push_back(cluster);
    }
    if (!mesh.weights.empty()) return;
    result.clusters.clear();
    dropped.emplace("skins that have no weights");
}

}  // namespace

std::expected<FbxGeometry, std::string> read_fbx_geometry(const FbxObject& geometry,
                                                          std::set<std::string_view>& dropped) {
    const FbxRecord& record = *geometry.record;
    Mesh mesh;
    const std::vector<double> coordinates = record["Vertices"].numbers();
    for (std::size_t at = 0; at + 3 <= coordinates.size(); at += 3)
        mesh.positions.emplace_back(coordinates[at], coordinates[at + 1], coordinates[at + 2]);
    // The last corner of each polygon is negative: the complement of its index.
    for (const double index : record["PolygonVertexIndex"].numbers()) {
        mesh.corners.push_back(as_index(index < 0 ? -index - 1 : index));
        if (mesh.corners.back() >= mesh.positions.size()) return std::unexpected("uses a vertex that it does not have");
        if (index < 0) mesh.end_polygon(0);
    }
    if (mesh.corners.size() > (mesh.polygons.empty() ? 0 : mesh.polygons.back().end)) mesh.end_polygon(0);
    if (const auto* array = record["PolygonVertexIndex"].values.empty()
                                ? nullptr
                                : std::get_if<FbxArray>(&record["PolygonVertexIndex"].values.front());
        array != nullptr && mesh.corners.empty() &&
        (array->count > 0 || (array->type == 0 && !trimmed(array->data).empty())))
        return std::unexpected("has a damaged list of polygons");

    if (record["Smoothness"].number() > 0 && record["PreviewDivisionLevels"].number() > 0)
        dropped.emplace("subdivision modifiers, which must be applied before exporting,");

    FbxGeometry result;
    read_slots(record, mesh, result);
    read_layers(record, mesh, dropped);
    apply_blend_shapes(geometry, mesh, dropped);
    read_skin(geometry, mesh, result, dropped);
    // An FBX without normals is a sculpt or a scan.
    result.mesh = finish_mesh(std::move(mesh), 60);
    return result;
}

}  // namespace meshsmith::import
