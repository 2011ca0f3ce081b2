#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/region/access.hpp"
#include "server/region/rez.hpp"
#include "server/region/routes.hpp"
#include "server/region/scene/crossing.hpp"
#include "server/region/scene/weights.hpp"
#include "server/region/viewer_messages.hpp"

namespace meshsmith::region {
namespace {

using http::Response;

/// An admitted request, and its JSON.
struct Call {
    Context& context;
    const http::Request& request;
    scene::Scene& scene;
    scene::Caller caller;
    std::string id;
    JsonView json;
};

Response answer_with(const scene::Answer<Json>& answer) {
    return answer ? http::json_response(200, *answer) : answer.error();
}

Response rez(const Call& call) {
    const auto place = call.context.grid.waiting_place(0.5);
    if (!place) return relayed(std::unexpected(Outage::crowded));
    auto draft = read_rez(call.context, call.request, call.json);
    if (!draft) return draft.error();
    draft->object.id = scene::new_object_id();
    auto object = scene::rez(call.scene, draft->object, call.caller, draft->made);
    if (!object) return object.error();
    (*object)["warnings"] = draft->warnings;
    Response response = http::json_response(201, *object);
    response.headers.emplace_back("Location",
                                  concat(call.context.settings.public_url, "/session/objects/", draft->object.id));
    return response;
}

Response list(const Call& call) {
    return answer_with(list_objects(call.scene, lower_case(http::find(call.request.query, "after").value_or(""))));
}

Response describe(const Call& call) {
    return answer_with(describe_object(call.scene, call.id, call.caller));
}

Response change(const Call& call) {
    return answer_with(change_object(call.scene, call.id, call.caller, call.json));
}

Response remove(const Call& call) {
    return delete_object(call.scene, call.id, call.caller).error_or(Response{.status = 204});
}

Response hand_off(const Call& call) {
    return answer_with(scene::hand_off(call.scene, call.id, call.caller, call.json));
}

Response cast(const Call& call) {
    return answer_with(scene::cast(call.scene, call.json));
}

Response serve(Context& context, Response (*handle)(const Call&), const http::Request& request) try {
    const auto body = parse_json(text_of(request.body.bytes));
    if (!body && !request.body.bytes.empty())
        return scene::invalid(concat("The body is not JSON. ", body.error().reason)).error();
    const std::string id = lower_case(http::find(request.parameters, "id").value_or(""));
    return handle({.context = context,
                   .request = request,
                   .scene = *context.scene,
                   .caller = {.user = request.caller,
                              .ticket = std::string(ticket_of(request)),
                              .has_left = request.is_abandoned},
                   .id = is_uuid(id) ? id : std::string(null_id),
                   .json = body ? body->root : JsonView{}});
} catch (const storage::Outage& outage) {
    os::log(os::Level::error, "storage_failed", {{"cause", outage.what()}});
    return http::try_later("storage_unavailable",
                           "The region's storage has failed, and nothing was changed. Try again shortly.", 5);
}

llsd::Map cost_of(const scene::PrimFacts& facts) {
    return {{"resource_cost", {facts.resource_cost}},
            {"linked_set_resource_cost", {facts.linkset_resource_cost}},
            {"physics_cost", {facts.physics_cost}},
            {"linked_set_physics_cost", {facts.linkset_physics_cost}}};
}

llsd::Map physics_data_of(const scene::PrimFacts& facts) {
    return {{"PhysicsShapeType",
             {facts.shape_type == "prim"   ? 0
              : facts.shape_type == "none" ? 1
                                           : 2}},
            {"Density", {facts.material.density}},
            {"Friction", {facts.material.friction}},
            {"Restitution", {facts.material.restitution}},
            {"GravityMultiplier", {1.0}}};
}

Response answer_for_prims(Context& context, llsd::Map (*entry_of)(const scene::PrimFacts&),
                          const http::Request& request) {
    const auto asked = llsd_in(request);
    if (!asked || !std::holds_alternative<llsd::Array>((*asked)["object_ids"].data))
        return http::problem(400, "malformed_llsd",
                             concat(asked.error_or("The request has no object_ids."),
                                    " Send a map whose object_ids is an array of UUIDs."));
    std::set<std::string> ids;
    for (const llsd::Value& id : (*asked)["object_ids"].items()) ids.insert(lower_case(id.text()));
    llsd::Map answer;
    for (const auto& [id, facts] : facts_of_prims(*context.scene, ids))
        answer.emplace_back(id, llsd::Value{entry_of(facts)});
    return llsd_response(std::move(answer));
}

}  // namespace

Routes object_routes(Context& context) {
    constexpr std::uint64_t largest_body = 1 << 20;
    const auto session = [&](const char* method, std::string_view path, Response (*handle)(const Call&)) {
        return http::Route{.method = method,
                           .pattern = concat("/session/", path),
                           .max_body = largest_body,
                           .admit = std::bind_front(admit_bearer, std::ref(context)),
                           .handle = std::bind_front(serve, std::ref(context), handle)};
    };
    const auto capability = [&](std::string_view name, llsd::Map (*entry_of)(const scene::PrimFacts&)) {
        return http::Route{.method = "POST",
                           .pattern = concat("/caps/{capability}/", name),
                           .max_body = 4 * largest_body,
                           .admit = std::bind_front(admit_capability, std::ref(context)),
                           .handle = std::bind_front(answer_for_prims, std::ref(context), entry_of)};
    };
    return {session("POST", "objects", rez),
            session("GET", "objects", list),
            session("GET", "objects/{id}", describe),
            session("PATCH", "objects/{id}", change),
            session("DELETE", "objects/{id}", remove),
            session("POST", "objects/{id}/handoff", hand_off),
            session("POST", "rays", cast),
            capability("GetObjectCost", cost_of),
            capability("GetObjectPhysicsData", physics_data_of)};
}

}  // namespace meshsmith::region
