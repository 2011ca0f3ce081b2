"""Tiny glTF models that between them use nearly all that the gate reads."""

import base64
import json
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Rows = Sequence[Sequence[float]]

COMPONENT_TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CORNERS = ((0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3))
TRIANGLES = (0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3)

# Each joint's parent, and its place on Bento: forward, to the left, and up. One with a $ is on each side.
BODY = {
    "Pelvis": ("", 0, 0, 1.067),
    "Torso": ("Pelvis", 0, 0, 1.151),
    "Chest": ("Torso", -0.015, 0, 1.356),
    "Neck": ("Chest", -0.025, 0, 1.607),
    "Head": ("Neck", -0.025, 0, 1.683),
    "Collar$": ("Chest", -0.036, 0.085, 1.521),
    "Shoulder$": ("Collar$", -0.036, 0.164, 1.521),
    "Elbow$": ("Shoulder$", -0.036, 0.412, 1.521),
    "Wrist$": ("Elbow$", -0.036, 0.617, 1.521),
    "Hip$": ("Pelvis", 0.034, 0.128, 1.026),
    "Knee$": ("Hip$", 0.033, 0.081, 0.535),
    "Ankle$": ("Knee$", 0.004, 0.081, 0.067),
}
BENTO = [f"m{joint}" for joint in BODY]
MIXAMO = "Hips Spine Spine1 Neck Head $Shoulder $Arm $ForeArm $Hand $UpLeg $Leg $Foot".split()


def pack_glb(text: bytes, binary: bytes) -> bytes:
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@dataclass
class Model:
    document: dict[str, Any] = field(default_factory=lambda: {"asset": {"version": "2.0"}, "scene": 0})
    binary: bytes = b""

    def add(self, kind: str, **item: Any) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def view(self, content: bytes, **rest: Any) -> int:
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(content), **rest)
        self.binary += content + bytes(-len(content) % 4)
        self.document["buffers"] = [{"byteLength": len(self.binary)}]
        return view

    def accessor(self, code: str, rows: Rows, **rest: Any) -> int:
        view = self.view(b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows))
        rest |= {"componentType": COMPONENT_TYPES[code], "type": TYPES[len(rows[0])], "count": len(rows)}
        return self.add("accessors", bufferView=view, **rest)

    def positions(self, rows: Rows, **rest: Any) -> int:
        columns = list(zip(*rows, strict=True))
        return self.accessor("f", rows, min=list(map(min, columns)), max=list(map(max, columns)), **rest)

    def text(self) -> bytes:
        return json.dumps(self.document, separators=(",", ":")).encode()

    def loose(self) -> bytes:
        return self.text() + b"\0" + self.binary

    def glb(self) -> bytes:
        return pack_glb(self.text(), self.binary)


def png(side: int = 2, data: bytes = zlib.compress(b"\0abcdefgh\0ijklmnop")) -> bytes:
    chunks = (b"IHDR" + struct.pack(">II5B", side, side, 8, 6, 0, 0, 0), b"IDAT" + data, b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def add_materials(model: Model) -> None:
    model.add("images", bufferView=model.view(png()), mimeType="image/png")
    model.add("images", uri="data:image/png;base64," + base64.b64encode(png()).decode())
    model.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728)
    model.add("textures", source=0, sampler=0)
    model.add("textures", source=1)
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [2, 1], "rotation": 0.5, "texCoord": 0}}
    plain, moved = {"index": 0}, {"index": 1, "extensions": transform}
    pbr = {"baseColorTexture": moved, "baseColorFactor": [1, 0.5, 1, 1], "metallicRoughnessTexture": plain}
    maps = {"normalTexture": plain | {"scale": 2}, "occlusionTexture": plain, "emissiveTexture": plain}
    model.add("materials", pbrMetallicRoughness=pbr, alphaMode="MASK", alphaCutoff=0.5, doubleSided=True, **maps)
    extensions = {
        "KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": plain, "glossinessFactor": 0.5},
        "KHR_materials_emissive_strength": {"emissiveStrength": 2},
        "KHR_materials_transmission": {"transmissionFactor": 0.5},
    }
    model.add("materials", alphaMode="BLEND", emissiveFactor=[1, 0, 0], extensions=extensions)
    model.add("materials", extensions={"KHR_materials_unlit": {}})
    model.document["extensionsUsed"] = [*transform, *extensions, "KHR_materials_unlit", "MSFT_lod"]


def scene() -> Model:
    model = Model()
    add_materials(model)
    sparse = {"count": 1, "indices": {"bufferView": model.view(b"\1"), "componentType": 5121}}
    sparse["values"] = {"bufferView": model.view(struct.pack("<3f", 1, 1, 0))}
    points = {"POSITION": model.positions(CORNERS, sparse=sparse)}
    uvs = {"TEXCOORD_0": model.accessor("H", [(0, 0), (65535, 0), (0, 65535), (9, 9)], normalized=True)}
    normals = {"NORMAL": model.accessor("f", [(0, 0, -1), (1, 0, 0), (0, 1, 0), (0, 0, 1)])}
    model.document["bufferViews"][-1]["byteStride"] = 12
    colours = {"COLOR_0": model.accessor("B", [(255, 0, 0, 255)] * 3 + [(0, 9, 0, 99)], normalized=True)}
    solid = {"attributes": points | uvs | normals, "indices": model.accessor("B", [[i] for i in TRIANGLES])}
    strip = {"attributes": points | colours, "mode": 5, "material": 2}
    fan = {"attributes": points | uvs, "mode": 6, "material": 1}
    model.add("meshes", primitives=[solid | {"material": 0, "targets": [points]}, strip], weights=[0.5])
    model.add("meshes", primitives=[fan, {"attributes": points, "mode": 1}])
    model.add("nodes", name="Root", children=[1, 2, 3, 4], rotation=[0, 0.6, 0, 0.8], scale=[1, -2, 1])
    model.add("nodes", name="Seat_LOD0", mesh=0, translation=[1, 2, 3])
    model.add("nodes", name="Seat_LOD1", mesh=1, translation=[1, 2, 3])
    model.add("nodes", name="UCX_Seat", mesh=0, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1])
    model.add("nodes", name="Back", mesh=0, extensions={"MSFT_lod": {"ids": [5]}})
    model.add("nodes", mesh=1)
    model.add("scenes", nodes=[0])
    return model


def figure(names: Sequence[str]) -> Model:
    """A tetrahedron at each joint. `names` is in the order of BODY."""
    model = Model()
    numbers: dict[str, int] = {}
    places: list[tuple[float, float, float]] = []
    for name, (joint, (parent, forward, left, up)) in zip(names, BODY.items(), strict=True):
        for side, sign in (("Left", 1), ("Right", -1)) if "$" in joint else (("", 0),):
            above = numbers.get(parent.replace("$", side))
            start = (0, 0, 0) if above is None else places[above]
            places.append((left * sign, up, forward))
            offset = [round(to - start[axis], 3) for axis, to in enumerate(places[-1])]
            numbers[joint.replace("$", side)] = model.add("nodes", name=name.replace("$", side), translation=offset)
            if above is not None:
                model.document["nodes"][above].setdefault("children", []).append(len(places) - 1)
    model.document["nodes"][-1] |= {"rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
    joints = range(len(places))
    binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in places]
    model.add("skins", joints=list(joints), skeleton=0, inverseBindMatrices=model.accessor("f", binds))
    points = [[round(at[axis] + corner[axis] / 40, 3) for axis in range(3)] for at in places for corner in CORNERS]
    attributes = {
        "POSITION": model.positions(points),
        "JOINTS_0": model.accessor("B", [(joint, 0, 1, 2) for joint in joints for _ in CORNERS]),
        "WEIGHTS_0": model.accessor("B", [(225, 30, 0, 0)] * len(points), normalized=True),
    }
    indices = model.accessor("B", [[4 * joint + corner] for joint in joints for corner in TRIANGLES])
    mesh = model.add("meshes", primitives=[{"attributes": attributes, "indices": indices}])
    model.add("scenes", nodes=[0, model.add("nodes", name="Body", mesh=mesh, skin=0)])
    sampler = {"input": model.accessor("f", [[0]], min=[0], max=[0]), "output": model.accessor("f", [(0, 0, 0, 1)])}
    model.add("animations", samplers=[sampler], channels=[{"sampler": 0, "target": {"node": 1, "path": "rotation"}}])
    return model
