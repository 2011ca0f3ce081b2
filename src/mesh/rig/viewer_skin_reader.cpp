#include <algorithm>
#include <bit>
#include <set>

#include <glm/ext/matrix_transform.hpp>
#include <glm/mat3x3.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmesh/read_model.hpp"
#include "mesh/rig/skeleton.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith::rig {
namespace {

/// Far past any real figure, and low enough that products of a few stay within a float.
constexpr double huge = 1e7;

template <typename Vector>
bool is_modest(const Vector& vector) {
    return is_finite(vector) && largest(glm::abs(vector)) < huge;
}

/// Whether a matrix is finite, affine and not singular.
bool is_sound(const DMat4& matrix) {
    for (int column = 0; column < 4; ++column)
        if (!is_modest(matrix[column]) || std::abs(matrix[column].w - DMat4(1)[column].w) > 1e-3) return false;
    return std::abs(glm::determinant(glm::dmat3(matrix))) > 1 / (huge * huge * huge);
}

DMat4 made_affine(DMat4 matrix) {
    for (int column = 0; column < 4; ++column) matrix[column].w = DMat4(1)[column].w;
    return matrix;
}

std::size_t matrix_count(const slmesh::SkinBlock& block) {
    return std::min(block.inverse_binds.size(), slmesh::max_joints);
}

/// How the highest level uses the joints that have a matrix.
struct Usage {
    std::vector<double> weights;
    bool past_the_list = false;
    std::size_t weighted_faces = 0;
    std::size_t bare_faces = 0;
};

Usage usage_of(const slmesh::Asset& asset) {
    Usage usage{.weights = std::vector<double>(matrix_count(asset.skin))};
    if (usage.weights.empty()) return usage;
    for (const slmesh::Face& face : slmesh::highest_level(asset)) {
        if (face.triangles.empty()) continue;
        ++(face.influences.empty() ? usage.bare_faces : usage.weighted_faces);
        if (face.influences.empty()) usage.weights.front() += 1;
        for (const Influences& influences : face.influences) {
            for (const auto& [place, weight] : influences) {
                usage.past_the_list |= place >= usage.weights.size();
                usage.weights[std::min<std::size_t>(place, usage.weights.size() - 1)] += weight;
            }
        }
    }
    return usage;
}

/// Why a mesh's skin cannot be used, as a phrase. It is empty if the skin can be used.
std::string fault_of(const slmesh::SkinBlock& block, const Usage& usage) {
    if (block.inverse_binds.empty()) return "its joints have no matrices";
    if (usage.weighted_faces == 0) return "no face has weights";
    if (!is_sound(block.bind_shape)) return "its bind shape matrix is damaged";
    for (std::size_t place = 0; place < usage.weights.size(); ++place)
        if (usage.weights[place] > 0 && !is_sound(block.inverse_binds[place]))
            return concat("the inverse bind matrix of ", in_quotes(block.joint_names[place]), " is damaged");
    return {};
}

/// By Bento's joint, the offsets from their parents that a viewer applies.
std::map<Index, DVec3> overrides_in(const slmesh::SkinBlock& block) {
    std::map<Index, DVec3> offsets;
    for (std::size_t place = 0; place < block.overrides.size(); ++place) {
        const std::optional<Index> joint = find_joint(block.joint_names[place]);
        const DVec3& offset = block.overrides[place];
        if (joint && is_modest(offset) && glm::distance(offset, bento()[*joint].offset) > least_override)
            offsets[*joint] = offset;
    }
    return offsets;
}

std::vector<std::string> oddities_of(const slmesh::SkinBlock& block, const Usage& usage) {
    std::vector<std::string> unknown;
    std::vector<std::string> repeated;
    std::set<Index> seen;
    for (std::size_t place = 0; place < usage.weights.size(); ++place) {
        if (usage.weights[place] == 0) continue;
        const std::optional<Index> joint = find_joint(block.joint_names[place]);
        if (!joint) unknown.push_back(in_quotes(block.joint_names[place]));
        if (joint && !seen.insert(*joint).second) repeated.emplace_back(bento()[*joint].name);
    }
    std::vector<std::string> oddities;
    if (!unknown.empty())
        oddities.push_back(concat("A viewer does not know ", listed(unknown), ", and uses mPelvis instead."));
    if (!repeated.empty()) oddities.push_back(concat("The skin lists ", listed(repeated), " more than once."));
    if (block.joint_names.size() > slmesh::max_joints)
        oddities.push_back(concat("The skin has ", block.joint_names.size(),
                                  " joints, and a viewer skins with only the first ", slmesh::max_joints, "."));
    if (usage.past_the_list)
        oddities.push_back(concat("Some weights name a joint past the skin's ", usage.weights.size(),
                                  ", so they follow the last of those."));
    if (usage.bare_faces > 0)
        oddities.push_back(concat("Weights are missing from ", counted(usage.bare_faces, "face"),
                                  ", which will follow the skin's first joint."));
    if (!std::ranges::all_of(block.overrides, is_modest<DVec3>) || !is_modest(DVec3(block.pelvis_offset)))
        oddities.emplace_back("A joint position or the pelvis offset is damaged, and is ignored.");
    return oddities;
}

/// Some meshes are bound in centimetres or inches, which their inverse bind matrices undo.
double metres_per_unit(const DMat4& to_rest) {
    const double scale = std::cbrt(std::abs(glm::determinant(glm::dmat3(to_rest))));
    return scale > 0.5 && scale < 2 ? 1 : scale;
}

}  // namespace

bool is_rigged(const slmesh::Asset& asset) {
    return fault_of(asset.skin, usage_of(asset)).empty();
}

void report_skin(const slmesh::Asset& asset, Findings& warnings) {
    if (asset.skin.joint_names.empty()) return;
    const Usage usage = usage_of(asset);
    if (const std::string fault = fault_of(asset.skin, usage); !fault.empty())
        return report(warnings, {.code = Code::skin_ignored,
                                 .message = concat("The mesh has a skin, but ", fault,
                                                   ". Its glTF holds the shape without the rig."),
                                 .where = "/skin",
                                 .remedy = "Upload the model again from its source."});
    for (std::string& oddity : oddities_of(asset.skin, usage))
        report(warnings, {.code = Code::mesh_quirk, .message = std::move(oddity), .where = "/skin"});
}

std::vector<std::string> overridden_joints(const slmesh::SkinBlock& block) {
    std::vector<std::string> names;
    for (const auto& [joint, offset] : overrides_in(block)) names.emplace_back(bento()[joint].name);
    return names;
}

Surface worn_face(const slmesh::Face& face, const WornMesh& mesh) {
    Surface surface = slmesh::unpack(face, mesh.box.extent, slmesh::Weights::kept);
    surface.influences.resize(surface.positions.size(), {.slots = {{{.joint = 0, .weight = 1}}}});
    for (Influences& influences : surface.influences) {
        const std::span used = std::span(influences.slots).first(influences.size());
        for (Influence& influence : used)
            influence.joint = mesh.joints[std::min<std::size_t>(influence.joint, mesh.joints.size() - 1)];
        influences = heaviest(used, viewer_influences).kept;
    }
    return extracted(surface, surface.triangles);
}

SharedSkeleton::SharedSkeleton(std::span<const slmesh::SkinBlock* const> blocks) {
    std::map<Index, DVec3> offsets;
    double pelvis_offset = 0;
    bool locks_scale = false;
    for (const slmesh::SkinBlock* block : blocks) {
        for (const auto& [joint, offset] : overrides_in(*block)) offsets[joint] = offset;
        if (block->pelvis_offset != 0 && is_modest(DVec3(block->pelvis_offset))) pelvis_offset = block->pelvis_offset;
        locks_scale |= block->lock_scale;
    }
    JointPositions positions;
    for (Index joint = 0; joint < bento().size(); ++joint) {
        const BentoJoint& standard = bento()[joint];
        const DVec3 parent = standard.parent == no_index ? DVec3(0) : *positions[standard.parent];
        positions.emplace_back(parent + (offsets.contains(joint) ? offsets.at(joint) : standard.offset));
    }
    skin_ = bento_skin(positions);
    skin_.pelvis_offset = pelvis_offset;
    skin_.locks_scale = locks_scale;
}

WornMesh SharedSkeleton::add_mesh(const slmesh::Asset& asset) {
    const slmesh::SkinBlock& block = asset.skin;
    const std::vector<double> weights = usage_of(asset).weights;
    const auto joint_at = [&](std::size_t place) { return find_joint(block.joint_names[place]).value_or(pelvis); };
    const auto main_place = static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin());
    const DMat4 to_rest = skin_.joints[joint_at(main_place)].rest * made_affine(block.inverse_binds[main_place]);

    const DMat4 shape = made_affine(block.bind_shape);
    const double unit = metres_per_unit(to_rest);
    WornMesh mesh{.box = {.center = origin_of(shape) * unit}, .joints = std::vector(weights.size(), pelvis)};
    // What the box does not express of the bind shape: any rotation, mirror or shear.
    DMat4 remainder = shape;
    for (int axis = 0; axis < 3; ++axis) {
        mesh.box.extent[axis] = std::max(glm::length(shape[axis]) * unit, min_reference_extent);
        remainder[axis] /= mesh.box.extent[axis];
    }
    remainder = glm::translate(remainder, -mesh.box.center);

    // Joints that move nothing are bound as the heaviest is, so that the bind pose stays in one piece.
    if (bindings_.empty())
        for (Joint& joint : skin_.joints) joint.inverse_bind = glm::inverse(joint.rest) * to_rest * remainder;
    // Known names go first, so that it is the stray one that gets a joint of its own.
    for (const bool known : {true, false})
        for (std::size_t place = 0; place < weights.size(); ++place)
            if (weights[place] > 0 && find_joint(block.joint_names[place]).has_value() == known)
                mesh.joints[place] = bind(joint_at(place), made_affine(block.inverse_binds[place]) * remainder);
    return mesh;
}

Index SharedSkeleton::bind(Index joint, const DMat4& inverse_bind) {
    auto& ways = bindings_[joint];
    const auto [way, is_new] = ways.try_emplace(std::bit_cast<std::array<float, 16>>(glm::mat4(inverse_bind)), joint);
    if (!is_new) return way->second;
    if (ways.size() > 1) {
        way->second = static_cast<Index>(skin_.joints.size());
        skin_.joints.push_back(
            {.name = concat(bento()[joint].name, ".", ways.size()), .parent = joint, .rest = skin_.joints[joint].rest});
    }
    skin_.joints[way->second].inverse_bind = inverse_bind;
    return way->second;
}

}  // namespace meshsmith::rig
