#include "mesh/materials/losses.hpp"

#include "base/text.hpp"
#include "mesh/materials/specular.hpp"

namespace meshsmith::materials {
namespace {

std::string_view what_differs_without(std::string_view extension) {
    if (extension.ends_with("_anisotropy")) return "highlights will be round rather than stretched";
    if (extension.ends_with("_clearcoat")) return "the glossy coat will be missing";
    if (extension.ends_with("_diffuse_transmission")) return "light will not glow through from behind";
    if (extension.ends_with("_dispersion") || extension.ends_with("_volume"))
        return "light will not bend or take colour inside it";
    if (extension.ends_with("_iridescence")) return "its colour will not shift with the angle";
    if (extension.ends_with("_sheen")) return "the soft glow of cloth will be missing";
    if (extension.ends_with("_ior") || extension.ends_with("_specular"))
        return "reflections will have the usual strength and colour";
    return "its effect will be missing";
}

}  // namespace

std::string_view name_of(Slot slot) {
    return enum_name(slot, {{Slot::colour, "base colour"},
                            {Slot::emissive, "emissive"},
                            {Slot::normal, "normal"},
                            {Slot::metal_rough, "metallic-roughness"},
                            {Slot::specular, "specular-glossiness"},
                            {Slot::occlusion, "occlusion"},
                            {Slot::transmission, "transmission"}});
}

void drop_map(Material& material, Slot slot) {
    material.map(slot).reset();
    if (slot == Slot::emissive) material.emissive = Vec3(0);
    if (slot == Slot::metal_rough) material.metallic = 0;
    if (slot == Slot::transmission) material.transmission = 0;
    if (slot == Slot::specular)
        material.specular_glossiness = {.specular = Vec3(dielectric_specular), .glossiness = 0.5F};
}

Finding effect_ignored(const Material& material, const std::string& extension) {
    return {.code = Code::effect_ignored,
            .message = concat("A viewer does not draw ", extension, ", so ", what_differs_without(extension), "."),
            .where = place_of(material),
            .found = extension};
}

Finding too_bright(const Material& material) {
    return {.code = Code::emissive_clipped,
            .message = concat("The material gives off light at up to ", rounded(largest(material.emissive)),
                              " times what a viewer's can, so it will look dimmer."),
            .where = place_of(material),
            .found = largest(material.emissive),
            .limit = 1.0,
            .remedy = "Add glow to the face in the world."};
}

}  // namespace meshsmith::materials
