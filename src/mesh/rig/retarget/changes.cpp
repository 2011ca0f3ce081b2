#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/retarget/steps.hpp"

namespace meshsmith::rig {
namespace {

std::string_view name_of(MappedBy by) {
    using enum MappedBy;
    return enum_name(by, {{name, "name"}, {vrm, "vrm"}, {given, "given"}, {structure, "structure"}});
}

std::vector<MappedJoint> map_of(const RetargetChanges& changes, Findings& warnings) {
    std::vector<MappedJoint> list;
    std::vector<std::string> inferred;
    for (Index bone = 0; bone < bento().size(); ++bone) {
        if (!changes.map.has(bone)) continue;
        const auto [source, by] = changes.map.matches[bone];
        list.push_back(
            {.from = changes.rig[source].name, .to = std::string(bento()[bone].name), .by = std::string(name_of(by))});
        if (by == MappedBy::structure)
            inferred.push_back(concat(in_quotes(changes.rig[source].name), " as ", bento()[bone].name));
    }
    if (!inferred.empty())
        report(warnings,
               with_remedy({.code = Code::joints_inferred,
                            .message = concat("The role of ", counted(inferred.size(), "joint"),
                                              " was told by place in the skeleton, not by name, such as ",
                                              inferred.front(), "."),
                            .found = figure(inferred.size()),
                            .details = inferred},
                           Remedy("Check the map in the manifest, and correct it with ", Fix{"rigMap"}, " FILE.")));
    return list;
}

std::vector<FoldedJoint> folds_of(const RetargetChanges& changes, Findings& warnings) {
    std::vector<FoldedJoint> list;
    std::vector<std::string> folds;
    double weight = 0;
    for (Index index = 0; index < changes.rig.size(); ++index) {
        const SourceJoint& joint = changes.rig[index];
        const Index bone = changes.map.targets[index];
        if (joint.weight == 0 || changes.map.source(bone) == index) continue;
        list.push_back(
            {.from = joint.name, .to = std::string(bento()[bone].name), .weight = static_cast<float>(joint.weight)});
        folds.push_back(concat(in_quotes(joint.name), " into ", bento()[bone].name));
        weight += joint.weight;
    }
    if (!folds.empty())
        report(warnings,
               with_remedy(
                   {.code = Code::joints_folded,
                    .message = concat("Folded ", counted(folds.size(), "joint"), " with ", rounded(weight * 100),
                                      "% of the weight, which can no longer move apart, such as ", folds.front(), "."),
                    .found = figure(folds.size()),
                    .details = folds},
                   Remedy("To keep one, give it a Bento joint of its own with ", Fix{"rigMap"}, " FILE.")));
    return list;
}

std::vector<std::string> unused_of(const RetargetChanges& changes) {
    std::vector<std::string> list;
    for (Index joint = 0; joint < changes.rig.size(); ++joint)
        if (changes.rig[joint].weight == 0 && changes.map.source(changes.map.targets[joint]) != joint)
            list.push_back(changes.rig[joint].name);
    return list;
}

std::vector<TurnedJoint> turns_of(const RetargetChanges& changes, Findings& warnings) {
    std::vector<TurnedJoint> list;
    const auto degrees = [&](std::size_t bone) { return std::round(changes.pose.degrees[bone] * 10) / 10; };
    for (Index bone = 0; bone < bento().size(); ++bone)
        if (degrees(bone) > 0) list.push_back({.joint = std::string(bento()[bone].name), .degrees = degrees(bone)});
    const auto most =
        static_cast<std::size_t>(std::ranges::max_element(changes.pose.degrees) - changes.pose.degrees.begin());
    if (degrees(most) >= 1)
        report(warnings,
               {.code = Code::rig_reposed,
                .message = concat("Turned ", counted(list.size(), "joint"), " to reach Bento's T-pose; the most was ",
                                  bento()[most].name, ", by ", rounded(degrees(most)), " degrees."),
                .found = degrees(most),
                .remedy = "If the skin creases there, bind the model in a T-pose."});
    return list;
}

void warn_of_the_rest(const RetargetChanges& changes, Findings& warnings) {
    if (changes.placement.scale != 1)
        report(warnings, {.code = Code::rig_rescaled,
                          .message = concat("The body was ", rounded(changes.placement.shown_height),
                                            " m from end to end, and is now ", rounded(avatar_height), " m."),
                          .found = changes.placement.shown_height,
                          .limit = changes.placement.scale > 1 ? least_plausible_height : most_plausible_height,
                          .remedy = concat("Export it between ", rounded(least_plausible_height), " and ",
                                           rounded(most_plausible_height), " m to keep its size.")});
    if (changes.trimmed.vertices > 0)
        report(warnings, {.code = Code::weights_trimmed,
                          .message = concat("Only the heaviest weights were kept on ",
                                            grouped(changes.trimmed.vertices), " of the vertices; none lost more than ",
                                            rounded(double{changes.trimmed.most_weight} * 100), "% of its weight."),
                          .found = figure(changes.trimmed.vertices),
                          .remedy = "Limit each vertex to four weights before exporting, to choose which stay."});
    if (changes.loose_vertices > 0)
        report(warnings, {.code = Code::unweighted_vertices,
                          .message = concat("No joint moved ", grouped(changes.loose_vertices),
                                            " of the vertices. Each now follows the nearest bone."),
                          .found = figure(changes.loose_vertices),
                          .remedy = "Weight them, or parent their mesh to a bone."});
    for (const std::string& where : changes.dropped_proxies)
        report(
            warnings,
            with_remedy({.code = Code::proxy_unused,
                         .message = "A collision shape does not fit the body once it is re-posed, so it is left out.",
                         .where = where},
                        Remedy("Remove it, or use ", Fix{"rig", "static"}, ".")));
}

}  // namespace

RetargetReport report_of(const RetargetChanges& changes, Findings& warnings) {
    RetargetReport full_report{.convention = std::string(changes.map.convention),
                               .scale = changes.placement.scale,
                               .height = static_cast<float>(changes.placement.crown),
                               .map = map_of(changes, warnings),
                               .folded = folds_of(changes, warnings),
                               .unused = unused_of(changes),
                               .trimmed = changes.trimmed,
                               .reposed = turns_of(changes, warnings),
                               .unweighted_vertices = changes.loose_vertices,
                               .dropped_proxies = changes.dropped_proxies.size()};
    warn_of_the_rest(changes, warnings);
    return full_report;
}

}  // namespace meshsmith::rig
