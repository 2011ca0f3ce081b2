#include <algorithm>
#include <utility>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/rig/conventions.hpp"
#include "mesh/rig/fit.hpp"

namespace meshsmith::rig {
namespace {

DVec3 offset_of(const ComparedJoint& compared) {
    return compared.position - bento()[compared.joint].position;
}

/// Rounds to microns, since further digits are the file's rounding. Adding zero turns -0 into 0.
template <typename Value>
Value to_microns(const Value& metres) {
    return glm::round(metres * 1e6) / 1e6 + 0.0;
}

/// A finding's details leave out none of any real rig's joints.
std::vector<std::string> as_details(std::vector<std::string> items) {
    constexpr std::size_t most = 1000;
    items.resize(std::min(items.size(), most));
    return items;
}

std::string pointer_to(std::string_view name, Index node) {
    return place(name, concat("/nodes/", node));
}

/// `lead` is followed by the joint that disagrees most. The details have them all, the farthest first.
Finding with_distances(Finding finding, std::string_view lead, Comparison joints) {
    std::erase_if(
        joints, [](const ComparedJoint& one) { return agreement_of(one.joint, one.position) != Agreement::disagrees; });
    std::ranges::stable_sort(joints, std::greater(),
                             [](const ComparedJoint& one) { return glm::length(offset_of(one)); });
    std::vector<std::string> items;
    for (const ComparedJoint& one : joints)
        items.push_back(concat(in_quotes(one.name), " ", rounded(1000 * glm::length(offset_of(one))), " mm"));
    finding.message = lead;
    if (joints.empty()) return finding;
    finding.message +=
        concat(counted(joints.size(), "joint"), joints.size() == 1 ? " is" : " are", " more than ",
               rounded(1000 * joint_tolerance), " mm from Bento's rest position. The farthest is ",
               in_quotes(joints.front().name), ", by ", rounded(1000 * glm::length(offset_of(joints.front()))), " mm.");
    finding.details = as_details(std::move(items));
    finding.where = pointer_to(joints.front().name, joints.front().node);
    finding.found = to_microns(glm::length(offset_of(joints.front())));
    finding.limit = joint_tolerance;
    return finding;
}

/// Whether the joints are arranged as Bento's are, at a size that could be meant.
bool stands_like_bento(const Comparison& joints) {
    const auto count = static_cast<double>(joints.size());
    DVec3 own_mean(0);
    DVec3 standard_mean(0);
    for (const ComparedJoint& one : joints) {
        own_mean += one.position / count;
        standard_mean += bento()[one.joint].position / count;
    }
    double own = 0;
    double standard = 0;
    for (const ComparedJoint& one : joints) {
        own += length_squared(one.position - own_mean);
        standard += length_squared(bento()[one.joint].position - standard_mean);
    }
    const double size = standard > 0 ? std::sqrt(own / standard) : 1;
    // An arm that hangs at 45 degrees puts its wrist farther than this from its place.
    constexpr double most_stray = 0.25;
    return size > 0.05 && size < 10 &&
           std::ranges::all_of(
               joints,
               [&](const ComparedJoint& one) {
                   return glm::distance((one.position - own_mean) / size, bento()[one.joint].position - standard_mean) <
                          most_stray;
               });
}

}  // namespace

Agreement agreement_of(const Comparison& joints) {
    std::vector<Agreement> agreements;
    for (const ComparedJoint& one : joints) agreements.push_back(agreement_of(one.joint, one.position));
    return agreement_of(agreements);
}

RigReport report_of(const Comparison& joints, const Skin& skin, int quarter_turns) {
    RigReport rig{.outcome = std::string(to_string(agreement_of(joints))),
                  .quarter_turns = quarter_turns,
                  .overrides = static_cast<std::size_t>(std::ranges::count_if(skin.joints, &Joint::overridden)),
                  .pelvis_offset = to_microns(skin.pelvis_offset)};
    for (const ComparedJoint& one : joints)
        rig.joints.push_back({.name = std::string(bento()[one.joint].name),
                              .source = one.name,
                              .outcome = std::string(to_string(agreement_of(one.joint, one.position))),
                              .distance = to_microns(glm::length(offset_of(one))),
                              .offset = to_microns(offset_of(one)),
                              .overridden = skin.joints[one.joint].overridden});
    return rig;
}

Finding unknown_joints(const Skin& skin, std::span<const Joint* const> joints) {
    std::vector<std::string> names;
    for (const Joint* joint : joints)
        names.push_back(joint->name.empty() ? concat("/nodes/", joint->node) : in_quotes(joint->name));
    const Convention family = skin.humanoid.empty() ? convention_of(skin) : Convention{"vrm", "a VRM"};
    const bool is_foreign = !family.title.empty() && family.key != "bento";
    Finding refusal{
        .code = Code::unknown_joint,
        .message = is_foreign ? concat("This is ", family.title, " rig, which Second Life cannot animate as it is.")
                              : concat("The model is rigged to ", counted(joints.size(), "joint"),
                                       " that the Second Life skeleton does not have, such as ", names.front(), "."),
        .where = is_foreign ? "" : pointer_to(joints.front()->name, joints.front()->node),
        .found = figure(joints.size()),
        .details = as_details(names)};
    const Fix retarget{"rig", "retarget"};
    if (is_foreign)
        return with_remedy(std::move(refusal), Remedy("Fit it to the Second Life skeleton with ", retarget, "."));
    if (family.key == "bento")
        return with_remedy(
            std::move(refusal),
            Remedy("Give those joints Second Life's names, or fold them into their neighbours with ", retarget, "."));
    // A head or a hand has too few joints to be retargeted.
    const auto known =
        std::ranges::count_if(skin.joints, [](const Joint& joint) { return find_joint(joint.name).has_value(); });
    if (std::cmp_greater(known, 3 * joints.size()))
        return with_remedy(std::move(refusal), Remedy("Give each of them its exact Second Life name."));
    return with_remedy(std::move(refusal), Remedy("Fit a humanoid to that skeleton with ", retarget,
                                                  ", or make a statue with ", Fix{"rig", "static"}, "."));
}

Finding misplaced_joints(const Comparison& joints) {
    if (stands_like_bento(joints))
        return with_distances(
            with_remedy({.code = Code::joint_misplaced},
                        Remedy("Move the wearer's joints to match with ", Fix{"rig", "keep-proportions"}, ".")),
            "This is a Second Life rig with proportions of its own. ", joints);
    return with_distances(
        with_remedy({.code = Code::joint_misplaced}, Remedy("Stand it in a T-pose with ", Fix{"rig", "retarget"}, ".")),
        "This is a Second Life rig in another pose or unit. ", joints);
}

Finding mirrored_rig(const Comparison& joints) {
    return with_distances(with_remedy({.code = Code::rig_mirrored},
                                      Remedy("Remove any negative scale from the armature, or swap its Left and Right "
                                             "names. For a model that will not be worn, use ",
                                             Fix{"rig", "static"}, ".")),
                          "The rig is mirrored: its left joints are on its right. ", joints);
}

}  // namespace meshsmith::rig
