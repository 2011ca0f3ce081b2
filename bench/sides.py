"""How well the previewer's two sides agree: the source, and what a viewer decodes at the high level."""

import json
import os
import struct
import subprocess
from pathlib import Path
from statistics import median

from measure import MESHSMITH, ROOT, print_table

SCREENSHOTS = ROOT / "build/sides"


def is_textured(model: Path) -> bool:
    """Whether the gate accepts it, and it has an image."""
    if subprocess.run([MESHSMITH, "check", model], capture_output=True).returncode != 0:
        return False
    glb = model.read_bytes()
    (length,) = struct.unpack_from("<I", glb, 12)
    return bool(json.loads(glb[20 : 20 + length]).get("images"))


def run(corpus: Path) -> None:
    models = [model for model in sorted((corpus / "glb").glob("*.glb")) if is_textured(model)]
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"MESHSMITH_PROGRAM": str(MESHSMITH)}
    lines = subprocess.check_output(["node", ROOT / "bench/sides.mjs", SCREENSHOTS, *models], env=environment)
    results = sorted(map(json.loads, lines.splitlines()), key=lambda result: result["share"])

    rows = [(it["name"], it["share"], it["mean"], ", ".join(it["faults"] + it["warnings"])) for it in results]
    shares, means = [row[1] for row in rows], [row[2] for row in rows]
    rows += [(f"Median of {len(rows)}", median(shares), median(means), ""), ("Worst", min(shares), max(means), "")]
    print_table(
        ("Model", "Pixels that agree", "Mean difference", "Faults and warnings"),
        ((name, f"{share:.1%}", f"{mean:.1f}", told) for name, share, mean, told in rows),
    )
    print(f"The screenshots are in {SCREENSHOTS}.\n")
