"""Writes chair.glb and mannequin.glb, which docs/creators/tutorial.md uses, into a folder.

    python examples/make_tutorial_models.py examples

The chair has two textures. The mannequin has Mixamo's joint names and stands in an A-pose, so it needs retargeting.
"""

import math
import struct
import sys
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from modelling import BYTE, FLOAT, VERTICES, Flat, GlbWriter, Point, Surface, add_box, add_lathe, to_glb

GENERATOR = "meshsmith examples/make_tutorial_models.py"
WHITE = (1, 1, 1)


def png(colour_at: Callable[[float, float], Point]) -> bytes:
    """A square picture, from a function that gives the sRGB colour (0 to 255) at each U and V."""
    side = 256

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = (bytes(round(c) for x in range(side) for c in colour_at(x / side, y / side)) for y in range(side))
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows), 9)
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def wood_grain(u: float, v: float) -> Point:
    shade = 0.88 + 0.04 * round(3 * math.sin(math.tau * (40 * v + 0.6 * math.sin(4 * math.tau * u))))
    return (170 * shade, 115 * shade, 65 * shade)


def gingham(u: float, v: float) -> Point:
    stripes = int(u * 32) % 2 + int(v * 32) % 2
    return ((235, 228, 212), (120, 155, 170), (40, 85, 120))[stripes]


def chair() -> list[Surface]:
    wood = Surface("Wood", WHITE, png(wood_grain))
    leg = [(0.001, 0), (0.013, 0), (0.022, 0.27), (0.015, 0.3), (0.026, 0.33), (0.017, 0.36), (0.021, 0.42)]
    post = [(0.02, 0.45), (0.024, 0.52), (0.015, 0.56), (0.018, 0.9), (0.012, 0.92), (0.022, 0.95), (0.001, 0.98)]
    spindle = [(0.007, 0.45), (0.012, 0.6), (0.007, 0.8)]
    for x in (-0.19, 0.19):
        add_lathe(wood, (x, 0.19), leg, sides=12)
        add_lathe(wood, (x, -0.19), leg, sides=12)
        add_lathe(wood, (x, -0.19), post, sides=12)
        add_box(wood, (x - 0.008, 0.16, -0.19), (x + 0.008, 0.185, 0.19))
    for x in (-0.095, 0, 0.095):
        add_lathe(wood, (x, -0.19), spindle, sides=12)
    add_box(wood, (-0.23, 0.42, -0.23), (0.23, 0.45, 0.23))
    add_box(wood, (-0.19, 0.8, -0.2), (0.19, 0.88, -0.18))

    cushion = Surface("Cushion", WHITE, png(gingham))
    add_box(cushion, (-0.2, 0.45, -0.15), (0.2, 0.5, 0.21))
    return [wood, cushion]


def skeleton() -> dict[str, tuple[str, Point]]:
    """Each joint's parent and its position in the model. Parents come before their children."""
    joints: dict[str, tuple[str, Point]] = {}

    def add_chain(parent: str, side: str, chain: dict[str, Point]) -> None:
        for name, (x, y, z) in chain.items():
            joints[side + name] = (parent, (-x if side == "Right" else x, y, z))
            parent = side + name

    add_chain("", "", {"Hips": (0, 0.98, 0), "Spine": (0, 1.08, 0), "Spine1": (0, 1.2, 0), "Spine2": (0, 1.32, 0)})
    add_chain("Spine2", "", {"Neck": (0, 1.5, 0), "Head": (0, 1.58, 0), "HeadTop_End": (0, 1.8, 0)})
    for side in ("Left", "Right"):
        add_chain("Spine2", side, {"Shoulder": (0.06, 1.44, 0), "Arm": (0.19, 1.44, 0)})
        add_chain(side + "Arm", side, {"ForeArm": (0.39, 1.24, 0), "Hand": (0.57, 1.06, 0)})
        add_chain("Hips", side, {"UpLeg": (0.09, 0.93, 0), "Leg": (0.1, 0.52, 0), "Foot": (0.1, 0.09, -0.01)})
        add_chain(side + "Foot", side, {"ToeBase": (0.1, 0.04, 0.12)})
    return joints


def add_limb(surface: Surface, start: Point, end: Point, radii: Flat) -> None:
    """A tapered capsule whose round ends are centred on two points. It cannot point straight down."""
    length = math.dist(start, end)
    angles = [i / 3 * math.pi / 2 for i in range(4)]
    profile = [(max(radii[0] * math.sin(a), 0.002), -radii[0] * math.cos(a)) for a in angles]
    profile += [(max(radii[1] * math.cos(a), 0.002), length + radii[1] * math.sin(a)) for a in angles]
    upright = Surface("", WHITE)
    add_lathe(upright, (0, 0), profile, sides=12)

    # A half turn about the line midway between +Y and the limb's direction takes the one to the other.
    midway = [(end[k] - start[k]) / length + (k == 1) for k in range(3)]

    def turned(v: Point, origin: Point = (0, 0, 0)) -> Point:
        along = 2 * math.sumprod(v, midway) / math.sumprod(midway, midway)
        x, y, z = (origin[k] + along * midway[k] - v[k] for k in range(3))
        return (x, y, z)

    surface.indices += [len(surface.vertices) + index for index in upright.indices]
    surface.vertices += [(turned(position, start), turned(normal), uv) for position, normal, uv in upright.vertices]


def mannequin() -> bytes:
    joints = skeleton()
    names = list(joints)
    at = {name: position for name, (_, position) in joints.items()}
    body = Surface("Body", (0.62, 0.4, 0.2))
    joint_of_vertex: list[int] = []

    def add(joint: str, start: Point, end: Point, radii: Flat) -> None:
        add_limb(body, start, end, radii)
        joint_of_vertex.extend([names.index(joint)] * (len(body.vertices) - len(joint_of_vertex)))

    def add_bones(chain: Sequence[str], radii: Sequence[float]) -> None:
        for (joint, child), ends in zip(pairwise(chain), pairwise(radii), strict=True):
            add(joint, at[joint], at[child], ends)

    add("Hips", (-0.05, 0.97, 0), (0.05, 0.97, 0), (0.11, 0.11))
    add_bones(["Spine", "Spine1", "Spine2"], [0.1, 0.11, 0.12])
    add("Spine2", (-0.06, 1.36, 0), (0.06, 1.36, 0), (0.12, 0.12))
    add_bones(["Neck", "Head"], [0.045, 0.04])
    add("Head", (0, 1.64, 0.015), (0, 1.705, 0), (0.075, 0.095))
    add("Head", (0, 1.68, 0.07), (0, 1.66, 0.095), (0.012, 0.016))  # The nose shows which way the body faces.
    for side, sign in (("Left", 1), ("Right", -1)):
        add_bones([side + name for name in ("Shoulder", "Arm", "ForeArm", "Hand")], [0.05, 0.055, 0.04, 0.028])
        add(side + "Hand", (sign * 0.59, 1.04, 0), (sign * 0.64, 0.99, 0), (0.036, 0.028))
        add_bones([side + name for name in ("UpLeg", "Leg", "Foot")], [0.08, 0.055, 0.038])
        add(side + "Foot", (sign * 0.1, 0.045, -0.02), (sign * 0.1, 0.04, 0.14), (0.045, 0.04))

    writer = GlbWriter("Mannequin", GENERATOR)
    count = len(joint_of_vertex)
    indices = b"".join(bytes([joint, 0, 0, 0]) for joint in joint_of_vertex)
    weights = bytes([255, 0, 0, 0]) * count
    writer.add_surface(
        body,
        JOINTS_0=writer.add_accessor(indices, VERTICES, componentType=BYTE, count=count, type="VEC4"),
        WEIGHTS_0=writer.add_accessor(weights, VERTICES, componentType=BYTE, count=count, type="VEC4", normalized=True),
    )

    nodes = writer.document["nodes"]
    node_of: dict[str, int] = {}
    for name, (parent, position) in joints.items():
        offset = [round(a - b, 4) for a, b in zip(position, at.get(parent, (0, 0, 0)), strict=True)]
        node_of[name] = writer.append("nodes", {"name": f"mixamorig:{name}", "translation": offset})
        if parent:
            nodes[node_of[parent]].setdefault("children", []).append(node_of[name])
    writer.document["scenes"][0]["nodes"].append(node_of["Hips"])
    unbind = (struct.pack("<16f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in at.values())
    matrices = writer.add_accessor(b"".join(unbind), None, componentType=FLOAT, count=len(names), type="MAT4")
    nodes[0]["skin"] = writer.append("skins", {"joints": list(node_of.values()), "inverseBindMatrices": matrices})
    return writer.to_bytes()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1], "chair.glb").write_bytes(to_glb("Chair", GENERATOR, chair()))
    Path(sys.argv[1], "mannequin.glb").write_bytes(mannequin())
