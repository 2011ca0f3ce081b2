#include "server/region/fixtures.hpp"

namespace meshsmith::testing::regions {
namespace {

struct RegionViewer : ScriptedGrid {
    RegionViewer() {
        script([](const Request& request) { return stored(request, "0123456789"); });
    }

    std::string mesh_url = concat(seed(), "/ViewerAsset/?mesh_id=", some_id);
};

TEST_F(RegionViewer, TheSeedGrantsWhatIsBothAskedForAndOffered) {
    const llsd::Value granted = post_llsd(seed(), {llsd::Array{{"VETPBR"}, {"SimulatorFeatures"}, {7}}});
    EXPECT_EQ(std::get<llsd::Map>(granted.data).size(), 1);
    const llsd::Value features = llsd_in(call("GET", std::string(granted["SimulatorFeatures"].text())));
    EXPECT_TRUE(features["MeshRezEnabled"] == llsd::Value{true});
    EXPECT_TRUE(features["MaxTextureResolution"] == llsd::Value{2048});
    EXPECT_EQ(refusal_in(call("POST", seed(), {}, "<llsd><map")), "400 malformed_llsd");
}

TEST_F(RegionViewer, RangesAreExact) {
    const auto part = [&](const char* range, Pairs headers = {}) {
        headers.emplace_back("Range", range);
        const Response reply = call("GET", mesh_url, headers);
        return concat(reply.status, "|", header_of(reply, "Content-Range"), "|",
                      reply.status < 400 ? text_in(reply) : "");
    };
    EXPECT_EQ(part("bytes=0-4095"), "206|bytes 0-9/10|0123456789");
    EXPECT_EQ(part("bytes=2-4"), "206|bytes 2-4/10|234");
    EXPECT_EQ(part("bytes=9-"), "206|bytes 9-9/10|9");
    EXPECT_EQ(part("bytes=-3"), "206|bytes 7-9/10|789");
    EXPECT_EQ(part("bytes=8-99999999999999999999999"), "206|bytes 8-9/10|89");
    for (const char* outside : {"bytes=10-", "bytes=-0", "bytes=99999999999999999999999-"})
        EXPECT_EQ(part(outside), "416|bytes */10|");
    for (const char* ignored : {"bytes=4-2", "bytes=0-1,4-5", "bytes=-", "lines=0-1", "bytes=1"})
        EXPECT_EQ(part(ignored), "200||0123456789");
    EXPECT_EQ(part("bytes=2-4", {{"If-Range", "\"other\""}}), "200||0123456789");
    EXPECT_EQ(part("bytes=2-4", {{"If-None-Match", header_of(call("GET", mesh_url), "ETag")}}), "304||");
}

TEST_F(RegionViewer, PipelinedRangesComeInOrder) {
    std::string requests;
    for (int i = 0; i < 5; ++i)
        requests += concat("GET ", mesh_url.substr(region->url().size()), " HTTP/1.1\r\nHost: test\r\nRange: bytes=", i,
                           "-", i, "\r\n\r\n");
    RawClient client(new_socket());
    client.connect(region->url());
    ASSERT_TRUE(client.send(requests));
    for (int i = 0; i < 5; ++i) EXPECT_EQ(text_in(client.receive()), concat(i));
}

TEST_F(RegionViewer, EachCapabilityAsksForItsOwnKind) {
    const auto asked = [&](std::string_view tail) {
        now += 1000;
        const Response reply = call("GET", concat(seed(), tail, some_id));
        return reply.status == 200 ? last_call().path : refusal_in(reply);
    };
    const auto of_kind = [](std::string_view kind) { return concat("/region/viewer-assets/", kind, "/", some_id); };
    EXPECT_EQ(asked("/GetMesh/?mesh_id="), of_kind("sl-mesh"));
    EXPECT_EQ(asked("/GetTexture/?texture_id="), of_kind("j2c-texture"));
    EXPECT_EQ(asked("/GetMesh2//?mesh_id="), of_kind("sl-mesh"));
    EXPECT_EQ(asked("/ViewerAsset/?material_id="), of_kind("sl-material"));
    EXPECT_EQ(asked("/ViewerAsset/?sound_id="), "404 not_found");
    EXPECT_EQ(asked("/GetMesh/?texture_id="), "404 not_found");
    EXPECT_EQ(asked("/ViewerAsset/?mesh_id=x"), "400 malformed_id");
}

TEST_F(RegionViewer, NotYetIsSaidAtOnceWithTheLongestWaitThatAViewerObeys) {
    script([](const Request&) { return not_yet(true); });
    const Response reply = call("GET", mesh_url);
    EXPECT_EQ(refusal_in(reply), "503 not_yet");
    EXPECT_EQ(header_of(reply, "Retry-After"), "29");
    EXPECT_EQ(calls(), 1);
}

}  // namespace
}  // namespace meshsmith::testing::regions
