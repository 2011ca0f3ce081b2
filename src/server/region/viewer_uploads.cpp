#include "base/hash.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "server/region/access.hpp"
#include "server/region/fee.hpp"
#include "server/region/routes.hpp"
#include "server/region/seal.hpp"

// A viewer uploads in two steps: it says what is coming and gets an uploader's URL, and then it posts the content
// there.
namespace meshsmith::region {
namespace {

constexpr protocol::Time uploader_lifetime = 3'600'000;
constexpr std::uint64_t small_body_bytes = 64 << 10;

/// What an uploader waits for. Its URL carries this, since the second step repeats none of it.
struct Order {
    std::string type;  ///< As the grid calls it.
    std::string name;
    std::string description;
    std::string item;  ///< Chosen now, so that a repeat of the second step makes no second item.
};

Json head_of(const Order& order) {
    return Json::object(
        {{"type", order.type}, {"name", order.name}, {"description", order.description}, {"itemId", order.item}});
}

std::string purpose_for(const http::Request& request) {
    return "uploader for " + request.caller;
}

std::optional<Order> order_of(const Context& context, const http::Request& request) {
    const auto text =
        unseal(context.sealing_key, purpose_for(request), http::find(request.parameters, "uploader").value());
    if (!text) return std::nullopt;
    const JsonDocument document = parse_json(*text).value();
    if (static_cast<protocol::Time>(document.root["expires"].whole_number().value_or(0)) <= context.settings.clock())
        return std::nullopt;
    const auto member = [&](std::string_view key) { return std::string(document.root[key].text().value()); };
    return Order{
        .type = member("type"), .name = member("name"), .description = member("description"), .item = member("itemId")};
}

http::Response offer_uploader(const Context& context, const http::Request& request, const Order& order,
                              llsd::Map reply = {}) {
    Json sealed = head_of(order);
    sealed["expires"] = context.settings.clock() + uploader_lifetime;
    const std::string url = concat(seed_url_of(context, request), "/uploaders/",
                                   seal(context.sealing_key, purpose_for(request), sealed.compact()));
    reply.append_range(llsd::Map{{"state", {"upload"}}, {"uploader", {url}}, {"upload_price", {0}}});
    return llsd_response(std::move(reply));
}

http::Response refuse_request(std::string message) {
    return refuse_upload({.identifier = "invalid_request", .message = std::move(message)});
}

/// Held while a model is parsed or checked. Null if too many wait for one.
std::shared_ptr<void> model_turn(Context& context) {
    const auto place = context.grid.waiting_place();
    if (!place) return nullptr;
    context.model_turns.acquire();
    return {&context, [](Context* owner) { owner->model_turns.release(); }};
}

http::Response refuse_as_crowded() {
    return refuse_upload(
        {.identifier = "region_busy", .message = "The region is too busy just now. Try again shortly."});
}

/// Base64 makes four bytes of three, and the largest linkset's prims take under 4 MiB.
std::uint64_t model_body_bytes(const Terms& terms) {
    return terms.max_upload_bytes / 3 * 4 + (4 << 20);
}

Refusal admit_body(Context& context, http::Request& request, RateLimit& limit, std::uint64_t most_bytes) {
    if (const Refusal problem = spend_token(context, limit, request)) return refuse_upload(refusal_in(*problem));
    request.max_body = most_bytes;
    if (declared_bytes(request) <= most_bytes) return std::nullopt;
    return refuse_upload(
        {.identifier = "file_too_large",
         .message = concat("The upload is ", counted(declared_bytes(request), "byte"), "; the limit is ",
                           grouped(most_bytes), ". Make it smaller, or upload it in pieces.")});
}

Refusal admit_first_step(Context& context, bool may_be_a_model, http::Request& request) {
    if (Refusal refusal = admit_capability(context, request)) return refusal;
    return admit_body(context, request, context.first_steps,
                      may_be_a_model ? model_body_bytes(*context.grid.terms()) : small_body_bytes);
}

Refusal admit_second_step(Context& context, http::Request& request) {
    if (Refusal refusal = admit_capability(context, request)) return refusal;
    const std::optional<Order> order = order_of(context, request);
    if (!order) return unknown_capability();
    const auto terms = context.grid.terms();
    return admit_body(context, request, context.uploads,
                      order->type == "object" ? model_body_bytes(*terms) : terms->policy.max_file_bytes);
}

http::Response begin_new_file(Context& context, const http::Request& request) {
    const auto turn = model_turn(context);
    if (!turn) return refuse_as_crowded();
    const auto given = llsd_in(request);
    if (!given) return refuse_request(given.error());
    const std::string_view type = (*given)["asset_type"].text();
    if (type != "mesh" && type != "texture" && type != "material")
        return refuse_request(
            concat("This region takes models, textures and materials, and not ", in_quotes(type), "."));
    for (const std::string_view key : {"name", "description"})
        if (auto fault = label_fault(key, (*given)[key].text())) return refuse_request(std::move(*fault));
    const std::string_view name = (*given)["name"].text();
    const Order order{.type = std::string(type == "mesh" ? "object" : type),
                      .name = std::string(name.empty() ? "Untitled" : name),
                      .description = std::string((*given)["description"].text()),
                      .item = random_id()};
    if (type != "mesh") return offer_uploader(context, request, order);

    const auto linkset = read_linkset((*given)["asset_resources"]);
    if (!linkset) return refuse_request(linkset.error());
    auto data = quote_fee(*linkset, context.grid.any_terms()->policy, request.is_abandoned);
    if (!data) return refuse_upload(data.error());
    return offer_uploader(context, request, order, {{"data", {std::move(*data)}}});
}

http::Response begin_material(Context& context, const http::Request& request) {
    const auto given = llsd_in(request);
    if (!given) return refuse_request(given.error());
    const std::string item = lower_case((*given)["item_id"].text());
    if (!is_uuid(item) || item == null_id)
        return refuse_request("The request names no item. Give its UUID as item_id.");
    return offer_uploader(context, request, {.type = "material", .name = "Material", .item = item});
}

/// A viewer saves no material at all unless this capability is granted too.
http::Response refuse_task_material(Context&, const http::Request&) {
    return refuse_upload({.identifier = "no_object_inventory",
                          .message = "Objects in this region have no contents. Save the material to your inventory."});
}

http::Response completed(const http::Response& reply) {
    const JsonDocument made = json_in(reply);
    const auto id = [&](std::string_view key) {
        return llsd::Value{llsd::uuid_from(made.root[key].text().value_or(""))};
    };
    return llsd_response({{"state", {"complete"}},
                          {"new_asset", id("assetId")},
                          {"new_inventory_item", id("itemId")},
                          {"upload_price", {0}}});
}

http::Response finish_model(Context& context, const http::Request& request, const Order& order) {
    auto turn = model_turn(context);
    if (!turn) return refuse_as_crowded();
    const auto resources = llsd_in(request);
    if (!resources) return refuse_request(resources.error());
    const auto linkset = read_linkset(*resources);
    if (!linkset) return refuse_request(linkset.error());
    turn.reset();

    Json head = head_of(order);
    head["object"] = protocol::json_of(linkset->object);
    const http::Response reply = relayed(context.grid.upload(head, linkset->files, ticket_of(request), request));
    if (reply.status < 300) return completed(reply);
    const auto file = json_in(reply).root["file"].whole_number();
    if (!file || *file >= linkset->files.size()) return refuse_upload(refusal_in(reply, "The model"));
    UploadRefusal refusal = refusal_in(reply, name_of_file(*linkset, *file));
    if (*file >= linkset->mesh_count) refusal.texture = linkset->texture_entries[*file - linkset->mesh_count];
    return refuse_upload(refusal);
}

http::Response finish(Context& context, const http::Request& request) {
    const std::optional<Order> order = order_of(context, request);
    if (!order) return unknown_capability();
    if (order->type == "object") return finish_model(context, request, *order);
    const http::Response reply =
        relayed(context.grid.upload(head_of(*order), {&request.body.bytes, 1}, ticket_of(request), request));
    return reply.status < 300 ? completed(reply) : refuse_upload(refusal_in(reply, "The " + order->type));
}

}  // namespace

Routes viewer_upload_routes(Context& context) {
    const auto first_step = [&](std::string_view name, http::Response (*handle)(Context&, const http::Request&)) {
        return http::Route{.method = "POST",
                           .pattern = concat("/caps/{capability}/", name),
                           .admit = std::bind_front(admit_first_step, std::ref(context), handle == begin_new_file),
                           .handle = std::bind_front(handle, std::ref(context))};
    };
    return {first_step("NewFileAgentInventory", begin_new_file),
            first_step("UpdateMaterialAgentInventory", begin_material),
            first_step("UpdateMaterialTaskInventory", refuse_task_material),
            {.method = "POST",
             .pattern = "/caps/{capability}/uploaders/{uploader}",
             .admit = std::bind_front(admit_second_step, std::ref(context)),
             .handle = std::bind_front(finish, std::ref(context))}};
}

}  // namespace meshsmith::region
