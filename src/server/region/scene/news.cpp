#include "server/region/scene/news.hpp"

#include <ranges>

#include "base/sleep.hpp"
#include "base/text.hpp"
#include "os/log.hpp"
#include "server/region/scene/arrivals.hpp"
#include "server/region/scene/crossing.hpp"

namespace meshsmith::scene {
namespace {

using namespace std::chrono_literals;

void set_neighbours(Scene& scene, JsonView list, bool is_connected) {
    std::map<Side, std::string> neighbours;
    for (const JsonView& neighbour : list.items()) {
        std::vector<JsonView> side = neighbour["side"].items();
        side.resize(2);
        const auto sign = [](JsonView value) { return static_cast<int>(glm::sign(value.number().value_or(0))); };
        neighbours[{sign(side[0]), sign(side[1])}] = neighbour["region"].text().value_or("");
    }
    const std::scoped_lock lock(scene.mutex);
    scene.simulation.open_borders({std::from_range, neighbours | std::views::keys});
    scene.neighbours = std::move(neighbours);
    scene.is_connected = is_connected;
    scene.changed.notify_all();
}

/// False if the grid did not answer.
bool hear_news(Scene& scene, std::chrono::milliseconds patience, const std::stop_token& stop = {}) {
    const Reply reply = scene.grid.send(
        {.path = "news", .body = Json::object({{"waitMilliseconds", patience.count()}}), .silence = patience + 3s});
    const JsonView news = reply.json.root;
    set_neighbours(scene, news["neighbours"], reply.status == 200);
    for (const JsonView& asset : news["assets"].items()) scene.library.recheck(asset.text().value_or(""));
    for (const JsonView& custody : news["objects"].items()) {
        std::unique_lock lock(scene.mutex);
        settle(scene, read_custody(custody));
        if (custody["offer"].exists()) consider_offer(scene, custody, lock);
    }
    if (news["crowded"].boolean() == true) sleep_unless_stopped(std::min(patience, 250ms), stop);
    return reply.status == 200;
}

/// A folder that was restored from a backup can hold objects that have left since.
std::expected<bool, std::string> check_custody(Scene& scene, std::span<const std::string> ids) {
    const Reply reply = scene.grid.send({.path = "custody", .body = Json::object({{"ids", ids}}), .silence = 3s});
    if (reply.status != 200) return false;
    const std::scoped_lock lock(scene.mutex);
    const std::string name = scene.store.settle_region(reply.text("region"));
    if (name != reply.text("region"))
        return std::unexpected(concat("The scene in ", scene.settings.folder.string(), " is that of the region ",
                                      in_quotes(name), ", and the credential is for ", in_quotes(reply.text("region")),
                                      ". Use that region's credential, or another folder."));
    scene.name = name;
    for (const JsonView& custody : reply.json.root["objects"].items()) settle(scene, read_custody(custody));
    return true;
}

}  // namespace

std::expected<void, std::string> connect(Scene& scene) {
    constexpr std::size_t batch = 1000;
    std::unique_lock lock(scene.mutex);
    const std::vector<std::string> ids(std::from_range, scene.entries | std::views::keys);
    lock.unlock();
    for (std::size_t first = 0; first == 0 || first < ids.size(); first += batch) {
        const auto answered = check_custody(scene, std::span(ids).subspan(first, std::min(batch, ids.size() - first)));
        if (!answered) return std::unexpected(answered.error());
        if (!*answered) return {};
    }
    // A notice may have been lost with the last call.
    if (hear_news(scene, 0s)) scene.library.recheck();
    return {};
}

void listen_for_news(Scene& scene, const std::stop_token& stop) {
    const auto is_connected = [&] {
        const std::scoped_lock lock(scene.mutex);
        return scene.is_connected;
    };
    while (!stop.stop_requested()) {
        if (is_connected()) {
            std::ignore = hear_news(scene, 20s, stop);
        } else if (const auto connected = connect(scene); !connected) {
            os::log(os::Level::error, "scene_of_another_region", {{"cause", connected.error()}});
            sleep_unless_stopped(1min, stop);
        }
        if (!is_connected()) sleep_unless_stopped(250ms, stop);
    }
}

}  // namespace meshsmith::scene
