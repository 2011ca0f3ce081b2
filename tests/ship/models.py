"""The small models that a data folder is filled with."""

import io
import json
import struct
from typing import Any

import numpy as np
from PIL import Image

# A lopsided tetrahedron, in glTF's axes.
CORNERS = np.array([(0, 0, 0), (2, 0, 0), (0, 3, 0), (0, 0, 1)], "<f4")
TRIANGLES = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)], "<u2")
# Bento's, in glTF's axes.
JOINTS = {"mHipLeft": (0.127, 1.026, 0.034), "mKneeLeft": (0.081, 0.535, 0.033), "mHipRight": (-0.129, 1.026, 0.034)}
COMPONENT_TYPES = {"uint8": 5121, "uint16": 5123, "float32": 5126}


class Glb:
    """One mesh of those triangles, to which a caller adds."""

    def __init__(self, corners: Any) -> None:
        self.binary = b""
        self.document: dict[str, Any] = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": []}
        bounds = {"min": corners.min(axis=0).tolist(), "max": corners.max(axis=0).tolist()}
        self.attributes = {"POSITION": self.accessor(corners, "VEC3", **bounds)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(TRIANGLES.ravel(), "SCALAR")}
        self.document |= {"meshes": [{"primitives": [self.primitive]}], "nodes": [{"mesh": 0}]}

    def view(self, content: bytes) -> int:
        self.document["bufferViews"].append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content)})
        self.binary += content + bytes(-len(content) % 4)
        return len(self.document["bufferViews"]) - 1

    def accessor(self, values: Any, kind: str, **more: Any) -> int:
        layout = {"componentType": COMPONENT_TYPES[values.dtype.name], "count": len(values), "type": kind}
        self.document["accessors"].append({"bufferView": self.view(values.tobytes()), **layout, **more})
        return len(self.document["accessors"]) - 1

    def packed(self) -> bytes:
        scenes = [{"nodes": list(range(len(self.document["nodes"])))}]
        text = json.dumps(self.document | {"scenes": scenes, "buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def textured(colour: str) -> bytes:
    picture = Image.new("RGB", (16, 16), colour)
    picture.paste("white", (0, 0, 5, 9))
    png = io.BytesIO()
    picture.save(png, "PNG")

    glb = Glb(CORNERS)
    glb.attributes["TEXCOORD_0"] = glb.accessor(CORNERS[:, :2] / 3, "VEC2")
    glb.primitive["material"] = 0
    glb.document |= {
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": glb.view(png.getvalue()), "mimeType": "image/png"}],
    }
    return glb.packed()


def stretched(factors: tuple[float, float, float]) -> bytes:
    return Glb(CORNERS * np.array(factors, "<f4")).packed()


def wall_and_door(*, with_proxy: bool) -> bytes:
    """Two objects, 4 m apart, whose materials differ only in name. The proxy is the wall's alone."""
    glb = Glb(CORNERS)
    paint = {"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.2, 0.1, 1]}}
    glb.document |= {
        "materials": [{"name": name, **paint} for name in ("Brick", "Paint")],
        "meshes": [{"primitives": [glb.primitive | {"material": index}]} for index in (0, 1)],
        "nodes": [{"name": "Wall", "mesh": 0}, {"name": "Door", "mesh": 1, "translation": [4, 0, 0]}],
    }
    if with_proxy:
        glb.document["nodes"].append({"name": "UCX_Wall", "mesh": 0})
    return glb.packed()


def rigged() -> bytes:
    glb = Glb(CORNERS / 3)
    glb.attributes["JOINTS_0"] = glb.accessor(np.array([(joint, 0, 0, 0) for joint in (1, 0, 0, 2)], "u1"), "VEC4")
    glb.attributes["WEIGHTS_0"] = glb.accessor(np.array([(1, 0, 0, 0)] * 4, "<f4"), "VEC4")
    inverse_binds = np.array(
        [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in JOINTS.values()], "<f4"
    )
    glb.document["nodes"] = [
        {"mesh": 0, "skin": 0},
        *({"name": name, "translation": at} for name, at in JOINTS.items()),
    ]
    glb.document["skins"] = [{"joints": [1, 2, 3], "inverseBindMatrices": glb.accessor(inverse_binds, "MAT4")}]
    return glb.packed()
