"""How time and memory grow, up to the largest model that the gate accepts."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import GEOMETRY_ONLY, ROOT, Cost, measure_convert, print_table

ROUNDS = 3


def middle_run(model: Path, *options: str) -> Cost:
    runs = [measure_convert(model, *GEOMETRY_ONLY, *options) for _ in range(ROUNDS)]
    return sorted(runs, key=lambda cost: cost.wall)[ROUNDS // 2]


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.glb"
        for shape in ("terrain", "bricks", "leaves"):
            for triangles in (250_000, 500_000, 1_000_000):
                subprocess.run([sys.executable, ROOT / "bench/synthetic.py", shape, str(triangles), model], check=True)
                alone, shared = middle_run(model, "--jobs", "1"), middle_run(model)
                times = f"{shared.wall:.2f}", f"{shared.cpu / triangles * 1e6:.2f}", f"{alone.wall / shared.wall:.2f}"
                rows.append((shape, f"{triangles:,}", *times, f"{shared.megabytes:.0f}"))
    print("## Scale\n")
    print_table(("Shape", "Triangles", "Wall s", "CPU µs a triangle", "Speed-up over one core", "Peak MB"), rows)
