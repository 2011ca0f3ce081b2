"""What it costs to refuse input that is past a limit, under a cap on memory.

The tests run it as `python bench/limits.py MESHSMITH`. It fails if a refusal is wrong or missing, but never on time.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import MESHSMITH, ROOT, Cost, print_table

CAP_BYTES = 512_000_000
REFUSED = 1


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))


def refuse(program: Path, file: str) -> tuple[Cost, str]:
    command = ["import", file, "-o", f"{file}.glb"] if file.endswith(".oar") else ["check", file]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([program, *command, "--json"], stdout=output, preexec_fn=cap_memory)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, wall, usage.ru_maxrss * 1024 / 1e6, os.waitstatus_to_exitcode(status)), output.read()


def run(program: Path = MESHSMITH) -> None:
    rows, faults = [], []
    with tempfile.TemporaryDirectory() as folder:
        cases = subprocess.check_output([sys.executable, ROOT / "bench/past_limits.py", folder])
        for title, code, file in map(json.loads, cases.splitlines()):
            cost, printed = refuse(program, file)
            if cost.status != REFUSED or code not in (refusal["code"] for refusal in json.loads(printed)["refusals"]):
                faults.append(f"{title}: wanted {code}, and got status {cost.status} with {printed[:500]}")
            rows.append((title, f"`{code}`", f"{cost.cpu:.2f}", f"{cost.wall:.2f}", f"{cost.megabytes:.0f}"))
    print_table(("Input", "Refusal", "CPU s", "Wall s", "Peak MB"), rows)
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
