#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "mesh/formats/llsd/zlib.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

using namespace std::string_view_literals;

TEST(Llsd, NumbersAreBigEndianButForDates) {
    const llsd::Value value{llsd::Map{{"a", {llsd::Array{{258}, {1.0}, {llsd::Date{1.0}}, {true}, {}}}}}};
    const auto bytes =
        "{\0\0\0\1k\0\0\0\1a[\0\0\0\5i\0\0\1\2r\x3f\xf0\0\0\0\0\0\0d\0\0\0\0\0\0\xf0\x3f"
        "1!]}"sv;
    EXPECT_EQ(text_of(llsd::format_binary(value)), bytes);
    EXPECT_TRUE(llsd::parse_binary(bytes_of(bytes)).value().value == value);
}

TEST(Llsd, ReadsWhatTheViewerTolerates) {
    const auto bytes = "<? LLSD/Binary ?>\n{\0\0\0\3'a'i\0\0\0\7\"a\"i\0\0\0\x08'b\\x41\\n''2.5'}tail"sv;
    const llsd::Parsed parsed = llsd::parse_binary(bytes_of(bytes)).value();
    EXPECT_EQ(parsed.value["a"].number(), 7);  // The first of a repeated key.
    EXPECT_EQ(parsed.value["bA\n"].number(), 2.5);
    EXPECT_EQ(parsed.value["absent"].number(), 0);
    EXPECT_EQ(parsed.size, bytes.size() - 4);
}

TEST(Llsd, RefusesWrongCountsMarkersAndDepth) {
    const auto error_of = [](std::string_view bytes) {
        return llsd::parse_binary(bytes_of(bytes)).error_or("accepted");
    };
    EXPECT_THAT(error_of("[\0\0\0\1!!]"sv), HasSubstr("not closed"));
    EXPECT_THAT(error_of("b\x7f\xff\xff\xff"sv), HasSubstr("ends early"));
    EXPECT_THAT(error_of("{\0\0\0\1s\0\0\0\1a!}"sv), HasSubstr("key"));
    EXPECT_THAT(error_of(concat("[\x7f\0\0\0"sv, std::string(1 << 19, '!'))), HasSubstr("values"));
    std::string nested;
    for (int depth = 0; depth < 1000; ++depth) nested += "[\0\0\0\1"sv;
    EXPECT_THAT(error_of(nested), HasSubstr("deep"));
}

TEST(Llsd, WritesEachTypeAsXml) {
    const llsd::Uuid id = llsd::uuid_from("5748DECC-f629-461c-9a36-a35a221fe21f");
    const llsd::Array values{{},
                             {true},
                             {-3},
                             {0.1},
                             {id},
                             {llsd::Uri{"/?a&b"}},
                             {llsd::Date{86'400.5}},
                             {Bytes{0xfb, 0xff}},
                             {llsd::Map{{"<k>", {"'\"\r\x01\xff\xef\xbf\xbf"}}}}};
    EXPECT_EQ(llsd::format_xml({values}),
              "<llsd><array><undef /><boolean>1</boolean><integer>-3</integer><real>0.1</real>"
              "<uuid>5748decc-f629-461c-9a36-a35a221fe21f</uuid><uri>/?a&amp;b</uri>"
              "<date>1970-01-02T00:00:00.500Z</date><binary encoding=\"base64\">+/8=</binary>"
              "<map><key>&lt;k&gt;</key><string>&apos;&quot;&#13;\ufffd\ufffd\ufffd</string></map></array></llsd>\n");
    EXPECT_EQ(llsd::uuid_from("not an id"), llsd::Uuid{});
}

TEST(Llsd, XmlKeepsBlankStringsAndCannotMultiplyItsSize) {
    EXPECT_EQ(llsd::parse_xml("<llsd> <string> </string> </llsd>").value().text(), " ");
    const llsd::Value map = llsd::parse_xml("<llsd><map><key>long</key><undef/><undef/></map></llsd>").value();
    EXPECT_EQ(std::get<llsd::Map>(map.data).at(1).first, "");
    std::string attributes;
    for (std::size_t i = 0; i <= llsd::max_values; ++i) attributes += " a=''";
    EXPECT_THAT(llsd::parse_xml(concat("<llsd><undef", attributes, "/></llsd>")).error_or(""), HasSubstr("attributes"));
    EXPECT_THAT(llsd::parse_xml("<html/>").error_or(""), HasSubstr("no llsd"));
}

TEST(Llsd, InflationStopsAtItsCap) {
    const Bytes stream = llsd::deflate(Bytes(100'000), 6);
    EXPECT_EQ(llsd::inflate(stream, 100'000).value().size(), 100'000);
    EXPECT_EQ(llsd::inflate(stream, 99'999).error(), llsd::InflateError::too_large);
    EXPECT_EQ(llsd::inflate(ByteView(stream).first(stream.size() - 2), 200'000).error(), llsd::InflateError::damaged);
}

}  // namespace
}  // namespace meshsmith::testing
