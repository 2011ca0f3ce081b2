"""Land impact and look with default options, beside those of release 0.3.0, as an independent judge draws them."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean

from measure import MESHSMITH, measure, print_table, succeeded

Row = dict[str, str]


@dataclass(frozen=True)
class Look:
    land_impact: int
    changed: float


def judged(row: Row, corpus: Path, judge: Path, *options: str) -> Look:
    size = () if row["size"] == "-" else ("--size", row["size"])
    with tempfile.TemporaryDirectory() as folder:
        model = corpus / row["file"]
        succeeded(measure(MESHSMITH, "convert", model, "-o", folder, "--max-texture-size", "512", *size, *options))
        alone = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        verdict = json.loads(subprocess.check_output([sys.executable, judge, folder], env=alone))
        return Look(verdict["landImpact"], verdict["worst"])


def print_group(title: str, rows: list[Row], looks: list[Look], earlier_look: str) -> None:
    print(f"### {title}\n")
    lines: list[tuple[object, ...]] = [
        (
            Path(row["file"].split("/")[1]).stem,
            row["land_impact"],
            look.land_impact,
            f"{float(row[earlier_look]):.2f}",
            f"{look.changed:.2f}",
        )
        for row, look in zip(rows, looks, strict=True)
    ]
    lines.append(
        (
            "**Mean**",
            f"{geometric_mean(int(row['land_impact']) for row in rows):.1f}",
            f"{geometric_mean(look.land_impact for look in looks):.2f}",
            f"{mean(float(row[earlier_look]) for row in rows):.3f}",
            f"{mean(look.changed for look in looks):.3f}",
        )
    )
    print_table(("Model", "Land impact in 0.3.0", "Land impact", "Changed in 0.3.0", "Changed"), lines)


def run(corpus: Path, judge: Path) -> None:
    with (corpus / "looks.tsv").open() as table:
        rows = list(csv.DictReader((line for line in table if not line.startswith("#")), delimiter="\t"))
    props = [row for row in rows if row["kind"] == "prop"]
    large = [row for row in rows if row["kind"] == "large"]
    print("## Land impact and look\n")
    with ThreadPoolExecutor(os.cpu_count()) as pool:

        def looks_of(group: list[Row], *options: str) -> list[Look]:
            return list(pool.map(lambda row: judged(row, corpus, judge, *options), group))

        print_group("Props", props, looks_of(props), "worst")
        print_group("Large models", large, looks_of(large), "worst")
        print_group("Props at a land impact of 1", props, looks_of(props, "--max-land-impact", "1"), "worst_at_1")
