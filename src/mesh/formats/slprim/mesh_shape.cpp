#include "mesh/formats/slprim/mesh_shape.hpp"

#include "mesh/formats/slprim/extra_params.hpp"

namespace meshsmith::slprim {

PrimShape mesh_shape(std::size_t faces) {
    // A torus, a cylinder, a prism or a box, with a hole or a cut where that makes up the count. OpenSimulator trusts
    // the count only if the hole would be a triangle.
    constexpr std::uint8_t triangular_hole = 48;
    PrimShape shape{.sculpt_type = mesh_sculpt_type};
    shape.profile_curve = triangular_hole + (faces <= 4 ? 0 : faces == 5 ? 3 : 1);
    if (faces <= 2) {
        shape.path_curve = 32;
        shape.path_scale_y = 150;
    }
    if (faces == 2 || faces == 4 || faces == 7) shape.profile_hollow = 27500;
    if (faces >= 8) shape.profile_begin = 9375;
    return shape;
}

}  // namespace meshsmith::slprim
