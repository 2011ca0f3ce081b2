#include <glm/ext/matrix_transform.hpp>

#include "base/text.hpp"
#include "import/fixtures.hpp"
#include "mesh/rig/fixtures.hpp"
#include "mesh/rig/format/skinning.hpp"
#include "mesh/rig/skeleton.hpp"

namespace meshsmith::testing {
namespace {

struct DaeJoint {
    std::string name;
    DVec3 shift{0};  ///< From its standard place, on the body that the mesh was bound to.
    DVec3 scale{1};  ///< What that body's shape does to it.

    [[nodiscard]] const rig::BentoJoint& standard() const { return rig::bento()[rig::find_joint(name).value()]; }
    [[nodiscard]] DVec3 position() const { return standard().position + shift; }
    [[nodiscard]] DMat4 frame() const {
        return glm::scale(translation(position()) * rig::rest_frame(standard()), scale);
    }
};

/// What the scene has for a skeleton. No node has a collision volume's rotation or scale.
enum class Nodes { none, local_offsets_without_parents, as_bound };

struct DaeStyle {
    Nodes nodes = Nodes::local_offsets_without_parents;
    DMat4 to_file{1};    ///< From the avatar's axes to those that the mesh is modelled in.
    DMat4 bone_axes{1};  ///< A rotation of every joint's frame, which a viewer does not have.
    std::string instance = R"(<instance_controller url="#skin"/>)";
};

std::string by_rows(const DMat4& matrix) {
    std::string text;
    for (int i = 0; i < 16; ++i) text += concat(Json(matrix[i % 4][i / 4]).compact(), " ");
    return text;
}

/// Each joint has a triangle, whose last corner blends it with the joint before.
constexpr std::array corner_offsets{DVec3(0.04, 0, 0), DVec3(0, 0.05, 0), DVec3(0, 0, 0.06)};

std::string dae_of(const std::vector<DaeJoint>& joints, const DaeStyle& style = {}) {
    std::string positions;
    std::string corners;
    std::string names;
    std::string matrices;
    std::string counts;
    std::string weights;
    std::string nodes;
    for (std::size_t i = 0; i < joints.size(); ++i) {
        const DaeJoint& joint = joints[i];
        for (const DVec3& offset : corner_offsets)
            for (int axis = 0; axis < 3; ++axis)
                positions += concat(Json(transformed(style.to_file, joint.position() + offset)[axis]).compact(), " ");
        corners += concat(3 * i, " ", 3 * i + 1, " ", 3 * i + 2, " ");
        names += joint.name + " ";
        matrices += by_rows(glm::inverse(style.to_file * joint.frame() * style.bone_axes));
        counts += i == 0 ? "1 1 1 " : "1 1 2 ";
        weights += concat(i, " 0 ", i, " 0 ", i == 0 ? "0 0 " : concat(i, " 1 ", i - 1, " 2 "));
        const DMat4 node = style.nodes == Nodes::as_bound
                               ? style.to_file * translation(joint.position()) * style.bone_axes
                               : translation(joint.standard().offset);
        if (style.nodes != Nodes::none)
            nodes += concat("<node type='JOINT' name='", joint.name, "'><matrix>", by_rows(node), "</matrix></node>");
    }
    return concat("<COLLADA><asset><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id='g'><mesh>",
                  "<source id='p'><float_array>", positions, "</float_array></source><vertices id='v'>",
                  "<input semantic='POSITION' source='#p'/></vertices><triangles count='", joints.size(), "'>",
                  "<input semantic='VERTEX' source='#v' offset='0'/><p>", corners, "</p></triangles></mesh>",
                  "</geometry></library_geometries><library_controllers><controller id='skin'><skin source='#g'>",
                  "<source id='j'><Name_array>", names, "</Name_array></source><source id='m'><float_array>", matrices,
                  "</float_array></source><source id='w'><float_array>1 0.75 0.25</float_array></source><joints>",
                  "<input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' source='#m'/></joints>",
                  "<vertex_weights><input semantic='JOINT' source='#j' offset='0'/>",
                  "<input semantic='WEIGHT' source='#w' offset='1'/><vcount>", counts, "</vcount><v>", weights,
                  "</v></vertex_weights></skin></controller></library_controllers><library_visual_scenes>",
                  "<visual_scene id='s'>", nodes, "<node name='Body'>", style.instance,
                  "</node></visual_scene></library_visual_scenes></COLLADA>");
}

/// The viewer's arithmetic on the DAE's own figures.
Motion uploaded_motion(const std::vector<DaeJoint>& joints) {
    Motion motion;
    for (const Turns& turns : test_poses()) {
        const auto moved_by = [&](const DaeJoint& joint, const DVec3& point) {
            DMat4 world = rig::rest_frame(joint.standard());
            for (Index at = rig::find_joint(joint.name).value(); at != no_index; at = rig::bento()[at].parent) {
                const auto turn = turns.find(std::string(rig::bento()[at].name));
                world = translation(rig::bento()[at].offset) * (turn == turns.end() ? DMat4(1) : turn->second) * world;
            }
            return transformed(world * glm::inverse(joint.frame()), point);
        };
        std::vector<DVec3>& points = motion.emplace_back();
        for (std::size_t i = 0; i < joints.size(); ++i) {
            for (const DVec3& offset : corner_offsets) {
                const DVec3 point = joints[i].position() + offset;
                points.push_back(moved_by(joints[i], point));
                if (i > 0 && offset == corner_offsets.back())
                    points.back() = glm::mix(points.back(), moved_by(joints[i - 1], point), 0.25);
            }
        }
    }
    return motion;
}

/// It has no mPelvis, has turned collision volumes, and is bound to a tall body with long arms.
std::vector<DaeJoint> shaped_body() {
    return {{"BELLY", {0, 0, 0.01}, {1.2, 1.1, 1}},
            {"CHEST", {0, 0, 0.05}, {1.1, 1.1, 1.2}},
            {"L_UPPER_ARM", {0, 0.06, 0.08}, {1, 1.3, 1}},
            {"mElbowLeft", {0, 0.1, 0.08}, {1, 1.3, 1}},
            {"mWristLeft", {0, 0.16, 0.08}}};
}

Import imported_dae(const std::string& text) {
    const Scratch scratch;
    return run_import(scratch.write("body.dae", bytes_of(text)));
}

void expect_as_uploaded(const std::vector<DaeJoint>& joints, const DaeStyle& style) {
    const Import result = imported_dae(dae_of(joints, style));
    ASSERT_EQ(result.status, 0) << result.text();
    EXPECT_THAT(result.codes(), Not(Contains("rig_kept")));
    EXPECT_LT(worst_gap(uploaded_motion(joints), gltf_motion(result.glb)), 1e-4);
    const Conversion conversion = converted(result.glb, {.collision = Collision::none});
    EXPECT_THAT(codes(conversion.warnings), Not(Contains("pose_differs")));
    const std::vector<slmesh::Asset> parts = parts_of(conversion);
    EXPECT_THAT(parts.at(0).skin.overrides, IsEmpty());
    EXPECT_LT(worst_gap(uploaded_motion(joints), viewer_motion(parts)), 1e-4);
}

TEST(ViewerRig, AShapedBodySkinsAsThroughTheUploaderWhateverItsNodes) {
    for (const Nodes nodes : {Nodes::none, Nodes::local_offsets_without_parents, Nodes::as_bound})
        for (const double degrees : {0, -90})
            expect_as_uploaded(shaped_body(), {.nodes = nodes, .to_file = rotation(degrees, {0, 0, 1})});
}

TEST(ViewerRig, ALoneCollisionVolumeKeepsItsMeshsSizeAndFacing) {
    expect_as_uploaded({{"BELLY"}}, {.nodes = Nodes::as_bound});
    expect_as_uploaded({{"LEFT_PEC"}}, {.nodes = Nodes::as_bound});
    // The file claims metres, but is in centimetres, which its bind matrix undoes.
    expect_as_uploaded({{"BELLY"}}, {.to_file = glm::scale(DMat4(1), DVec3(100))});
}

TEST(ViewerRig, AMeshMayBeModelledAtAnySizeOrPlaceThatItsBindMatrixUndoes) {
    for (const DMat4& to_file :
         {glm::scale(DMat4(1), DVec3(4)), glm::scale(DMat4(1), DVec3(0.25)), translation({5, 0, 0})})
        expect_as_uploaded({{"BELLY"}}, {.to_file = to_file});
}

TEST(ViewerRig, ASceneThatPlacesTheBareGeometryKeepsItsSkin) {
    expect_as_uploaded(shaped_body(), {.instance = R"(<instance_geometry url="#g"/>)"});
}

TEST(ViewerRig, ARigidMeshUnderABoneStaysOnThatBone) {
    std::string text = dae_of({{"mNeck"}, {"mHead"}}, {.nodes = Nodes::as_bound});
    text.insert(text.find("</matrix></node>", text.find("name='mHead'")) + 9,
                "<node name='Crown'><translate>0 0 -1</translate><instance_geometry url='#g'/></node>");
    const Conversion conversion = converted(imported_dae(text).glb, {.collision = Collision::none});
    const Motion motion = viewer_motion(parts_of(conversion));
    // The mesh's top is at 1.743 m, so the copy's is 0.743 m over the head.
    const auto top = std::ranges::max_element(motion.front(), {}, [](const DVec3& point) { return point.z; });
    EXPECT_NEAR(top->z, 1.683 + 0.743, 1e-4);
    const auto head_corner = std::ranges::min_element(
        motion.front(), {}, [](const DVec3& point) { return glm::distance(point, DVec3(0.015, 0, 1.683)); });
    const std::vector<DVec3>& nodding = motion.back();
    EXPECT_NEAR(glm::distance(nodding[top - motion.front().begin()], nodding[head_corner - motion.front().begin()]),
                glm::distance(*top, *head_corner), 1e-4);
}

TEST(ViewerRig, BonesWithAxesOfTheirOwnAreNotTakenForTheViewers) {
    // The viewer's arithmetic would tip this hat over.
    const std::vector<DaeJoint> hat{{"mNeck"}, {"mHead"}};
    const Import result = imported_dae(dae_of(hat, {.nodes = Nodes::as_bound, .bone_axes = rotation(90, {1, 0, 0})}));
    const Conversion conversion = converted(result.glb, {.collision = Collision::none});
    EXPECT_LT(worst_gap(uploaded_motion(hat), viewer_motion(parts_of(conversion))), 1e-4);
}

TEST(ViewerRig, JointPositionsAreKeptWhenTheyAreAskedForOrAreAnotherBuild) {
    const Scratch scratch;
    const auto convert = [&](const std::vector<DaeJoint>& joints, const std::string& mode) {
        const std::string file = scratch.write("body.dae", bytes_of(dae_of(joints, {.nodes = Nodes::as_bound})));
        return parse_json(run_meshsmith({"convert", file, "-o", scratch.path("out"), "--rig", mode, "--json"}).out)
            .value();
    };
    EXPECT_EQ(convert(shaped_body(), "check").root["rig"]["overrides"].number(), 0);
    EXPECT_GT(convert(shaped_body(), "keep-proportions").root["rig"]["overrides"].number(), 0);

    const std::vector<DaeJoint> long_armed{{"L_UPPER_ARM"}, {"mElbowLeft", {0, 0.1, 0}}};
    EXPECT_EQ(convert(long_armed, "check").root["refusals"].items().at(0)["code"].text(), "joint_misplaced");
    EXPECT_EQ(convert(long_armed, "keep-proportions").root["rig"]["overrides"].number(), 1);
}

}  // namespace
}  // namespace meshsmith::testing
