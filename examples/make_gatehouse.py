"""Writes gatehouse.glb, the example model.

    python examples/make_gatehouse.py examples/gatehouse.glb

It is lopsided on every axis, so that any wrong turn or mirror shows: the doorway is in the front
(+Z) wall and left of centre, the tower stands at the back right, and the roof slopes one way.
"""

import math
import sys
from itertools import pairwise
from pathlib import Path

from modelling import Flat, Surface, add_box, add_lathe, add_prism, to_glb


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


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_bytes(to_glb("Gatehouse", "meshsmith examples/make_gatehouse.py", gatehouse()))
