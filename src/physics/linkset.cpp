#include "physics/linkset.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <glm/common.hpp>
#include <glm/gtc/quaternion.hpp>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "physics/checks.hpp"

namespace meshsmith::physics {
namespace {

/// The least thickness in metres. High in a region, floats cannot tell apart the sides of anything much thinner.
constexpr double least_thickness = 0.001;
constexpr std::uint64_t bytes_per_child = 1024;

void report_for_part(Findings& all, std::size_t part, Findings faults) {
    for (Finding& fault : faults) {
        fault.where = concat("part ", part, fault.where.empty() ? "" : ", ", fault.where);
        report(all, std::move(fault));
    }
}

Findings linkset_faults(std::span<const Part> parts, Motion motion, const CollisionLimits& limits) {
    Findings faults;
    std::uint64_t children = 0;
    std::uint64_t bytes = 0;
    std::set<Geometry> distinct;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const Part& part = parts[index];
        report_for_part(faults, index, faults_of(part.pose));
        children += part.geometry.mesh ? 1 : part.geometry.convex->hulls.size();
        if (distinct.insert(part.geometry).second) bytes += bytes_to_cook(part.geometry);
    }
    bytes += children * bytes_per_child;

    if (children > limits.compound_children)
        faults.push_back({.code = Code::collision_too_large,
                          .message = concat("The body is made of ", counted(children, "shape"), "."),
                          .found = figure(children),
                          .limit = figure(limits.compound_children),
                          .remedy = "Link fewer parts, or give them fewer hulls."});
    if (bytes > limits.bytes)
        faults.push_back({.code = Code::collision_too_large,
                          .message = concat("Preparing the shape would take ", counted(bytes, "byte"), " of memory."),
                          .found = figure(bytes),
                          .limit = figure(limits.bytes),
                          .remedy = "Link fewer parts, or use simpler collision."});
    if (children == 0 && motion == Motion::dynamic)
        faults.push_back({.code = Code::invalid_collision,
                          .message = "No part has a hull, so the body would have no mass.",
                          .remedy = "Give a part collision, or make the body static."});
    return faults;
}

/// The pose, in the body's frame, of a box within a part.
Pose pose_of(const ReferenceBox& box, const Pose& part) {
    const glm::dquat rotation = glm::normalize(part.rotation);
    // A thin model's collision is made in the box of its prim, which is never thinner than this.
    const glm::dvec3 scale = glm::max(part.scale, min_prim_scale);
    return {.position = part.position + rotation * (box.center * scale),
            .rotation = rotation,
            .scale = glm::max(box.extent * scale, glm::dvec3(least_thickness))};
}

Solid solid_of(ShapeKind kind, const CookedCollider& collider) {
    if (kind == ShapeKind::box) return solid_box();
    return kind == ShapeKind::sphere ? solid_ball() : collider.solid;
}

}  // namespace

Result<std::shared_ptr<const PreparedShape>> prepare_linkset(std::span<const Part> parts, Motion motion,
                                                             const CollisionLimits& limits,
                                                             const CookedSupply& supply) {
    const CpuLimit time_limit(limits.milliseconds);
    Findings faults = linkset_faults(parts, motion, limits);
    if (!faults.empty()) return refused_for(std::move(faults));

    std::map<Geometry, std::shared_ptr<const Cooked>> cooked;
    std::vector<engine::Child> children;
    std::vector<Solid> solids;
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        const Part& part = parts[index];
        if (part.kind == ShapeKind::none) continue;
        std::shared_ptr<const Cooked>& colliders = cooked[part.geometry];
        if (!colliders) {
            auto supplied = supply(part.geometry, time_limit);
            if (!supplied) {
                report_for_part(faults, index, std::move(supplied).error().refusals);
                return refused_for(std::move(faults));
            }
            if (time_limit.passed()) return refused(timed_out(limits));
            colliders = *std::move(supplied);
        }
        for (const CookedCollider& collider : *colliders) {
            const Pose pose = pose_of(part.kind == ShapeKind::sphere ? ReferenceBox{} : collider.box, part.pose);
            children.push_back({.kind = part.kind, .collider = collider.collider.get(), .pose = pose, .part = index});
            if (motion == Motion::dynamic) solids.push_back(posed(solid_of(part.kind, collider), pose));
        }
    }

    std::optional<Solid> solid;
    if (motion == Motion::dynamic) {
        solid = combined(solids);
        for (engine::Child& child : children) child.pose.position -= solid->center;
    }
    auto shape = engine::assemble(children);
    if (!shape)
        return refused({.code = Code::collision_too_large,
                        .message = concat(engine_name(), " could not join the parts: ", shape.error()),
                        .remedy = "Link fewer parts, or use fewer triangles."});
    return std::make_shared<const PreparedShape>(*std::move(shape), solid, solid ? solid->center : glm::dvec3(0));
}

}  // namespace meshsmith::physics
