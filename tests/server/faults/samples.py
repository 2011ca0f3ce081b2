"""Small files to upload, different for each seed."""

import json
import struct
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

from deployment import PROGRAM


def noise_png(random: Random, side: int) -> bytes:
    def chunk(content: bytes) -> bytes:
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    rows = b"".join(b"\0" + random.randbytes(3 * side) for _ in range(side))
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + zlib.compress(rows)) + chunk(b"IEND")


def bumpy_glb(random: Random) -> bytes:
    """A textured sheet of some 30 KB, so that each of its files takes several blocks of a disk."""
    side = 16
    spots = [(i % side / side, i // side / side) for i in range(side * side)]
    points = [(u, random.randrange(64) / 256, v) for u, v in spots]
    cells = [i for i in range(side * (side - 1)) if i % side < side - 1]
    pieces = [
        b"".join(struct.pack("<3f", *point) for point in points),
        b"".join(struct.pack("<2f", *spot) for spot in spots),
        b"".join(struct.pack("<6H", i, i + side, i + 1, i + 1, i + side, i + side + 1) for i in cells),
        noise_png(random, 64),
    ]
    axes = list(zip(*points, strict=True))
    floats = {"componentType": 5126, "count": len(points)}
    binary = b"".join(pieces)
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 3, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", "min": [*map(min, axes)], "max": [*map(max, axes)], **floats},
            {"bufferView": 1, "type": "VEC2", **floats},
            {"bufferView": 2, "type": "SCALAR", "componentType": 5123, "count": 6 * len(cells)},
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": sum(map(len, pieces[:i])), "byteLength": len(piece)}
            for i, piece in enumerate(pieces)
        ],
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    binary += bytes(-len(binary) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@dataclass(frozen=True)
class ViewerModel:
    mesh: bytes
    texture: bytes


def viewer_model(random: Random) -> ViewerModel:
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name, "in.glb"), Path(name, "out")
        source.write_bytes(bumpy_glb(random))
        subprocess.run([PROGRAM, "convert", source, "-o", out, "--collision", "hull"], check=True, capture_output=True)
        return ViewerModel((out / "part-0.llmesh").read_bytes(), (out / "texture-0.j2c").read_bytes())
