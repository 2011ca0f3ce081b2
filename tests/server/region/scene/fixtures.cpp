#include "server/region/scene/fixtures.hpp"

#include <ranges>

#include "mesh/collision/scene.hpp"

namespace meshsmith::testing::scenes {
namespace {

Response succeeded(Response response) {
    if (response.status >= 300) throw std::runtime_error(text_in(response));
    return response;
}

}  // namespace

JsonView Seen::at(std::string_view path) const {
    JsonView value = document.root;
    for (const auto step : std::views::split(path, '/')) {
        const std::string key(step.begin(), step.end());
        value = value.is_array() ? value.items().at(std::stoul(key)) : value[key];
    }
    if (!value.exists()) throw std::runtime_error(concat("no ", path, " in ", document.root.copy().compact()));
    return value;
}

std::string Seen::operator[](std::string_view path) const {
    const JsonView value = at(path);
    return value.text() ? std::string(*value.text()) : value.copy().compact();
}

DVec3 Seen::vector(std::string_view path) const {
    return {number(concat(path, "/0")), number(concat(path, "/1")), number(concat(path, "/2"))};
}

const Bytes& wall_glb() {
    static const Bytes glb = glb_of(wall({0, -3, 0}, {0.4, 3, 3}, {{{1, 0}, {2.2, 2.1}}}));
    return glb;
}

const Bytes& post_glb() {
    static const Bytes glb = glb_of(joined({block({1, 2, 3}, {3, 6, 4}), block({1, 2, 4}, {2, 3, 9})}));
    return glb;
}

Stage::Stage()
    : site(Backend::sqlite, {.policy = [this] { return policy; }}),
      settings{.listen = "127.0.0.1:0",
               .data = scratch.path("region"),
               .grid_url = site.grid_url(),
               .credential = site.credential("region"),
               .clock = site.clock()} {
    restart_region();
}

void Stage::restart_region() {
    region.reset();
    region = region::Region::start(settings).value();
}

Response Stage::send(std::string method, std::string_view path, std::string_view body, std::string_view user) {
    return call(std::move(method), concat(region->url(), "/session/", path), bearer(site.ticket(user)), body);
}

Seen Stage::ask(std::string method, std::string_view path, std::string_view body) {
    return {json_in(succeeded(send(std::move(method), path, body)))};
}

Bytes Stage::asset(std::string_view id, std::string_view user) {
    Response response;
    wait_until("the asset is served", [&] {
        response = send("GET", concat("assets/", id), "", user);
        return response.status != 503;
    });
    return {std::from_range, succeeded(response).body.bytes};
}

std::string Stage::capability(std::string_view name, std::string_view user) {
    return concat(seed_of(region->url(), site.ticket(user)), "/", name);
}

std::string Stage::upload(ByteView glb, std::string_view query) {
    return ask("POST", concat("uploads/mesh", query), text_of(glb))["itemId"];
}

std::string Stage::upload_as_viewer(const Bytes& mesh, llsd::Array instances, llsd::Array textures) {
    const llsd::Value model = resources(std::move(instances), {{mesh}}, std::move(textures));
    const llsd::Value offer = post_llsd(capability("NewFileAgentInventory"), first_step("mesh", "Model", model));
    return std::string(post_llsd(offer["uploader"].text(), model)["new_inventory_item"].text());
}

std::string Stage::upload_texture(const Bytes& codestream) {
    const llsd::Value offer = post_llsd(capability("NewFileAgentInventory"), first_step("texture", "Map"));
    const Response done = call("POST", std::string(offer["uploader"].text()), {}, text_of(codestream));
    return std::string(llsd_in(done)["new_asset"].text());
}

std::string Stage::rez(std::string_view request) {
    return ask("POST", "objects", request)["id"];
}

std::string Stage::rez_item(std::string_view item, std::string_view more) {
    return rez(concat(R"({"itemId": ")", item, "\", ", more, "}"));
}

Seen Stage::settled(std::string_view id, std::string_view state) {
    Seen seen;
    wait_until("the shape is prepared", [&] { return (seen = object(id))["collision/state"] != "preparing"; });
    if (seen["collision/state"] != state) throw std::runtime_error(seen["collision"]);
    return seen;
}

Seen Stage::change(std::string_view id, std::string_view request, std::string_view state) {
    ask("PATCH", concat("objects/", id), request);
    return settled(id, state);
}

Seen Stage::cast(const DVec3& origin, const DVec3& direction, double radius) {
    const Json ray = Json::object({{"origin", origin}, {"direction", direction}, {"length", 20}, {"radius", radius}});
    return ask("POST", "rays", ray.compact());
}

double Stage::reach(const DVec3& origin, const DVec3& direction, double radius) {
    return cast(origin, direction, radius).at("hit")["distance"].number().value_or(-1);
}

double Stage::height_at(double x, double y) {
    return cast({x, y, 19}, {0, 0, -1}).number("hit/position/2");
}

Response Stage::as_worker(std::string_view path, std::string_view body) {
    return succeeded(
        call("POST", concat(site.grid_url(), "/worker/leases", path), bearer(site.credential("worker")), body));
}

std::string Stage::lease_job() {
    const Response job = as_worker("", R"({"generator": "meshsmith/0.0.1"})");
    return std::string(read_bundle(job.body.bytes).value().head.root["lease"].text().value());
}

void Stage::deliver(std::string_view lease, const Conversion& conversion) {
    Json head = Json::object({{"manifest", json(conversion.manifest)}});
    std::vector<ByteView> files;
    for (const Rendition& rendition : conversion.renditions) {
        head["renditions"].push_back(Json::object({{"kind", rendition.kind}, {"id", rendition.id}}));
        files.emplace_back(rendition.bytes);
    }
    as_worker(concat("/", lease, "/result"), text_of(write_bundle(head, files)));
}

void Stage::fail_job(std::string_view lease, std::string_view refusals) {
    as_worker(concat("/", lease, "/failure"), concat(R"({"refusals": )", refusals, "}"));
}

std::size_t Stage::queued_jobs() {
    return site.store().database.run("SELECT 1 FROM jobs").size();
}

}  // namespace meshsmith::testing::scenes
