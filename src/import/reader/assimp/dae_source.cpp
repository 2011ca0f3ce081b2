#include <algorithm>
#include <numeric>
#include <sstream>

#include <pugixml.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/holes.hpp"
#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {
namespace {

std::vector<pugi::xml_node> all(pugi::xml_node root, const char* path) {
    std::vector<pugi::xml_node> nodes;
    for (const pugi::xpath_node& found : root.select_nodes(path)) nodes.push_back(found.node());
    return nodes;
}

void set(pugi::xml_node node, const char* attribute, const std::string& value) {
    node.remove_attribute(attribute);
    node.append_attribute(attribute) = value.c_str();
}

std::size_t count_words(std::string_view text) {
    std::size_t count = 0;
    while (!take_word(text).empty()) ++count;
    return count;
}

/// The number of indices for each corner.
std::size_t stride_of(pugi::xml_node list) {
    std::size_t stride = 1;
    for (const pugi::xml_node input : list.children("input"))
        stride = std::max(stride, std::size_t{input.attribute("offset").as_uint()} + 1);
    return stride;
}

/// Returns whether it was wrong.
bool correct_count(pugi::xml_node node, std::size_t count) {
    if (node.attribute("count").as_ullong() == count) return false;
    set(node, "count", concat(count));
    return true;
}

/// The indices are believed over the counts, where they make whole polygons. Returns whether anything was wrong.
bool mend_polygons(pugi::xml_node list) {
    const std::size_t stride = stride_of(list);
    const std::size_t indices = count_words(list.child_value("p"));
    const std::size_t corners = indices / stride;
    if (indices % stride != 0 || !list.child("p").next_sibling("p").empty()) return false;
    if (std::string_view(list.name()) == "triangles") return corners % 3 == 0 && correct_count(list, corners / 3);

    const std::vector<double> sizes = numbers_of(list.child_value("vcount"));
    if (std::reduce(sizes.begin(), sizes.end()) == static_cast<double>(corners))
        return correct_count(list, sizes.size());
    if (sizes.empty() || std::ranges::min(sizes) != std::ranges::max(sizes)) return false;
    const auto size = static_cast<std::size_t>(std::clamp(sizes.front(), 3.0, 1e9));
    if (corners % size != 0) return false;
    std::string text;
    for (std::size_t i = 0; i < corners / size; ++i) text += concat(size, " ");
    list.child("vcount").text() = text.c_str();
    correct_count(list, corners / size);
    return true;
}

bool mend_array(pugi::xml_node array) {
    const std::size_t count = count_words(array.child_value());
    const pugi::xml_node accessor = array.parent().child("technique_common").child("accessor");
    const std::size_t items = count / std::max(1U, accessor.attribute("stride").as_uint());
    const bool overruns = accessor.attribute("count").as_ullong() > items && correct_count(accessor, items);
    return correct_count(array, count) || overruns;
}

void mend_counts(pugi::xml_node root, Findings& warnings) {
    std::vector<std::string> mended;
    for (const pugi::xml_node geometry : all(root, "library_geometries/geometry")) {
        for (const pugi::xml_node list : all(geometry, "mesh/polylist | mesh/triangles | mesh/source/float_array"))
            if (std::string_view(list.name()) == "float_array" ? mend_array(list) : mend_polygons(list))
                mended.push_back(
                    concat("a ", list.name(), " of ",
                           in_quotes(geometry.attribute("name").as_string(geometry.attribute("id").value()))));
    }
    if (mended.empty()) return;
    const std::size_t count = mended.size();
    mended.erase(std::ranges::unique(mended).begin(), mended.end());
    report(warnings,
           {.code = Code::file_repaired,
            .message = concat("Counts that disagreed with their data were corrected in ", listed(mended), "."),
            .found = figure(count)});
}

void join_polygon_holes(pugi::xml_node polygon, const std::vector<double>& coordinates) {
    pugi::xml_node list = polygon.parent();
    const std::size_t stride = stride_of(list);
    const std::size_t offset =
        list.find_child_by_attribute("input", "semantic", "VERTEX").attribute("offset").as_uint();
    std::vector<std::string> corners;
    std::vector<DVec3> positions;
    const auto loop_of = [&](pugi::xml_node node) {
        Loop loop;
        for (std::string_view rest = node.child_value(); !trimmed(rest).empty();) {
            loop.push_back(corners.size());
            corners.emplace_back();
            positions.emplace_back(0);
            for (std::size_t i = 0; i < stride && !rest.empty(); ++i) {
                const std::string_view word = take_word(rest);
                corners.back() += concat(word, " ");
                const auto first = 3 * static_cast<std::size_t>(std::clamp(number_of(word).value_or(0), 0.0, 1e9));
                if (i == offset && first + 2 < coordinates.size())
                    positions.back() = {coordinates[first], coordinates[first + 1], coordinates[first + 2]};
            }
        }
        return loop;
    };
    const Loop outline = loop_of(polygon.child("p"));
    std::vector<Loop> holes;
    for (const pugi::xml_node hole : polygon.children("h")) holes.push_back(loop_of(hole));
    std::string text;
    for (const std::size_t corner : join_holes(outline, std::move(holes), positions)) text += corners[corner];
    list.insert_child_before("p", polygon).text() = text.c_str();
    list.remove_child(polygon);
}

/// SketchUp writes a wall with a window as a polygon with a hole, which assimp refuses.
void join_all_holes(pugi::xml_node root) {
    for (const pugi::xml_node mesh : all(root, "library_geometries/geometry/mesh[polygons/ph]")) {
        const pugi::xml_node input = mesh.child("vertices").find_child_by_attribute("input", "semantic", "POSITION");
        const std::string url = input.attribute("source").value();
        const pugi::xml_node source = mesh.find_child_by_attribute("source", "id", url.c_str() + (url.empty() ? 0 : 1));
        const std::vector<double> coordinates = numbers_of(source.child_value("float_array"));
        for (const pugi::xml_node polygon : all(mesh, "polygons/ph")) join_polygon_holes(polygon, coordinates);
    }
}

/// assimp can tell nodes apart only by id, and the names are what the author chose.
std::map<std::string, std::string> name_nodes(pugi::xml_node root) {
    std::map<std::string, std::string> names;
    for (const pugi::xml_node node : all(root, "library_visual_scenes//node | library_nodes//node")) {
        std::string id = node.attribute("id").value();
        std::string name = node.attribute("name").value();
        if (name.empty()) name = node.attribute("sid").as_string(id.c_str());
        if (id.empty() || names.contains(id)) set(node, "id", id = concat("meshsmith-node-", names.size()));
        names[id] = name;
    }
    return names;
}

/// assimp takes the first joint of a name in the whole scene, which with two rigs may be the other's.
void name_joints_by_id(pugi::xml_node root) {
    std::map<std::string, pugi::xml_node> by_url;
    for (const pugi::xml_node node : all(root, "library_visual_scenes//node | library_controllers/controller"))
        by_url[concat("#", node.attribute("id").value())] = node;
    for (const pugi::xml_node instance : all(root, "library_visual_scenes//instance_controller")) {
        std::map<std::string, std::string, std::less<>> ids;
        for (const pugi::xml_node skeleton : instance.children("skeleton"))
            for (const pugi::xml_node joint :
                 all(by_url[std::string(trimmed(skeleton.child_value()))], "descendant-or-self::node[@sid]"))
                if (count_words(joint.attribute("id").value()) == 1)
                    ids.try_emplace(joint.attribute("sid").value(), joint.attribute("id").value());
        for (const pugi::xml_node array : all(by_url[instance.attribute("url").value()], "skin/source/Name_array")) {
            std::string text;
            for (std::string_view rest = array.child_value(), name; !(name = take_word(rest)).empty();)
                text += concat(ids.contains(name) ? ids.find(name)->second : name, " ");
            array.text() = text.c_str();
        }
    }
}

std::map<std::string, glm::dmat4> bind_shapes_of(pugi::xml_node root) {
    std::map<std::string, glm::dmat4> shapes;
    for (const pugi::xml_node skin : all(root, "library_controllers/controller/skin")) {
        const std::vector<double> numbers = numbers_of(skin.child_value("bind_shape_matrix"));
        const std::string_view url = skin.attribute("source").value();
        if (numbers.size() != 16 || url.empty()) continue;
        glm::dmat4& shape = shapes[std::string(url.substr(1))] = glm::dmat4(1);
        for (int i = 0; i < 12; ++i) shape[i % 4][i / 4] = numbers[i];
    }
    return shapes;
}

void drop_external_instances(pugi::xml_node root, Findings& warnings) {
    std::vector<std::string> urls;
    for (const pugi::xml_node instance :
         all(root,
             "//node/*[starts-with(name(), 'instance_') and not(.//node) and contains(@url, '#') and "
             "not(starts-with(@url, '#'))]")) {
        urls.push_back(in_quotes(instance.attribute("url").value()));
        instance.parent().remove_child(instance);
    }
    if (urls.empty()) return;
    report(warnings, {.code = Code::content_dropped,
                      .message = concat("What the file takes from other files was left out: ", listed(urls), "."),
                      .remedy = "Export the whole model as one file, without references."});
}

void report_dropped(pugi::xml_node root, Findings& warnings) {
    constexpr std::array<std::pair<const char*, const char*>, 2> kinds{
        {{"library_geometries/geometry/*[self::spline or self::brep or self::convex_mesh]", "curves and solids"},
         {"library_physics_models/physics_model", "physics models"}}};
    for (const auto& [path, kind] : kinds)
        if (!all(root, path).empty())
            report(warnings, {.code = Code::content_dropped,
                              .message = concat("The file's ", kind, " were left out."),
                              .remedy = "If they matter, export them as triangles."});
}

}  // namespace

Result<Source> dae_source(ByteView file, Findings& warnings) {
    const std::string text = plain_text(file);
    pugi::xml_document document;
    const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) {
        const auto line = std::ranges::count(std::string_view(text).substr(0, parsed.offset), '\n') + 1;
        return unreadable(Format::dae, concat("its XML is broken or cut short on line ", line, " (",
                                              lower_case(parsed.description()), ")"));
    }
    const pugi::xml_node root = document.child("COLLADA");
    const pugi::xml_node asset = root.child("asset");
    Source source;
    if (const pugi::xml_attribute metres = asset.child("unit").attribute("meter")) {
        source.declared.unit = number_of(trimmed(metres.value())).value_or(0);
    }
    const std::string up = lower_case(trimmed(asset.child_value("up_axis")));
    if (up == "x_up" || up == "y_up" || up == "z_up") source.declared.up = up.substr(0, 1);
    for (const pugi::xml_node tool : all(asset, "contributor/authoring_tool"))
        source.declared.program += concat(source.declared.program.empty() ? "" : ", ", tool.child_value());

    mend_counts(root, warnings);
    join_all_holes(root);
    drop_external_instances(root, warnings);
    report_dropped(root, warnings);
    source.names = name_nodes(root);
    name_joints_by_id(root);
    source.bind_shapes = bind_shapes_of(root);
    // Animations are not kept, so a fault in one need not refuse the file.
    if (!all(root, "library_animations//channel").empty())
        report(warnings, {.code = Code::content_dropped,
                          .message = "The file's animations were left out.",
                          .remedy = "If they matter, export the model as glTF."});
    for (const pugi::xml_node library : all(root, "library_animations | library_animation_clips"))
        library.parent().remove_child(library);
    std::ostringstream out;
    document.save(out, "", pugi::format_raw);
    source.content = std::move(out).str();
    return source;
}

}  // namespace meshsmith::import
