#include "import/reader/assimp/mtl.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "import/reader/assimp/source.hpp"

namespace meshsmith::import {
namespace {

constexpr std::array<std::string_view, 5> colour_keys{"ka", "kd", "ks", "ke", "tf"};
constexpr std::array<std::string_view, 7> number_keys{"ns", "ni", "d", "tr", "pr", "pm", "illum"};

/// Three numbers. One stands for a grey. Nothing if it is in another form, such as a spectrum.
std::optional<std::string> colour_of(std::string_view rest, bool may_be_bright, bool& is_in_bytes) {
    std::vector<double> channels;
    while (const auto number = number_of(take_word(rest))) channels.push_back(*number);
    if (channels.size() == 1) channels.resize(3, channels.front());
    if (channels.size() < 3) return std::nullopt;
    channels.resize(3);
    constexpr double brightest_likely = 10;
    const bool are_bytes = !may_be_bright && std::ranges::max(channels) > brightest_likely;
    is_in_bytes |= are_bytes;
    std::string text;
    for (const double channel : channels) text += concat(" ", Json(channel / (are_bytes ? 255 : 1)).compact());
    return text;
}

}  // namespace

std::string tidy_library(const SideFile& file, Findings& warnings) {
    const std::string text = plain_text(file.bytes);
    std::string tidy;
    std::vector<std::string> skipped;
    bool is_in_bytes = false;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = trimmed(take_line(rest));
        std::string_view values = line;
        const std::string_view written_key = take_word(values);
        const std::string key = lower_case(written_key);
        std::optional<std::string> kept(line);
        if (std::ranges::contains(colour_keys, key)) {
            kept = colour_of(values, key == "ke", is_in_bytes).transform([&](const std::string& colour) {
                return concat(written_key, colour);
            });
        } else if (std::ranges::contains(number_keys, key) && !number_of(take_word(values))) {
            kept.reset();
        } else if (key.starts_with("map_")) {
            kept = trimmed(line.substr(0, line.find(" # ")));
        }
        if (!kept) skipped.push_back(in_quotes(line));
        tidy += concat(kept.value_or(""), "\n");
    }
    const std::string where = in_quotes(file.path.string());
    if (is_in_bytes)
        report(warnings, {.code = Code::file_repaired,
                          .message = "Colours far above 1 were taken to run from 0 to 255.",
                          .where = where});
    if (!skipped.empty())
        report(warnings,
               {.code = Code::material_approximated,
                .message = concat("These lines could not be used: ", listed(skipped), "."),
                .where = where,
                .remedy = "Give plain numbers, or set the material in a modelling program and export it again."});
    // assimp refuses a file of under eight bytes.
    return tidy + "\n\n\n\n\n\n\n\n";
}

std::vector<std::string_view> materials_in(const std::vector<std::string>& libraries) {
    std::vector<std::string_view> names;
    for (std::string_view rest : libraries)
        while (!rest.empty())
            if (std::string_view line = take_line(rest); lower_case(take_word(line)) == "newmtl")
                names.push_back(trimmed(line));
    return names;
}

}  // namespace meshsmith::import
