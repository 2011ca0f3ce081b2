#include <algorithm>

#include <glm/ext/matrix_transform.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/formats/dae_controllers.hpp"
#include "import/reader/formats/dae_materials.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/formats/words.hpp"

namespace meshsmith::import {
namespace {

glm::dmat4 dae_transform(pugi::xml_node node, std::set<std::string_view>& dropped) {
    glm::dmat4 matrix(1);
    for (const pugi::xml_node step : node.children()) {
        const std::string_view kind = step.name();
        const std::vector<double> numbers = numbers_of(step.child_value());
        if (kind == "matrix") matrix *= dae_matrix(numbers);
        if (kind == "skew" || kind == "lookat") dropped.emplace("skews and aims of objects");
        if (numbers.size() < 3) continue;
        const DVec3 vector(numbers[0], numbers[1], numbers[2]);
        if (kind == "translate") matrix *= translation_by(vector);
        if (kind == "scale") matrix = glm::scale(matrix, vector);
        if (kind == "rotate" && numbers.size() > 3 && vector != DVec3(0))
            matrix = glm::rotate(matrix, glm::radians(numbers[3]), vector);
    }
    return matrix;
}

Declarations dae_declarations(pugi::xml_node asset) {
    Declarations declared;
    if (const pugi::xml_attribute metres = asset.child("unit").attribute("meter"))
        declared.unit = number_of(trimmed(metres.value())).value_or(0);
    const std::string up = lower_case(trimmed(asset.child_value("up_axis")));
    if (up == "x_up" || up == "y_up" || up == "z_up") declared.up = up.substr(0, 1);
    for (const pugi::xml_node contributor : asset.children("contributor"))
        if (const std::string_view tool = trimmed(contributor.child_value("authoring_tool"));
            !tool.empty() && declared.program.size() < 1000)
            declared.program += concat(declared.program.empty() ? "" : ", ", valid_utf8(tool.substr(0, 200)));
    return declared;
}

class DaeSceneReader {
public:
    explicit DaeSceneReader(pugi::xml_node root)
        : root_(root), index_(root), scene_{.declared = dae_declarations(root.child("asset"))} {
        const std::string program = lower_case(scene_.declared.program);
        for (const pugi::xml_node library : root.children("library_materials")) {
            for (const pugi::xml_node material : library.children("material")) {
                materials_[material] = static_cast<Index>(scene_.materials.size());
                scene_.materials.push_back(read_dae_material(material, index_, program));
            }
        }
    }

    Result<Scene> read(Findings& warnings) {
        pugi::xml_node top =
            index_.find("visual_scene", root_.child("scene").child("instance_visual_scene").attribute("url").value());
        if (top.empty()) top = root_.child("library_visual_scenes").child("visual_scene");
        find_unplaced_skins();
        const Added added = add_contents(top, no_index, 0);
        if (!added) return unreadable(Format::dae, added.error());
        for (const auto& [node, instance, element] : skins_)
            find_joints(element, scene_.tree[node].instances[instance]);
        report_losses(warnings);
        return std::move(scene_);
    }

private:
    using Added = std::expected<void, std::string>;

    /// Second Life's uploader finds a skin by its geometry, so some scenes place only that.
    void find_unplaced_skins() {
        std::set<pugi::xml_node> placed;
        root_.find_node([&](pugi::xml_node element) {
            if (std::string_view(element.name()) == "instance_controller")
                placed.insert(index_.find("controller", element.attribute("url").value()));
            return false;
        });
        for (const pugi::xml_node library : root_.children("library_controllers"))
            for (const pugi::xml_node controller : library.children("controller"))
                if (const pugi::xml_node skin = controller.child("skin"); !skin.empty() && !placed.contains(controller))
                    unplaced_skins_.try_emplace(index_.find("geometry", skin.attribute("source").value()), controller);
    }

    /// An effect has its own names for UV sets. The first instance that binds a material says which sets they are.
    void bind_uv_sets(Index material, pugi::xml_node binding) {
        if (!bound_materials_.insert(material).second) return;
        for (std::optional<TextureUse>* use : scene_.materials[material].uses())
            if (*use)
                (*use)->uv_set =
                    binding.find_child_by_attribute("bind_vertex_input", "semantic", (*use)->uv_set.c_str())
                        .attribute("input_set")
                        .value();
    }

    std::vector<Index> bind_materials(pugi::xml_node instance, std::span<const std::string> symbols) {
        std::map<std::string_view, pugi::xml_node> bindings;
        for (const pugi::xml_node binding :
             instance.child("bind_material").child("technique_common").children("instance_material"))
            bindings.try_emplace(binding.attribute("symbol").value(), binding);
        std::vector<Index> indices;
        for (const std::string& symbol : symbols) {
            // Some exporters name the material itself, or bind one without naming it in the mesh.
            const pugi::xml_node binding = bindings.contains(symbol)                     ? bindings[symbol]
                                           : symbols.size() == 1 && bindings.size() == 1 ? bindings.begin()->second
                                                                                         : pugi::xml_node();
            auto found =
                materials_.find(index_.find("material", binding.attribute("target").as_string(symbol.c_str())));
            // Others bind nothing, which leaves no doubt if the file has one material.
            if (bindings.empty() && !symbol.empty() && materials_.size() == 1) found = materials_.begin();
            indices.push_back(found == materials_.end() ? blank_material(symbol) : found->second);
            if (found != materials_.end())
                bind_uv_sets(found->second, binding);
            else if (!binding.empty())
                absent_.insert(in_quotes(binding.attribute("target").value()));
        }
        return indices;
    }

    /// Files that are made for texturing in the world name their faces, and define no materials.
    Index blank_material(const std::string& symbol) {
        constexpr std::size_t most_blank_materials = 64;
        if (symbol.empty() || (!blanks_.contains(symbol) && blanks_.size() == most_blank_materials)) return no_index;
        const auto [entry, is_new] = blanks_.try_emplace(symbol, static_cast<Index>(scene_.materials.size()));
        if (is_new) scene_.materials.emplace_back().plain.name = valid_utf8(symbol);
        return entry->second;
    }

    Added add_instance(pugi::xml_node instance, pugi::xml_node element, Index node) {
        if (const auto skin = unplaced_skins_.find(element); skin != unplaced_skins_.end()) element = skin->second;
        auto known = shapes_.find(element);
        if (known == shapes_.end()) {
            auto shape = read_dae_shape(element, index_, dropped_);
            if (!shape) return std::unexpected(concat("the mesh ", in_quotes(name_of(element)), " ", shape.error()));
            if (shape->had_wrong_counts) miscounted_.push_back(in_quotes(name_of(element)));
            known = shapes_.emplace(element, std::move(*shape)).first;
        }
        const DaeShape& shape = known->second;
        if (shape.mesh->triangles.empty()) return {};
        std::vector<MeshInstance>& instances = scene_.tree[node].instances;
        if (!shape.joints.empty()) skins_.emplace_back(node, instances.size(), instance);
        instances.push_back({.mesh = shape.mesh,
                             .to_node = shape.bind_shape,
                             .materials = bind_materials(instance, shape.symbols),
                             .joints = shape.joints});
        return {};
    }

    Added add_node(pugi::xml_node element, Index parent, std::size_t depth) {
        if (depth > deepest_scene_node)
            return std::unexpected("its objects are nested too deeply, or one contains itself");
        const auto index = static_cast<Index>(scene_.tree.size());
        const std::string_view visibility = trimmed(find_extra(element, "visibility").child_value());
        nodes_.try_emplace(element, index);
        scene_.tree.push_back({.name = name_of(element),
                               .parent = parent,
                               .to_parent = dae_transform(element, dropped_),
                               .is_hidden = number_of(visibility) == 0 || visibility == "false" ||
                                            (parent != no_index && scene_.tree[parent].is_hidden)});
        return add_contents(element, index, depth + 1);
    }

    Added add_contents(pugi::xml_node element, Index node, std::size_t depth) {
        for (const pugi::xml_node child : element.children()) {
            if (++elements_seen_ > 8 * most_scene_nodes || scene_.tree.size() > most_scene_nodes)
                return std::unexpected("it places far more objects than can be imported");
            const std::string_view kind = child.name();
            if (kind == "instance_camera" || kind == "instance_light") dropped_.emplace("cameras and lights");
            const bool is_mesh = (kind == "instance_geometry" || kind == "instance_controller") && node != no_index;
            if (!is_mesh && kind != "node" && kind != "instance_node") continue;
            const char* url = child.attribute("url").value();
            const pugi::xml_node target = kind == "node" ? child : index_.find(kind.substr(kind.find('_') + 1), url);
            if (target.empty()) {
                absent_.insert(in_quotes(url));
            } else if (Added added = is_mesh ? add_instance(child, target, node) : add_node(target, node, depth);
                       !added) {
                return added;
            }
        }
        return {};
    }

    /// Each node under `top`, and `top` itself, by each of its labels. A skin refers to a joint by any of them.
    const std::map<std::string_view, Index>& joints_under(pugi::xml_node top) {
        const auto [labels, is_new] = joint_labels_.try_emplace(top);
        if (!is_new) return labels->second;
        for (const char* attribute : {"sid", "id", "name"}) {
            const auto add = [&](pugi::xml_node element) {
                if (nodes_.contains(element) && !element.attribute(attribute).empty())
                    labels->second.try_emplace(element.attribute(attribute).value(), nodes_[element]);
                return false;
            };
            add(top);
            top.find_node(add);
        }
        return labels->second;
    }

    /// With two rigs in one file, the instance's own skeletons say which is meant.
    void find_joints(pugi::xml_node element, MeshInstance& instance) {
        std::vector<const std::map<std::string_view, Index>*> places;
        for (const pugi::xml_node skeleton : element.children("skeleton"))
            places.push_back(&joints_under(index_.find("node", skeleton.child_value())));
        places.push_back(&joints_under(root_));
        for (Joint& joint : instance.joints) {
            const auto place =
                std::ranges::find_if(places, [&](const auto* labels) { return labels->contains(joint.name); });
            if (place != places.end()) joint.node = (*place)->at(joint.name);
            joint.name = valid_utf8(joint.node == no_index ? joint.name : scene_.tree[joint.node].name);
        }
    }

    void report_losses(Findings& warnings) {
        if (!root_.child("library_animations").child("animation").empty()) dropped_.emplace("animations");
        if (!root_.child("library_physics_models").child("physics_model").empty()) dropped_.emplace("physics models");
        for (const pugi::xml_node controller : root_.child("library_controllers").children("controller"))
            if (!controller.child("skin").empty() && !shapes_.contains(controller))
                dropped_.emplace("skins that its scene does not use");
        for (const std::string_view kind : dropped_) report_left_out(warnings, concat("The file's ", kind), "");
        if (!absent_.empty())
            report_left_out(warnings,
                            concat("Objects or materials that are not in this file, ",
                                   listed(std::vector(std::from_range, absent_)), ","),
                            "Export the whole model as one file, without references.");
        if (!miscounted_.empty())
            report(warnings, {.code = Code::file_repaired,
                              .message = concat("Counts that disagreed with their data were corrected in ",
                                                listed(miscounted_), "."),
                              .found = figure(miscounted_.size())});
    }

    pugi::xml_node root_;
    DaeIndex index_;
    Scene scene_;
    std::map<pugi::xml_node, Index> materials_;
    std::set<Index> bound_materials_;
    std::map<pugi::xml_node, DaeShape> shapes_;
    std::map<pugi::xml_node, pugi::xml_node> unplaced_skins_;  ///< Controllers, by their geometry.
    std::map<pugi::xml_node, Index> nodes_;
    std::map<pugi::xml_node, std::map<std::string_view, Index>> joint_labels_;
    /// Each skinned instance's node, its place in that, and its element, whose joints may not have been read yet.
    std::vector<std::tuple<Index, std::size_t, pugi::xml_node>> skins_;
    std::size_t elements_seen_ = 0;
    std::set<std::string_view> dropped_;
    std::map<std::string, Index> blanks_;
    std::set<std::string> absent_;
    std::vector<std::string> miscounted_;
};

}  // namespace

Result<Scene> read_dae(ByteView file, Findings& warnings) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed = document.load_buffer(file.data(), file.size()); !parsed) {
        const auto line = std::ranges::count(file.first(std::min<std::size_t>(parsed.offset, file.size())), '\n') + 1;
        return unreadable(Format::dae, concat("its XML is broken or cut short on line ", line, " (",
                                              lower_case(parsed.description()), ")"));
    }
    return DaeSceneReader(document.child("COLLADA")).read(warnings);
}

}  // namespace meshsmith::import
