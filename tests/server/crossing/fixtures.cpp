#include "server/crossing/fixtures.hpp"

#include <algorithm>

#include "server/grid/tables/regions.hpp"

namespace meshsmith::testing::crossings {
namespace {

constexpr DVec3 spin{1, -2, 3};

std::string written(const DVec3& vector) {
    return Json(vector).compact();
}

}  // namespace

Land::Land(Site& site, std::string region)
    : name(std::move(region)),
      credential(grid::issue_credential(site.store(), {"region", name})),
      ticket(site.ticket("Ada", name)),
      relay(site.grid_url()) {}

void Land::start(std::vector<std::string> flags) {
    if (!std::ranges::contains(flags, "--crossing-seconds")) flags.insert(flags.end(), {"--crossing-seconds", "120"});
    flags.insert(flags.begin(), {"region", "--listen", "127.0.0.1:0", "--data", folder.path("region"), "--grid",
                                 relay.url(), "--credential", credential});
    process.emplace(std::move(flags));
}

http::Response Land::ask(std::string method, std::string_view path, std::string_view body) const {
    return send(std::move(method), concat(process->url(), "/session/", path), ticket, bytes_of(body));
}

std::string Land::rez(std::string_view body) const {
    const http::Response response = ask("POST", "objects", body);
    if (response.status != 201) throw std::runtime_error(std::string(text_of(response.body.bytes)));
    std::string id = text_at(response, "id");
    // It may have crossed a border by the time that this asks.
    wait_until("the object has its shape",
               [&] { return json_in(ask("GET", "objects/" + id)).root["collision"]["state"].text() != "preparing"; });
    return id;
}

JsonDocument Land::object(std::string_view id) const {
    JsonDocument found;
    wait_until("the object has its shape", [&] {
        const http::Response response = ask("GET", concat("objects/", id));
        found = json_in(response);
        const auto state = found.root["collision"]["state"].text();
        if (response.status == 404 || state == "failed")
            throw std::runtime_error(concat(name, ": ", text_of(response.body.bytes)));
        return state == "ready";
    });
    return found;
}

http::Response Land::hand_off(std::string_view id, const Land& to) const {
    http::Response response;
    // A region takes a moment to find that the grid is back.
    wait_until("the region has its grid", [&] {
        response = ask("POST", concat("objects/", id, "/handoff"), Json::object({{"region", to.name}}).compact());
        return text_at(response, "code") != "grid_unavailable";
    });
    return response;
}

std::future<int> Land::begin_hand_off(std::string_view id, const Land& to) const {
    return std::async(std::launch::async, [url = concat(process->url(), "/session/objects/", id, "/handoff"),
                                           body = Json::object({{"region", to.name}}).compact(), bearer = ticket] {
        try {
            return send("POST", url, bearer, bytes_of(body)).status;
        } catch (const std::runtime_error&) {
            return 0;
        }
    });
}

std::string Land::object_under(const DVec3& point) const {
    const JsonDocument answer =
        json_in(ask("POST", "rays",
                    concat(R"({"direction": [0, 0, -1], "length": 5000, "radius": 8, "origin": )",
                           written({point.x, point.y, 4090}), "}")));
    EXPECT_TRUE(answer.root["hit"].is_object()) << answer.root.copy().compact();
    return std::string(answer.root["hit"]["objectId"].text().value_or(""));
}

DVec3 vector_in(JsonView list) {
    const std::vector<JsonView> items = list.items();
    return {items.at(0).number().value(), items.at(1).number().value(), items.at(2).number().value()};
}

TwoRegions::TwoRegions() {
    grid::place_region(site.store(), "west", grid::Cell{10, 20}).value();
    grid::place_region(site.store(), "east", grid::Cell{11, 20}).value();
    west.start();
    east.start();
    const http::Response receipt = west.ask("POST", "uploads/mesh", text_of(glb_of(lopsided_tetrahedron())));
    item = text_at(receipt, "itemId");
    asset = text_at(receipt, "assetId");
    site.start_worker();
    site.wait_for_jobs();
}

std::string TwoRegions::throw_linkset(const DVec3& position, const DVec3& velocity) {
    return west.rez(concat(R"({"itemId": ")", item, R"(", "dynamic": true, "position": )", written(position),
                           R"(, "linearVelocity": )", written(velocity), R"(, "angularVelocity": )", written(spin), R"(,
        "material": {"density": 700, "friction": 0.25}, "name": "Mobile", "links": [
        {"prim": {}, "position": [0, 3, 0], "scale": [1, 2, 1.5]},
        {"prim": {}, "position": [1, 0, 2], "scale": [0.5, 0.25, 1], "rotation": [0.6, 0, 0, 0.8]}]})"));
}

double TwoRegions::expect_in_flight(JsonView object, const DVec3& velocity) {
    const DVec3 linear = vector_in(object["linearVelocity"]);
    EXPECT_NEAR(linear.x, velocity.x, 1e-4);
    EXPECT_NEAR(linear.y, velocity.y, 1e-4);
    // Its fall is the clock, so a slow machine changes nothing.
    const double seconds = (velocity.z - linear.z) / 9.81;
    EXPECT_LT(glm::distance(vector_in(object["angularVelocity"]), spin * std::exp(-0.05 * seconds)), 0.01);
    return seconds;
}

grid::ObjectRecord TwoRegions::custody(std::string_view id) {
    return grid::find_object(site.store().database, id).value();
}

void TwoRegions::await_turn(std::string_view id, std::int64_t turn) {
    wait_until("the turn has ended", [&] { return custody(id).turn >= turn; });
}

void TwoRegions::expect_only_in(const Land& holder, const std::string& id) {
    EXPECT_EQ(custody(id).region, holder.name);
    for (const Land* land : {&west, &east}) {
        SCOPED_TRACE(land->name);
        int status = 0;
        wait_until("the region knows", [&] { return (status = land->ask("GET", "objects/" + id).status) != 503; });
        EXPECT_EQ(status, land == &holder ? 200 : 404);
        const JsonDocument list = json_in(land->ask("GET", "objects"));
        EXPECT_EQ(std::ranges::count(list.root["objects"].items(), id, [](JsonView it) { return it["id"].text(); }),
                  land == &holder ? 1 : 0);
        EXPECT_EQ(land->object_under(vector_in(holder.object(id).root["position"])), land == &holder ? id : "");
    }
}

}  // namespace meshsmith::testing::crossings
