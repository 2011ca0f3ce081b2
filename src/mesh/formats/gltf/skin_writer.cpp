#include "mesh/formats/gltf/skin_writer.hpp"

#include <algorithm>
#include <numeric>

#include <glm/gtc/quaternion.hpp>

#include "mesh/formats/gltf/container.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::gltf {
namespace {

DMat4 in_gltf_axes(const DMat4& transform) {
    const DMat4 to_region = axis_map();
    return glm::transpose(to_region) * transform * to_region;
}

/// As translation, rotation and scale, since a node with a matrix cannot be animated.
Json node_json(const std::string& name, const DMat4& local) {
    constexpr double noise = 1e-9;
    glm::dmat3 axes(local);
    DVec3 scale;
    for (int axis = 0; axis < 3; ++axis) {
        scale[axis] = glm::length(axes[axis]);
        axes[axis] /= scale[axis];
    }
    const glm::dquat turn = glm::normalize(glm::quat_cast(axes));
    Json node = Json::object({{"name", name}});
    if (glm::length(origin_of(local)) > noise) node["translation"] = Vec3(origin_of(local));
    if (glm::length(DVec3(turn.x, turn.y, turn.z)) > noise) node["rotation"] = Vec4(turn.x, turn.y, turn.z, turn.w);
    if (glm::distance(scale, DVec3(1)) > noise) node["scale"] = Vec3(scale);
    return node;
}

std::vector<bool> joints_to_write(const Model& model) {
    const std::vector<Joint>& joints = model.skin->joints;
    const std::vector<double> weights = joint_weights(model);
    std::vector<bool> wanted(joints.size());
    // Joints on the body's axis cannot show which way a turned rig faces, and its hips can.
    const bool is_turned = model.skin->to_model != DMat4(1);
    for (std::size_t joint = joints.size(); joint-- > 0;) {
        if (weights[joint] > 0 || joints[joint].overridden || (is_turned && joints[joint].name.starts_with("mHip")))
            wanted[joint] = true;
        if (wanted[joint] && joints[joint].parent != no_index) wanted[joints[joint].parent] = true;
    }
    return wanted;
}

/// A file as a draft, whose first buffer is its binary chunk and whose first scene is the one that is shown.
Draft reopened(ByteView file, const Document& document) {
    const Container container = split_glb(file).value();
    Draft draft{.json = parse_json(container.json).value().root.copy(),
                .binary = Bytes(std::from_range, container.binary)};
    draft.binary.resize((draft.binary.size() + 3) / 4 * 4);
    if (Json& buffers = draft.json["buffers"]; buffers.at(0).contains("uri")) {
        buffers.insert(buffers.begin(), Json::object());
        for (Json& view : draft.json["bufferViews"]) view["buffer"] = view["buffer"].get<std::size_t>() + 1;
    }
    draft.json["scene"] = 0;
    if (document.scene != 0) std::swap(draft.json["scenes"].at(0), draft.json["scenes"].at(document.scene));
    return draft;
}

/// glTF ignores the transform of a skinned mesh's node, so that goes into the matrices of a skin of its own.
std::size_t add_placed_skin(Draft& draft, Json json, const Skin& skin, std::span<const Index> places,
                            const DMat4& to_region) {
    std::vector<glm::mat4> inverse_binds;
    for (std::size_t joint = 0; joint < places.size(); ++joint)
        if (places[joint] != no_index)
            inverse_binds.emplace_back(glm::transpose(axis_map()) * skin.joints[joint].inverse_bind * to_region);
    json["inverseBindMatrices"] = add_accessor(draft, inverse_binds, "MAT4", Component::f32, Target::none);
    return append(draft.json["skins"], std::move(json));
}

}  // namespace

std::vector<Index> add_skin(Draft& draft, const Model& model) {
    const Skin& skin = *model.skin;
    const std::vector<bool> wanted = joints_to_write(model);
    const std::size_t root = add_scene_node(draft, node_json("Armature", in_gltf_axes(skin.to_model)));
    std::vector<Index> places(skin.joints.size(), no_index);
    std::vector<std::size_t> nodes;
    std::vector<glm::mat4> inverse_binds;
    for (std::size_t index = 0; index < skin.joints.size(); ++index) {
        if (!wanted[index]) continue;
        const Joint& joint = skin.joints[index];
        const bool is_top = joint.parent == no_index;
        const DMat4 local = is_top ? joint.rest : glm::inverse(skin.joints[joint.parent].rest) * joint.rest;
        places[index] = static_cast<Index>(nodes.size());
        nodes.push_back(append(draft.json["nodes"], node_json(joint.name, in_gltf_axes(local))));
        draft.json["nodes"].at(is_top ? root : nodes[places[joint.parent]])["children"].push_back(nodes.back());
        inverse_binds.emplace_back(in_gltf_axes(joint.inverse_bind));
    }
    Json json = Json::object(
        {{"joints", nodes},
         {"skeleton", root},
         {"inverseBindMatrices", add_accessor(draft, inverse_binds, "MAT4", Component::f32, Target::none)}});
    if (skin.pelvis_offset != 0 || std::ranges::any_of(skin.joints, &Joint::overridden))
        json["extras"] = Json::object(
            {{"pelvisOffset", static_cast<float>(skin.pelvis_offset)}, {"lockScaleIfJointPosition", skin.locks_scale}});
    draft.json["skins"].push_back(std::move(json));
    return places;
}

void add_influences(Draft& draft, const Surface& surface, std::span<const Index> places, Json& attributes) {
    std::vector<std::array<std::uint16_t, viewer_influences>> joints(surface.influences.size());
    std::vector<Vec4> weights(surface.influences.size(), Vec4(0));
    for (std::size_t vertex = 0; vertex < joints.size(); ++vertex) {
        const Influences& influences = surface.influences[vertex];
        for (std::size_t k = 0; k < std::min(influences.size(), viewer_influences); ++k) {
            joints[vertex][k] = static_cast<std::uint16_t>(places[influences.slots[k].joint]);
            weights[vertex][static_cast<int>(k)] = influences.slots[k].weight;
        }
        // glTF allows their sum next to no rounding.
        weights[vertex].x = 1 - (weights[vertex].y + weights[vertex].z + weights[vertex].w);
    }
    attributes["JOINTS_0"] = add_accessor(draft, joints, "VEC4", Component::u16, Target::vertices);
    attributes["WEIGHTS_0"] = add_accessor(draft, weights, "VEC4", Component::f32, Target::vertices);
}

Bytes with_skin(ByteView file, const Document& document, std::span<const Placement> placements, const Model& weighted,
                const std::function<Influences(const DVec3&)>& influences_at) {
    Draft draft = reopened(file, document);
    const std::vector<Index> places = add_skin(draft, weighted);
    // The skin is listed only if a node uses it as it is.
    const Json plain_skin = draft.json["skins"].back();
    draft.json["skins"].erase(draft.json["skins"].size() - 1);
    std::optional<std::size_t> plain_index;
    std::vector<std::size_t> uses(document.meshes.size());
    for (const Node& node : document.nodes)
        if (node.mesh != no_index) ++uses[node.mesh];

    for (const Placement& placement : placements) {
        if (placement.role != Role::drawn) continue;
        Json mesh = draft.json["meshes"].at(placement.mesh);
        for (std::size_t number = 0; const Primitive& primitive : document.meshes[placement.mesh].primitives) {
            Json& attributes = mesh["primitives"].at(number++)["attributes"];
            if (primitive.positions == no_index || !document.accessors[primitive.positions].readable) continue;
            std::vector<Index> vertices(document.accessors[primitive.positions].count);
            std::iota(vertices.begin(), vertices.end(), 0);
            Surface surface;
            for (const Vec3& position : read_vectors<Vec3>(document.accessors[primitive.positions], vertices))
                surface.influences.push_back(influences_at(transformed(placement.to_region, position)));
            add_influences(draft, surface, places, attributes);
        }
        // Each place that shows a shared mesh has other weights, so all but the last get a copy.
        const std::size_t index = --uses[placement.mesh] == 0 ? placement.mesh : append(draft.json["meshes"], {});
        draft.json["meshes"].at(index) = std::move(mesh);
        const bool is_plain = placement.to_region == axis_map();
        if (is_plain && !plain_index) plain_index = append(draft.json["skins"], plain_skin);
        const std::size_t skin =
            is_plain ? plain_index.value()
                     : add_placed_skin(draft, plain_skin, weighted.skin.value(), places, placement.to_region);
        draft.json["nodes"].at(placement.node)["mesh"] = index;
        draft.json["nodes"].at(placement.node)["skin"] = skin;
    }
    draft.json["buffers"].at(0)["byteLength"] = draft.binary.size();
    return join_glb(draft.json.compact(), draft.binary);
}

}  // namespace meshsmith::gltf
