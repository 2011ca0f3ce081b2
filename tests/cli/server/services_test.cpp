// The services as their own processes, as an operator runs them.

#include <csignal>
#include <filesystem>
#include <ranges>

#include "base/random.hpp"
#include "server/grid/fixtures.hpp"
#include "server/grid/service.hpp"

namespace meshsmith::testing::grids {
namespace {

/// A client that follows Firestorm's rules, and shares no code with meshsmith. It is kept beside the corpus.
std::string viewer_client() {
    const char* corpus = std::getenv("MESHSMITH_CORPUS");
    const std::string path = concat(corpus ? corpus : "", "/../tools/viewer_client.py");
    return corpus && std::filesystem::exists(path) ? path : "";
}

/// On SQLite it is `serve`, and on PostgreSQL a grid, a region and a worker.
class Services : public ::testing::TestWithParam<Backend> {
protected:
    Services() {
        write_policy(1000);
        if (GetParam() == Backend::sqlite) return;
        store_.append_range(Words{"--database", postgres_.emplace().url()});
        region_secret_ = printed_by(Words{"admin", "credential", "--role", "region", "--name", "local"} + store_);
        worker_secret_ = printed_by(Words{"admin", "credential", "--role", "worker", "--name", "one"} + store_);
    }

    void write_policy(int triangles) {
        scratch.write("policy.json", bytes_of(concat(R"({"limits": {"triangles": )", triangles, "}}")));
    }

    void start(bool with_worker) {
        const Words for_grid =
            Words{"--listen", "127.0.0.1:0", "--policy", scratch.path("policy.json"), "--lease-seconds", "2"} + store_;
        if (GetParam() == Backend::sqlite) {
            region.emplace(Words{"serve", "--workers", with_worker ? "1" : "0"} + for_grid);
            return;
        }
        if (!grid) grid.emplace(Words{"grid"} + for_grid);
        const std::string config =
            concat("grid = \"", grid->url(), "\"\ncredential = \"", region_secret_, "\"\nlisten = \"127.0.0.1:0\"\n");
        if (!region)
            region.emplace(Words{"region", "--data", scratch.path("region"), "--config",
                                 scratch.write("region.toml", bytes_of(config))});
        if (with_worker) worker.emplace(Words{"worker", "--grid", grid->url(), "--credential", worker_secret_});
    }

    /// The process that converts.
    std::optional<Service>& converter() { return GetParam() == Backend::sqlite ? region : worker; }

    JsonDocument admin(const Words& words) {
        return parse_json(printed_by(Words{"admin"} + words + store_ + Words{"--json"})).value();
    }

    http::Response session(const std::string& method, std::string_view path, ByteView body = {}) {
        if (ticket.empty()) ticket = printed_by(Words{"ticket", "--user", "Ada"} + store_);
        return send(method, concat(region->url(), "/session/", path), ticket, body);
    }

    JsonDocument wait_for(std::string_view asset) {
        const std::string path = concat("assets/", asset, "/renditions");
        wait_until("it is converted", [&] { return text_at(session("GET", path), "state") != "pending"; });
        return json_in(session("GET", path));
    }

    Exit viewer(const Words& words) {
        return run_program(Words{"python", viewer_client(), "--time-scale", "0.001",
                                 text_at(session("POST", "viewer"), "seedCapability")} +
                           words);
    }

    Bytes viewer_fetch(const std::string& kind, std::string_view id) {
        const Exit exit = viewer({kind, std::string(id), "-o", scratch.path("fetched")});
        if (exit.status != 0) throw std::runtime_error(exit.err);
        return read_bytes(scratch.path("fetched"));
    }

    Scratch scratch;
    std::string ticket;

private:
    std::optional<Postgres> postgres_;
    Words store_{"--data", scratch.path("data")};
    std::string region_secret_;
    std::string worker_secret_;

protected:
    std::optional<Service> grid;
    std::optional<Service> region;
    std::optional<Service> worker;
};
INSTANTIATE_TEST_SUITE_P(On, Services, backends(), backend_name);

TEST_P(Services, AnUploadComesBackAndEveryProcessStopsCleanly) {
    start(true);
    const http::Response receipt = session("POST", "uploads/mesh?name=Line%0D%0Abreak&collision=box", painted_model());
    ASSERT_EQ(receipt.status, 201);
    const std::string asset = text_at(receipt, "assetId");
    EXPECT_EQ(bytes_in(session("GET", "assets/" + asset)), painted_model());
    EXPECT_EQ(wait_for(asset).root["manifest"].copy().compact(),
              json(converted(painted_model(), {.collision = Collision::box}).manifest).compact());
    EXPECT_EQ(admin({"verify"}).root["clean"].boolean(), true);
    const std::string seed = text_at(session("POST", "viewer"), "seedCapability");
    EXPECT_EQ(send("POST", seed, "", bytes_of("<llsd><array /></llsd>")).status, 200);

    for (std::optional<Service>* service : {&worker, &region, &grid}) {
        if (!*service) continue;
        EXPECT_EQ((*service)->end(SIGTERM), 0);
        const std::string log = (*service)->log();
        EXPECT_THAT(log, HasSubstr(R"("event":"stopped")"));
        EXPECT_THAT(log, Not(HasSubstr(ticket.substr(ticket.find('.')))));
        EXPECT_THAT(log, Not(HasSubstr(seed.substr(seed.find("/caps/") + 6, 40))));
        for (const auto line : std::views::split(std::string_view(log).substr(0, log.size() - 1), '\n'))
            EXPECT_TRUE(parse_json(std::string_view(line))) << std::string_view(line);
    }
}

TEST_P(Services, TheGateTheManifestAndCheckAllFollowTheOperatorsPolicy) {
    start(false);
    const std::string file = scratch.write("model.glb", painted_model());
    for (const int triangles : {1000, 3}) {
        write_policy(triangles);
        EXPECT_EQ(json_in(send("GET", region->url() + "/capabilities", ""))
                      .root["mesh"]["limits"]["triangles"]
                      .whole_number(),
                  triangles);
        EXPECT_EQ(run_meshsmith({"check", file, "--policy", region->url() + "/capabilities"}).status,
                  triangles == 3 ? 1 : 0);
        EXPECT_EQ(session("POST", "uploads/mesh", painted_model()).status, triangles == 3 ? 422 : 201);
    }
    // What was accepted still converts.
    const std::string asset(admin({"jobs"}).root["jobs"].items().at(0)["assetId"].text().value());
    start(true);
    EXPECT_EQ(wait_for(asset).root["state"].text(), "ready");
}

TEST_P(Services, AWorkerKilledInTheMiddleOfAJobLosesNothing) {
    write_policy(1'000'000);
    start(true);
    const Bytes slow = glb_of(
        sheet(200, 200, [](Vec2 uv) { return Vec3(uv.x, std::sin(40 * uv.x) * std::cos(50 * uv.y) / 9, uv.y); }));
    const std::string asset = text_at(session("POST", "uploads/mesh", slow), "assetId");
    wait_until("it is being converted", [&] { return converter()->has_child(); });
    converter()->end(SIGKILL);
    ASSERT_EQ(admin({"jobs"}).root["jobs"].items().size(), 1);

    start(true);
    EXPECT_EQ(wait_for(asset).root["state"].text(), "ready");
    EXPECT_EQ(bytes_in(session("GET", "assets/" + asset)), slow);
    EXPECT_EQ(admin({"verify"}).root["clean"].boolean(), true);
}

TEST_P(Services, AnIndependentViewerGetsNotYetAndThenEverything) {
    if (viewer_client().empty()) GTEST_SKIP() << "there is no viewer client beside MESHSMITH_CORPUS";
    start(false);
    const std::string asset = text_at(session("POST", "uploads/mesh", painted_model()), "assetId");
    EXPECT_THAT(viewer({"mesh", asset}).err, HasSubstr("status 503"));
    EXPECT_THAT(viewer({"mesh", random_id()}).err, HasSubstr("status 404"));

    start(true);
    wait_for(asset);
    const Conversion conversion = converted(painted_model());
    EXPECT_EQ(viewer_fetch("mesh", asset), conversion.renditions[0].bytes);
    for (const Rendition& rendition : conversion.renditions) {
        if (rendition.kind == "sl-material") {
            EXPECT_EQ(viewer({"material", rendition.id}).status, 0);
        } else if (rendition.kind != "collision") {
            EXPECT_EQ(viewer_fetch(rendition.kind == "sl-mesh" ? "mesh" : "texture", rendition.id), rendition.bytes);
        }
    }
}

TEST_P(Services, AnIndependentViewersUploadComesBackVerbatimAndAsGltf) {
    if (viewer_client().empty()) GTEST_SKIP() << "there is no viewer client beside MESHSMITH_CORPUS";
    start(true);
    const Conversion parts = converted(painted_model());
    const Bytes& mesh = parts.renditions[0].bytes;
    const Bytes& texture = std::ranges::find(parts.renditions, "j2c-texture", &Rendition::kind)->bytes;
    const Exit uploaded = viewer(
        {"upload", "Pair", scratch.write("mesh", mesh), "--texture", scratch.write("texture", texture), "--instances",
         R"([{"rotation": [0, 0, 0.70710678, 0.70710678], "face_list": [{"image": 0}, {}]}, {"position": [131, 128, 25], "scale": [1, 2, 4], "face_list": [{}, {}]}])"});
    ASSERT_EQ(uploaded.status, 0) << uploaded.err;
    const std::string item = concat("items/", parse_json(uploaded.out)->root["new_inventory_item"].text().value());
    const JsonDocument described = json_in(session("GET", item));
    const JsonView root = described.root["prims"].items().at(0);
    const std::string mesh_id(root["assetId"].text().value());
    const std::string texture_id(root["faces"].items().at(0)["fallback"]["texture"].text().value());
    EXPECT_EQ(viewer_fetch("mesh", mesh_id), mesh);
    EXPECT_EQ(viewer_fetch("texture", texture_id), texture);

    wait_for(described.root["assetId"].text().value());
    wait_for(texture_id);
    const std::string collision(wait_for(mesh_id).root["manifest"]["collision"]["id"].text().value());
    const std::vector glbs{bytes_in(session("GET", item + "/model")), bytes_in(session("GET", "assets/" + mesh_id)),
                           bytes_in(session("GET", "assets/" + collision))};
    EXPECT_EQ(ask_oracle("gltf", glbs).root.copy().compact(), "[[],[],[]]");
    EXPECT_TRUE(has_bounds(drawn(converted(glbs[0])), {-0.5, -1, -2}, {3.5, 1, 2}));
    EXPECT_TRUE(std::ranges::contains(converted(glbs[0]).renditions, "j2c-texture", &Rendition::kind));
    EXPECT_EQ(bytes_in(session("GET", "assets/" + texture_id)), converted(texture).renditions[0].bytes);
}

TEST(ServiceSettings, MistakesAreNamed) {
    const Scratch scratch;
    const auto complaint = [](const Words& words) {
        const Exit exit = run_meshsmith(words);
        return exit.status == 2 ? exit.err : concat("status ", exit.status);
    };
    const auto with_config = [&](std::string_view text) {
        return complaint({"grid", "--listen", "127.0.0.1:0", "--config", scratch.write("grid.toml", bytes_of(text))});
    };
    EXPECT_THAT(with_config("dta = \"x\""), HasSubstr("\"dta\", which is no setting"));
    EXPECT_THAT(with_config("lease_seconds = 600"), HasSubstr("from 1 to 60"));
    EXPECT_THAT(with_config("\n[grid"), HasSubstr("line 2"));
    EXPECT_THAT(with_config("\xef\xbb\xbfworkers = 3\r\n"), HasSubstr("--data is missing"));
    EXPECT_THAT(run_program({"env", "MESHSMITH_LEASE_SECONDS=120", program_path(), "grid"}).err,
                HasSubstr("In MESHSMITH_LEASE_SECONDS"));
    EXPECT_THAT(complaint({"admin", "collect", "--data", scratch.path("typo")}), HasSubstr("not a grid's data folder"));
    EXPECT_THAT(complaint({"worker", "--grid", "127.0.0.1:1", "--credential", "x"}), HasSubstr("--grid must be"));
}

}  // namespace
}  // namespace meshsmith::testing::grids
