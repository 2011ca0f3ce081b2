#pragma once

#include <future>

#include "server/crossing/relay.hpp"
#include "server/grid/fixtures.hpp"
#include "server/grid/service.hpp"
#include "server/grid/tables/objects.hpp"

namespace meshsmith::testing::crossings {

using namespace grids;

/// A region in a process of its own, which reaches the grid through a relay. Its one user is Ada.
struct Land {
    Land(Site& site, std::string region);

    /// Kills it first if it is running. Unless `flags` say otherwise, it never tires of a crossing.
    void start(std::vector<std::string> flags = {});
    [[nodiscard]] http::Response ask(std::string method, std::string_view path, std::string_view body = "") const;
    /// Returns the id, once it has its shape.
    [[nodiscard]] std::string rez(std::string_view body) const;
    /// Its description, once it is here and has its shape.
    [[nodiscard]] JsonDocument object(std::string_view id) const;
    [[nodiscard]] http::Response hand_off(std::string_view id, const Land& to) const;
    /// The status is 0 if the region dies first.
    [[nodiscard]] std::future<int> begin_hand_off(std::string_view id, const Land& to) const;
    /// What a wide sphere meets as it comes down there. Empty for the ground.
    [[nodiscard]] std::string object_under(const DVec3& point) const;

    std::string name;
    std::string credential;
    std::string ticket;
    Scratch folder;
    Relay relay;
    std::optional<Service> process;
};

[[nodiscard]] DVec3 vector_in(JsonView list);

/// Two regions side by side, and a lopsided mesh of Ada's that neither has in its scene.
class TwoRegions : public ::testing::Test {
protected:
    TwoRegions();

    /// The mesh and two prims, well off its root, spinning as it falls from a great height.
    std::string throw_linkset(const DVec3& position = {100, 60, 4000}, const DVec3& velocity = {0.5, -0.25, 0});
    /// That its velocities are those of one unbroken flight. Returns how long that has been, in simulated seconds.
    static double expect_in_flight(JsonView object, const DVec3& velocity = {0.5, -0.25, 0});

    grid::ObjectRecord custody(std::string_view id);
    void await_turn(std::string_view id, std::int64_t turn);
    /// Once neither region is in doubt: the grid, the lists and the simulations all have it there and nowhere else.
    void expect_only_in(const Land& holder, const std::string& id);

    Site site;
    Land west{site, "west"};
    Land east{site, "east"};
    std::string item;
    std::string asset;
};

}  // namespace meshsmith::testing::crossings
