#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/formats/mtl.hpp"
#include "import/reader/formats/readers.hpp"
#include "import/reader/formats/words.hpp"
#include "import/text.hpp"

namespace meshsmith::import {
namespace {

/// Places in the file's lists, with `no_index` for none.
struct ObjCorner {
    Index position = no_index;
    Index uv = no_index;
    Index normal = no_index;
};

/// Faces that follow each other with the same names.
struct FaceRun {
    std::string_view object;
    std::string_view group;
    std::string_view material;
    std::size_t first_face = 0;
};

struct ObjFace {
    std::size_t end = 0;  ///< In the list of corners.
    Index smoothing = unknown_smoothing;
};

struct Obj {
    std::vector<DVec3> positions;
    std::vector<Vec3> colours;
    std::vector<Vec2> uvs;
    std::vector<Vec3> normals;
    std::vector<ObjCorner> corners;
    std::vector<ObjFace> faces;
    std::vector<FaceRun> runs;
    std::vector<std::string_view> libraries;
    std::string header;
    std::set<std::string_view> dropped;
    Index highest_position = 0;  ///< Of those that faces use, which may come before their vertices.
    std::size_t line_of_highest = 0;
};

/// Reads up to as many numbers as there is room for, and returns how many there were.
std::size_t take_numbers(std::string_view line, std::span<double> numbers) {
    for (std::size_t count = 0; count < numbers.size(); ++count) {
        const std::optional<double> number = coordinate_of(take_word(line));
        if (!number) return count;
        numbers[count] = *number;
    }
    return numbers.size();
}

Vec3 first_three(std::string_view line) {
    std::array<double, 3> numbers{};
    take_numbers(line, numbers);
    return as_floats({numbers[0], numbers[1], numbers[2]});
}

bool read_obj_vertex(std::string_view line, Obj& obj) {
    std::array<double, 6> numbers{};
    const std::size_t count = take_numbers(line, numbers);
    if (count == numbers.size()) {
        obj.colours.resize(obj.positions.size(), Vec3(std::numeric_limits<float>::quiet_NaN()));
        obj.colours.push_back(as_floats({numbers[3], numbers[4], numbers[5]}));
    }
    obj.positions.emplace_back(numbers[0], numbers[1], numbers[2]);
    return count >= 3;
}

bool read_obj_face(std::string_view line, const FaceRun& names, Index smoothing, Obj& obj) {
    const std::size_t first = obj.corners.size();
    for (std::string_view word; !(word = take_word(line)).empty() && !word.starts_with('#');) {
        bool is_valid = true;
        // Indices count from one, or back from the end of what has been read.
        const auto take_index = [&](std::size_t known) {
            const std::string_view digits = word.substr(0, word.find('/'));
            word.remove_prefix(std::min(digits.size() + 1, word.size()));
            std::int32_t index = 0;
            is_valid &= std::from_chars(digits.begin(), digits.end(), index).ptr == digits.end();
            return as_index(index < 0 ? static_cast<double>(known) + index : index - 1);
        };
        obj.corners.push_back(
            {take_index(obj.positions.size()), take_index(obj.uvs.size()), take_index(obj.normals.size())});
        if (!is_valid || obj.corners.back().position == no_index) return false;
    }
    if (obj.corners.size() - first < 3) {
        obj.corners.resize(first);
        obj.dropped.emplace("faces of fewer than three corners");
        return true;
    }
    const auto key = [](const FaceRun& run) { return std::tie(run.object, run.group, run.material); };
    if (obj.runs.empty() || key(obj.runs.back()) != key(names))
        obj.runs.push_back({names.object, names.group, names.material, obj.faces.size()});
    obj.faces.push_back({obj.corners.size(), smoothing});
    return true;
}

/// ZBrush keeps its paint in comments: a mask, red, green and blue for each vertex in turn, in hexadecimal.
void read_polypaint(std::string_view digits, Obj& obj) {
    for (; digits.size() >= 8; digits.remove_prefix(8)) {
        std::uint32_t bits = 0;
        std::from_chars(digits.begin(), digits.begin() + 8, bits, 16);
        obj.colours.push_back(Vec3((bits >> 16) & 255, (bits >> 8) & 255, bits & 255) / 255.0F);
    }
}

/// A backslash continues a line of numbers. On any other line it ends a stale path, or is half of a Japanese letter.
void join_continued_lines(std::string& text) {
    if (!text.contains('\\')) return;
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view line = trimmed(take_line(rest));
        std::string_view words = line;
        if (!std::ranges::contains(std::array<std::string_view, 5>{"f", "v", "vt", "vn", "l"}, take_word(words)))
            continue;
        for (; line.ends_with('\\'); line = trimmed(take_line(rest)))
            std::fill(text.begin() + (&line.back() - text.data()), text.begin() + (rest.data() - text.data()), ' ');
    }
}

Result<Obj> parse_obj(std::string_view text) {
    Obj obj;
    FaceRun names;
    Index smoothing = unknown_smoothing;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view whole = take_line(text);
        std::string_view line = whole;
        const std::string keyword = lower_case(take_word(line));
        line = trimmed(line);
        bool is_valid = true;
        if (keyword == "v") {
            is_valid = read_obj_vertex(line, obj);
        } else if (keyword == "f") {
            const std::size_t first = obj.corners.size();
            is_valid = read_obj_face(line, names, smoothing, obj);
            for (const ObjCorner& corner : obj.corners | std::views::drop(first))
                if (corner.position >= obj.highest_position) {
                    obj.highest_position = corner.position;
                    obj.line_of_highest = number;
                }
        } else if (keyword == "vt") {
            obj.uvs.emplace_back(first_three(line));
        } else if (keyword == "vn") {
            obj.normals.push_back(first_three(line));
        } else if (keyword == "o") {
            names.object = line;
        } else if (keyword == "g") {
            names.group = line == "default" ? "" : line;
        } else if (keyword == "usemtl") {
            names.material = line;
        } else if (keyword == "s") {
            smoothing = line == "on" ? 1 : 0;
            std::from_chars(line.begin(), line.end(), smoothing);
        } else if (keyword == "mtllib") {
            constexpr std::size_t most_libraries = 256;
            if (!line.empty() && obj.libraries.size() < most_libraries && !std::ranges::contains(obj.libraries, line))
                obj.libraries.push_back(line);
        } else if (keyword == "l" || keyword == "p") {
            obj.dropped.emplace(keyword == "l" ? "lines" : "points");
        } else if (keyword == "curv" || keyword == "surf") {
            obj.dropped.emplace("free-form curves and surfaces");
        } else if (keyword == "#mrgb") {
            read_polypaint(line, obj);
        } else if (keyword.starts_with('#') && obj.positions.empty() && obj.header.size() < 1000) {
            obj.header += concat(trimmed(trimmed(whole).substr(1, 200)), " ");
        }
        if (!is_valid)
            return unreadable(Format::obj, concat("line ", number, ", ", in_quotes(whole), ", is not a whole ",
                                                  keyword == "v" ? "vertex" : "face"));
    }
    return obj;
}

/// A space may be part of a name or lie between two, so the line is divided only after ".mtl".
std::vector<std::string> library_names(std::string_view line) {
    std::vector<std::string> names;
    std::string unquoted(line);
    std::erase(unquoted, '"');
    std::ranges::replace(unquoted, '\t', ' ');
    const std::string lower = lower_case(unquoted);
    for (std::size_t start = 0, end = 0; start < lower.size(); start = end) {
        end = std::min(lower.find(".mtl ", start), lower.size()) + 5;
        names.emplace_back(trimmed(std::string_view(unquoted).substr(start, end - start)));
    }
    return names;
}

/// Nothing if no library could be read.
std::optional<std::vector<SourceMaterial>> read_libraries(const Obj& obj, SideFiles& side_files, Findings& warnings) {
    std::vector<std::string> names;
    for (const std::string_view line : obj.libraries) names.append_range(library_names(line));
    // A model and its library are often renamed together.
    const std::string namesake = concat(side_files.model().stem().string(), ".mtl");
    std::optional<std::vector<SourceMaterial>> materials;
    const auto add = [&](const SideFile& file) {
        (materials ? *materials : materials.emplace()).append_range(read_mtl(file, obj.header, warnings));
    };
    for (const std::string& name : names) {
        auto file = side_files.find(name);
        if (auto other = file || names.size() > 1 ? std::nullopt : side_files.beside(namesake)) {
            report(warnings, {.code = Code::file_repaired,
                              .message = concat("The material library ", in_quotes(name), " was not found, so ",
                                                in_quotes(namesake), " was used."),
                              .found = valid_utf8(name)});
            file = std::move(*other);
        }
        if (file) {
            add(*file);
            continue;
        }
        report(warnings, {.code = Code::side_file_missing,
                          .message = concat("The material library ", in_quotes(name), " is not used, since ",
                                            file.error(), ". Its materials are plain."),
                          .found = valid_utf8(name),
                          .remedy = "Put it beside the model."});
    }
    if (names.empty() && !obj.runs.back().material.empty())
        if (const auto file = side_files.beside(namesake)) add(*file);
    return materials;
}

/// The index in `materials` of each name that a face uses. A name that is not defined gets a plain material.
std::map<std::string_view, Index> match_materials(const Obj& obj, bool has_library,
                                                  std::vector<SourceMaterial>& materials, Findings& warnings) {
    std::map<std::string, Index, std::less<>> by_name;
    std::map<std::string, Index> by_folded_name;
    for (Index index = 0; index < materials.size(); ++index) {
        by_name[materials[index].plain.name] = index;
        by_folded_name[folded(materials[index].plain.name)] = index;
    }
    std::map<std::string_view, Index> indices;
    // Some scanners' files name a library of one material, and never say to use it.
    const bool names_none = std::ranges::all_of(obj.runs, &std::string_view::empty, &FaceRun::material);
    indices[""] = names_none && materials.size() == 1 ? 0 : no_index;
    std::vector<std::string> undefined;
    for (const FaceRun& run : obj.runs) {
        const auto [entry, is_new] = indices.try_emplace(run.material, materials.size());
        if (!is_new) continue;
        if (const auto exact = by_name.find(run.material); exact != by_name.end()) {
            entry->second = exact->second;
        } else if (const auto alike = by_folded_name.find(folded(run.material)); alike != by_folded_name.end()) {
            entry->second = alike->second;
        } else {
            materials.emplace_back().plain.name = run.material;
            if (has_library && run.material != "None" && run.material != "(null)" && run.material != "default")
                undefined.push_back(in_quotes(run.material));
        }
    }
    if (!undefined.empty())
        report(warnings, {.code = Code::material_approximated,
                          .message = concat("The material library does not define ", listed(undefined),
                                            ", so those faces are plain."),
                          .remedy = "Export the OBJ and its MTL again, together."});
    return indices;
}

/// Gives each of an OBJ's objects its own copy of what it uses from the file's lists.
class ObjMeshBuilder {
public:
    explicit ObjMeshBuilder(const Obj& obj) : obj_(obj), own_position_(obj.positions.size(), no_index) {}

    /// `runs` are places in the file's list of runs.
    MeshInstance build(std::span<const std::size_t> runs, const std::map<std::string_view, Index>& materials) {
        mesh_ = {.uv_sets = {{}}};
        MeshInstance instance;
        std::map<Index, Index> slots;
        for (const std::size_t run : runs) {
            const auto [slot, is_new] = slots.try_emplace(materials.at(obj_.runs[run].material), slots.size());
            if (is_new) instance.materials.push_back(slot->first);
            const std::size_t end = run + 1 < obj_.runs.size() ? obj_.runs[run + 1].first_face : obj_.faces.size();
            for (std::size_t face = obj_.runs[run].first_face; face < end; ++face) {
                for (std::size_t corner = face == 0 ? 0 : obj_.faces[face - 1].end; corner < obj_.faces[face].end;
                     ++corner)
                    add_corner(obj_.corners[corner]);
                mesh_.end_polygon(slot->second, obj_.faces[face].smoothing);
            }
        }
        for (const Index position : std::exchange(used_positions_, {})) own_position_[position] = no_index;
        if (!obj_.colours.empty()) mesh_.colours.indices = mesh_.corners;
        instance.mesh = finish_mesh(std::move(mesh_));
        return instance;
    }

    /// How many corners named a UV or a normal that the file does not have.
    [[nodiscard]] std::size_t mended_corners() const { return mended_corners_; }

private:
    template <typename Value>
    void add_value(CornerAttribute<Value>& attribute, const std::vector<Value>& values, Index index) {
        if (index >= values.size()) {
            mended_corners_ += index == no_index ? 0 : 1;
            return;
        }
        attribute.set(mesh_.corners.size(), static_cast<Index>(attribute.values.size()));
        attribute.values.push_back(values[index]);
    }

    void add_corner(const ObjCorner& corner) {
        Index& own = own_position_[corner.position];
        if (own == no_index) {
            own = static_cast<Index>(mesh_.positions.size());
            used_positions_.push_back(corner.position);
            mesh_.positions.push_back(obj_.positions[corner.position]);
            if (!obj_.colours.empty())
                mesh_.colours.values.push_back(corner.position < obj_.colours.size() ? obj_.colours[corner.position]
                                                                                     : Vec3(1));
        }
        add_value(mesh_.uv_sets.front().uvs, obj_.uvs, corner.uv);
        add_value(mesh_.normals, obj_.normals, corner.normal);
        mesh_.corners.push_back(own);
    }

    const Obj& obj_;
    Mesh mesh_;
    std::vector<Index> own_position_;
    std::vector<Index> used_positions_;
    std::size_t mended_corners_ = 0;
};

/// A node for each object, or for each group if there is only one object.
Tree obj_nodes(const Obj& obj, const std::map<std::string_view, Index>& materials, Findings& warnings) {
    const auto varies = [&](std::string_view FaceRun::* name) {
        return std::ranges::any_of(obj.runs, [&](const FaceRun& run) { return run.*name != obj.runs.front().*name; });
    };
    const bool by_group = !varies(&FaceRun::object) && (varies(&FaceRun::group) || obj.runs.front().object.empty());
    Tree tree;
    std::map<std::string_view, std::size_t> numbers;
    std::vector<std::vector<std::size_t>> runs;
    for (std::size_t run = 0; run < obj.runs.size(); ++run) {
        const auto [node, is_new] =
            numbers.try_emplace(by_group ? obj.runs[run].group : obj.runs[run].object, tree.size());
        if (is_new) tree.push_back({.name = std::string(node->first)});
        runs.resize(tree.size());
        runs[node->second].push_back(run);
    }
    ObjMeshBuilder builder(obj);
    for (std::size_t node = 0; node < tree.size(); ++node)
        tree[node].instances.push_back(builder.build(runs[node], materials));
    if (builder.mended_corners() > 0)
        report(warnings, {.code = Code::file_repaired,
                          .message = concat("At ", counted(builder.mended_corners(), "corner"),
                                            ", a UV or a normal that the file does not have was left out.")});
    return tree;
}

}  // namespace

Result<Scene> read_obj(ByteView file, SideFiles& side_files, Findings& warnings) {
    std::string text = text_in_file(file);
    join_continued_lines(text);
    Result<Obj> obj = parse_obj(text);
    if (!obj) return std::unexpected(obj.error());
    if (obj->faces.empty() && obj->dropped.empty() && !obj->positions.empty()) return has_no_surface("a point cloud");
    if (obj->faces.empty()) return unreadable(Format::obj, "it has no faces, and points and lines cannot be drawn");
    if (obj->highest_position >= obj->positions.size())
        return unreadable(Format::obj,
                          concat("the face on line ", obj->line_of_highest, " uses vertex ", obj->highest_position + 1,
                                 ", and there are only ", obj->positions.size()));
    for (const std::string_view kind : obj->dropped)
        report_left_out(warnings, concat("The file's ", kind), "If they matter, turn them into polygons.");
    scale_byte_colours(obj->colours);

    DBox bounds;
    for (const DVec3& position : obj->positions) bounds.add(position);
    const auto library = read_libraries(*obj, side_files, warnings);
    Scene scene{.materials = library.value_or(std::vector<SourceMaterial>()),
                .declared = declarations_in_comment(trimmed(obj->header), largest(bounds.extent()))};
    scene.tree = obj_nodes(*obj, match_materials(*obj, library.has_value(), scene.materials, warnings), warnings);
    return scene;
}

}  // namespace meshsmith::import
