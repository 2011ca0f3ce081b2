#include "physics/models.hpp"

#include <cmath>
#include <tuple>

#include <glm/trigonometric.hpp>

#include "meshsmith/scale.hpp"
#include "support/glb_builder.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing {
namespace {

Surface slab(const Vec3& low, const Vec3& high) {
    return box(gltf_from_region(low), gltf_from_region(high));
}

}  // namespace

Bytes house_glb(double open_degrees) {
    GlbBuilder builder;
    builder.add(joined({slab({-3, -2, -1.5}, {3, 2, -1.3}), slab({-3, -2, -1.3}, {-2.8, 2, 1.5}),
                        slab({-2.8, -2, -1.3}, {2.8, -1.8, 1.5}), slab({-2.8, 1.8, -1.3}, {2.8, 2, 1.5}),
                        slab({2.8, -2, -1.3}, {3, 0, 1.5}), slab({2.8, 1, -1.3}, {3, 2, 1.5}),
                        slab({2.8, 0, 0.9}, {3, 1, 1.5})}),
                "House");
    const std::size_t leaf = builder.add_mesh({builder.primitive(slab({-0.03, 0, -1.1}, {0.03, 1, 1.1}))});
    const double half_turn = glm::radians(open_degrees) / 2;
    builder.add_node(Json::object({{"name", "Door"},
                                   {"mesh", leaf},
                                   {"translation", gltf_from_region(DVec3(2.9, 0, -0.2))},
                                   {"rotation", Json::array({0, std::sin(half_turn), 0, std::cos(half_turn)})}}));
    return builder.glb();
}

Bytes cart_glb() {
    GlbBuilder builder;
    builder.add(slab({-2, -0.9, -0.4}, {2, 0.9, 0.8}), "Cart");
    const std::size_t wheel = builder.add_mesh({builder.primitive(slab({-0.4, -0.1, -0.4}, {0.4, 0.1, 0.4}))});
    for (const auto& [name, x, y] :
         {std::tuple{"Wheel_FL", 1.2, 1.1}, {"Wheel_FR", 1.2, -1.1}, {"Wheel_RL", -1.2, 1.1}, {"Wheel_RR", -1.2, -1.1}})
        builder.add_node(
            Json::object({{"name", name}, {"mesh", wheel}, {"translation", gltf_from_region(DVec3(x, y, -0.4))}}));
    return builder.glb();
}

}  // namespace meshsmith::testing
