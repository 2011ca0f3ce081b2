#pragma once

#include <atomic>
#include <mutex>

#include "base/bundle.hpp"
#include "mesh/formats/llsd/value.hpp"
#include "meshsmith/policy.hpp"
#include "os/http/client.hpp"
#include "server/http/fixtures.hpp"
#include "server/region/region.hpp"
#include "support/programs.hpp"

namespace meshsmith::testing::regions {

using namespace servers;

inline constexpr const char* some_id = "11111111-2222-4333-8444-555555555555";
inline constexpr const char* other_id = "99999999-2222-4333-8444-555555555555";

[[nodiscard]] Response call(std::string method, std::string url, Pairs headers = {}, std::string_view body = "");
[[nodiscard]] Pairs bearer(std::string_view ticket);
[[nodiscard]] std::string header_of(const Response& response, std::string_view name);
[[nodiscard]] JsonDocument json_in(const Response& response);

/// Of a reply that must have status 200.
[[nodiscard]] llsd::Value llsd_in(const Response& response);
[[nodiscard]] llsd::Value post_llsd(std::string_view url, const llsd::Value& value);

[[nodiscard]] std::string seed_of(const std::string& region_url, std::string_view ticket);

/// A grid's 200 with this body, or its 304.
[[nodiscard]] Response stored(const Request& request, std::string body, std::string_view owner = "");
[[nodiscard]] Response not_yet(bool busy);

/// A region, and a grid that says whatever a test has it say, as a real one would only by mishap.
class ScriptedGrid : public ::testing::Test {
public:
    using Script = std::function<Response(const Request&)>;

    ScriptedGrid();

    void start_grid();
    void stop_grid() { grid_.reset(); }
    void restart_region();

    /// What the grid does for all but its settings.
    void script(Script script);
    void set_policy(const Policy& policy);
    void change_key();

    /// How many requests have reached the script, and the last of them.
    [[nodiscard]] int calls() const { return calls_; }
    [[nodiscard]] Request last_call();

    [[nodiscard]] std::string ticket(std::string user = "Ada", protocol::Time lifetime = 7'200'000);
    [[nodiscard]] std::string url(std::string_view path) const { return concat(region->url(), path); }
    [[nodiscard]] Response get_as(std::string user, std::string_view path);
    [[nodiscard]] std::string seed(std::string user = "Ada") { return seed_of(region->url(), ticket(std::move(user))); }

    Scratch scratch;
    std::atomic<protocol::Time> now = 1'000'000;
    region::Settings settings;

private:
    Response answer(const Request& request);

    std::mutex mutex_;
    std::string signing_key_ = protocol::new_signing_key();
    Policy policy_;
    Script script_;
    Request last_call_;
    std::atomic<int> calls_ = 0;
    std::optional<servers::Site> grid_;

public:
    std::optional<region::Region> region;  // Last, so that it stops first.
};

/// A viewer's mesh of a box, and a viewer's texture.
[[nodiscard]] const Bytes& box_mesh();
[[nodiscard]] Bytes texture_of_side(std::uint32_t side);

/// An entry of `instance_list`: mesh 0, a metre across and unturned, unless `changes` say otherwise.
[[nodiscard]] llsd::Value instance(llsd::Map changes = {});
[[nodiscard]] llsd::Value reals(std::initializer_list<double> numbers);
[[nodiscard]] llsd::Value resources(llsd::Array instances, llsd::Array meshes, llsd::Array textures = {});
[[nodiscard]] llsd::Value first_step(std::string asset_type, std::string name, llsd::Value asset_resources = {});

}  // namespace meshsmith::testing::regions
