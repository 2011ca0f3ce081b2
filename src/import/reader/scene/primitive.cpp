#include "import/reader/scene/primitive.hpp"

#include <glm/matrix.hpp>
#include <meshoptimizer.h>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {
namespace {

using gltf::Component;
using gltf::Target;

// With these, a vertex stays within the 256 bytes that meshoptimizer can weld.
constexpr std::size_t most_uv_sets = 8;
constexpr std::size_t most_influences = 16;

struct Influence {
    float weight = 0;
    std::uint16_t joint = 0;
};

using Influences = std::vector<Influence>;

/// By position: heaviest first, each joint once, and summing to one.
std::vector<Influences> influences_of(const Mesh& mesh, std::span<const std::uint16_t> joint_numbers) {
    std::vector<Influences> all(joint_numbers.empty() ? 0 : mesh.positions.size());
    for (const SkinWeight& given : mesh.weights) {
        if (given.position >= all.size() || given.joint >= joint_numbers.size() || !std::isnormal(given.weight) ||
            given.weight < 0)
            continue;
        Influences& own = all[given.position];
        if (const auto same = std::ranges::find(own, joint_numbers[given.joint], &Influence::joint);
            same != own.end()) {
            same->weight = std::min(same->weight + given.weight, std::numeric_limits<float>::max());
        } else {
            own.push_back({given.weight, joint_numbers[given.joint]});
        }
    }
    for (Influences& own : all) {
        std::ranges::stable_sort(own, std::greater(), &Influence::weight);
        own.resize(std::min(own.size(), most_influences));
        double sum = 0;
        for (const Influence& influence : own) sum += influence.weight;
        for (Influence& influence : own) influence.weight = static_cast<float>(influence.weight / sum);
    }
    return all;
}

/// Which attributes a primitive has. A vertex is a row of floats: its position, normal, UV sets and colour, and then
/// four joints and four weights for each set of joints.
struct VertexLayout {
    bool has_normals = true;
    std::vector<const CornerAttribute<Vec2>*> uv_sets;  ///< Null for one that is all zero.
    bool has_colours = false;
    std::size_t joint_sets = 0;

    [[nodiscard]] std::size_t width() const {
        return 3 + (has_normals ? 3 : 0) + 2 * uv_sets.size() + (has_colours ? 3 : 0) + 8 * joint_sets;
    }
};

/// The sets that the material names come first, and then the mesh's others.
std::vector<const CornerAttribute<Vec2>*> uv_sets_for(const Mesh& mesh, Index corner, const AddedMaterial& material) {
    std::vector<const UvSet*> present;
    for (const UvSet& set : mesh.uv_sets)
        if (set.uvs.at(corner)) present.push_back(&set);
    std::vector<const CornerAttribute<Vec2>*> sets;
    for (const std::string& name : material.uv_sets) {
        const auto named = std::ranges::find(present, name, &UvSet::name);
        sets.push_back(present.empty() ? nullptr : named == present.end() ? &present.front()->uvs : &(*named)->uvs);
    }
    for (const UvSet* set : present)
        if (sets.size() < most_uv_sets && !std::ranges::contains(sets, &set->uvs)) sets.push_back(&set->uvs);
    return sets;
}

/// A dense mesh that is shaded flat would need three vertices for each triangle. glTF shades it so without normals.
bool needs_normals(const Mesh& mesh, std::span<const Triangle> triangles) {
    constexpr std::size_t dense_corners = 300'000;
    return mesh.corners.size() < dense_corners ||
           std::ranges::any_of(
               triangles,
               [&](const Triangle& triangle) {
                   const auto [a, b, c] = triangle;
                   const Vec3* first = mesh.normals.at(a);
                   const auto differs = [&](Index other) {
                       return mesh.normals.at(other) && *mesh.normals.at(other) != *first;
                   };
                   return first != nullptr && (differs(b) || differs(c));
               });
}

template <typename Vector>
void append_vector(std::vector<float>& rows, const Vector& vector) {
    // Adding zero makes -0 the same as 0.
    for (int i = 0; i < Vector::length(); ++i) rows.push_back(static_cast<float>(vector[i]) + 0.0F);
}

void append_surface(std::vector<float>& rows, const VertexLayout& layout, const Mesh& mesh, Index corner,
                    VertexFaults& faults) {
    for (const CornerAttribute<Vec2>* set : layout.uv_sets) {
        const Vec2 uv = set != nullptr && set->at(corner) ? *set->at(corner) : Vec2(0);
        faults.invalid_uvs += is_finite(uv) ? 0 : 1;
        append_vector(rows, is_finite(uv) ? Vec2(uv.x, 1 - uv.y) : Vec2(0));
    }
    const Vec3* colour = mesh.colours.at(corner);
    if (layout.has_colours) append_vector(rows, colour != nullptr && is_finite(*colour) ? *colour : Vec3(1));
}

void append_influences(std::vector<float>& rows, std::size_t joint_sets, const Influences& own, VertexFaults& faults) {
    std::array<Influence, most_influences> padded{{{.weight = 1}}};
    std::ranges::copy(own, padded.begin());
    faults.unweighted_corners += own.empty() ? 1 : 0;
    for (std::size_t first = 0; first < 4 * joint_sets; first += 4) {
        for (std::size_t i = first; i < first + 4; ++i) rows.push_back(padded[i].weight > 0 ? padded[i].joint : 0);
        for (std::size_t i = first; i < first + 4; ++i) rows.push_back(padded[i].weight);
    }
}

/// The next columns of every row.
template <typename Vector>
std::vector<Vector> take_columns(std::span<const float> rows, std::size_t width, std::size_t& column) {
    std::vector<Vector> vectors(rows.size() / width);
    for (std::size_t row = 0; row < vectors.size(); ++row)
        for (int i = 0; i < Vector::length(); ++i)
            vectors[row][i] = static_cast<Vector::value_type>(rows[row * width + column + i]);
    column += Vector::length();
    return vectors;
}

Json add_attributes(gltf::Draft& draft, const VertexLayout& layout, std::span<const float> rows) {
    using Shorts = glm::vec<4, std::uint16_t>;
    Json attributes;
    std::size_t column = 0;
    const auto add = [&]<typename Vector>(std::string_view name, Vector, Component component = Component::f32) {
        attributes[name] = gltf::add_accessor(draft, take_columns<Vector>(rows, layout.width(), column),
                                              concat("VEC", Vector::length()), component, Target::vertices);
    };
    attributes["POSITION"] = gltf::add_positions(draft, take_columns<Vec3>(rows, layout.width(), column));
    if (layout.has_normals) add("NORMAL", Vec3());
    for (std::size_t set = 0; set < layout.uv_sets.size(); ++set) add(concat("TEXCOORD_", set), Vec2());
    if (layout.has_colours) {
        std::vector<Shorts> colours;
        for (const Vec3& colour : take_columns<Vec3>(rows, layout.width(), column))
            colours.emplace_back(Vec4(linear_from_srgb(colour), 1) * 65535.0F + 0.5F);
        const std::size_t accessor = gltf::add_accessor(draft, colours, "VEC4", Component::u16, Target::vertices);
        draft.json["accessors"].at(accessor)["normalized"] = true;
        attributes["COLOR_0"] = accessor;
    }
    for (std::size_t set = 0; set < layout.joint_sets; ++set) {
        add(concat("JOINTS_", set), Shorts(), Component::u16);
        add(concat("WEIGHTS_", set), Vec4());
    }
    return attributes;
}

/// A row for each corner of each triangle that can be placed.
std::vector<float> rows_of(const Mesh& mesh, std::span<const Triangle> triangles, const VertexLayout& layout,
                           const glm::dmat4& transform, const std::vector<Influences>& influences,
                           VertexFaults& faults) {
    const glm::dmat3 to_normal = glm::transpose(glm::inverse(glm::dmat3(transform)));
    const bool is_mirrored = glm::determinant(transform) < 0;
    std::vector<float> rows;
    rows.reserve(3 * triangles.size() * layout.width());
    for (Triangle triangle : triangles) {
        if (is_mirrored) std::swap(triangle[1], triangle[2]);
        std::array<DVec3, 3> at{};
        for (std::size_t i = 0; i < 3; ++i)
            at[i] = transform * glm::dvec4(mesh.positions[mesh.corners[triangle[i]]], 1);
        const auto fits_a_float = [](const DVec3& point) {
            return is_finite(point) && largest(glm::abs(point)) < 1e30;
        };
        if (!std::ranges::all_of(at, fits_a_float)) {
            ++faults.unplaced_triangles;
            continue;
        }
        const DVec3 flat = unit_or(glm::cross(at[1] - at[0], at[2] - at[0]), DVec3(0, 1, 0));
        for (std::size_t i = 0; i < 3; ++i) {
            const Index corner = triangle[i];
            const Vec3* normal = mesh.normals.at(corner);
            append_vector(rows, at[i]);
            if (layout.has_normals)
                append_vector(rows, normal != nullptr ? unit_or(to_normal * DVec3(*normal), flat) : flat);
            append_surface(rows, layout, mesh, corner, faults);
            if (layout.joint_sets > 0)
                append_influences(rows, layout.joint_sets, influences[mesh.corners[corner]], faults);
        }
    }
    return rows;
}

Json add_welded(gltf::Draft& draft, const VertexLayout& layout, const std::vector<float>& rows) {
    const std::size_t corners = rows.size() / layout.width();
    const std::size_t row_bytes = layout.width() * sizeof(float);
    std::vector<Triangle> triangles(corners / 3);
    auto* const indices = reinterpret_cast<Index*>(triangles.data());
    const std::size_t count = meshopt_generateVertexRemap(indices, nullptr, corners, rows.data(), corners, row_bytes);
    std::vector<float> welded(count * layout.width());
    meshopt_remapVertexBuffer(welded.data(), rows.data(), corners, row_bytes, indices);
    Json primitive = Json::object({{"attributes", add_attributes(draft, layout, welded)}});
    primitive["indices"] = gltf::add_indices(draft, triangles, count);
    return primitive;
}

}  // namespace

bool is_painted(const Mesh& mesh, std::span<const Triangle> triangles) {
    bool is_all_white = true;
    bool is_all_black = true;
    for (const Triangle& triangle : triangles) {
        for (const Index corner : triangle) {
            const Vec3* colour = mesh.colours.at(corner);
            if (colour == nullptr) continue;
            is_all_white &= *colour == Vec3(1);
            is_all_black &= *colour == Vec3(0);
            if (!is_all_white && !is_all_black) return true;
        }
    }
    return false;
}

Json::array_t add_primitives(gltf::Draft& draft, const MeshInstance& instance, const glm::dmat4& transform,
                             std::span<const AddedMaterial> materials, std::span<const std::uint16_t> joint_numbers,
                             VertexFaults& faults) {
    const Mesh& mesh = *instance.mesh;
    const std::vector<Influences> influences = influences_of(mesh, joint_numbers);
    std::size_t joint_sets = 0;
    for (const Influences& own : influences) joint_sets = std::max({joint_sets, (own.size() + 3) / 4, 1UZ});

    Json::array_t primitives;
    for (std::size_t slot = 0; slot < mesh.triangles.size(); ++slot) {
        const std::vector<Triangle>& triangles = mesh.triangles[slot];
        if (triangles.empty()) continue;
        const AddedMaterial& material = materials[instance.materials[slot]];
        const bool has_colours = is_painted(mesh, triangles);
        faults.unused_colour_sets += has_colours && !material.shows_vertex_colours ? 1 : 0;
        const auto with_uvs = std::ranges::find_if(triangles, [&](const Triangle& triangle) {
            return std::ranges::any_of(mesh.uv_sets, [&](const UvSet& set) { return set.uvs.at(triangle[0]); });
        });
        const VertexLayout layout{
            .has_normals = needs_normals(mesh, triangles),
            .uv_sets = uv_sets_for(mesh, with_uvs == triangles.end() ? no_index : with_uvs->front(), material),
            .has_colours = has_colours && material.shows_vertex_colours,
            .joint_sets = joint_sets};
        const std::vector<float> rows = rows_of(mesh, triangles, layout, transform, influences, faults);
        if (rows.empty()) continue;
        primitives.push_back(add_welded(draft, layout, rows));
        primitives.back()["material"] = material.index;
    }
    return primitives;
}

void report_faults(const VertexFaults& faults, Findings& warnings) {
    const auto note = [&](Code code, std::size_t count, std::string_view noun, std::string_view what) {
        if (count > 0)
            report(warnings, {.code = code, .message = concat(counted(count, noun), what), .found = figure(count)});
    };
    note(Code::content_dropped, faults.unplaced_triangles, "triangle",
         " with a corner that is not a number had to be left out.");
    note(Code::file_repaired, faults.unweighted_corners, "corner",
         " had no weights, and will follow the skin's first joint.");
    note(Code::file_repaired, faults.invalid_uvs, "corner", " had a UV that is not a number, which is now zero.");
    note(Code::content_dropped, faults.unused_colour_sets, "surface",
         " had vertex colours that no material uses, which are left out.");
}

}  // namespace meshsmith::import
