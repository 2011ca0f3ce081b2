"""Simple shapes and a GLB writer, for the scripts that make the example models."""

import json
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

Point = tuple[float, float, float]
Flat = tuple[float, float]

# These are glTF's numbers for the types of a component, and for the uses of a buffer view.
BYTE, SHORT, FLOAT = 5121, 5123, 5126
VERTICES, INDICES = 34962, 34963


@dataclass
class Surface:
    """Triangles of one material, as position, normal and UV for each vertex."""

    name: str
    colour: Point
    texture: bytes = b""  # A PNG file, if the material has a base colour map.
    vertices: list[tuple[Point, Point, Flat]] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)

    def add_polygon(self, vertices: Sequence[tuple[Point, Point, Flat]]) -> None:
        first = len(self.vertices)
        self.vertices += vertices
        for i in range(1, len(vertices) - 1):
            self.indices += [first, first + i, first + i + 1]

    def add_flat(self, points: Sequence[Point]) -> None:
        """A convex polygon, counter-clockwise from its front, with two metres to a UV repeat."""
        a, b = ([points[i][k] - points[0][k] for k in range(3)] for i in (1, 2))
        x, y, z = (a[k - 2] * b[k - 1] - a[k - 1] * b[k - 2] for k in range(3))
        size = math.hypot(x, y, z)
        u, v = (0, 2) if abs(y) > 0.7 * size else (2, 1) if abs(x) > abs(z) else (0, 1)
        self.add_polygon([(p, (x / size, y / size, z / size), (p[u] / 2, -p[v] / 2)) for p in points])


def add_prism(surface: Surface, outline: Sequence[Flat], back: float, front: float) -> None:
    """A convex outline in X and Y, counter-clockwise from the front, drawn out along Z."""
    surface.add_flat([(x, y, front) for x, y in outline])
    surface.add_flat([(x, y, back) for x, y in reversed(outline)])
    for (x0, y0), (x1, y1) in pairwise([*outline, outline[0]]):
        surface.add_flat([(x0, y0, back), (x1, y1, back), (x1, y1, front), (x0, y0, front)])


def add_box(surface: Surface, low: Point, high: Point) -> None:
    add_prism(surface, [(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])], low[2], high[2])


def add_lathe(surface: Surface, centre: Flat, profile: Sequence[Flat], sides: int = 48) -> None:
    """Turns (radius, height) points, from the bottom up, round a vertical axis."""
    for (r0, y0), (r1, y1) in pairwise(profile):
        slant = math.hypot(r1 - r0, y1 - y0)
        out, up = (y1 - y0) / slant, (r0 - r1) / slant
        for side in range(sides):
            quad = []
            for step, radius, y in ((side, r0, y0), (side + 1, r0, y0), (side + 1, r1, y1), (side, r1, y1)):
                sine, cosine = math.sin(step / sides * math.tau), math.cos(step / sides * math.tau)
                position = (centre[0] + radius * sine, y, centre[1] + radius * cosine)
                quad.append((position, (out * sine, up, out * cosine), (3 * step / sides, -y / 2)))
            surface.add_polygon(quad)


class GlbWriter:
    """Builds a GLB whose first node holds its one mesh. `document` is the glTF JSON, which a caller may add to."""

    def __init__(self, name: str, generator: str) -> None:
        self.binary = bytearray()
        self.primitives: list[dict[str, Any]] = []
        self.document: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": generator},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": name, "mesh": 0}],
            "meshes": [{"name": name, "primitives": self.primitives}],
            "materials": [],
            "accessors": [],
            "bufferViews": [],
        }

    def append(self, key: str, item: dict[str, Any]) -> int:
        """Adds an item to one of the document's lists, and returns its index."""
        self.document.setdefault(key, []).append(item)
        return len(self.document[key]) - 1

    def add_view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary.extend(data + bytes(-len(data) % 4))
        return self.append("bufferViews", view | ({"target": target} if target else {}))

    def add_accessor(self, data: bytes, target: int | None, **accessor: Any) -> int:
        return self.append("accessors", {"bufferView": self.add_view(data, target), **accessor})

    def add_vectors(self, rows: Sequence[Sequence[float]]) -> int:
        # Binary fractions are exact as floats, so the file does not depend on the maths library.
        columns = [[round(x * 8192) / 8192 + 0.0 for x in column] for column in zip(*rows, strict=True)]
        data = b"".join(struct.pack(f"<{len(row)}f", *row) for row in zip(*columns, strict=True))
        shape = {"componentType": FLOAT, "count": len(rows), "type": f"VEC{len(columns)}"}
        return self.add_accessor(data, VERTICES, **shape, min=[min(c) for c in columns], max=[max(c) for c in columns])

    def add_surface(self, surface: Surface, **more_attributes: int) -> None:
        vectors = map(self.add_vectors, zip(*surface.vertices, strict=True))
        attributes = dict(zip(("POSITION", "NORMAL", "TEXCOORD_0"), vectors, strict=True)) | more_attributes
        data = struct.pack(f"<{len(surface.indices)}H", *surface.indices)
        indices = self.add_accessor(data, INDICES, componentType=SHORT, count=len(surface.indices), type="SCALAR")
        pbr: dict[str, Any] = {"baseColorFactor": [*surface.colour, 1], "metallicFactor": 0}
        if surface.texture:
            view = self.add_view(surface.texture)
            image = self.append("images", {"name": surface.name, "bufferView": view, "mimeType": "image/png"})
            pbr["baseColorTexture"] = {"index": self.append("textures", {"source": image})}
        material = self.append("materials", {"name": surface.name, "pbrMetallicRoughness": pbr})
        self.primitives.append({"attributes": attributes, "indices": indices, "material": material})

    def to_bytes(self) -> bytes:
        document = self.document | {"buffers": [{"byteLength": len(self.binary)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def to_glb(name: str, generator: str, surfaces: Sequence[Surface]) -> bytes:
    writer = GlbWriter(name, generator)
    for surface in surfaces:
        writer.add_surface(surface)
    return writer.to_bytes()
