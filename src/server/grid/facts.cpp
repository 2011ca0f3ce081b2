#include "server/grid/facts.hpp"

#include "mesh/gate/gate.hpp"
#include "mesh/rig/viewer_skin.hpp"

namespace meshsmith::grid {
namespace {

void add_box(Json& facts, const ReferenceBox& box) {
    facts["referenceExtent"] = box.extent;
    facts["referenceCenter"] = box.center;
}

void add_skin(Json& facts, const std::optional<Skin>& skin) {
    facts["rigged"] = skin.has_value();
    if (!skin) return;
    JointOverrides overrides;
    for (const Joint& joint : skin->joints)
        if (joint.overridden) overrides[joint.name] = offset_from_parent(*skin, joint);
    facts["jointOverrides"] = json_of(overrides);
}

void take_box(Drawing& drawing, JsonView source) {
    drawing.box = {.center = source["referenceCenter"].vector<DVec3>().value_or(drawing.box.center),
                   .extent = source["referenceExtent"].vector<DVec3>().value_or(drawing.box.extent)};
    drawing.scale = source["scale"].vector<DVec3>().value_or(drawing.scale);
}

}  // namespace

Json facts_of(const gate::Glb& glb, const Options& options) {
    Json facts = Json::object({{"scale", wrapper_scale(glb.model.box, options.size)}});
    add_box(facts, glb.model.box);
    add_skin(facts, glb.model.skin);
    facts["rig"] = glb.model.skin ? write_fields(glb.rig.report) : Json();
    if (glb.rig.reposed) facts["reposed"] = true;
    return facts;
}

Json facts_of(const slmesh::Asset& mesh) {
    Json facts = Json::object();
    if (!rig::is_rigged(mesh)) return facts;
    rig::Wearer wearer(std::array{&mesh.skin});
    add_box(facts, wearer.wear(mesh).box);
    add_skin(facts, wearer.skin());
    return facts;
}

bool is_rigged(JsonView facts) {
    return facts["rigged"].boolean().value_or(false);
}

bool is_reposed(JsonView facts) {
    return facts["reposed"].boolean().value_or(false);
}

JointOverrides overrides_in(JsonView facts) {
    JointOverrides overrides;
    for (const auto& [joint, offset] : facts["jointOverrides"].members())
        overrides.emplace(joint, offset.vector<DVec3>().value_or(DVec3(0)));
    return overrides;
}

Json json_of(const JointOverrides& overrides) {
    Json json = Json::object();
    for (const auto& [joint, offset] : overrides) json[joint] = Json(Vec3(offset));
    return json;
}

Drawing drawing_of(std::string_view asset_id, JsonView facts, JsonView manifest) {
    Drawing drawing{.id = std::string(asset_id)};
    take_box(drawing, facts);
    if (is_rigged(facts)) take_box(drawing, manifest);
    if (is_reposed(facts)) drawing.id = manifest["model"]["id"].text().value_or("");
    return drawing;
}

}  // namespace meshsmith::grid
