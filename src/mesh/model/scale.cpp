#include "meshsmith/scale.hpp"

#include "mesh/model/geometry.hpp"

namespace meshsmith {

glm::dvec3 wrapper_scale(const ReferenceBox& box, std::optional<double> size) {
    if (!size && largest(box.extent) > max_prim_scale) size = max_prim_scale;
    const DVec3 wanted = size ? box.extent / largest(box.extent) * *size : box.extent;
    return glm::clamp(wanted, min_prim_scale, max_prim_scale);
}

glm::dvec3 point_in_region(const glm::dvec3& gltf_point, const ReferenceBox& box, const Pose& pose) {
    return pose.position + pose.rotation * ((region_from_gltf(gltf_point) - box.center) * pose.scale / box.extent);
}

}  // namespace meshsmith
