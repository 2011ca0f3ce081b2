#include "mesh/rig/conventions.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.hpp"

namespace meshsmith::rig {

Convention convention_of(const Skin& skin) {
    // Each sign is a name with only its letters, in lower case, that no family before it has.
    static constexpr auto families = std::to_array<std::pair<Convention, std::string_view>>({
        {{"bento", "a Second Life"}, "mpelvis mshoulderleft mhipleft avatarmpelvis avatarmshoulderleft lefthandle"},
        {{"vroid", "a VRoid"}, "jbipchips"},
        {{"character-creator", "a Character Creator"}, "ccbasehip"},
        {{"daz", "a Daz"}, "lshldr lshldrbend lindexmetacarpal lupperarmtwist"},
        {{"biped", "a 3ds Max Biped"}, "bippelvis"},
        {{"kaykit", "a KayKit"}, "handslotl"},
        {{"rigify", "a Rigify"}, "defupperarml orgupperarml"},
        {{"unreal", "an Unreal"}, "calfl"},
        {{"makehuman", "a MakeHuman"}, "upperlegl"},
        {{"rigify", "a Rigify"}, "shinl"},
        {{"mixamo", "a Mixamo"}, "leftupleg mixamorigleftupleg"},
    });
    std::set<std::string, std::less<>> names;
    for (const Joint& joint : skin.joints) {
        std::string letters = lower_case(without_namespace(joint.name));
        std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
        names.insert(std::move(letters));
    }
    for (const auto& [convention, signs] : families)
        for (const auto sign : std::views::split(signs, ' '))
            if (names.contains(std::string_view(sign))) return convention;
    return {.key = "unknown"};
}

std::string_view without_namespace(std::string_view name) {
    const std::size_t colon = name.find_last_of(":|");
    return colon == std::string_view::npos ? name : name.substr(colon + 1);
}

}  // namespace meshsmith::rig
