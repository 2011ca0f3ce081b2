"""How much faster a shape comes from the cache than it cooks."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import MESHSMITH, ROOT, measure, print_table, read_baselines, succeeded

PROGRAM = MESHSMITH.with_name("meshsmith_bench_cooking")
GOAL = 5


@dataclass(frozen=True)
class Shape:
    """Times are in microseconds."""

    hulls: float
    triangles: float
    cook: float
    disk: float
    memory: float


GROUPS: dict[str, Callable[[Shape], bool]] = {
    "1 hull": lambda shape: not shape.triangles and shape.hulls == 1,
    "2 to 8 hulls": lambda shape: not shape.triangles and 1 < shape.hulls <= 8,
    "Over 8 hulls": lambda shape: not shape.triangles and shape.hulls > 8,
    "Up to 100 triangles": lambda shape: 0 < shape.triangles <= 100,
    "Over 100 triangles": lambda shape: shape.triangles > 100,
    "All": lambda _: True,
}


def collision_of(model: Path, policy: str, folder: Path) -> Path:
    output = folder / f"{model.stem}-{policy}"
    succeeded(measure(MESHSMITH, "convert", model, "-o", output, "--skip-textures", "--collision", policy))
    return output / "collision.glb"


def row(label: str, shapes: list[Shape]) -> tuple[object, ...]:
    times = (f"{median(getattr(shape, way) for shape in shapes):,.1f}" for way in ("cook", "disk", "memory"))
    from_disk = [shape.cook / shape.disk for shape in shapes]
    from_memory = [shape.cook / shape.memory for shape in shapes]
    gains = (
        cell
        for ratios in (from_disk, from_memory)
        for cell in (f"{median(ratios):.1f} / {min(ratios):.1f}", sum(ratio >= GOAL for ratio in ratios))
    )
    return label, len(shapes), *times, *gains


def run(corpus: Path | None) -> None:
    models = [corpus / "glb" / name for name in read_baselines(corpus)] if corpus else [ROOT / "examples/gatehouse.glb"]
    # In the build folder, since the usual temporary one may be in memory.
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        files = [collision_of(model, policy, Path(folder)) for model in models for policy in ("hulls", "mesh")]
        lines = subprocess.check_output([PROGRAM, Path(folder, "caches"), *files], text=True).splitlines()
    shapes = [Shape(*map(float, line.split())) for line in lines]
    groups = {label: list(filter(belongs, shapes)) for label, belongs in GROUPS.items()}

    print("## Cooked shapes\n")
    gains = (cell for way in ("disk", "memory") for cell in (f"Times faster from {way}", f"Shapes {GOAL} times faster"))
    print_table(
        ("Collision", "Shapes", "Cook, µs", "Disk, µs", "Memory, µs", *gains),
        [row(label, members) for label, members in groups.items() if members],
    )
