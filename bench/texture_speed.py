"""The texture path's CPU time against OpenJPEG alone, its speed-up, and its memory."""

import math
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from maps import Map, pixels_of, plain_maps, resized
from measure import ROOT, measure, measure_convert, print_table, succeeded
from PIL import Image
from synthetic import textured_quads

MODELS = ("mixer", "dutch-ship", "monobloc-chair", "flight-helmet", "box-npot-palette", "normal-tangent-mirror-test")
ROUNDS = 3


def side_for(side: int) -> int:
    below = 1 << (side.bit_length() - 1)
    return 2 * below if side > 1.4 * below else below


def peer_command(source: Map, file: Path) -> list[str | Path]:
    """Writes the pixels that meshsmith encodes, and asks for the layers that it uses (docs/creators/materials.md)."""
    height, width = map(side_for, pixels_of(source.file).shape[:2])
    pixels = np.round(resized(source, width, height)[..., :3] * 255)
    Image.fromarray(pixels.astype(np.uint8)).save(file)

    floor = 45 if source.is_normal else 39.5
    start = min(round(10 * math.log10(255**2 / (pixels.var(axis=(0, 1)).mean() + 1))), floor - 6)
    layers = [start + (floor - start) * share for share in (0.07, 0.19, 0.35, 0.54, 0.76, 1)] + [
        floor + 5,
        floor + 12,
        0,
    ]
    resolutions = max(5, min(width, height).bit_length() - 3) + 1
    options = ["-I", "-n", str(resolutions), "-mct", str(int(not source.is_normal)), "-q", ",".join(map(str, layers))]
    return ["opj_compress", "-i", file, "-o", file.with_suffix(".j2k"), *options]


def compare(name: str, sources: list[Map], folder: Path) -> tuple[object, ...]:
    model = folder / "quads.glb"
    model.write_bytes(textured_quads([(source.slot, source.file) for source in sources]))
    commands = [peer_command(source, folder / f"{number}.ppm") for number, source in enumerate(sources)]
    alone, shared, peer = [], [], []
    for _ in range(ROUNDS):
        alone.append(measure_convert(model, "--jobs", "1"))
        shared.append(measure_convert(model, "--jobs", "2"))
        peer.append(sum(succeeded(measure(*command)).cpu for command in commands))
    cpu, cpu_on_two = median(cost.cpu for cost in alone), median(cost.cpu for cost in shared)
    speed_up = median(cost.wall for cost in alone) / median(cost.wall for cost in shared)
    figures = median(peer), cpu, cpu / median(peer), cpu_on_two / median(peer), speed_up
    return name, *(f"{figure:.2f}" for figure in figures)


def run(corpus: Path) -> None:
    maps = (source for name in MODELS for source in plain_maps(corpus / "glb" / f"{name}.glb"))
    sources = list({source.file: source for source in maps if not source.has_alpha}.values())
    largest = max(sources, key=lambda source: len(source.file))
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(f"{len(sources)} maps", sources, Path(folder)), compare("One map", [largest], Path(folder))]
    print("## Texture speed\n")
    heading = ("Input", "opj_compress, CPU s", "meshsmith, CPU s", "Ratio", "Ratio on two cores", "Speed-up on two")
    print_table(heading, rows)


def run_memory() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "gallery.glb"
        subprocess.run([sys.executable, ROOT / "bench/synthetic.py", "gallery", "128", model], check=True)
        cost = measure_convert(model)
    print("## Texture memory\n")
    print(f"128 different images of 2048 x 2048 convert in {cost.wall:.0f} s and {cost.megabytes:.0f} MB.\n")
