#include "mesh/parts/words.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace meshsmith::parts {
namespace {

struct MovingWords {
    Movement movement;
    std::string_view words;
};

// Each list has a space before and after every word.
constexpr auto moving_words = std::to_array<MovingWords>({
    {Movement::door,
     " door gate frontdoor backdoor reardoor cardoor leftdoor rightdoor tür tuer porte puerta porta deur drzwi дверь "
     "dver ドア 扉 门 門 "},
    {Movement::lid, " lid hatch trapdoor tailgate bootlid trunklid deckel couvercle tapa tampa крышка 蓋 盖子 "},
    {Movement::wheel,
     " wheel tire tyre frontwheel backwheel rearwheel waterwheel rad reifen roue rueda ruota roda wiel колесо koleso "
     "タイヤ 車輪 车轮 轮子 "},
    {Movement::rotor, " rotor tailrotor propeller propellor impeller helice hélice "},
    {Movement::drawer, " drawer schublade tiroir cajon cajón cassetto gaveta 引き出し 抽屉 "},
});

constexpr std::string_view fixed_words =
    " frame doorframe doorway jamb wall hole opening spare rahmen cadre marco with without no of ";

/// "Roof_Hatch" is a hatch, but "Hatch_Roof" is a roof.
constexpr std::string_view fixed_unless_followed =
    " arch archway well trim sill threshold casing surround architrave lintel step mat bell stop floor roof ceiling "
    "fender guard mudguard post pillar column tower track rail mount base mast housing shadow sign light lamp poster "
    "number rack ";

constexpr std::string_view fitting_words =
    " handle knob doorknob doorhandle pull latch lock keyhole knocker glass window mirror rim hub hubcap spoke griff ";

bool lists(std::string_view words, std::string_view word) {
    return words.contains(concat(" ", word, " "));
}

/// "SM_FrontDoor.001" is "sm", "front" and "door". Letters outside ASCII stay as they are.
std::vector<std::string> words_in(std::string_view name) {
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    const auto is_lower = [](char letter) { return (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0; };
    std::vector<std::string> words(1);
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool is_letter = is_upper(name[i]) || is_lower(name[i]);
        const bool starts_word =
            is_upper(name[i]) && i > 0 && (is_lower(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])));
        if ((!is_letter || starts_word) && !words.back().empty()) words.emplace_back();
        if (is_letter) words.back() += name[i];
    }
    for (std::string& word : words) word = lower_case(word);
    return words;
}

}  // namespace

NameMeaning meaning_of(std::string_view name) {
    NameMeaning meaning;
    bool ends_as_fixed = false;
    for (const std::string& word : words_in(name)) {
        if (word.empty()) continue;
        const std::string_view singular = std::string_view(word).substr(0, word.size() - (word.ends_with('s') ? 1 : 0));
        const auto is_in = [&](std::string_view words) { return lists(words, word) || lists(words, singular); };
        meaning.is_fixed |= is_in(fixed_words);
        ends_as_fixed |= is_in(fixed_unless_followed);
        meaning.is_fitting |= is_in(fitting_words);
        meaning.is_mirror |= singular == "mirror";
        for (const auto& [movement, words] : moving_words) {
            if (!is_in(words)) continue;
            meaning.movement = movement;
            ends_as_fixed = false;
            meaning.is_plural = !lists(words, word);
        }
    }
    meaning.is_fixed |= ends_as_fixed;
    if (meaning.is_fixed) meaning.movement = Movement::none;
    return meaning;
}

}  // namespace meshsmith::parts
