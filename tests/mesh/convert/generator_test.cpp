#include <map>

#include "base/hash.hpp"
#include "meshsmith/version.hpp"
#include "support/pictures.hpp"
#include "support/programs.hpp"
#include "support/testing.hpp"

namespace meshsmith::testing {
namespace {

/// Made without the maths library, so that they are the same bytes on every machine.
std::vector<Bytes> inputs() {
    Picture picture = filled_picture({96, 64}, {});
    for (std::size_t i = 0; i < picture.texels.size(); ++i)
        picture.texels[i] = {static_cast<std::uint8_t>(i % 96 * 2), static_cast<std::uint8_t>(i * i / 97),
                             static_cast<std::uint8_t>(i / 24), 255};
    // Large and grainy enough to be coded without its lowest bit plane.
    Picture grainy = filled_picture({256, 256}, {});
    for (std::size_t i = 0; i < grainy.texels.size(); ++i)
        grainy.texels[i] = {static_cast<std::uint8_t>(i * i / 97 % 32), static_cast<std::uint8_t>(i / 256), 90, 255};
    GlbBuilder painted = textured_quad(
        R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0}},
                                           "normalTexture": {"index": 0, "scale": 0.5}, "emissiveTexture": {"index": 1}, "emissiveFactor": [1, 0.5, 0]})",
        {picture, grainy});
    painted.add(lopsided_tetrahedron(), "Stone-col");
    return {read_bytes(source_path("examples/gatehouse.glb")), painted.glb()};
}

/// Of every manifest, which holds the hash of every rendition, both ways.
std::string fingerprint() {
    std::string manifests;
    for (const Bytes& input : inputs()) {
        const Conversion conversion = converted(input);
        manifests += conversion.manifest;
        for (const Rendition& rendition : conversion.renditions)
            if (rendition.kind != "collision") manifests += converted(rendition.bytes).manifest;
    }
    return sha256(bytes_of(manifests));
}

// `admin regenerate` goes by the generator's tag, so output that changes under one tag is never made again.
// When this fails, raise the version in CMakeLists.txt and add a line. Never change a line that has been released.
TEST(Generator, ATagMeansOneOutput) {
    const std::map<std::string_view, std::string_view> released{
        {"meshsmith/0.2.0", "29e44c71dba6749a02cb18dfffb84a3f47f6c42a79b24f0f8fc47db4a95781c1"},
        {"meshsmith/0.3.0", "1a7a9b7520c2adc68d2df0dc484bebc59d034d728ad9bc87eb41bd6399838cfb"},
    };
    const auto known = released.find(generator());
    ASSERT_NE(known, released.end()) << "Add " << generator() << " with " << fingerprint();
    EXPECT_EQ(fingerprint(), known->second) << "The output has changed, so it needs a new generator tag.";
}

}  // namespace
}  // namespace meshsmith::testing
