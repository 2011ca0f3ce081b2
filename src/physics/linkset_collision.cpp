#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "meshsmith/physics.hpp"

namespace meshsmith::physics {
namespace {

Result<CollisionSource> read_rendition(const Conversion& model, const std::string& id, const CollisionLimits& limits) {
    if (id.empty()) return CollisionSource{};
    const auto found = std::ranges::find(model.renditions, id, &Rendition::id);
    if (found != model.renditions.end()) return read_collision(found->bytes, limits);
    return refused({.code = Code::invalid_collision,
                    .message = concat("A part collides as the rendition ", id, ", which the conversion lacks."),
                    .remedy = "Keep the conversion's collision renditions until they have been read."});
}

}  // namespace

Result<LinksetCollision> LinksetCollision::read(const Conversion& model, const CollisionLimits& limits) {
    LinksetCollision collision;
    for (const LinksetPart& part : model.linkset.parts)
        collision.prims_.emplace_back(part.collision ? part.collision->id : "", part.pose);
    if (collision.prims_.empty()) {
        const auto whole = std::ranges::find(model.renditions, "collision", &Rendition::kind);
        collision.prims_.emplace_back(whole == model.renditions.end() ? "" : whole->id, Pose{.scale = model.scale});
    }
    for (const auto& [id, pose] : collision.prims_) {
        if (collision.sources_.contains(id)) continue;
        Result<CollisionSource> source = read_rendition(model, id, limits);
        if (!source) return std::unexpected(std::move(source.error()));
        collision.sources_.emplace(id, std::move(*source));
    }
    return collision;
}

std::vector<StaticPart> LinksetCollision::static_parts() const& {
    std::vector<StaticPart> parts;
    parts.reserve(prims_.size());
    for (const auto& [id, pose] : prims_) parts.push_back({sources_.at(id), pose});
    return parts;
}

std::vector<DynamicPart> LinksetCollision::dynamic_parts() const& {
    std::vector<DynamicPart> parts;
    parts.reserve(prims_.size());
    for (const auto& [id, pose] : prims_) parts.push_back({sources_.at(id).convex, pose});
    return parts;
}

}  // namespace meshsmith::physics
