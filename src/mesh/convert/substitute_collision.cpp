#include "mesh/convert/substitute_collision.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mesh/collision/file.hpp"
#include "mesh/convert/collision.hpp"
#include "mesh/convert/part_collision.hpp"
#include "mesh/formats/slmesh/read_model.hpp"

namespace meshsmith {
namespace {

void drop_proxies(Model& model) {
    model.proxies.clear();
    for (LodGroup& group : model.groups) group.has_proxy = false;
}

Converted whole_substitute(collision::CollisionResult whole, Substitute substitute, const ModelSize& size,
                           const Options& options) {
    if (substitute == Substitute::bounding_hull && !whole.bounding_hull.empty())
        whole.source = {.convex = {.hulls = {whole.bounding_hull}}};
    Converted converted{.manifest = {.options = options, .size = size}};
    add_collision(converted, whole, options);
    return converted;
}

void add_substitute_parts(const parts::Division& division, const PartsCollision& collision, Target target,
                          Converted& converted) {
    std::vector<LinksetPart>& listed = converted.manifest.linkset.parts;
    for (const parts::Part& part : division.parts) {
        const collision::CollisionResult& own = collision.meshes[part.mesh];
        if (shape_type_of(own, target) == "none") continue;
        Rendition made = make_rendition("part-collision", concat("part-", listed.size(), "-collision"),
                                        collision::write_collision(own.source, {.extent = part.pose.scale}));
        const auto known = std::ranges::find(converted.renditions, made.id, &Rendition::id);
        listed.push_back({.name = part.name,
                          .pose = part.pose,
                          .shape_type = std::string(shape_type_of(own, target)),
                          .collision = known == converted.renditions.end() ? converted.add(std::move(made))
                                                                           : FileRef{known->id, known->file}});
    }
}

}  // namespace

Result<Converted> substitute_collision(const slmesh::Asset& mesh, Substitute substitute, const Options& options,
                                       const Policy& policy) {
    Model model = slmesh::read_model(mesh);
    if (substitute == Substitute::derived) {
        drop_proxies(model);
    } else {
        add_proxies(mesh, model);
    }
    const ModelSize size{model.box, wrapper_scale(model.box, options.size)};
    auto made = collision::make_collision(model, size.scale, options, policy.collision, collision::Overhang::kept);
    if (!made) return std::unexpected(std::move(made.error()));
    return whole_substitute(std::move(*made), substitute, size, options);
}

Result<Converted> substitute_collision(const Model& model, Substitute substitute, const Options& options,
                                       const Policy& policy) {
    const ModelSize size{model.box, parts::world_scale(model, options)};
    // The proxies go only after the division, so that the parts are the upload's own.
    parts::Division division = parts::divide(model, options, policy.max_parts);
    if (substitute == Substitute::derived)
        for (parts::Mesh& mesh : division.meshes) drop_proxies(mesh.model);
    const Result<PartsCollision> collision = collide_parts(division, size, options, policy.collision);
    if (!collision) return std::unexpected(collision.error());
    Converted converted = whole_substitute(collision->whole, substitute, size, options);
    if (substitute == Substitute::derived && division.parts.size() > 1)
        add_substitute_parts(division, *collision, options.target, converted);
    return converted;
}

}  // namespace meshsmith
