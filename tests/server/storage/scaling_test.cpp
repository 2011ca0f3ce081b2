// All that needs a real object store, in one test, since the server takes seconds to start.

#include <csignal>
#include <deque>
#include <filesystem>
#include <ranges>
#include <set>

#include "base/hash.hpp"
#include "base/random.hpp"
#include "server/grid/fixtures.hpp"
#include "server/grid/service.hpp"
#include "server/storage/bucket.hpp"
#include "server/storage/seaweed.hpp"

namespace meshsmith::testing::grids {
namespace {

std::map<std::string, std::string> checksums_under(const std::string& folder) {
    std::map<std::string, std::string> checksums;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        checksums[entry.path()] = entry.is_regular_file() ? sha256(read_bytes(entry.path())) : "";
    return checksums;
}

void check_the_protocol(const storage::BucketLocation& location) {
    const auto bucket_at = [](const storage::BucketLocation& at) {
        return storage::Bucket(at, *storage::address_of(at));
    };
    const storage::Bucket bucket = bucket_at(location);
    const std::string id = random_id();
    const Bytes large(9 << 20, 7);
    EXPECT_FALSE(bucket.size_of(id));
    bucket.put(id, large, storage::Durability::durable);
    EXPECT_EQ(bucket.size_of(id), large.size());
    EXPECT_TRUE(bucket.get(id) == large);

    storage::BucketLocation wrong_key = location;
    wrong_key.secret_key += "x";
    EXPECT_THROW(std::ignore = bucket_at(wrong_key).size_of(id), storage::Outage);
    storage::BucketLocation no_bucket = location;
    no_bucket.url.replace(no_bucket.url.find("assets"), 1, "b");
    EXPECT_THROW(std::ignore = bucket_at(no_bucket).size_of(id), storage::Outage);
    bucket.remove(id);
    EXPECT_FALSE(bucket.get(id));

    bucket.write_marker("mark", "first");
    bucket.write_marker("mark", "second");
    EXPECT_EQ(bucket.read_marker("mark"), "first");

    std::multiset<std::string> written;
    std::multiset<std::string> listed;
    while (written.size() < 1003)  // A page has 1,000.
        bucket.put(*written.insert(random_id()), {}, storage::Durability::durable);
    bucket.for_each([&](const std::string& found, auto) { listed.insert(found); });
    EXPECT_TRUE(listed == written);
}

/// A user, with a ticket for one region.
struct Visitor {
    std::string region_url;
    std::string ticket;

    [[nodiscard]] http::Response get(std::string_view path) const {
        return send("GET", concat(region_url, "/session/", path), ticket);
    }

    [[nodiscard]] http::Response post(std::string_view path, ByteView body) const {
        http::Response response = send("POST", concat(region_url, "/session/", path), ticket, body);
        if (response.status != 201) throw std::runtime_error(std::string(text_of(response.body.bytes)));
        return response;
    }
};

std::size_t results_published(const std::deque<Service>& grids, std::string_view asset) {
    std::size_t count = 0;
    for (const Service& grid : grids)
        for (const std::string log = grid.log(); const auto line : std::views::split(log, '\n'))
            if (const std::string_view text(line); text.contains("renditions_published") && text.contains(asset))
                ++count;
    return count;
}

TEST(Scaling, AFolderMovesToABucketThatTwoGridsThenShare) {
    const Seaweed seaweed;
    const Postgres postgres;
    const Scratch scratch;
    const Words any_port{"--listen", "127.0.0.1:0"};
    const Words folder{"--data", scratch.path("world")};

    // The grid to be moved has an item that is worn and rezzed, a credential, and a job in its queue.
    std::optional<Service> embedded(std::in_place, Words{"serve"} + folder + any_port);
    Visitor first{embedded->url(), printed_by(Words{"ticket", "--user", "Ada"} + folder)};
    const http::Response receipt = first.post("uploads/mesh", painted_model());
    const std::string item = text_at(receipt, "itemId");
    const std::string progress = concat("assets/", text_at(receipt, "assetId"), "/renditions");
    wait_until("it is converted", [&] { return text_at(first.get(progress), "state") == "ready"; });
    std::ignore = first.post("attachments", bytes_of(Json::object({{"itemId", item}}).compact()));
    const std::string object =
        text_at(first.post("objects", bytes_of(concat(R"({"position": [9, 9, 30], "itemId": ")", item, "\"}"))), "id");
    const Bytes worn = bytes_in(first.get("attachments"));
    const std::string worker_secret =
        printed_by(Words{"admin", "credential", "--role", "worker", "--name", "pool"} + folder);
    embedded->end(SIGTERM);
    embedded.emplace(Words{"serve", "--workers", "0"} + folder + any_port);
    first.region_url = embedded->url();
    std::map<std::string, Bytes> uploads;
    const auto upload = [&](const Visitor& visitor) {
        const Bytes glb = glb_of(box({0, 0, 0}, {1, 2, 3 + uploads.size()}));
        uploads[text_at(visitor.post("uploads/mesh", glb), "assetId")] = glb;
    };
    upload(first);

    check_the_protocol(seaweed.location("protocol"));

    const storage::BucketLocation bucket = seaweed.location("grids/one");
    const Words shared{"--config",
                       scratch.write("grid.toml", bytes_of(concat("database = \"", postgres.url(), "\"\nbucket = \"",
                                                                  bucket.url, "\"\nbucket-access-key = \"",
                                                                  bucket.access_key, "\"\nbucket-secret-key = \"",
                                                                  bucket.secret_key, "\"\nbucket-seconds = 60\n")))};
    const Words move = Words{"admin", "move"} + folder + shared;
    EXPECT_THAT(run_meshsmith(move).err, HasSubstr("is in use"));
    embedded->end(SIGKILL);  // Its last rows are then only in SQLite's log.
    const auto before = checksums_under(scratch.path("world"));
    printed_by(move);
    auto after = checksums_under(scratch.path("world"));
    EXPECT_EQ(after.erase(scratch.path("world/moved-to-bucket")), 1);
    EXPECT_EQ(after, before);
    std::filesystem::remove_all(scratch.path("world/blobs"));

    std::deque<Service> grids;
    std::deque<Service> others;
    const auto start_region = [&](const std::string& name, std::string_view data) {
        const std::string& grid = grids.emplace_back(Words{"grid"} + shared + any_port).url();
        const std::string secret =
            printed_by(Words{"admin", "credential", "--role", "region", "--name", name} + shared);
        others.emplace_back(Words{"region", "--data", scratch.path(data), "--grid", grid, "--credential", secret} +
                            any_port);
        return others.back().url();
    };
    first.region_url = start_region("local", "world/region");
    const Visitor second{start_region("south", "south"),
                         printed_by(Words{"ticket", "--user", "Ada", "--region", "south"} + shared)};
    EXPECT_EQ(text_at(second.get(progress), "state"), "ready");
    EXPECT_EQ(bytes_in(second.get("assets/" + text_at(receipt, "assetId"))), painted_model());
    EXPECT_EQ(first.get("items/" + item).status, 200);
    EXPECT_EQ(bytes_in(first.get("attachments")), worn);
    EXPECT_EQ(first.get("objects/" + object).status, 200);
    EXPECT_EQ(storage::Database(postgres.url()).first("SELECT region FROM objects WHERE id = $1", {object}).value()[0],
              "local");

    // Half of the jobs are waiting when the workers arrive, so that they contend for them.
    for (int i = 0; i < 8; ++i) upload(i % 2 == 0 ? first : second);
    for (int i = 0; i < 4; ++i)
        others.emplace_back(Words{"worker", "--grid", grids[i % 2].url(), "--credential", worker_secret});
    for (int i = 0; i < 8; ++i) upload(i % 2 == 0 ? first : second);
    for (const auto& [asset, glb] : uploads) {
        const std::string path = concat("assets/", asset, "/renditions");
        wait_until("it is converted", [&] { return text_at(second.get(path), "state") == "ready"; });
        const JsonDocument answer = json_in(first.get(path));
        const std::string collision = concat("assets/", answer.root["manifest"]["collision"]["id"].text().value());
        for (const Visitor& visitor : {first, second}) {
            EXPECT_EQ(bytes_in(visitor.get("assets/" + asset)), glb);
            EXPECT_EQ(visitor.get(collision).status, 200);
        }
    }
    EXPECT_EQ(parse_json(printed_by(Words{"admin", "verify", "--json"} + shared))->root["clean"].boolean(), true);

    others.clear();
    for (Service& grid : grids) {
        EXPECT_EQ(grid.end(SIGTERM), 0);
        EXPECT_THAT(grid.log(), Not(HasSubstr("weed")));
    }
    for (const auto& [asset, glb] : uploads) EXPECT_EQ(results_published(grids, asset), 1) << asset;
}

}  // namespace
}  // namespace meshsmith::testing::grids
