// Warnings that only an import gives.

#include "import/fixtures.hpp"

namespace meshsmith::testing {
namespace {

/// One triangle, 100 along X and 200 along Z, in a file that declares centimetres with Z up.
constexpr std::string_view declared_triangle = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 100 0 0 0 0 200</float_array>
<technique_common><accessor source="#a" count="3" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
</COLLADA>)";

TEST(ImportWarnings, AFlagThatContradictsTheFileWinsAndSaysSo) {
    const Scratch scratch;
    const std::string file = scratch.write("sail.dae", bytes_of(declared_triangle));
    const auto height_of = [](const Import& import) { return converted(import.glb).box.extent.z; };

    const Import agreeing = run_import(file, {"--unit", "cm", "--up", "z"});
    EXPECT_THAT(agreeing.codes(), Not(Contains("declaration_overridden")));
    EXPECT_NEAR(height_of(agreeing), 2, 1e-5);

    const Import smaller = run_import(file, {"--unit", "mm"});
    EXPECT_THAT(smaller.codes(), Contains("declaration_overridden"));
    EXPECT_THAT(smaller.text(), HasSubstr("The file's unit is 0.01 m, and --unit made it 0.001 m."));
    EXPECT_NEAR(height_of(smaller), 0.2, 1e-5);

    const Import lying = run_import(file, {"--up", "y"});
    EXPECT_THAT(lying.codes(), Contains("declaration_overridden"));
    EXPECT_THAT(lying.text(), HasSubstr("The file has z up, and --up made it y."));
    EXPECT_LT(height_of(lying), 0.01);
}

}  // namespace
}  // namespace meshsmith::testing
