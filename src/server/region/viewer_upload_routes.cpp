#include "base/hash.hpp"
#include "base/json_fields.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "server/region/fee.hpp"
#include "server/region/routes.hpp"
#include "server/region/upload_query.hpp"
#include "server/region/url_token.hpp"

// A viewer uploads in two steps: it says what is coming and gets an uploader's URL, and then it posts the content
// there.
namespace meshsmith::region {
namespace {

constexpr protocol::Time uploader_lifetime = 3'600'000;
constexpr std::uint64_t small_body_bytes = 64 << 10;

std::string purpose_for(const http::Request& request) {
    return "uploader for " + request.caller;
}

/// The uploader's URL carries the head of the upload, since the second step repeats none of it. The item's id is part
/// of that, so that a repeat of the second step makes no second item.
http::Response offer_uploader(const Context& context, const http::Request& request, const UploadHead& head,
                              llsd::Map reply = {}) {
    const Json token = Json::object({{"type", head.type},
                                     {"name", head.name},
                                     {"description", head.description},
                                     {"itemId", head.item_id},
                                     {"expires", context.settings.clock() + uploader_lifetime}});
    const std::string url = concat(seed_url_of(context, request), "/uploaders/",
                                   encrypt_token(context.token_key, purpose_for(request), token.compact()));
    reply.append_range(llsd::Map{{"state", {"upload"}}, {"uploader", {url}}, {"upload_price", {0}}});
    return llsd_response(std::move(reply));
}

/// Gives nothing if the uploader is not this user's, or has expired.
std::optional<UploadHead> head_in_uploader(const Context& context, const http::Request& request) {
    const auto text =
        decrypt_token(context.token_key, purpose_for(request), http::find(request.parameters, "uploader").value());
    if (!text) return std::nullopt;
    const JsonDocument token = parse_json(*text).value();
    if (read_fields<protocol::Time>(token.root["expires"]) <= context.settings.clock()) return std::nullopt;
    const auto member = [&](std::string_view key) { return read_fields<std::string>(token.root[key]); };
    return UploadHead{member("type"), member("name"), member("description"), member("itemId")};
}

http::Response refuse_request(std::string message) {
    return refuse_upload({.identifier = "invalid_request", .message = std::move(message)});
}

/// The turn is held while a model is parsed or checked. It is refused if too many threads wait already.
Permit model_turn(Context& context) {
    const Permit thread = context.grid.try_reserve_thread();
    return thread ? context.await_model_turn() : nullptr;
}

http::Response refuse_as_crowded() {
    return refuse_upload(
        {.identifier = "region_busy", .message = "The region is too busy just now. Try again shortly."});
}

/// Base64 makes four bytes of three, and the largest linkset's prims take under 4 MiB.
std::uint64_t model_body_bytes(const GridSettings& from_grid) {
    return from_grid.max_upload_bytes / 3 * 4 + (4 << 20);
}

Refusal check_body(Context& context, http::Request& request, RateLimit& limit, std::uint64_t most_bytes) {
    if (const auto problem = count_upload(context, limit, request)) return refuse_upload(upload_refusal(*problem));
    request.max_body = most_bytes;
    if (declared_bytes(request) <= most_bytes) return std::nullopt;
    return refuse_upload(
        {.identifier = "file_too_large",
         .message = concat("The upload is ", counted(declared_bytes(request), "byte"), "; the limit is ",
                           grouped(most_bytes), ". Make it smaller, or upload it in pieces.")});
}

Refusal check_new_file(Context& context, http::Request& request) {
    return check_body(context, request, context.first_steps, model_body_bytes(*context.grid.settings()));
}

Refusal check_material(Context& context, http::Request& request) {
    return check_body(context, request, context.first_steps, small_body_bytes);
}

Refusal check_second_step(Context& context, http::Request& request) {
    const std::optional<UploadHead> head = head_in_uploader(context, request);
    if (!head) return unknown_capability();
    const auto from_grid = context.grid.settings();
    return check_body(context, request, context.uploads,
                      head->type == "object" ? model_body_bytes(*from_grid) : from_grid->policy.max_file_bytes);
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
    const UploadHead head{.type = std::string(type == "mesh" ? "object" : type),
                          .name = std::string(name.empty() ? "Untitled" : name),
                          .description = std::string((*given)["description"].text()),
                          .item_id = random_id()};
    if (type != "mesh") return offer_uploader(context, request, head);

    const auto model = read_viewer_model((*given)["asset_resources"]);
    if (!model) return refuse_request(model.error());
    auto data = quote_fee(*model, context.grid.known_settings()->policy, request.is_abandoned);
    if (!data) return refuse_upload(data.error());
    return offer_uploader(context, request, head, {{"data", {std::move(*data)}}});
}

http::Response begin_material(Context& context, const http::Request& request) {
    const auto given = llsd_in(request);
    if (!given) return refuse_request(given.error());
    const std::string item = lower_case((*given)["item_id"].text());
    if (!is_uuid(item) || item == null_id)
        return refuse_request("The request names no item. Give its UUID as item_id.");
    return offer_uploader(context, request, {.type = "material", .name = "Material", .item_id = item});
}

/// A viewer saves no material at all unless this capability is granted too.
http::Response refuse_task_material(Context&, const http::Request&) {
    return refuse_upload({.identifier = "no_object_inventory",
                          .message = "Objects in this region have no contents. Save the material to your inventory."});
}

http::Response completed(const UploadReceipt& receipt) {
    return llsd_response({{"state", {"complete"}},
                          {"new_asset", {llsd::uuid_from(receipt.asset_id)}},
                          {"new_inventory_item", {llsd::uuid_from(receipt.item_id)}},
                          {"upload_price", {0}}});
}

http::Response finish_model(Context& context, const http::Request& request, UploadHead head) {
    auto turn = model_turn(context);
    if (!turn) return refuse_as_crowded();
    const auto resources = llsd_in(request);
    if (!resources) return refuse_request(resources.error());
    const auto model = read_viewer_model(*resources);
    if (!model) return refuse_request(model.error());
    turn.reset();

    head.object = model->object;
    const auto receipt = context.grid.upload(head, model->files, caller_of(request));
    if (receipt) return completed(*receipt);
    const Problem problem = problem_of(receipt.error());
    const std::optional<std::size_t>& file = problem.file;
    if (!file || *file >= model->files.size()) return refuse_upload(upload_refusal(problem, "The model"));
    UploadRefusal refusal = upload_refusal(problem, name_of_file(*model, *file));
    if (*file >= model->mesh_count) refusal.texture = model->texture_entries[*file - model->mesh_count];
    return refuse_upload(refusal);
}

http::Response finish_upload(Context& context, const http::Request& request) {
    const std::optional<UploadHead> head = head_in_uploader(context, request);
    if (!head) return unknown_capability();
    if (head->type == "object") return finish_model(context, request, *head);
    const auto receipt = context.grid.upload(*head, {&request.body.bytes, 1}, caller_of(request));
    return receipt ? completed(*receipt)
                   : refuse_upload(upload_refusal(problem_of(receipt.error()), "The " + head->type));
}

}  // namespace

std::vector<Route> viewer_upload_routes() {
    // clang-format off
    return {
        {.method = "POST", .pattern = "/caps/{capability}/NewFileAgentInventory", .access = Access::capability,
         .handle = begin_new_file, .check = check_new_file,
         .openapi = R"("summary": "Begin to upload a model, texture or material", "requestBody": "#Llsd",
            "responses": {"200": "#UploadStep", "404": "#Problem"})"},
        {.method = "POST", .pattern = "/caps/{capability}/UpdateMaterialAgentInventory", .access = Access::capability,
         .handle = begin_material, .check = check_material,
         .openapi = R"("summary": "Begin to save a material to item_id", "requestBody": "#Llsd",
            "responses": {"200": "#UploadStep", "404": "#Problem"})"},
        {.method = "POST", .pattern = "/caps/{capability}/UpdateMaterialTaskInventory", .access = Access::capability,
         .handle = refuse_task_material, .check = check_material,
         .openapi = R"("summary": "Always refuses, since objects have no contents", "requestBody": "#Llsd",
            "responses": {"200": "#UploadStep", "404": "#Problem"})"},
        {.method = "POST", .pattern = "/caps/{capability}/uploaders/{uploader}", .access = Access::capability,
         .handle = finish_upload, .check = check_second_step,
         .openapi = R"("summary": "Finish an upload. A repeat changes nothing",
            "requestBody": {"required": true,
              "description": "A model's asset_resources, or the bytes of a texture or material",
              "content": {"application/llsd+xml": {}}}, "responses": {"200": "#UploadStep", "404": "#Problem"})"},
    };
    // clang-format on
}

}  // namespace meshsmith::region
