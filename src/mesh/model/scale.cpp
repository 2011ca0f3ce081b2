#include "meshsmith/scale.hpp"

#include "mesh/model/geometry.hpp"

namespace meshsmith {

glm::dvec3 model_scale(const ReferenceBox& box, std::optional<double> size) {
    if (!size && largest(box.extent) > max_model_size) size = max_prim_scale;
    return size ? box.extent / largest(box.extent) * *size : box.extent;
}

glm::dvec3 wrapper_scale(const ReferenceBox& box, std::optional<double> size) {
    const double longest = std::min(size.value_or(largest(box.extent)), max_prim_scale);
    return glm::max(longest == largest(box.extent) ? box.extent : model_scale(box, longest), min_prim_scale);
}

glm::dvec3 point_in_region(const glm::dvec3& gltf_point, const ReferenceBox& box, const Pose& pose) {
    return pose.position + pose.rotation * ((region_from_gltf(gltf_point) - box.center) * pose.scale / box.extent);
}

}  // namespace meshsmith
