#include "import/reader/assimp/primitive.hpp"

#include <unordered_map>

#include <assimp/mesh.h>
#include <glm/matrix.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

using gltf::Component;
using gltf::Target;

struct Influence {
    float weight = 0;
    std::uint16_t slot = 0;
};

using Influences = std::vector<Influence>;

/// By vertex: heaviest first, each joint once, and summing to one.
std::vector<Influences> influences_of(const aiMesh& mesh, std::span<const std::uint16_t> slots) {
    std::vector<Influences> all(slots.empty() ? 0 : mesh.mNumVertices);
    for (std::size_t bone = 0; bone < slots.size(); ++bone) {
        if (mesh.mBones[bone]->mWeights == nullptr) continue;
        for (const aiVertexWeight& given : std::span(mesh.mBones[bone]->mWeights, mesh.mBones[bone]->mNumWeights)) {
            if (given.mVertexId >= all.size() || !std::isnormal(given.mWeight) || given.mWeight < 0) continue;
            Influences& own = all[given.mVertexId];
            if (const auto same = std::ranges::find(own, slots[bone], &Influence::slot); same != own.end()) {
                same->weight += given.mWeight;
            } else {
                own.push_back({given.mWeight, slots[bone]});
            }
        }
    }
    for (Influences& own : all) {
        std::ranges::stable_sort(own, std::greater(), &Influence::weight);
        double sum = 0;
        for (const Influence& influence : own) sum += influence.weight;
        for (Influence& influence : own) influence.weight = static_cast<float>(influence.weight / sum);
    }
    return all;
}

/// These formats hold colours as they are shown, and glTF holds them linear.
Vec4 linear_colour(const aiColor4D& given) {
    Vec4 colour(given.r, given.g, given.b, given.a);
    colour = is_finite(colour) ? glm::clamp(colour, 0.0F, 1.0F) : Vec4(1);
    for (int i = 0; i < 3; ++i)
        colour[i] =
            colour[i] <= 0.04045F ? colour[i] / 12.92F : std::min(1.0F, std::pow((colour[i] + 0.055F) / 1.055F, 2.4F));
    return colour;
}

/// Exporters often write a set that is all white.
bool has_colours(const aiMesh& mesh) {
    return mesh.HasVertexColors(0) &&
           std::ranges::any_of(std::span(mesh.mColors[0], mesh.mNumVertices),
                               [](const aiColor4D& colour) { return colour != aiColor4D(1); });
}

/// A row of floats for each vertex: position, normal, UV sets, colour, and then four slots and four weights for each
/// set of joints.
struct Rows {
    unsigned uv_sets = 0;
    bool is_coloured = false;
    std::size_t joint_sets = 0;
    std::vector<float> values;
    std::size_t count = 0;
};

template <typename Vector>
void append_vector(std::vector<float>& row, const Vector& vector) {
    // Adding zero makes -0 the same as 0.
    for (int i = 0; i < Vector::length(); ++i) row.push_back(static_cast<float>(vector[i]) + 0.0F);
}

void append_surface(std::vector<float>& row, const Rows& rows, const aiMesh& mesh, unsigned vertex,
                    VertexFaults& faults) {
    for (unsigned set = 0; set < rows.uv_sets; ++set) {
        const aiVector3D given = mesh.HasTextureCoords(set) ? mesh.mTextureCoords[set][vertex] : aiVector3D();
        const Vec2 uv(given.x, 1 - given.y);
        faults.invalid_uvs += is_finite(uv) ? 0 : 1;
        append_vector(row, is_finite(uv) ? uv : Vec2(0));
    }
    if (rows.is_coloured) append_vector(row, linear_colour(mesh.mColors[0][vertex]));
}

void append_influences(std::vector<float>& row, const Rows& rows, Influences own, VertexFaults& faults) {
    if (own.empty()) {
        ++faults.unweighted_corners;
        own.push_back({.weight = 1});
    }
    own.resize(4 * rows.joint_sets);
    for (std::size_t first = 0; first < own.size(); first += 4) {
        for (std::size_t i = first; i < first + 4; ++i) row.push_back(own[i].weight > 0 ? own[i].slot : 0);
        for (std::size_t i = first; i < first + 4; ++i) row.push_back(own[i].weight);
    }
}

/// The next columns of every row.
template <typename Vector>
std::vector<Vector> take_columns(const Rows& rows, std::size_t& column) {
    std::vector<Vector> vectors(rows.count);
    const std::size_t width = rows.values.size() / rows.count;
    for (std::size_t row = 0; row < rows.count; ++row)
        for (int i = 0; i < Vector::length(); ++i)
            vectors[row][i] = static_cast<typename Vector::value_type>(rows.values[row * width + column + i]);
    column += Vector::length();
    return vectors;
}

Json add_attributes(gltf::Draft& draft, const Rows& rows) {
    Json attributes;
    std::size_t column = 0;
    const auto add = [&]<typename Vector>(std::string_view name, Vector, Component component = Component::f32) {
        attributes[name] = gltf::add_accessor(draft, take_columns<Vector>(rows, column),
                                              concat("VEC", Vector::length()), component, Target::vertices);
    };
    attributes["POSITION"] = gltf::add_positions(draft, take_columns<Vec3>(rows, column));
    add("NORMAL", Vec3());
    for (unsigned set = 0; set < rows.uv_sets; ++set) add(concat("TEXCOORD_", set), Vec2());
    if (rows.is_coloured) add("COLOR_0", Vec4());
    for (std::size_t set = 0; set < rows.joint_sets; ++set) {
        add(concat("JOINTS_", set), glm::vec<4, std::uint16_t>(), Component::u16);
        add(concat("WEIGHTS_", set), Vec4());
    }
    return attributes;
}

Rows empty_rows(const MeshInstance& instance, const std::vector<Influences>& influences) {
    Rows rows{.uv_sets = instance.material.is_textured ? instance.material.uv_set + 1 : 0,
              .is_coloured = has_colours(*instance.mesh)};
    for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set)
        if (instance.mesh->HasTextureCoords(set)) rows.uv_sets = std::max(rows.uv_sets, set + 1);
    for (const Influences& own : influences) rows.joint_sets = std::max({rows.joint_sets, (own.size() + 3) / 4, 1UZ});
    return rows;
}

DVec3 vector_of(const aiVector3D& given) {
    return {given.x, given.y, given.z};
}

}  // namespace

std::optional<Json> add_primitive(gltf::Draft& draft, const MeshInstance& instance, const glm::dmat4& transform,
                                  std::span<const std::uint16_t> slots, VertexFaults& faults) {
    const aiMesh& mesh = *instance.mesh;
    const glm::dmat3 to_normal = glm::transpose(glm::inverse(glm::dmat3(transform)));
    const bool is_mirrored = glm::determinant(transform) < 0;
    const std::vector<Influences> influences = influences_of(mesh, slots);
    Rows rows = empty_rows(instance, influences);
    std::unordered_map<std::string, Index> welded;
    std::vector<Triangle> triangles;
    std::vector<float> row;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        Triangle triangle{face.mIndices[0], face.mIndices[is_mirrored ? 2 : 1], face.mIndices[is_mirrored ? 1 : 2]};
        std::array<DVec3, 3> at{};
        bool is_placed = std::ranges::max(triangle) < mesh.mNumVertices;
        for (std::size_t i = 0; i < 3 && is_placed; ++i) {
            at[i] = transform * glm::dvec4(vector_of(mesh.mVertices[triangle[i]]), 1);
            is_placed = is_finite(Vec3(at[i]));
        }
        faults.unplaced_triangles += is_placed ? 0 : 1;
        if (!is_placed) continue;
        const DVec3 flat = unit_or(glm::cross(at[1] - at[0], at[2] - at[0]), DVec3(0, 1, 0));
        for (std::size_t i = 0; i < 3; ++i) {
            const unsigned vertex = triangle[i];
            row.clear();
            append_vector(row, at[i]);
            append_vector(row, mesh.HasNormals() ? unit_or(to_normal * vector_of(mesh.mNormals[vertex]), flat) : flat);
            append_surface(row, rows, mesh, vertex, faults);
            if (!influences.empty()) append_influences(row, rows, influences[vertex], faults);
            const auto [found, is_new] = welded.try_emplace(std::string(text_of(bytes_of(row))), welded.size());
            if (is_new) rows.values.append_range(row);
            triangle[i] = found->second;
        }
        triangles.push_back(triangle);
    }
    if (triangles.empty()) return std::nullopt;
    rows.count = welded.size();
    Json primitive = Json::object({{"attributes", add_attributes(draft, rows)}});
    primitive["indices"] = gltf::add_indices(draft, triangles, rows.count);
    if (instance.material.index != no_index) primitive["material"] = instance.material.index;
    return primitive;
}

void report_faults(const VertexFaults& faults, Findings& warnings) {
    const auto note = [&](Code code, std::size_t count, std::string_view noun, std::string_view what) {
        if (count > 0)
            report(warnings, {.code = code, .message = concat(counted(count, noun), what), .found = figure(count)});
    };
    note(Code::content_dropped, faults.unplaced_triangles, "triangle", " had a corner that is not a number: left out.");
    note(Code::file_repaired, faults.unweighted_corners, "corner", " had no weights: bound to the skin's first joint.");
    note(Code::file_repaired, faults.invalid_uvs, "corner", " had a UV that is not a number: set to zero.");
}

}  // namespace meshsmith::import
