#pragma once

#include "server/region/scene/objects.hpp"

/// Handing an object to another region. docs/programmers/scene.md gives the steps, and why no crash can lose or double
/// one.
namespace meshsmith::scene {

/// The grid's word on who holds an object.
struct Custody {
    std::string id;
    std::string owner;
    std::string region;
    std::int64_t turn = 0;
    std::string refusal;
};

[[nodiscard]] Custody read_custody(JsonView json);

/// Brings the scene into line with it, if it is later than what the scene knows. The caller holds the mutex.
void settle(Scene& scene, const Custody& custody);

/// Takes `{region, position}`, and waits for the outcome. It gives the state that the object has there.
[[nodiscard]] Answer<Json> hand_off(Scene& scene, const std::string& id, const Caller& caller, JsonView request);

/// Starts a crossing for each body that goes over a border.
void send_strays(Scene& scene, const std::stop_token& stop);

/// Takes each crossing and deletion to the grid, again and again until it is settled.
void run_errands(Scene& scene, const std::stop_token& stop);

}  // namespace meshsmith::scene
