#include "mesh/rig/retarget/account.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::rig {
namespace {

std::string_view name_of(MappedBy by) {
    switch (by) {
        case MappedBy::name: return "name";
        case MappedBy::vrm: return "vrm";
        case MappedBy::given: return "given";
        case MappedBy::structure: return "structure";
    }
    return "unknown";
}

std::vector<MappedJoint> map_of(const Retargeting& done, Findings& warnings) {
    std::vector<MappedJoint> list;
    std::vector<std::string> inferred;
    for (Index bone = 0; bone < bento().size(); ++bone) {
        if (!done.map.has(bone)) continue;
        const auto [source, by] = done.map.matches[bone];
        list.push_back(
            {.from = done.rig[source].name, .to = std::string(bento()[bone].name), .by = std::string(name_of(by))});
        if (by == MappedBy::structure)
            inferred.push_back(concat(in_quotes(done.rig[source].name), " as ", bento()[bone].name));
    }
    if (!inferred.empty())
        report(warnings,
               with_remedy({.code = Code::joints_inferred,
                            .message = concat("Their places in the skeleton, not their names, identified ",
                                              listed(inferred), "."),
                            .found = figure(inferred.size())},
                           Remedy("Check the map in the manifest, and correct it with ", Fix{"rigMap"}, " FILE.")));
    return list;
}

std::vector<FoldedJoint> folds_of(const Retargeting& done, Findings& warnings) {
    std::vector<FoldedJoint> list;
    std::vector<std::string> folds;
    double weight = 0;
    for (Index index = 0; index < done.rig.size(); ++index) {
        const SourceJoint& joint = done.rig[index];
        const Index bone = done.map.targets[index];
        if (joint.weight == 0 || done.map.source(bone) == index) continue;
        list.push_back(
            {.from = joint.name, .to = std::string(bento()[bone].name), .weight = static_cast<float>(joint.weight)});
        folds.push_back(concat(in_quotes(joint.name), " into ", bento()[bone].name));
        weight += joint.weight;
    }
    if (!folds.empty())
        report(
            warnings,
            with_remedy({.code = Code::joints_folded,
                         .message = concat("Folded ", counted(folds.size(), "joint"), " with ", rounded(weight * 100),
                                           "% of the weight, which can no longer move apart: ", listed(folds), "."),
                         .found = figure(folds.size())},
                        Remedy("To keep one, give it a Bento joint of its own with ", Fix{"rigMap"}, " FILE.")));
    return list;
}

std::vector<std::string> unused_of(const Retargeting& done) {
    std::vector<std::string> list;
    for (Index joint = 0; joint < done.rig.size(); ++joint)
        if (done.rig[joint].weight == 0 && done.map.source(done.map.targets[joint]) != joint)
            list.push_back(done.rig[joint].name);
    return list;
}

std::vector<TurnedJoint> turns_of(const Retargeting& done, Findings& warnings) {
    std::vector<TurnedJoint> list;
    const auto degrees = [&](std::size_t bone) { return std::round(done.pose.degrees[bone] * 10) / 10; };
    for (Index bone = 0; bone < bento().size(); ++bone)
        if (degrees(bone) > 0) list.push_back({.joint = std::string(bento()[bone].name), .degrees = degrees(bone)});
    const auto most = static_cast<std::size_t>(std::ranges::max_element(done.pose.degrees) - done.pose.degrees.begin());
    if (degrees(most) >= 1)
        report(warnings,
               {.code = Code::rig_reposed,
                .message = concat("Turned ", counted(list.size(), "joint"), " to reach Bento's T-pose; the most was ",
                                  bento()[most].name, ", by ", rounded(degrees(most)), " degrees."),
                .found = degrees(most),
                .remedy = "If the skin creases there, bind the model in a T-pose."});
    return list;
}

void warn_of_the_rest(const Retargeting& done, Findings& warnings) {
    if (done.standing.scale != 1)
        report(warnings, {.code = Code::rig_rescaled,
                          .message = concat("The body was ", rounded(done.standing.shown_height),
                                            " m tall, and is now ", rounded(avatar_height), " m."),
                          .found = done.standing.shown_height,
                          .limit = done.standing.scale > 1 ? least_plausible_height : most_plausible_height,
                          .remedy = concat("Export it between ", rounded(least_plausible_height), " and ",
                                           rounded(most_plausible_height), " m tall to keep its size.")});
    if (done.trimmed.vertices > 0)
        report(warnings, {.code = Code::weights_trimmed,
                          .message = concat("Only the heaviest weights were kept on ", grouped(done.trimmed.vertices),
                                            " of the vertices; none lost more than ",
                                            rounded(done.trimmed.most_weight * 100), "% of its weight."),
                          .found = figure(done.trimmed.vertices),
                          .remedy = "Limit each vertex to four weights before exporting, to choose which stay."});
    if (done.loose_vertices > 0)
        report(warnings, {.code = Code::unweighted_vertices,
                          .message = concat("No joint moved ", grouped(done.loose_vertices),
                                            " of the vertices. Each now follows the nearest bone."),
                          .found = figure(done.loose_vertices),
                          .remedy = "Weight them, or parent their mesh to a bone."});
    for (const std::string& where : done.dropped_proxies)
        report(
            warnings,
            with_remedy({.code = Code::proxy_unused,
                         .message = "A collision shape does not fit the body once it is re-posed, so it is left out.",
                         .where = where},
                        Remedy("Remove it, or use ", Fix{"rig", "static"}, ".")));
}

}  // namespace

RetargetReport report_of(const Retargeting& done, Findings& warnings) {
    RetargetReport account{
        .convention = std::string(done.map.convention),
        .scale = done.standing.scale,
        .height = static_cast<float>(done.standing.crown),
        .map = map_of(done, warnings),
        .folded = folds_of(done, warnings),
        .unused = unused_of(done),
        .trimmed = {.vertices = done.trimmed.vertices, .most_weight = static_cast<float>(done.trimmed.most_weight)},
        .reposed = turns_of(done, warnings),
        .unweighted_vertices = done.loose_vertices,
        .dropped_proxies = done.dropped_proxies.size()};
    warn_of_the_rest(done, warnings);
    return account;
}

}  // namespace meshsmith::rig
