"""Writes large models of known shape.

    python bench/synthetic.py terrain|bricks|leaves TRIANGLES OUT.glb
    python bench/synthetic.py gallery IMAGES OUT.glb

It runs as a process of its own, so that its arrays do not count towards a measured child's memory.
"""

import io
import json
import math
import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]
Shape = tuple[dict[str, Floats], NDArray[np.int64]]


def terrain(triangles: int) -> Shape:
    """One rough, connected sheet with normals and UVs."""
    cells = math.isqrt(triangles // 2)
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, cells + 1)] * 2))
    waves = [(0.4 / 2.2**i, 7 * 2.0**i, 5 * 2.1**i) for i in range(5)]
    height = sum(a * np.sin(f * u) * np.cos(g * v) for a, f, g in waves)
    du = sum(a * f * np.cos(f * u) * np.cos(g * v) for a, f, g in waves)
    dv = sum(-a * g * np.sin(f * u) * np.sin(g * v) for a, f, g in waves)
    normals = np.column_stack([-du / 6, np.ones_like(u), -dv / 4])
    corners = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    attributes = {
        "POSITION": np.column_stack([6 * u, height, 4 * v]),
        "NORMAL": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "TEXCOORD_0": np.column_stack([u, v]),
    }
    return attributes, corners + np.array([0, cells + 1, 1, 1, cells + 1, cells + 2])


def bricks(triangles: int) -> Shape:
    """Separate flat-shaded boxes, heaped at random."""
    count = triangles // 12
    corners = np.array([(x, y, z) for x in (0, 0.12) for y in (0, 0.04) for z in (0, 0.06)])
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    places = np.random.default_rng(1).random((count, 1, 3)) * (6, 2, 4)
    indices = np.arange(count)[:, None] * 8 + faces[:, [0, 1, 2, 0, 2, 3]].ravel()
    return {"POSITION": (places + corners).reshape(-1, 3)}, indices


def leaves(triangles: int) -> Shape:
    """Separate small triangles that fill a volume: nothing shares a vertex."""
    random = np.random.default_rng(1)
    corners = random.random((triangles, 1, 3)) * (4, 5, 3) + random.random((triangles, 3, 3)) * 0.03
    return {"POSITION": corners.reshape(-1, 3)}, np.arange(3 * triangles)


def to_glb(shape: Shape) -> bytes:
    attributes, indices = shape
    arrays = [*(values.astype("<f4") for values in attributes.values()), indices.ravel().astype("<u4")]
    accessors: list[dict[str, Any]] = [
        {"componentType": 5126, "type": f"VEC{a.shape[1]}", "min": a.min(0).tolist(), "max": a.max(0).tolist()}
        for a in arrays[:-1]
    ]
    accessors.append({"componentType": 5125, "type": "SCALAR"})
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    primitive = {"attributes": {name: i for i, name in enumerate(attributes)}, "indices": len(attributes)}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": [{"bufferView": i, "count": len(arrays[i]), **rest} for i, rest in enumerate(accessors)],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[i], "byteLength": a.nbytes} for i, a in enumerate(arrays)],
        "buffers": [{"byteLength": starts[-1]}],
    }
    return pack_glb(document, b"".join(array.tobytes() for array in arrays))


def pack_glb(document: dict[str, Any], binary: bytes) -> bytes:
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def textured_quads(maps: list[tuple[str, bytes]]) -> bytes:
    """A quad for each image file, which fills the named slot of its material."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], "<f4")
    pieces = [np.pad(corners, ((0, 0), (0, 1))).tobytes(), corners.tobytes(), *(file for _, file in maps)]
    padded = [piece + bytes(-len(piece) % 4) for piece in pieces]
    starts = np.cumsum([0, *map(len, padded)]).tolist()
    vertices = {"componentType": 5126, "count": 4}
    quad = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6}

    def material(number: int, slot: str) -> dict[str, Any]:
        use = {slot: {"index": number}}
        return {"pbrMetallicRoughness": use} if slot == "baseColorTexture" else {"emissiveFactor": [1, 1, 1], **use}

    numbers = range(len(maps))
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(numbers)}],
        "nodes": [{"mesh": i, "translation": [0, 0, i / 10]} for i in numbers],
        "meshes": [{"primitives": [{**quad, "material": i}]} for i in numbers],
        "materials": [material(i, slot) for i, (slot, _) in enumerate(maps)],
        "textures": [{"source": i} for i in numbers],
        "images": [{"bufferView": i + 2} for i in numbers],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0], **vertices},
            {"bufferView": 1, "type": "VEC2", **vertices},
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[i], "byteLength": len(p)} for i, p in enumerate(pieces)],
        "buffers": [{"byteLength": starts[-1]}],
    }
    return pack_glb(document, b"".join(padded))


def gallery(images: int) -> bytes:
    """Different JPEGs of 2048 pixels, as detailed as the limit on a file's size allows for 128."""
    random = np.random.default_rng(1)
    maps = []
    for _ in range(images):
        file = io.BytesIO()
        blots = Image.fromarray(random.integers(0, 256, (128, 128, 3), dtype=np.uint8))
        blots.resize((2048, 2048), Image.Resampling.BICUBIC).save(file, "JPEG", quality=55)
        maps.append(("baseColorTexture", file.getvalue()))
    return textured_quads(maps)


SHAPES = {"terrain": terrain, "bricks": bricks, "leaves": leaves}

if __name__ == "__main__":
    kind, count, output = sys.argv[1:]
    Path(output).write_bytes(gallery(int(count)) if kind == "gallery" else to_glb(SHAPES[kind](int(count))))
