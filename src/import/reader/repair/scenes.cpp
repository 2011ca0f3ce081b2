#include "import/reader/repair/steps.hpp"

namespace meshsmith::import::repairs {
namespace {

Indices children_in(const std::vector<JsonView>& nodes) {
    Indices children;
    for (const JsonView& node : nodes)
        for (const JsonView& child : node["children"].items()) children.insert(child.whole_number().value_or(no_index));
    return children;
}

Json root_node(double unit, Up up) {
    // A matrix holds a quarter turn exactly, and a quaternion does not.
    const double y = up == Up::y ? unit : 0;
    const double z = unit - y;
    return Json::object(
        {{"name", "Unit and axes"}, {"matrix", Json::array({unit, 0, 0, 0, 0, y, 0 - z, 0, 0, z, y, 0, 0, 0, 0, 1})}});
}

Indices moving_nodes(JsonView root) {
    Indices moving;
    for (const JsonView& skin : root["skins"].items())
        for (const JsonView& joint : skin["joints"].items()) moving.insert(joint.whole_number().value_or(no_index));
    for (const JsonView& animation : root["animations"].items())
        for (const JsonView& channel : animation["channels"].items())
            moving.insert(channel["target"]["node"].whole_number().value_or(no_index));
    return moving;
}

/// Puts all that each scene holds under a copy of `root`.
void add_root(Asset& asset, const Json& root) {
    const std::vector<JsonView> scenes = asset.root()["scenes"].items();
    const std::vector<JsonView> nodes = asset.root()["nodes"].items();
    const Indices children = children_in(nodes);

    // A node has one parent, so only nodes that are in just the same scenes can share a new root.
    std::map<std::size_t, Indices> scenes_of_node;
    for (std::size_t scene = 0; scene < scenes.size(); ++scene) {
        Json::array_t others;
        for (const JsonView& item : scenes[scene]["nodes"].items()) {
            if (const auto node = index_in(item, nodes.size()); node && !children.contains(*node)) {
                scenes_of_node[*node].insert(scene);
            } else {
                others.push_back(item.copy());
            }
        }
        if (scenes[scene]["nodes"].is_array()) asset.json["scenes"].at(scene)["nodes"] = std::move(others);
    }
    std::map<Indices, std::size_t> roots;
    for (const auto& [node, its_scenes] : scenes_of_node) {
        if (!roots.contains(its_scenes)) {
            roots[its_scenes] = append(asset.json["nodes"], root);
            for (const std::size_t scene : its_scenes)
                asset.json["scenes"].at(scene)["nodes"].push_back(roots[its_scenes]);
        }
        asset.json["nodes"].at(roots[its_scenes])["children"].push_back(node);
    }
    asset.changed = true;
    refresh(asset);
}

}  // namespace

void copy_shared_nodes(Asset& asset, const Policy& policy) {
    const std::vector<JsonView> originals = asset.root()["nodes"].items();
    const Indices moving = moving_nodes(asset.root());
    std::vector<JsonView> sources = originals;
    std::vector<std::vector<std::size_t>> children;
    Indices claimed;
    for (std::size_t node = 0; node < sources.size(); ++node) {
        children.emplace_back();
        for (const JsonView& item : sources[node]["children"].items()) {
            const auto child = index_in(item, originals.size());
            if (!child) return;
            const bool is_first_use = claimed.insert(*child).second;
            // A cycle would be copied without end, so this stops that too.
            if (!is_first_use && (moving.contains(*child) || sources.size() >= policy.max_nodes)) return;
            children[node].push_back(is_first_use ? *child : sources.size());
            if (!is_first_use) sources.push_back(originals[*child]);
        }
    }
    const std::size_t copies = sources.size() - originals.size();
    if (copies == 0) return;
    for (std::size_t node = 0; node < sources.size(); ++node) {
        if (node >= originals.size()) asset.json["nodes"].push_back(sources[node].copy());
        if (!children[node].empty()) asset.json["nodes"].at(node)["children"] = children[node];
    }
    note_change(asset,
                {.code = Code::file_repaired,
                 .message = concat("Some nodes have several parents. Each parent now has its own copy, which adds ",
                                   counted(copies, "node"), "."),
                 .found = figure(copies)});
    refresh(asset);
}

void supply_scene(Asset& asset) {
    const JsonView root = asset.root();
    const std::vector<JsonView> scenes = root["scenes"].items();
    const std::vector<JsonView> nodes = root["nodes"].items();
    const std::size_t meshes = root["meshes"].items().size();
    const auto has_nodes = [](JsonView scene) { return !scene["nodes"].items().empty(); };
    const auto chosen = root["scene"].exists() ? index_in(root["scene"], scenes.size()) : 0;
    if (meshes == 0 || (chosen && !scenes.empty() && has_nodes(scenes[*chosen]))) return;

    if (const auto filled = std::ranges::find_if(scenes, has_nodes); filled != scenes.end()) {
        asset.json["scene"] = filled - scenes.begin();
        note_change(asset, {.code = Code::file_repaired,
                            .message = "The default scene is empty or not there, so the first with nodes is used."});
    } else {
        Indices placed = children_in(nodes);
        for (const JsonView& node : nodes)
            for (const JsonView& level : node["extensions"]["MSFT_lod"]["ids"].items())
                placed.insert(level.whole_number().value_or(no_index));
        Json::array_t roots;
        for (std::size_t node = 0; node < nodes.size(); ++node)
            if (!placed.contains(node)) roots.emplace_back(node);
        for (std::size_t mesh = 0; mesh < meshes && nodes.empty(); ++mesh)
            roots.emplace_back(append(asset.json["nodes"], Json::object({{"mesh", mesh}})));
        if (roots.empty()) return;
        if (scenes.empty()) asset.json["scenes"].push_back(Json::object());
        asset.json["scenes"].at(0)["nodes"] = std::move(roots);
        asset.json["scene"] = 0;
        note_change(asset, {.code = Code::file_repaired,
                            .message = "No scene places anything, so one was made of everything in the file."});
    }
    refresh(asset);
}

void turn_round(Asset& asset) {
    add_root(asset, Json::object({{"name", "Half turn"}, {"rotation", Json::array({0, 1, 0, 0})}}));
}

void apply_unit_and_axis(Asset& asset, double unit, Up up) {
    // This needs no warning, since the summary tells of the unit and the axis.
    if (unit != 1 || up != Up::y) add_root(asset, root_node(unit, up));
}

}  // namespace meshsmith::import::repairs
