"""Small FBX, OBJ, DAE, STL and PLY files that use as much of each reader as they can."""

import base64
import struct
import zlib

import models

type Value = int | float | str | bytes | list[int] | list[float]
type Record = tuple[str, list[Value], list["Record"]]

POSITIONS: list[float] = [0.0, 0, 0, 1, 0, 0, 1, 1, 0, 0.5, 0.25, 0, 0, 1, 0, 0, 0, 2]
IDENTITY: list[float] = [1.0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


def record(name: str, /, *values: Value, properties: dict[str, list[Value]] | None = None, **fields: Value) -> Record:
    children: list[Record] = [(key, [value], []) for key, value in fields.items()]
    if properties:
        children.append(
            ("Properties70", [], [("P", [key, "", "", "", *value], []) for key, value in properties.items()])
        )
    return name, list(values), children


def layer(kind: str, mapping: str, **fields: Value) -> Record:
    settings: dict[str, Value] = {"MappingInformationType": mapping, "ReferenceInformationType": "IndexToDirect"}
    return record(f"LayerElement{kind}", 0, properties=None, **(settings | fields))


def fbx_records() -> list[Record]:
    mesh = record(
        "Geometry", 1, "Geometry::", "Mesh", Vertices=POSITIONS, PolygonVertexIndex=[0, 1, 2, 3, -5, 0, 5, -2]
    )
    mesh[2].extend(
        [
            layer("UV", "ByVertice", UV=[0.0, 0, 1, 0.5], UVIndex=[0, 1, 0, 1, 0, 1]),
            layer("Normal", "AllSame", Normals=[0.0, 0, 1]),
            layer("Color", "ByPolygon", Colors=[1.0, 0, 0, 1, 0, 1, 0, 1]),
            layer("Material", "ByPolygon", Materials=[0, 1]),
            layer("Texture", "ByPolygon", TextureId=[0, 1]),
            layer("Smoothing", "ByPolygon", Smoothing=[1, 0]),
        ]
    )
    pose: dict[str, list[Value]] = {"Lcl Scaling": [1, 2, 3], "PreRotation": [0, 90, 0], "InheritType": [2]}
    objects = [
        mesh,
        record("Model", 2, "Model::a", "Mesh", properties=pose | {"RotationOrder": [3], "Visibility": [1]}),
        record("Model", 3, "Model::b", "LodGroup", properties=pose),
        record("Material", 4, "Material::m", "", properties={"Maya|baseColor": [1, 0, 0], "Opacity": [0.5]}),
        record("Texture", 5, "Texture::", "", properties={"Scaling": [2, 2, 1]}, FileName="a.1001.png"),
        record("Video", 6, "Video::", "", Filename="a.1001.png", Content=models.png()),
        record("Deformer", 7, "Deformer::", "Skin"),
        record("Deformer", 8, "::", "Cluster", Indexes=[0, 1], Weights=[1.0, 0.5], TransformLink=IDENTITY),
        record("Deformer", 9, "Deformer::", "BlendShape"),
        record("Deformer", 10, "::", "BlendShapeChannel", DeformPercent=50, FullWeights=[100.0]),
        record("Geometry", 11, "Geometry::", "Shape", Indexes=[2], Vertices=[0.0, 0, 1]),
    ]
    pairs = ((3, 0), (2, 3), (1, 2), (4, 2), (6, 5), (7, 1), (8, 7), (3, 8), (9, 1), (10, 9), (11, 10))
    links = [record("C", "OO", *pair) for pair in pairs] + [record("C", "OP", 5, 4, "DiffuseColor")]
    settings = record("GlobalSettings", properties={"UnitScaleFactor": [100], "UpAxis": [2], "FrontAxis": [1]})
    return [
        record("FBXHeaderExtension", FBXVersion=7400),
        settings,
        ("Objects", [], objects),
        ("Connections", [], links),
    ]


def text_value(value: Value) -> str:
    if isinstance(value, list):
        return f"*{len(value)} {{ a: {','.join(map(str, value))} }}"
    if isinstance(value, bytes):
        return f'"{base64.b64encode(value).decode()}"'
    return f'"{value}"' if isinstance(value, str) else str(value)


def text_fbx(records: list[Record]) -> str:
    return "".join(
        f"{name}: {','.join(map(text_value, values))}" + (f" {{\n{text_fbx(children)}}}\n" if children else "\n")
        for name, values, children in records
    )


def binary_value(value: Value, deflates: bool) -> bytes:
    if isinstance(value, list):
        letter = "d" if isinstance(value[0], float) else "i"
        data = struct.pack(f"<{len(value)}{letter}", *value)
        data = zlib.compress(data) if deflates else data
        return letter.encode() + struct.pack("<III", len(value), deflates, len(data)) + data
    if isinstance(value, str | bytes):
        return b"S" + struct.pack("<I", len(value)) + (value.encode() if isinstance(value, str) else value)
    return b"D" + struct.pack("<d", value) if isinstance(value, float) else b"L" + struct.pack("<q", value)


def binary_fbx(records: list[Record], deflates: bool = False) -> bytes:
    file = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))

    def write(siblings: list[Record]) -> None:
        for name, values, children in siblings:
            start, data = len(file), b"".join(binary_value(value, deflates) for value in values)
            file.extend(struct.pack("<IIIB", 0, len(values), len(data), len(name)) + name.encode() + data)
            if children:
                write(children)
            struct.pack_into("<I", file, start, len(file))
        file.extend(bytes(13))

    write(records)
    return bytes(file)


# The library's statements are in the same text, since the fuzzer gives one input to both readers.
OBJ = b"""# File units = inches
mtllib a.mtl
v 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0.5 0,25 0\nv 0 1 \\\n1\nvt 0 0\nvt 1 1\nvn 0 0 1
#MRGB ff102030
o a\ng b\nusemtl m\ns 1\nf 1/1/1 2/2/1 3/1/1 4/2 -1\ng c\ns off\nf 1 2 3 5\nl 1 2
newmtl m\nKd 1 0 0\nKs 255 0 0\nNs 20\nd 0.5\nTf 1\nillum 4\nmap_Kd -s 2 2 -o 1 -clamp on a.<UDIM>.png\nbump b.png -bm 2
"""

DAE = f"""<COLLADA><asset><contributor><authoring_tool>SketchUp 6.4</authoring_tool></contributor><unit meter="0.1"/>
<up_axis>Z_UP</up_axis></asset><library_images><image id="i"><data>{models.png().hex()}</data></image></library_images>
<library_effects><effect id="e"><profile_COMMON><newparam sid="s"><sampler2D><source>i</source></sampler2D></newparam>
<technique><phong><diffuse><texture texture="s" texcoord="u"/></diffuse><transparent><color>1 1 1 1</color>
</transparent>
<transparency><float>0.5</float></transparency></phong></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array>0 0 0 4 0 0 4 4 0 0 4 0 1 1 0 1 2 0 2 2 0</float_array>
<technique_common><accessor stride="3" offset="0"/></technique_common></source>
<vertices><input semantic="POSITION" source="#p"/><input semantic="COLOR" source="#p"/></vertices>
<polylist count="2" material="m"><input semantic="VERTEX" offset="0"/>
<input semantic="TEXCOORD" source="#p" offset="1" set="1"/>
<input semantic="NORMAL" source="#p" offset="1"/><vcount>3 4</vcount><p>0 0 1 1 2 2 0 0 1 1 2 2 3 3</p></polylist>
<polygons><input semantic="VERTEX"/><ph><p>0 1 2 3</p><h>4 5 6</h></ph></polygons>
<tristrips><input semantic="VERTEX"/><p>0 1 2 3</p></tristrips></mesh></geometry></library_geometries>
<library_controllers><controller id="o"><morph source="#g"><source id="t"><IDREF_array>g</IDREF_array></source><targets>
<input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#w"/></targets></morph></controller>
<controller id="c"><skin source="#o"><source id="j"><Name_array>b x</Name_array></source>
<source id="w"><float_array>{" ".join(map(str, IDENTITY))}</float_array></source><joints>
<input semantic="JOINT" source="#j"/>
<input semantic="INV_BIND_MATRIX" source="#w"/></joints><vertex_weights><input semantic="JOINT" offset="0"/>
<input semantic="WEIGHT" source="#w" offset="1"/><vcount>2 1</vcount><v>0 0 1 0 1 0</v></vertex_weights></skin>
</controller>
</library_controllers><library_nodes><node id="l"><scale>1 -2 1</scale><instance_geometry url="#g"/></node>
</library_nodes>
<library_visual_scenes><visual_scene><node id="n" sid="b"><rotate>0 1 0 30</rotate><translate>1 2 3</translate>
<instance_node url="#l"/><instance_controller url="#c"><skeleton>#n</skeleton><bind_material><technique_common>
<instance_material symbol="m" target="#m"><bind_vertex_input semantic="u" input_set="1"/></instance_material>
</technique_common></bind_material></instance_controller></node></visual_scene></library_visual_scenes>
</COLLADA>""".encode()

PLY_HEADER = b"""ply\nformat %s 1.0\ncomment TextureFile a.png\nelement vertex 3
property float x\nproperty float y\nproperty double z\nproperty uchar red\nproperty uchar green
property short nx\nproperty short ny
element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty char texnumber
element tristrips 1\nproperty list int int vertex_indices\nend_header\n"""
PLY_NUMBERS = [0, 0, 0, 9, 9, 1, 0, 1, 0, 0, 9, 9, 1, 0, 0, 1, 2, 9, 9, 1, 0, 3, 0, 1, 2, 2, 0, 1, 0, 4, 0, 1, 2, -1]

SEEDS: dict[str, dict[str, bytes]] = {
    "fbx": {
        "text": text_fbx(fbx_records()).encode(),
        "binary": binary_fbx(fbx_records()),
        "deflated": binary_fbx(fbx_records(), deflates=True),
    },
    "obj": {"obj": OBJ},
    "dae": {"dae": DAE},
    "stl": {
        "text": b"solid OpenSCAD\nfacet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 2\nendfacet\nendsolid\n",
        "binary": b"COLOR=abcd UNITS=mm".ljust(80) + struct.pack("<I12fH", 1, 0, 0, 0, *POSITIONS[:9], 31),
    },
    "ply": {
        "text": PLY_HEADER % b"ascii" + " ".join(map(str, PLY_NUMBERS)).encode(),
        "binary": PLY_HEADER % b"binary_big_endian" + struct.pack(">" + "ffdBBhh" * 3 + "B3iB2fb5i", *PLY_NUMBERS),
    },
}
