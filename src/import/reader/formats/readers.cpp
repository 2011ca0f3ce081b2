#include "import/reader/formats/readers.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::import {

std::unexpected<Verdict> unreadable(Format format, std::string_view cause) {
    std::string name(to_string(format));
    for (char& letter : name) letter = static_cast<char>(letter - 'a' + 'A');
    return refused({.code = Code::import_failed,
                    .message = concat("The ", name, " file cannot be read: ", valid_utf8(cause.substr(0, 300)), "."),
                    .remedy = "Download or copy it again if it was cut short, or else export it again."});
}

std::unexpected<Verdict> has_no_surface(std::string_view kind) {
    return refused(
        {.code = Code::no_triangles,
         .message = concat("The file is ", kind, ", which has no surface to draw."),
         .remedy = "Download its mesh instead, or make one in the scanning app or in MeshLab, and export that."});
}

void report_left_out(Findings& warnings, std::string_view what, std::string_view remedy) {
    report(warnings,
           {.code = Code::content_dropped, .message = concat(what, " were left out."), .remedy = std::string(remedy)});
}

Declarations declarations_in_comment(std::string_view comment, double longest_side) {
    struct Habit {
        std::string_view program;
        double unit;
        std::string_view up;
    };
    // These programs have one unit and one up axis, or write STL for printers, which take millimetres with Z up.
    constexpr auto habits = std::to_array<Habit>({{"tinkercad", 0.001, "z"},
                                                  {"openscad", 0.001, "z"},
                                                  {"freecad", 0.001, "z"},
                                                  {"mesh-mesh-mesh", 0.001, "z"},
                                                  {"open cascade", 0.001, "z"},
                                                  {"slic3r", 0.001, "z"},
                                                  {"prusaslicer", 0.001, "z"},
                                                  {"uranium stlwriter", 0.001, "z"}});
    constexpr auto unit_names = std::to_array<std::pair<std::string_view, double>>({{"millimet", 0.001},
                                                                                    {"centimet", 0.01},
                                                                                    {"decimet", 0.1},
                                                                                    {"kilomet", 1000},
                                                                                    {"meter", 1},
                                                                                    {"metre", 1},
                                                                                    {"inch", 0.0254},
                                                                                    {"feet", 0.3048},
                                                                                    {"foot", 0.3048},
                                                                                    {"yard", 0.9144},
                                                                                    {"mm", 0.001},
                                                                                    {"cm", 0.01}});

    const std::string lower = lower_case(comment);
    Declarations declared{.program = valid_utf8(comment.substr(0, 200))};
    for (const Habit& habit : habits) {
        // The comment may hold the name of the model too, such as "freecad_bracket". Blender's always does.
        if (!lower.contains(habit.program) || lower.contains("blender") ||
            (lower.contains(concat(habit.program, "_")) && !lower.contains("openscad_model")))
            continue;
        declared.unit = habit.unit;
        declared.up = habit.up;
    }
    // "File units = inches", "Units millimeters" or "UNITS=mm".
    for (std::size_t at = lower.find("unit"); at != std::string::npos; at = lower.find("unit", at + 1)) {
        const std::size_t name = std::min(lower.find_first_not_of("s=: \t", at + 4), lower.size());
        for (const auto& [word, metres] : unit_names)
            if (std::string_view(lower).substr(name).starts_with(word)) declared.unit = metres;
    }
    // Maya says so whatever its user took a unit to mean, so a model that would be tiny was not built in centimetres.
    constexpr double fewest_real_centimetres = 15;
    if (lower.contains("uses centimeters as units") && longest_side >= fewest_real_centimetres) declared.unit = 0.01;
    return declared;
}

}  // namespace meshsmith::import
