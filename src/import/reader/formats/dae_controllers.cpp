#include "import/reader/formats/dae_controllers.hpp"

#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

pugi::xml_node input_source(pugi::xml_node list, const char* semantic, const DaeIndex& index) {
    return source_of(list.find_child_by_attribute("input", "semantic", semantic), list.parent(), index);
}

std::vector<std::string_view> names_in(pugi::xml_node source) {
    std::vector<std::string_view> names;
    std::string_view text = source.child_value(source.child("Name_array").empty() ? "IDREF_array" : "Name_array");
    for (std::string_view name; !(name = take_word(text)).empty();) names.push_back(name);
    return names;
}

void apply_morph(pugi::xml_node morph, const DaeIndex& index, Mesh& mesh) {
    const std::vector<std::string_view> targets = names_in(input_source(morph.child("targets"), "MORPH_TARGET", index));
    const DaeSource weights = read_source(input_source(morph.child("targets"), "MORPH_WEIGHT", index), 1);
    const bool are_offsets = std::string_view(morph.attribute("method").value()) == "RELATIVE";
    const std::vector<DVec3> base = mesh.positions;
    for (std::size_t target = 0; target < targets.size() && target < weights.size(); ++target) {
        const double weight = weights.at(target).x;
        if (weight == 0) continue;
        const std::vector<DVec3> shape = read_dae_positions(index.find("geometry", targets[target]), index);
        if (shape.size() != base.size()) continue;
        for (std::size_t i = 0; i < base.size(); ++i)
            mesh.positions[i] += weight * (are_offsets ? shape[i] : shape[i] - base[i]);
    }
}

void read_dae_weights(pugi::xml_node list, const DaeIndex& index, Mesh& mesh) {
    const auto offset_of = [&](const char* semantic) -> std::size_t {
        return list.find_child_by_attribute("input", "semantic", semantic).attribute("offset").as_uint();
    };
    const std::size_t joint_offset = offset_of("JOINT");
    const std::size_t weight_offset = offset_of("WEIGHT");
    const std::size_t stride = std::max(joint_offset, weight_offset) + 1;
    const DaeSource weights = read_source(input_source(list, "WEIGHT", index), 1);
    const std::vector<double> indices = numbers_of(list.child_value("v"));
    std::size_t at = 0;
    for (Index position = 0; const double count : numbers_of(list.child_value("vcount"))) {
        for (Index i = 0; i < as_index(count) && at + stride <= indices.size(); ++i, at += stride)
            if (const Index weight = as_index(indices[at + weight_offset]); weight < weights.size())
                mesh.weights.push_back(
                    {position, as_index(indices[at + joint_offset]), sane_float(weights.at(weight).x).value_or(0)});
        ++position;
    }
}

void read_dae_joints(pugi::xml_node skin, const DaeIndex& index, DaeShape& shape) {
    const std::vector<double> binds =
        read_source(input_source(skin.child("joints"), "INV_BIND_MATRIX", index), 16).numbers;
    for (const std::string_view name : names_in(input_source(skin.child("joints"), "JOINT", index))) {
        const std::size_t first = std::min(16 * shape.joints.size(), binds.size());
        const glm::dmat4 bind =
            dae_matrix(std::span(binds).subspan(first, std::min<std::size_t>(16, binds.size() - first)));
        shape.joints.push_back({.name = std::string(name), .from_mesh = bind * shape.bind_shape});
    }
}

}  // namespace

std::expected<DaeShape, std::string> read_dae_shape(pugi::xml_node element, const DaeIndex& index,
                                                    std::set<std::string_view>& dropped) {
    const auto source_of_controller = [&](pugi::xml_node controller) {
        const char* url = controller.attribute("source").value();
        return index.find("geometry", url).empty() ? index.find("controller", url) : index.find("geometry", url);
    };
    const pugi::xml_node skin = element.child("skin");
    if (!skin.empty()) element = source_of_controller(skin);
    const pugi::xml_node morph = element.child("morph");
    if (!morph.empty()) element = source_of_controller(morph);

    std::expected<DaeGeometry, std::string> geometry = read_dae_geometry(element, index, dropped);
    if (!geometry) return std::unexpected(std::move(geometry.error()));
    DaeShape shape{.symbols = std::move(geometry->symbols), .had_wrong_counts = geometry->had_wrong_counts};
    if (!morph.empty()) {
        apply_morph(morph, index, geometry->mesh);
        dropped.emplace("morph targets, apart from the shape that their weights give now,");
    }
    if (!skin.empty()) {
        shape.bind_shape = dae_matrix(numbers_of(skin.child_value("bind_shape_matrix")));
        read_dae_weights(skin.child("vertex_weights"), index, geometry->mesh);
        if (!geometry->mesh.weights.empty()) read_dae_joints(skin, index, shape);
        if (shape.joints.empty()) dropped.emplace("skins that have no weights");
    }
    scale_byte_colours(geometry->mesh.colours.values);
    shape.mesh = finish_mesh(std::move(geometry->mesh));
    return shape;
}

}  // namespace meshsmith::import
