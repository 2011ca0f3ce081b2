#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "server/region/rez.hpp"
#include "server/region/routes.hpp"
#include "server/region/viewer_messages.hpp"
#include "server/region/viewer_model.hpp"

namespace meshsmith::region {
namespace {

constexpr std::uint64_t largest_json = 1 << 20;

/// Turns a handler that takes the body's JSON into a route's. If there is no body, the JSON does not exist.
template <http::Response (*handle)(Context&, const http::Request&, JsonView)>
http::Response with_json(Context& context, const http::Request& request) {
    const auto body = parse_json(text_of(request.body.bytes));
    if (!body && !request.body.bytes.empty())
        return response_of(invalid_request(concat("The body is not JSON. ", body.error().reason)));
    return handle(context, request, body ? body->root : JsonView{});
}

http::Response object_response(const scene::SceneResult<Json>& object) {
    return object ? http::json_response(200, *object) : error_response(object.error());
}

http::Response rez(Context& context, const http::Request& request, JsonView json) {
    const Permit thread = context.grid.try_reserve_thread(0.5);
    if (!thread) return error_response(GridError{GridError::Kind::busy});
    const Caller caller = caller_of(request);
    auto made = read_rez(context, caller, json);
    if (!made) return response_of(made.error());
    made->object.id = scene::new_object_id();
    auto object = context.scene->rez(made->object, caller, made->prims);
    if (!object) return error_response(object.error());
    (*object)["warnings"] = json_of(made->warnings);
    http::Response response = http::json_response(201, *object);
    response.headers.emplace_back("Location",
                                  concat(context.settings.public_url, "/session/objects/", made->object.id));
    return response;
}

http::Response list_objects(Context& context, const http::Request& request, JsonView) {
    return object_response(context.scene->list(lower_case(http::find(request.query, "after").value_or(""))));
}

http::Response get_object(Context& context, const http::Request& request, JsonView) {
    return object_response(context.scene->get(uuid_in(request), caller_of(request)));
}

http::Response change_object(Context& context, const http::Request& request, JsonView json) {
    return object_response(context.scene->change(uuid_in(request), caller_of(request), json));
}

http::Response delete_object(Context& context, const http::Request& request, JsonView) {
    const auto removed = context.scene->remove(uuid_in(request), caller_of(request));
    return removed ? http::Response{.status = 204} : error_response(removed.error());
}

http::Response hand_off(Context& context, const http::Request& request, JsonView json) {
    protocol::Fields fields(json);
    fields.require({"region"});
    const std::string destination = fields.text("region").value_or("");
    if (!protocol::is_name(destination)) fields.refuse("region", "a region's name");
    const std::optional<DVec3> position = fields.vector("position", scene::region_low, scene::region_high);
    if (const auto read = fields.finish(); !read) return response_of(invalid_request(read.error()));

    const auto state = context.scene->hand_off(uuid_in(request), caller_of(request), destination, position);
    if (!state) return error_response(state.error());
    Json arrived = *state ? scene::json_of(**state) : Json();
    arrived["id"] = uuid_in(request);
    arrived["region"] = destination;
    return http::json_response(200, arrived);
}

http::Response cast_ray(Context& context, const http::Request&, JsonView json) {
    // A cast holds up the simulation, so it may not sweep the whole region.
    constexpr double widest = 8;
    constexpr double longest = 16'384;
    protocol::Fields fields(json);
    fields.require({"origin", "direction", "length"});
    const physics::Ray ray{.origin = fields.vector_within("origin", longest).value_or(DVec3(0)),
                           .direction = fields.vector_within("direction", 1e8).value_or(DVec3(1)),
                           .distance = fields.number("length", 0.001, longest).value_or(0)};
    const double radius = fields.number("radius", 0, widest).value_or(0);
    if (glm::length(ray.direction) < 1e-8) fields.refuse("direction", "other than zero");
    if (const auto read = fields.finish(); !read) return response_of(invalid_request(read.error()));

    const auto found = context.scene->cast(ray, radius);
    if (!found) return response_of(invalid_request(problem_of(found.error()).detail));
    const auto hit = found->transform([](const scene::Simulation::Hit& first) {
        const bool is_ground = first.object_id.empty();
        return Json::object({{"objectId", is_ground ? Json() : Json(first.object_id)},
                             {"prim", is_ground ? Json() : Json(first.part.prim)},
                             {"part", is_ground ? Json() : Json(first.part.part)},
                             {"distance", first.where.distance},
                             {"position", first.where.position},
                             {"normal", first.where.normal}});
    });
    return http::json_response(200, Json::object({{"hit", hit.value_or(Json())}}));
}

llsd::Map object_cost(const scene::PrimCosts& prim) {
    return {{"resource_cost", {prim.resource_cost}},
            {"linked_set_resource_cost", {prim.linkset_resource_cost}},
            {"physics_cost", {prim.physics_cost}},
            {"linked_set_physics_cost", {prim.linkset_physics_cost}}};
}

llsd::Map physics_data(const scene::PrimCosts& prim) {
    const auto shape_type = std::ranges::find(shape_types, prim.shape_type) - shape_types.begin();
    return {{"PhysicsShapeType", {static_cast<std::int32_t>(shape_type)}},
            {"Density", {prim.material.density}},
            {"Friction", {prim.material.friction}},
            {"Restitution", {prim.material.restitution}},
            {"GravityMultiplier", {1.0}}};
}

/// Answers a viewer with one entry for each prim that it asks about.
template <llsd::Map (*entry_of)(const scene::PrimCosts&)>
http::Response for_each_prim(Context& context, const http::Request& request) {
    const auto asked = llsd_in(request);
    if (!asked || !std::holds_alternative<llsd::Array>((*asked)["object_ids"].data))
        return http::problem(400, "malformed_llsd",
                             concat(asked.error_or("The request has no object_ids."),
                                    " Send a map whose object_ids is an array of UUIDs."));
    std::set<std::string> ids;
    for (const llsd::Value& id : (*asked)["object_ids"].items()) ids.insert(lower_case(id.text()));
    llsd::Map answer;
    for (const auto& [id, prim] : context.scene->costs_of_prims(ids))
        answer.emplace_back(id, llsd::Value{entry_of(prim)});
    return llsd_response(std::move(answer));
}

}  // namespace

std::vector<Route> object_routes() {
    // clang-format off
    return {
        {.method = "POST", .pattern = "/session/objects", .access = Access::ticket, .handle = with_json<rez>,
         .max_body = largest_json, .key = "objects",
         .openapi = R"("summary": "Rez an item or a prim, with any links",
            "requestBody": {"required": true, "json": "#Rez"}, "responses": {"201": "#Object"})"},
        {.method = "GET", .pattern = "/session/objects", .access = Access::ticket, .handle = with_json<list_objects>,
         .max_body = largest_json,
         .openapi = R"("summary": "The scene's objects, a page at a time",
            "parameters": [{"name": "after", "in": "query", "description": "The last page's next", "schema": "#Id"}],
            "responses": {"200": {"description": "A page", "json": {"type": "object",
                  "properties": {"objects": {"type": "array", "items": "#Object"},
                    "next": {"type": ["string", "null"]}}}}})"},
        {.method = "GET", .pattern = "/session/objects/{id}", .access = Access::ticket, .handle = with_json<get_object>,
         .max_body = largest_json, .key = "object",
         .openapi = R"("summary": "An object as it is now", "responses": {"200": "#Object"})"},
        {.method = "PATCH", .pattern = "/session/objects/{id}", .access = Access::ticket,
         .handle = with_json<change_object>, .max_body = largest_json,
         .openapi = R"("summary": "Change an object of your own",
            "requestBody": {"required": true, "json": "#Change"}, "responses": {"200": "#Object"})"},
        {.method = "DELETE", .pattern = "/session/objects/{id}", .access = Access::ticket,
         .handle = with_json<delete_object>, .max_body = largest_json,
         .openapi = R"("summary": "Delete an object of your own",
            "responses": {"204": {"description": "It is gone"}})"},
        {.method = "POST", .pattern = "/session/objects/{id}/handoff", .access = Access::ticket,
         .handle = with_json<hand_off>, .max_body = largest_json, .key = "handoff",
         .openapi = R"("summary": "Send an object of your own to another region. A repeat changes nothing",
            "requestBody": {"required": true, "json": {"type": "object", "required": ["region"],
                "properties": {"region": {"type": "string"}, "position": "#Vector"}}},
            "responses": {"200": {"description": "It has crossed: its id, region, position, rotation and velocities",
                "content": {"application/json": {}}}})"},
        {.method = "POST", .pattern = "/session/rays", .access = Access::ticket, .handle = with_json<cast_ray>,
         .max_body = largest_json, .key = "rays",
         .openapi = R"("summary": "The first thing in the way of a ray, or with a radius of a sphere",
            "requestBody": {"required": true, "json": {"type": "object",
                "required": ["origin", "direction", "length"], "properties": {"origin": "#Vector",
                  "direction": "#Vector", "length": {"type": "number", "minimum": 0.001, "maximum": 16384},
                  "radius": {"type": "number", "minimum": 0, "maximum": 8}}}},
            "responses": {"200": {"description": "The hit, or null. The ground has no objectId",
                "json": {"type": "object", "properties": {"hit": {"type": ["object", "null"],
                      "properties": {"objectId": {"type": ["string", "null"]}, "prim": {"type": ["integer", "null"]},
                        "part": {"type": ["integer", "null"], "description": "An index into the prim's viewer list"},
                        "distance": {"type": "number"}, "position": "#Vector", "normal": "#Vector"}}}}}})"},
        {.method = "POST", .pattern = "/caps/{capability}/GetObjectCost", .access = Access::capability,
         .handle = for_each_prim<object_cost>, .max_body = 4 << 20,
         .openapi = R"("summary": "The land impact and physics weight of each of object_ids", "requestBody": "#Llsd",
            "responses": {"200": "#Llsd", "4XX": "#Problem"})"},
        {.method = "POST", .pattern = "/caps/{capability}/GetObjectPhysicsData", .access = Access::capability,
         .handle = for_each_prim<physics_data>, .max_body = 4 << 20,
         .openapi = R"("summary": "The shape type and material of each of object_ids", "requestBody": "#Llsd",
            "responses": {"200": "#Llsd", "4XX": "#Problem"})"},
    };
    // clang-format on
}

}  // namespace meshsmith::region
