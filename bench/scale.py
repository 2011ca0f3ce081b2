"""How time and memory grow, up to the largest model that the gate accepts."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import GEOMETRY_ONLY, ROOT, Cost, measure_convert, print_table


def best_run(model: Path, *options: str) -> Cost:
    """The first touch of fresh memory is slow on a virtual machine, so a short run is repeated."""
    runs = [measure_convert(model, *GEOMETRY_ONLY, *options)]
    while sum(cost.wall for cost in runs) < 3 and len(runs) < 5:
        runs.append(measure_convert(model, *GEOMETRY_ONLY, *options))
    return min(runs, key=lambda cost: cost.wall)


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.glb"
        for shape in ("terrain", "bricks", "leaves"):
            for triangles in (250_000, 500_000, 1_000_000):
                subprocess.run([sys.executable, ROOT / "bench/synthetic.py", shape, str(triangles), model], check=True)
                alone, shared = best_run(model, "--jobs", "1"), best_run(model)
                times = f"{shared.wall:.2f}", f"{shared.cpu / triangles * 1e6:.2f}", f"{alone.wall / shared.wall:.2f}"
                rows.append((shape, f"{triangles:,}", *times, f"{shared.megabytes:.0f}"))
    print("## Scale\n")
    print_table(("Shape", "Triangles", "Wall s", "CPU µs a triangle", "Speed-up over one core", "Peak MB"), rows)
