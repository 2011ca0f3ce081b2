#include "server/storage/seaweed.hpp"

#include <csignal>

#include <sys/wait.h>

#include "base/bytes.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "server/grid/site.hpp"

namespace meshsmith::testing {
namespace {

constexpr std::string_view identities =
    R"({"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
    "credentials": [{"accessKey": "weed-access", "secretKey": "weed/secret+key"}]}]})";

}  // namespace

Seaweed::Seaweed() {
    std::vector<std::string> words{"weed",
                                   "server",
                                   "-s3",
                                   "-s3.config=" + folder_.write("identities.json", bytes_of(identities)),
                                   "-dir=" + folder_.path(),
                                   "-ip=127.0.0.1",
                                   "-ip.bind=127.0.0.1",
                                   "-master.peers=none",
                                   "-master.telemetry=false",
                                   "-master.volumeSizeLimitMB=64",
                                   "-volume.max=32",
                                   "-volume.minFreeSpace=100MiB",
                                   "-s3.port.iceberg=0",
                                   "-filer.localSocket=" + folder_.path("filer.sock"),
                                   "-s3.localSocket=" + folder_.path("s3.sock")};
    // It cannot pick its ports. These are held together, so that they differ, and let go just before it starts.
    std::vector<http::Server> holders;
    for (const std::string_view port : {"master.port", "master.port.grpc", "volume.port", "volume.port.grpc",
                                        "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"}) {
        const std::string url = holders.emplace_back(http::Server::listen("127.0.0.1:0", {}).value()).url();
        words.push_back(concat("-", port, "=", url.substr(url.rfind(':') + 1)));
        host_ = url.substr(url.rfind('/') + 1);
    }
    holders.clear();
    process_ = start_program(std::move(words), folder_);
}

Seaweed::~Seaweed() {
    kill(process_, SIGKILL);  // Asked politely, it takes up to 30 s.
    waitpid(process_, nullptr, 0);
}

storage::BucketLocation Seaweed::location(std::string_view prefix) const {
    storage::BucketLocation location{.url = concat("http://", host_, "/assets"),
                                     .access_key = "weed-access",
                                     .secret_key = "weed/secret+key",
                                     .silence = std::chrono::minutes(1)};
    wait_until("SeaweedFS has made the bucket", [&] {
        if (waitpid(process_, nullptr, WNOHANG) != 0)
            throw std::runtime_error(concat("SeaweedFS ended: ", text_of(read_bytes(folder_.path("err")))));
        const auto response =
            http::Client().send({.method = "PUT",
                                 .url = location.url,
                                 .headers = {{"x-amz-content-sha256", sha256({})}},
                                 .s3_keys = http::S3Keys{location.region, location.access_key, location.secret_key}});
        return response && (response->status == 200 || response->status == 409);
    });
    location.url += concat("/", prefix);
    return location;
}

}  // namespace meshsmith::testing
