#include "mesh/rig/proportions.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"

namespace meshsmith::rig {
namespace {

/// Sums over the joints, each counted from the mean, on each axis.
struct Spread {
    DVec3 own{0};       ///< The sum of squares of the file's positions.
    DVec3 standard{0};  ///< The sum of squares of Bento's positions.
    DVec3 shared{0};    ///< The sum of products of the two.
};

double total(const DVec3& sums) {
    return sums.x + sums.y + sums.z;
}

Spread spread_of(const JointPositions& positions) {
    std::vector<std::pair<DVec3, DVec3>> pairs;
    for (Index joint = 0; joint < positions.size(); ++joint)
        if (const auto& position = positions[joint]) pairs.emplace_back(*position, bento()[joint].position);
    DVec3 own_mean(0);
    DVec3 standard_mean(0);
    for (const auto& [own, standard] : pairs) {
        own_mean += own / static_cast<double>(pairs.size());
        standard_mean += standard / static_cast<double>(pairs.size());
    }
    Spread spread;
    for (const auto& [own, standard] : pairs) {
        spread.own += (own - own_mean) * (own - own_mean);
        spread.standard += (standard - standard_mean) * (standard - standard_mean);
        spread.shared += (own - own_mean) * (standard - standard_mean);
    }
    return spread;
}

/// Joints that span less than a limb say nothing of the body.
constexpr double telling_spread = 0.1;

double size_of(const Spread& spread) {
    return total(spread.standard) < telling_spread ? 1 : std::sqrt(total(spread.own) / total(spread.standard));
}

}  // namespace

JointPositions with_gaps_filled(JointPositions positions, double size) {
    std::vector<bool> carries(positions.size());
    for (auto joint = static_cast<Index>(positions.size()); joint-- > 0;)
        if (const Index parent = bento()[joint].parent; parent != no_index && (positions[joint] || carries[joint]))
            carries[parent] = true;
    for (Index joint = 0; joint < positions.size(); ++joint)
        if (const Index parent = bento()[joint].parent; parent != no_index && carries[joint] && !positions[joint])
            positions[joint] =
                positions[parent].transform([&](const DVec3& from) { return from + size * bento()[joint].offset; });
    return positions;
}

JointPositions with_gaps_filled(JointPositions positions) {
    const double size = size_of(spread_of(positions));
    if (size > 0.75 && size < 1.5) return positions;
    return with_gaps_filled(std::move(positions), size);
}

JointPositions with_spine_locked(JointPositions positions) {
    const auto named = [](std::string_view name) { return find_joint(name).value(); };
    const Skin skin = bento_skin(positions);
    if (std::ranges::none_of(std::array{"mTorso", "mChest", "mNeck"},
                             [&](const char* name) { return skin.joints[named(name)].overridden; }))
        return positions;
    // Each pair goes out and comes back, so the joints above it stay where they were.
    const DVec3 nudge(3 * least_override, 0, 0);
    for (const auto& [first, second] :
         {std::pair(named("mSpine1"), named("mSpine2")), std::pair(named("mSpine3"), named("mSpine4"))}) {
        if (skin.joints[first].overridden && skin.joints[second].overridden) continue;
        positions[first] = origin_of(skin.joints[first].rest) + nudge;
        positions[second] = origin_of(skin.joints[second].rest);
    }
    return positions;
}

void report_implausible(const JointPositions& positions, Findings& warnings) {
    const Spread spread = spread_of(positions);
    const double size = size_of(spread);
    if (size < 0.05 || size > 10)
        report(warnings, with_remedy({.code = Code::size_doubtful,
                                      .message = concat("The skeleton is ", rounded(size),
                                                        " times the size of Bento's, and is worn at that size."),
                                      .found = size},
                                     Remedy("If the file is not in metres, give its unit with --unit, or use ",
                                            Fix{"rig", "retarget"}, ".")));
    const auto misplaced = [&](std::string message) {
        report(warnings, with_remedy({.code = Code::joint_misplaced, .message = std::move(message)},
                                     Remedy("If that is not meant, stand it upright on the origin, or use ",
                                            Fix{"rig", "retarget"}, ".")));
    };
    if (spread.standard.z >= telling_spread && spread.shared.z < 0.15 * size * spread.standard.z)
        misplaced("The body is not upright, and is worn as it lies.");
    if (const double aside = glm::length(glm::dvec2(positions[pelvis].value_or(DVec3(0)))); aside > 0.5 * size)
        misplaced(concat("The pelvis is ", rounded(aside), " m to one side of the origin, where its wearer stands."));
}

}  // namespace meshsmith::rig
