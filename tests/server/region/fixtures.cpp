#include "server/region/fixtures.hpp"

#include "base/hash.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "meshsmith/convert.hpp"
#include "support/pictures.hpp"
#include "support/shapes.hpp"

namespace meshsmith::testing::regions {

Response call(std::string method, std::string url, Pairs headers, std::string_view body) {
    Call request{.method = std::move(method), .url = std::move(url), .headers = std::move(headers), .silence = 60s};
    if (!body.empty()) request.body = {bytes_of(body)};
    return Client().send(request).value();
}

Pairs bearer(std::string_view ticket) {
    return {{"Authorization", concat("Bearer ", ticket)}};
}

std::string header_of(const Response& response, std::string_view name) {
    return std::string(find(response.headers, name).value_or(""));
}

JsonDocument json_in(const Response& response) {
    return parse_json(text_in(response)).value();
}

llsd::Value llsd_in(const Response& response) {
    EXPECT_EQ(response.status, 200) << text_in(response);
    return llsd::parse_xml(text_in(response)).value();
}

llsd::Value post_llsd(std::string_view url, const llsd::Value& value) {
    return llsd_in(call("POST", std::string(url), {}, llsd::format_xml(value)));
}

std::string seed_of(const std::string& region_url, std::string_view ticket) {
    const JsonDocument reply = json_in(call("POST", region_url + "/session/viewer", bearer(ticket)));
    return std::string(reply.root["seedCapability"].text().value());
}

Response stored(const Request& request, std::string body, std::string_view owner) {
    const std::string etag = concat("\"", sha256(bytes_of(body)), "\"");
    Response response{.status = 304, .headers = {{"ETag", etag}, {"Content-Type", "model/gltf-binary"}}};
    if (!owner.empty()) response.headers.emplace_back("Meshsmith-Owner", url_encoded(owner));
    if (find(request.headers, "If-None-Match") == etag) return response;
    return {.headers = response.headers, .body = body_of(std::move(body))};
}

Response not_yet(bool busy) {
    Response response = problem(503, "not_yet", "Soon.", {{"busy", busy}});
    response.headers.emplace_back("Retry-After", "1");
    return response;
}

ScriptedGrid::ScriptedGrid()
    : settings{.listen = "127.0.0.1:0",
               .data = scratch.path("region"),
               .grid_url = "http://127.0.0.1:0",
               .credential = "secret",
               .clock = [this] { return now.load(); }},
      script_([](const Request&) { return problem(404, "not_found", "No such thing."); }) {
    start_grid();
    restart_region();
}

void ScriptedGrid::start_grid() {
    std::vector<Route> routes;
    const auto handle = std::bind_front(&ScriptedGrid::answer, this);
    for (const char* pattern : {"/region/settings", "/region/{a}/{b}", "/region/{a}/{b}/{c}"})
        routes.push_back({.method = "GET", .pattern = pattern, .handle = handle});
    routes.push_back({.method = "POST", .pattern = "/region/uploads", .max_body = 1 << 20, .handle = handle});
    grid_.emplace(routes, ServerLimits{}, settings.grid_url.substr(std::string_view("http://").size()));
    settings.grid_url = grid_->server.url();
}

void ScriptedGrid::restart_region() {
    region.reset();
    region = region::Region::start(settings).value();
}

Response ScriptedGrid::answer(const Request& request) {
    if (bearer_of(request) != "secret") return problem(401, "credential_refused", "Unknown.");
    std::unique_lock lock(mutex_);
    if (request.path == "/region/settings")
        return json_response(200, Json::object({{"region", "Shore"},
                                                {"ticketKey", protocol::checking_key_of(signing_key_)},
                                                {"policy", json(to_json(policy_))},
                                                {"generator", "meshsmith/test"},
                                                {"maxUploadBytes", 300'000}}));
    last_call_ = {
        .path = request.path, .headers = request.headers, .body = body_of(std::string(text_of(request.body.bytes)))};
    const Script current = script_;
    lock.unlock();
    ++calls_;
    return current(request);
}

void ScriptedGrid::script(Script script) {
    const std::scoped_lock lock(mutex_);
    script_ = std::move(script);
}

void ScriptedGrid::set_policy(const Policy& policy) {
    const std::scoped_lock lock(mutex_);
    policy_ = policy;
}

void ScriptedGrid::change_key() {
    const std::scoped_lock lock(mutex_);
    signing_key_ = protocol::new_signing_key();
}

Request ScriptedGrid::last_call() {
    const std::scoped_lock lock(mutex_);
    return last_call_;
}

std::string ScriptedGrid::ticket(std::string user, protocol::Time lifetime) {
    const std::scoped_lock lock(mutex_);
    return protocol::sign({.user = std::move(user), .region = "Shore", .expires = now + lifetime}, signing_key_);
}

Response ScriptedGrid::get_as(std::string user, std::string_view path) {
    return call("GET", url(path), bearer(ticket(std::move(user))));
}

const Bytes& box_mesh() {
    static const Bytes mesh = convert(glb_of(box({0, 0, 0}, {1, 1, 1}))).value().renditions.front().bytes;
    return mesh;
}

Bytes texture_of_side(std::uint32_t side) {
    const GlbBuilder quad =
        textured_quad(R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})", {chart({side, side})});
    const std::vector<Rendition> renditions = convert(quad.glb()).value().renditions;
    return std::ranges::find(renditions, "j2c-texture", &Rendition::kind)->bytes;
}

llsd::Value reals(std::initializer_list<double> numbers) {
    llsd::Array items;
    for (const double number : numbers) items.push_back({number});
    return {items};
}

llsd::Value instance(llsd::Map changes) {
    // The first of a repeated key wins.
    changes.append_range(llsd::Map{{"mesh", {0}},
                                   {"mesh_name", {"Seat"}},
                                   {"position", reals({128, 128, 25})},
                                   {"rotation", reals({0, 0, 0, 1})},
                                   {"scale", reals({1, 1, 1})},
                                   {"physics_shape_type", {2}}});
    return {changes};
}

llsd::Value resources(llsd::Array instances, llsd::Array meshes, llsd::Array textures) {
    return {llsd::Map{{"instance_list", {std::move(instances)}},
                      {"mesh_list", {std::move(meshes)}},
                      {"texture_list", {std::move(textures)}}}};
}

llsd::Value first_step(std::string asset_type, std::string name, llsd::Value asset_resources) {
    return {llsd::Map{{"asset_type", {std::move(asset_type)}},
                      {"name", {std::move(name)}},
                      {"description", {"(No Description)"}},
                      {"asset_resources", std::move(asset_resources)}}};
}

}  // namespace meshsmith::testing::regions
