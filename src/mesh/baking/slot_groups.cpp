#include "mesh/baking/slot_groups.hpp"

#include "mesh/materials/coverage.hpp"
#include "mesh/materials/specular.hpp"

namespace meshsmith::baking {

std::vector<SlotGroup> slot_groups_of(const Material& material, bool is_tinted) {
    using enum Slot;
    // Metalness that is worked out from the colour lies as the colour does, and occlusion shares its texture.
    const bool derives_metalness =
        material.specular_glossiness &&
        (material.map(specular) || largest(material.specular_glossiness->specular) > materials::dielectric_specular);
    std::vector<SlotGroup> groups{{colour, specular, transmission}, {emissive}, {normal}, {metal_rough}};
    (derives_metalness ? groups.front() : groups.back()).push_back(occlusion);
    for (SlotGroup& group : groups)
        std::erase_if(group, [&](Slot slot) { return !material.map(slot) && (slot != colour || !is_tinted); });
    std::erase(groups, SlotGroup());
    return groups;
}

std::vector<Slot> stray_slots_of(const Material& material, const SurfaceRefs& surfaces) {
    std::vector<Slot> strays;
    for (const SlotGroup& group : slot_groups_of(material, false)) {
        std::optional<Map> lead;
        for (const Slot slot : group) {
            const Map& map = *material.map(slot);
            const bool lies_alike =
                !lead || (map.transform == lead->transform &&
                          (map.wrap == lead->wrap ||
                           materials::effective_wrap(map, surfaces) == materials::effective_wrap(*lead, surfaces)));
            if (map.uv_set != uv_set_of(material) || !lies_alike) {
                strays.push_back(slot);
            } else if (!lead) {
                lead = map;
            }
        }
    }
    return strays;
}

}  // namespace meshsmith::baking
