"""Writes gatehouse.glb, the example model.

    python examples/make_gatehouse.py examples/gatehouse.glb

It is lopsided on every axis, so that any wrong turn or mirror shows: the doorway is in the front
(+Z) wall and left of centre, the tower stands at the back right, and the roof slopes one way.
"""

import json
import math
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

Point = tuple[float, float, float]
Flat = tuple[float, float]


@dataclass
class Surface:
    """Triangles of one colour, as position, normal and UV for each vertex."""

    name: str
    colour: Point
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


def add_lathe(surface: Surface, centre: Flat, profile: Sequence[Flat]) -> None:
    """Turns (radius, height) points, from the bottom up, round a vertical axis."""
    sides = 48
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


def wall_top(x: float) -> float:
    return 3.0 + 0.15 * (x + 2)


def add_wall(surface: Surface, left: Flat, right: Flat, back: float, front: float) -> None:
    """From two points of its lower edge up to the roof."""
    add_prism(surface, [left, right, (right[0], wall_top(right[0])), (left[0], wall_top(left[0]))], back, front)


def gatehouse() -> list[Surface]:
    stone = Surface("Stone", (0.55, 0.5, 0.42))
    add_wall(stone, (-2, 0), (-1.8, 0), -1.3, 1.3)
    add_wall(stone, (1.8, 0), (2, 0), -1.3, 1.3)
    add_wall(stone, (-2, 0), (2, 0), -1.5, -1.3)
    # The doorway is 1.2 m wide, and 2.1 m high where its arch starts.
    add_wall(stone, (-2, 0), (-1.3, 0), 1.3, 1.5)
    add_wall(stone, (-0.1, 0), (2, 0), 1.3, 1.5)
    arch = [(-0.7 - 0.6 * math.cos(i / 10 * math.pi), 2.1 + 0.5 * math.sin(i / 10 * math.pi)) for i in range(11)]
    for left, right in pairwise(arch):
        add_wall(stone, left, right, 1.3, 1.5)
    tower = (2.3, -1.6)
    add_lathe(stone, tower, [(0.95, 0), (0.85, 0.5), (0.8, 4.3), (1, 4.6), (1, 4.9)])

    tiles = Surface("Tiles", (0.45, 0.12, 0.08))
    eaves = [(-2.4, wall_top(-2.4)), (2.2, wall_top(2.2)), (2.2, wall_top(2.2) + 0.15), (-2.4, wall_top(-2.4) + 0.15)]
    add_prism(tiles, eaves, -1.7, 1.8)
    dome = [(1.1 * math.cos(i / 25 * math.pi), 4.9 + 1.2 * math.sin(i / 25 * math.pi)) for i in range(13)]
    add_lathe(tiles, tower, [(0.9, 4.9), *dome, (0.005, 6.6)])

    wood = Surface("Wood", (0.25, 0.14, 0.06))
    add_box(wood, (0.4, 0.42, 1.5), (1.7, 0.5, 1.95))
    for x in (0.45, 1.57):
        add_box(wood, (x, 0, 1.82), (x + 0.08, 0.42, 1.9))
    return [stone, tiles, wood]


def to_glb(surfaces: Sequence[Surface]) -> bytes:
    binary = bytearray()
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []

    def add(data: bytes, target: int, **accessor: Any) -> int:
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data), "target": target})
        binary.extend(data + bytes(-len(data) % 4))
        accessors.append({"bufferView": len(views) - 1, **accessor})
        return len(accessors) - 1

    def add_vectors(rows: Sequence[Sequence[float]]) -> int:
        # Binary fractions are exact as floats, so the file does not depend on the maths library.
        columns = [[round(x * 8192) / 8192 + 0.0 for x in column] for column in zip(*rows, strict=True)]
        data = b"".join(struct.pack(f"<{len(row)}f", *row) for row in zip(*columns, strict=True))
        bounds = {"min": [min(c) for c in columns], "max": [max(c) for c in columns]}
        return add(data, 34962, componentType=5126, count=len(rows), type=f"VEC{len(columns)}", **bounds)

    primitives = []
    for number, surface in enumerate(surfaces):
        vectors = map(add_vectors, zip(*surface.vertices, strict=True))
        attributes = dict(zip(("POSITION", "NORMAL", "TEXCOORD_0"), vectors, strict=True))
        data = struct.pack(f"<{len(surface.indices)}H", *surface.indices)
        indices = add(data, 34963, componentType=5123, count=len(surface.indices), type="SCALAR")
        primitives.append({"attributes": attributes, "indices": indices, "material": number})

    document = {
        "asset": {"version": "2.0", "generator": "meshsmith examples/make_gatehouse.py"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Gatehouse", "mesh": 0}],
        "meshes": [{"name": "Gatehouse", "primitives": primitives}],
        "materials": [
            {"name": s.name, "pbrMetallicRoughness": {"baseColorFactor": [*s.colour, 1], "metallicFactor": 0}}
            for s in surfaces
        ],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_bytes(to_glb(gatehouse()))
