// The order of the steps is that of "Computing transformation matrices" in Autodesk's FBX SDK manual.
#include "import/reader/formats/fbx_transform.hpp"

#include <glm/ext/matrix_transform.hpp>

#include "import/reader/scene/scene.hpp"

namespace meshsmith::import {
namespace {

glm::dmat3 scaling(const DVec3& scale) {
    return {scale.x, 0, 0, 0, scale.y, 0, 0, 0, scale.z};
}

/// `order` is FBX's number for the axes that are turned about, first to last. Its spherical order is XYZ at rest.
glm::dmat4 euler_rotation(const DVec3& degrees, double order = 0) {
    constexpr std::array<std::string_view, 6> orders{"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    glm::dmat4 rotation(1);
    for (const char name : orders[order >= 0 && order < orders.size() ? static_cast<std::size_t>(order) : 0]) {
        DVec3 axis(0);
        axis[name - 'x'] = 1;
        rotation = glm::rotate(glm::dmat4(1), glm::radians(degrees[name - 'x']), axis) * rotation;
    }
    return rotation;
}

/// FBX's `InheritType`.
constexpr double inherits_along_own_axes = 0;  ///< RrSs, which never shears.
constexpr double inherits_plainly = 1;         ///< RSrs, the product of the matrices.
constexpr double ignores_parents_scale = 2;    ///< Rrs, Maya's segment scale compensation.

}  // namespace

FbxPlacement place_model(const FbxProperties& model, const FbxPlacement& parent) {
    const auto vector = [&](std::string_view name) { return model.vector(name).value_or(DVec3(0)); };
    const DVec3 scale = model.vector("Lcl Scaling").value_or(DVec3(1));
    const bool has_rotation_settings =
        model.number("RotationActive") != 0 && model.number("RotationSpaceForLimitOnly").value_or(0) == 0;
    const glm::dmat4 rotation =
        has_rotation_settings ? euler_rotation(vector("PreRotation")) *
                                    euler_rotation(vector("Lcl Rotation"), model.number("RotationOrder").value_or(0)) *
                                    glm::transpose(euler_rotation(vector("PostRotation")))
                              : euler_rotation(vector("Lcl Rotation"));
    const DVec3 rotation_pivot = vector("RotationPivot");
    const DVec3 scaling_pivot = vector("ScalingPivot");
    glm::dmat4 local = translation_by(vector("Lcl Translation") + vector("RotationOffset") + rotation_pivot) *
                       rotation * translation_by(vector("ScalingOffset") + scaling_pivot - rotation_pivot) *
                       glm::dmat4(scaling(scale)) * translation_by(-scaling_pivot);

    const double inheritance = model.number("InheritType").value_or(inherits_plainly);
    // What is scaled to nothing has no scale to undo.
    if ((inheritance == inherits_along_own_axes || inheritance == ignores_parents_scale) &&
        std::isnormal(glm::determinant(parent.stretch))) {
        const glm::dmat3 taken =
            inheritance == ignores_parents_scale ? parent.stretch * scaling(1.0 / parent.own_scale) : parent.stretch;
        glm::dmat4 own(glm::inverse(parent.stretch) * glm::dmat3(rotation) * taken * scaling(scale));
        own[3] = local[3];
        if (!nearly_equal(local, own, 1e-9)) local = own;
    }
    return {.to_parent = local,
            .world = parent.world * local,
            .stretch = glm::transpose(glm::dmat3(rotation)) * parent.stretch * glm::dmat3(local),
            .own_scale = scale};
}

glm::dmat4 geometric_transform(const FbxProperties& model) {
    return translation_by(model.vector("GeometricTranslation").value_or(DVec3(0))) *
           euler_rotation(model.vector("GeometricRotation").value_or(DVec3(0))) *
           glm::dmat4(scaling(model.vector("GeometricScaling").value_or(DVec3(1))));
}

}  // namespace meshsmith::import
