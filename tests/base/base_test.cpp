#include "base/base64.hpp"
#include "base/findings.hpp"
#include "base/hash.hpp"
#include "base/json_view.hpp"
#include "base/lru_cache.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

TEST(Hash, MatchesThePublishedVector) {
    EXPECT_EQ(sha256(bytes_of("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Hash, AnIdIsAUuidOfKindAndBytes) {
    // The first 16 bytes of `printf 'sl-mesh\0abc' | sha256sum`, with the version and variant set.
    EXPECT_EQ(derived_id("sl-mesh", bytes_of("abc")), "777044df-2d14-80dc-a98d-5a5a893cb39a");
    EXPECT_NE(derived_id("a", bytes_of("bc")), derived_id("ab", bytes_of("c")));
}

TEST(LruCache, DropsWhatWasUsedLongestAgoUntilThereIsRoom) {
    LruCache<char, int> cache(10);
    for (const char key : {'a', 'b', 'c'}) cache.keep(key, key, 3);
    EXPECT_EQ(cache.find('a'), 'a');

    cache.keep('d', 'd', 7);

    EXPECT_FALSE(cache.find('b') || cache.find('c'));
    EXPECT_TRUE(cache.find('a') && cache.find('d'));
    EXPECT_EQ(cache.bytes(), 10U);
}

TEST(LruCache, KeepsTheFirstValueUnlessItIsReplaced) {
    LruCache<char, int> cache(10);
    cache.keep('a', 1, 4);
    EXPECT_EQ(cache.keep('a', 2, 5), 1);
    EXPECT_EQ(cache.keep('b', 3, 11), 3);
    EXPECT_EQ(cache.bytes(), 4U);

    cache.replace('a', 4, 6);
    EXPECT_EQ(cache.find('a'), 4);
    EXPECT_EQ(cache.bytes(), 6U);
    cache.replace('a', 5, 11);
    EXPECT_FALSE(cache.find('a'));
    EXPECT_EQ(cache.bytes(), 0U);
}

TEST(Bytes, NoOffsetWrapsRound) {
    const Bytes bytes(8);
    EXPECT_TRUE(slice(bytes, 8, 0));
    EXPECT_FALSE(slice(bytes, 5, 4));
    EXPECT_FALSE(slice(bytes, 4, ~std::uint64_t{0} - 1));
}

TEST(Base64, DecodesWithOrWithoutPadding) {
    EXPECT_EQ(decode_base64("/+8AQQ=="), Bytes({0xff, 0xef, 0x00, 'A'}));
    EXPECT_EQ(decode_base64("/+8A\r\nQQ"), Bytes({0xff, 0xef, 0x00, 'A'}));
    EXPECT_FALSE(decode_base64("QQ*Q"));
    EXPECT_FALSE(decode_base64("QQQQQ"));
}

TEST(Json, RealsStayRealsAndTextStaysValid) {
    EXPECT_EQ(Json::array({2.0, 2, 0.1F, "a\"\n\xff", std::nan("")}).compact(),
              "[2.0,2,0.1,\"a\\\"\\n\xef\xbf\xbd\",null]");
}

TEST(Json, ReadsAsAClientWould) {
    const auto document = parse_json("\xef\xbb\xbf{\"a\": 1, \"a\": 3.0, \"b\": -1}").value();
    EXPECT_EQ(document.root["a"].whole_number(), 3);
    EXPECT_FALSE(document.root["b"].whole_number());
    EXPECT_FALSE(document.root["a"]["absent"].exists());
}

TEST(Json, DepthIsBounded) {
    EXPECT_TRUE(parse_json("[[[1]]]", 3));
    EXPECT_TRUE(parse_json("[[[[1]]]]", 3).error().too_deep);
}

TEST(Text, FiguresReadWell) {
    EXPECT_EQ(grouped(1234567), "1,234,567");
    EXPECT_EQ(rounded(0.018779), "0.0188");
    EXPECT_EQ(rounded(2470.55), "2471");
    EXPECT_EQ(listed(std::vector<std::string>{"a", "b", "c"}), "a, b and c");
}

TEST(Findings, AFloodOfOneCodeIsCountedAndHidesNoOther) {
    Findings findings;
    for (int i = 0; i < 250; ++i) report(findings, {.code = Code::invalid_accessor});
    report(findings, {.code = Code::external_uri});
    ASSERT_EQ(findings.size(), 102);
    EXPECT_EQ(findings[100].code, Code::external_uri);
    EXPECT_EQ(findings[101].found, Figure(150.0));
}

}  // namespace
}  // namespace meshsmith::testing
