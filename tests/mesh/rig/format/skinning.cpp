#include "mesh/rig/format/skinning.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include <glm/ext/matrix_transform.hpp>

#include "base/text.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/formats/gltf/document.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/skeleton.hpp"
#include "support/drawn.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing {
namespace {

constexpr DMat4 from_gltf({0, 1, 0, 0}, {0, 0, 1, 0}, {1, 0, 0, 0}, {0, 0, 0, 1});

std::string canonical(const std::string& name) {
    const auto joint = rig::find_joint(name);
    return joint ? std::string(rig::bento()[*joint].name) : name;
}

/// Each node's world matrix. A turn moves the node and all below it.
std::vector<DMat4> node_worlds(const gltf::Document& document, const DMat4& to_avatar, const Turns& turns) {
    std::vector<DMat4> worlds(document.nodes.size());
    const auto place = [&](this const auto& self, Index index, const DMat4& above, const DMat4& moved) -> void {
        const gltf::Node& node = document.nodes[index];
        const DMat4 rest = above * node.transform;
        DMat4 move = moved;
        if (const auto turn = turns.find(canonical(node.name)); turn != turns.end())
            move = moved * translation(origin_of(rest)) * turn->second * translation(-origin_of(rest));
        worlds[index] = move * rest;
        for (const Index child : node.children) self(child, rest, move);
    };
    for (const Index root : document.scenes[document.scene]) place(root, to_avatar, DMat4(1));
    return worlds;
}

DMat4 facing_forward(const gltf::Document& document) {
    const std::vector<DMat4> worlds = node_worlds(document, from_gltf, {});
    DVec3 left(0);
    for (std::size_t node = 0; node < worlds.size(); ++node) {
        if (canonical(document.nodes[node].name) == "mShoulderLeft") left += origin_of(worlds[node]);
        if (canonical(document.nodes[node].name) == "mShoulderRight") left -= origin_of(worlds[node]);
    }
    return rotation(90 * std::round(glm::degrees(std::atan2(left.x, left.y)) / 90), {0, 0, 1}) * from_gltf;
}

void add_skinned_vertices(const gltf::Document& document, const gltf::Node& node, std::span<const DMat4> worlds,
                          std::vector<DVec3>& points) {
    const gltf::SkinEntry& skin = document.skins[node.skin];
    std::vector<DMat4> palette;
    palette.reserve(skin.joints.size());
    for (std::size_t i = 0; i < skin.joints.size(); ++i)
        palette.push_back(worlds[skin.joints[i]] *
                          DMat4(std::bit_cast<glm::mat4>(read_matrix(document.accessors[skin.inverse_binds], i))));
    for (const gltf::Primitive& primitive : document.meshes[node.mesh].primitives) {
        const std::set distinct(std::from_range, read_indices(document.accessors.at(primitive.indices)));
        const std::vector used(std::from_range, distinct);
        const auto positions = gltf::read_vectors<Vec3>(document.accessors[primitive.positions], used);
        const auto joints = gltf::read_vectors<Vec4>(document.accessors[primitive.skinning.at(0).first], used);
        const auto weights = gltf::read_vectors<Vec4>(document.accessors[primitive.skinning.at(0).second], used);
        for (std::size_t i = 0; i < used.size(); ++i) {
            glm::dvec4 sum(0);
            for (int k = 0; k < 4; ++k)
                sum += palette.at(static_cast<std::size_t>(joints[i][k])) * glm::dvec4(positions[i], 1) *
                       double{weights[i][k]};
            points.emplace_back(sum / sum.w);
        }
    }
}

/// A parent's rotation is inherited, and its scale is not. Attachment points' rotations are left out.
std::vector<DMat4> joint_worlds(const slmesh::SkinBlock& skin, const Turns& turns) {
    std::map<std::string, DVec3> overrides;
    for (std::size_t i = 0; i < skin.overrides.size(); ++i)
        overrides[canonical(skin.joint_names[i])] = skin.overrides[i];
    std::vector<DMat4> unscaled;
    std::vector<DMat4> worlds;
    for (const rig::BentoJoint& joint : rig::bento()) {
        const std::string name(joint.name);
        const bool moved = overrides.contains(name) && glm::distance(overrides[name], joint.offset) > 0.0001;
        const DMat4 rest_turn = rotation(joint.degrees.z, {0, 0, 1}) * rotation(joint.degrees.y, {0, 1, 0}) *
                                rotation(joint.degrees.x, {1, 0, 0});
        unscaled.push_back((joint.parent == no_index ? DMat4(1) : unscaled[joint.parent]) *
                           translation(moved ? overrides[name] : joint.offset) *
                           (turns.contains(name) ? turns.at(name) : rest_turn));
        worlds.push_back(glm::scale(unscaled.back(), joint.scale));
    }
    return worlds;
}

void add_worn_vertices(const slmesh::Asset& asset, const Turns& turns, std::vector<DVec3>& points) {
    const slmesh::SkinBlock& skin = asset.skin;
    const std::vector<DMat4> worlds = joint_worlds(skin, turns);
    std::vector<DMat4> palette;
    for (std::size_t i = 0; i < std::min<std::size_t>(skin.joint_names.size(), 110); ++i)
        palette.push_back(worlds[rig::find_joint(skin.joint_names[i]).value_or(0)] * skin.inverse_binds.at(i) *
                          skin.bind_shape);
    for (const slmesh::Face& face : asset.levels.front()) {
        std::set<Index> used;
        for (const slmesh::Packed3& triangle : face.triangles) used.insert_range(triangle);
        for (const Index vertex : used) {
            DVec3& point = points.emplace_back(0);
            for (const auto& [joint, weight] : face.influences.at(vertex))
                point += double{weight} * transformed(palette[std::min<std::size_t>(joint, palette.size() - 1)],
                                                      face.position_domain.unpack(face.positions[vertex]));
        }
    }
}

double worst_gap_from(const Motion& one, const Motion& other) {
    constexpr double reach = 0.002;
    const auto height = [&](std::size_t vertex) { return other[0][vertex].z; };
    std::vector<std::size_t> by_height(other[0].size());
    std::iota(by_height.begin(), by_height.end(), 0);
    std::ranges::sort(by_height, {}, height);
    double worst = 0;
    for (std::size_t vertex = 0; vertex < one[0].size(); ++vertex) {
        const DVec3& rest = one[0][vertex];
        double best = 1;
        for (auto match = std::ranges::lower_bound(by_height, rest.z - reach, {}, height);
             match != by_height.end() && height(*match) < rest.z + reach; ++match) {
            if (std::abs(other[0][*match].y - rest.y) > reach) continue;
            double gap = 0;
            for (std::size_t pose = 0; pose < one.size(); ++pose) {
                const double apart = glm::distance(one[pose][vertex], other[pose][*match]);
                gap = std::isnan(apart) ? 1 : std::max(gap, apart);
            }
            best = std::min(best, gap);
        }
        worst = std::max(worst, best);
    }
    return worst;
}

}  // namespace

std::vector<Turns> test_poses() {
    return {{},
            {{"mShoulderLeft", rotation(-70, {1, 0, 0})},
             {"mElbowLeft", rotation(-100, {0, 0, 1})},
             {"mShoulderRight", rotation(80, {0, 1, 3})},
             {"mHandIndex1Right", rotation(60, {1, 0, 0})}},
            {{"mHipRight", rotation(-90, {0, 1, 0})},
             {"mKneeRight", rotation(110, {0, 1, 0})},
             {"mAnkleLeft", rotation(30, {1, 2, 0})},
             {"mWing2Left", rotation(50, {1, 0, 1})}},
            {{"mPelvis", rotation(140, {0, 1, 4})},
             {"mTorso", rotation(35, {1, 2, 1})},
             {"mChest", rotation(-25, {1, 0, 2})},
             {"mHead", rotation(60, {0, 1, 3})}}};
}

Motion gltf_motion(ByteView glb, bool find_facing) {
    Verdict verdict;
    const gltf::Document document =
        gltf::read_document(glb, {.bytes = 1 << 26, .depth = 64, .list_length = 1 << 20}, verdict).value();
    const DMat4 to_avatar = find_facing ? facing_forward(document) : from_gltf;
    Motion motion;
    for (const Turns& turns : test_poses()) {
        const std::vector<DMat4> worlds = node_worlds(document, to_avatar, turns);
        motion.emplace_back();
        for (const gltf::Node& node : document.nodes)
            if (node.skin != no_index) add_skinned_vertices(document, node, worlds, motion.back());
    }
    return motion;
}

Motion viewer_motion(std::span<const slmesh::Asset> parts) {
    Motion motion;
    for (const Turns& turns : test_poses()) {
        motion.emplace_back();
        for (const slmesh::Asset& part : parts) add_worn_vertices(part, turns, motion.back());
    }
    return motion;
}

std::optional<Motion> reference_motion(const Conversion& conversion) {
    const char* corpus = std::getenv("MESHSMITH_CORPUS");
    const std::string tools = concat(corpus ? corpus : "", "/../tools");
    if (!corpus || !std::filesystem::exists(tools + "/slmesh.py")) return std::nullopt;
    Json poses;
    for (const Turns& turns : test_poses()) {
        Json pose = Json::object();
        for (const auto& [name, turn] : turns)
            for (int row = 0; row < 3; ++row) pose[name].push_back(Json(DVec3(glm::transpose(turn)[row])));
        poses.push_back(pose);
    }
    std::vector<std::string> words{"python", "-B", "-c", R"(
import json, pathlib, sys
sys.path.append(sys.argv[1])
import slmesh
files = [pathlib.Path(name).read_bytes() for name in sys.argv[3:]]
faults = [fault for file in files for fault in slmesh.check(file)]
assert not faults, faults
assets = [slmesh.read(file) for file in files]
print(json.dumps([[point for asset in assets for face in slmesh.skin_positions(asset, "high_lod", pose)
                   for point in face or []] for pose in json.loads(sys.argv[2])])))", tools, poses.compact()};
    const Scratch scratch;
    for (const Rendition& part : std::span(conversion.renditions).first(conversion.parts))
        words.push_back(scratch.write(part.file, part.bytes));
    const Exit exit = run_program(words);
    if (exit.status != 0) throw std::runtime_error(exit.err);
    const JsonDocument answer = parse_json(exit.out).value();
    Motion motion;
    for (const JsonView& pose : answer.root.items()) {
        motion.emplace_back();
        for (const JsonView& point : pose.items()) {
            const std::vector<JsonView> xyz = point.items();
            motion.back().emplace_back(*xyz[0].number(), *xyz[1].number(), *xyz[2].number());
        }
    }
    return motion;
}

double worst_gap(const Motion& one, const Motion& other) {
    if (one[0].empty()) return 1;
    return std::max(worst_gap_from(one, other), worst_gap_from(other, one));
}

std::vector<slmesh::Asset> parts_of(const Conversion& conversion) {
    std::vector<slmesh::Asset> parts;
    for (const Rendition& part : std::span(conversion.renditions).first(conversion.parts))
        parts.push_back(decoded(part.bytes));
    return parts;
}

JsonDocument json_in(ByteView glb) {
    return parse_json(gltf::split_glb(glb).value().json).value();
}

}  // namespace meshsmith::testing
