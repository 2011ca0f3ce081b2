// An OBJ is written again in a plain form, since assimp ignores smoothing groups, cuts names at a space, skips
// vertices that it does not expect, and takes one library to a line.
#include <algorithm>
#include <charconv>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/mtl.hpp"
#include "import/reader/assimp/source.hpp"
#include "mesh/model/geometry.hpp"

namespace meshsmith::import {
namespace {

/// Counted from one, with zero for none.
struct Corner {
    std::int64_t position = 0;
    std::int64_t uv = 0;
    std::int64_t normal = 0;
};

struct Face {
    std::string_view object;
    std::string_view group;
    std::string_view material;
    std::int64_t smoothing = 0;
    std::vector<Corner> corners;
};

struct Obj {
    std::vector<DVec3> positions;
    std::vector<DVec3> colours;
    std::vector<DVec3> uvs;
    std::vector<DVec3> normals;
    std::vector<Face> faces;
    std::vector<std::string_view> libraries;
    std::string header;
    std::set<std::string> dropped;
};

DVec3 first_three(std::vector<double> numbers) {
    numbers.resize(3);
    return {numbers[0], numbers[1], numbers[2]};
}

bool read_vertex(std::string_view line, Obj& obj) {
    const std::vector<double> numbers = numbers_of(line);
    if (numbers.size() < 3) return false;
    if (numbers.size() >= 6) {
        obj.colours.resize(obj.positions.size(), DVec3(1));
        obj.colours.emplace_back(numbers[3], numbers[4], numbers[5]);
    }
    obj.positions.push_back(first_three(numbers));
    return true;
}

bool read_face(std::string_view line, Face face, Obj& obj) {
    for (std::string_view word; !(word = take_word(line)).empty() && !word.starts_with('#');) {
        bool is_valid = true;
        const auto take_index = [&](const std::vector<DVec3>& list) {
            const std::string_view digits = word.substr(0, word.find('/'));
            word.remove_prefix(std::min(digits.size() + 1, word.size()));
            std::int64_t index = 0;
            is_valid &= std::from_chars(digits.begin(), digits.end(), index).ptr == digits.end();
            is_valid &= index >= -std::ssize(list);
            return index < 0 ? index + std::ssize(list) + 1 : index;
        };
        face.corners.push_back({take_index(obj.positions), take_index(obj.uvs), take_index(obj.normals)});
        if (!is_valid || face.corners.back().position == 0) return false;
    }
    if (face.corners.size() < 3) {
        obj.dropped.emplace("faces of fewer than three corners");
    } else {
        obj.faces.push_back(std::move(face));
    }
    return true;
}

/// ZBrush keeps its paint in comments: a mask, red, green and blue for each vertex in turn, in hexadecimal.
void read_polypaint(std::string_view digits, Obj& obj) {
    for (; digits.size() >= 8; digits.remove_prefix(8)) {
        std::uint32_t bits = 0;
        std::from_chars(digits.begin(), digits.begin() + 8, bits, 16);
        obj.colours.push_back(DVec3((bits >> 16) & 255, (bits >> 8) & 255, bits & 255) / 255.0);
    }
}

Result<Obj> parse(std::string_view text) {
    Obj obj;
    Face current;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view whole = take_line(text);
        std::string_view line = whole;
        const std::string keyword = lower_case(take_word(line));
        line = trimmed(line);
        bool is_valid = true;
        if (keyword == "v") {
            is_valid = read_vertex(line, obj);
        } else if (keyword == "vt") {
            obj.uvs.push_back(first_three(numbers_of(line)));
        } else if (keyword == "vn") {
            obj.normals.push_back(first_three(numbers_of(line)));
        } else if (keyword == "f") {
            is_valid = read_face(line, current, obj);
        } else if (keyword == "o") {
            current.object = line;
        } else if (keyword == "g") {
            current.group = line == "default" ? "" : line;
        } else if (keyword == "usemtl") {
            current.material = line;
        } else if (keyword == "s") {
            current.smoothing = line == "on" ? 1 : 0;
            std::from_chars(line.begin(), line.end(), current.smoothing);
        } else if (keyword == "mtllib") {
            if (!line.empty() && !std::ranges::contains(obj.libraries, line)) obj.libraries.push_back(line);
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

/// Returns the number of corners that named a UV or a normal that is not there.
Result<std::size_t> check_indices(Obj& obj) {
    std::size_t mended = 0;
    for (Face& face : obj.faces) {
        for (Corner& corner : face.corners) {
            if (corner.position > std::ssize(obj.positions))
                return unreadable(Format::obj, concat("a face uses vertex ", corner.position, ", and there are only ",
                                                      obj.positions.size()));
            mended += corner.uv > std::ssize(obj.uvs) || corner.normal > std::ssize(obj.normals) ? 1 : 0;
            if (corner.uv > std::ssize(obj.uvs)) corner.uv = 0;
            if (corner.normal > std::ssize(obj.normals)) corner.normal = 0;
        }
    }
    return mended;
}

/// Faces of one smoothing group share a normal where they share a vertex. Any other face is flat.
void add_missing_normals(Obj& obj) {
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> shared;
    for (Face& face : obj.faces) {
        const auto at = [&](std::size_t i) { return obj.positions[face.corners[i].position - 1]; };
        DVec3 area(0);
        for (std::size_t i = 2; i < face.corners.size(); ++i) area += glm::cross(at(i - 1) - at(0), at(i) - at(0));
        std::int64_t flat = 0;
        for (Corner& corner : face.corners) {
            if (corner.normal != 0) continue;
            std::int64_t& normal = face.smoothing == 0 ? flat : shared[{face.smoothing, corner.position}];
            if (normal == 0) {
                obj.normals.emplace_back(0);
                normal = std::ssize(obj.normals);
            }
            obj.normals[normal - 1] += area;
            corner.normal = normal;
        }
    }
}

/// A survey's coordinates leave floats no digits for the model itself. The shift is a round number, so that its
/// side files take the same.
void bring_near_origin(Obj& obj, Findings& warnings) {
    constexpr double farthest_in_sizes = 1000;
    BoxOf<DVec3> bounds;
    for (const DVec3& position : obj.positions) bounds.add(position);
    const double size = largest(bounds.high - bounds.low);
    if (!(size > 0) || largest(glm::abs(bounds.low)) <= farthest_in_sizes * size) return;
    const double step = std::pow(10, std::ceil(std::log10(size)) + 1);
    const DVec3 shift = glm::round((bounds.low + bounds.high) / (2 * step)) * step;
    for (DVec3& position : obj.positions) position -= shift;
    report(warnings, {.code = Code::file_repaired,
                      .message = concat("The model is too far from its origin to keep its detail, so the point ",
                                        Json(shift + 0.0).compact(), " of the file is now the origin.")});
}

void write_numbers(std::string& out, std::string_view keyword, const DVec3& numbers) {
    out += keyword;
    for (int i = 0; i < 3; ++i) {
        std::array<char, 32> digits{};
        out += ' ';
        out.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), static_cast<float>(numbers[i])).ptr);
    }
}

void write_vertices(Obj& obj, std::string& out) {
    const bool is_in_bytes = std::ranges::any_of(obj.colours, [](const DVec3& colour) { return largest(colour) > 2; });
    const double white = is_in_bytes ? 255 : 1;
    if (!obj.colours.empty()) obj.colours.resize(obj.positions.size(), DVec3(white));
    for (std::size_t i = 0; i < obj.positions.size(); ++i) {
        write_numbers(out, "\nv", obj.positions[i]);
        if (!obj.colours.empty()) write_numbers(out, "", obj.colours[i] / white);
    }
    for (const DVec3& normal : obj.normals) write_numbers(out, "\nvn", unit_or(normal, DVec3(0)));
    for (const DVec3& uv : obj.uvs) write_numbers(out, "\nvt", uv);
    out += "\nvt 0 0 0";  // For corners without one among corners with.
}

void write_faces(const Obj& obj, Source& source) {
    const auto varies = [&](std::string_view Face::* name) {
        return std::ranges::any_of(obj.faces, [&](const Face& face) { return face.*name != obj.faces.front().*name; });
    };
    const bool by_group = !varies(&Face::object) && (varies(&Face::group) || obj.faces.front().object.empty());
    std::map<std::string_view, std::size_t> numbers;
    std::map<std::pair<std::size_t, std::string_view>, std::vector<const Face*>> runs;
    for (const Face& face : obj.faces) {
        const auto [part, is_new] = numbers.try_emplace(by_group ? face.group : face.object, numbers.size());
        if (is_new) source.names[concat("part", part->second)] = part->first;
        runs[{part->second, face.material}].push_back(&face);
    }
    std::optional<std::size_t> open_part;
    for (const auto& [key, faces] : runs) {
        if (std::exchange(open_part, key.first) != key.first) source.content += concat("\no part", key.first);
        source.content += concat("\nusemtl ", key.second.empty() ? "DefaultMaterial" : key.second);
        const bool has_uvs = std::ranges::any_of(faces, [](const Face* face) { return face->corners[0].uv != 0; });
        for (const Face* face : faces) {
            source.content += "\nf";
            for (const Corner& corner : face->corners)
                source.content += concat(" ", corner.position, "/",
                                         has_uvs ? concat(corner.uv == 0 ? std::ssize(obj.uvs) + 1 : corner.uv) : "",
                                         "/", corner.normal);
        }
    }
    source.content += '\n';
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

std::vector<std::string> read_libraries(const Obj& obj, SideFiles& side_files, Findings& warnings) {
    std::vector<std::string> names;
    for (const std::string_view line : obj.libraries) names.append_range(library_names(line));
    // A model and its library are often renamed together.
    const std::string namesake = concat(side_files.model().stem().string(), ".mtl");
    std::vector<std::string> texts;
    for (const std::string& name : names) {
        auto file = side_files.find(name);
        if (auto other = file || names.size() > 1 ? std::nullopt : side_files.beside(namesake)) {
            report(warnings, {.code = Code::file_repaired,
                              .message = concat("The material library ", in_quotes(name), " was not found, so ",
                                                in_quotes(namesake), " was used."),
                              .found = name});
            file = std::move(*other);
        }
        if (file) {
            texts.push_back(tidy_library(*file, warnings));
            continue;
        }
        report(warnings, {.code = Code::side_file_missing,
                          .message = concat("The material library ", in_quotes(name), " is not used, since ",
                                            file.error(), ". Its materials are plain."),
                          .found = name,
                          .remedy = "Put it beside the model."});
    }
    if (names.empty() && !obj.faces.back().material.empty())
        if (const auto file = side_files.beside(namesake)) texts.push_back(tidy_library(*file, warnings));
    return texts;
}

/// Takes a name in another letter case for the one that is defined.
void match_materials(Obj& obj, const std::vector<std::string>& libraries, Findings& warnings) {
    if (libraries.empty()) return;
    const std::vector<std::string_view> defined = materials_in(libraries);
    std::map<std::string_view, std::string_view> meant{{"", ""}};
    std::vector<std::string> undefined;
    for (Face& face : obj.faces) {
        const auto [known, is_new] = meant.try_emplace(face.material, face.material);
        if (is_new && !std::ranges::contains(defined, face.material)) {
            const auto alike = std::ranges::find(defined, lower_case(face.material), lower_case);
            if (alike != defined.end()) {
                known->second = *alike;
            } else if (face.material != "None" && face.material != "(null)" && face.material != "default") {
                undefined.push_back(in_quotes(face.material));
            }
        }
        face.material = known->second;
    }
    if (undefined.empty()) return;
    report(warnings, {.code = Code::material_approximated,
                      .message = concat("The material library does not define ", listed(undefined),
                                        ", so those faces are plain."),
                      .remedy = "Export the OBJ and its MTL again, together."});
}

/// A comment, or a stale path, may end in a backslash too.
void join_continued_lines(std::string& text) {
    for (std::size_t at = 0, start = 0; (at = text.find('\n', at)) != std::string::npos; ++at) {
        if (at > 0 && text[at - 1] == '\\' && text[start] != '#') {
            text[at - 1] = text[at] = ' ';
        } else {
            start = at + 1;
        }
    }
}

}  // namespace

Result<Source> obj_source(ByteView file, SideFiles& side_files, Findings& warnings) {
    std::string text = plain_text(file);
    join_continued_lines(text);
    Result<Obj> obj = parse(text);
    if (!obj) return std::unexpected(obj.error());
    if (obj->faces.empty()) return unreadable(Format::obj, "it has no faces, and points and lines cannot be drawn");
    const Result<std::size_t> mended = check_indices(*obj);
    if (!mended) return std::unexpected(mended.error());
    if (*mended > 0)
        report(warnings, {.code = Code::file_repaired,
                          .message = concat("At ", counted(*mended, "corner"),
                                            ", a UV or a normal that the file does not have was left out.")});
    for (const std::string& kind : obj->dropped)
        report(warnings, {.code = Code::content_dropped,
                          .message = concat("The file's ", kind, " were left out."),
                          .remedy = "If they matter, turn them into polygons."});
    bring_near_origin(*obj, warnings);
    add_missing_normals(*obj);
    Source source{.content = concat("mtllib ", material_library),
                  .libraries = read_libraries(*obj, side_files, warnings),
                  .declared = {.program = std::string(trimmed(obj->header))}};
    match_materials(*obj, source.libraries, warnings);
    write_vertices(*obj, source.content);
    write_faces(*obj, source);
    return source;
}

}  // namespace meshsmith::import
