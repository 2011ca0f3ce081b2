"""What rezzing new meshes does to the steps of a busy region."""

import http.client
import itertools
import json
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import synthetic
from measure import ROOT, print_table
from upload import embedded, printed_by

STATIC = 5000
# A few fall asleep on top of static ones, and 500 must not.
DYNAMIC = 520
NEW = 100
ROUNDS = 5
# The region reports on its last 450 steps.
WINDOW_SECONDS = 10

Document = dict[str, Any]


class Region:
    def __init__(self, url: str, ticket: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self.ticket = ticket
        self.dynamic: list[str] = []

    def ask(self, path: str, body: bytes | None = None, method: str | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.ticket}"}
        self.connection.request(method or ("POST" if body else "GET"), path, body, headers)
        response = self.connection.getresponse()
        if response.status >= 300:
            raise SystemExit(f"bench: the region answered {response.status}: {response.read()!r}")
        return response.read()

    def upload(self, glb: bytes, collision: str) -> Document:
        return dict(json.loads(self.ask(f"/session/uploads/mesh?collision={collision}", glb)))

    def await_conversion(self, upload: Document) -> None:
        while json.loads(self.ask(f"/session/assets/{upload['assetId']}/renditions"))["state"] == "pending":
            time.sleep(0.05)

    def rez(self, **request: object) -> str:
        return str(json.loads(self.ask("/session/objects", json.dumps(request).encode()))["id"])

    def figures(self) -> dict[str, float]:
        found = re.findall(r"^meshsmith_scene_(\S+) (\S+)$", self.ask("/metrics").decode(), re.MULTILINE)
        return {name: float(value) for name, value in found}

    def await_shapes(self) -> None:
        while self.figures()['objects{collision="preparing"}']:
            time.sleep(0.1)


def new_meshes() -> Iterator[tuple[bytes, str]]:
    """Rough sheets of 500 to 10,000 triangles, no two alike. Every other one collides as its triangles."""
    random = np.random.default_rng(1)
    for collision in itertools.cycle(("hulls", "mesh")):
        attributes, indices = synthetic.terrain(int(random.integers(500, 10_000)))
        attributes["POSITION"] += random.normal(0, 0.002, attributes["POSITION"].shape)
        yield synthetic.to_glb((attributes, indices)), collision


def populate(region: Region) -> None:
    """Half of the static objects, and a third of the dynamic ones, are the example's 32 hulls."""
    mesh: Document = {"itemId": region.upload((ROOT / "examples/gatehouse.glb").read_bytes(), "hulls")["itemId"]}
    box: Document = {"prim": {}}
    ball: Document = {"prim": {"path_curve": 32, "profile_curve": 5}}
    arch: Document = {"prim": json.loads((ROOT / "examples/arch.json").read_text())}
    for index in range(STATIC):
        position = [4 + index % 71 * 3.5, 4 + index // 71 * 3.5, 0.75]
        region.rez(**(mesh, box, mesh, arch)[index % 4], position=position, scale=[1.5, 1.2, 1.5])
    for index in range(DYNAMIC):
        bouncer = region.rez(
            **(mesh, box, ball)[index % 3],
            position=[5 + index % 23 * 10, 5 + index // 23 * 10, 5],
            scale=[0.6] * 3,
            dynamic=True,
            material={"restitution": 1, "friction": 0},
        )
        region.dynamic.append(bouncer)
    region.await_shapes()


def drop_again(region: Region) -> None:
    """From the same places each time. They bounce among the static ones for longer than a window."""
    random = np.random.default_rng(3)
    for object_id in region.dynamic:
        change = {
            "position": random.uniform((5, 5, 3), (250, 250, 8)).tolist(),
            "linearVelocity": [0, 0, 0],
            "angularVelocity": random.uniform(-2, 2, 3).tolist(),
        }
        region.ask(f"/session/objects/{object_id}", json.dumps(change).encode(), "PATCH")
    time.sleep(1)


def window(region: Region, work: Callable[[int], str] | None = None, spread: float = 0) -> dict[str, float]:
    """The region's figures for ten seconds in which `work` rezzes each new object, which is then deleted."""
    drop_again(region)
    start = time.perf_counter()
    rezzed = []
    for index in range(NEW):
        if work:
            time.sleep(max(start + spread * index / NEW - time.perf_counter(), 0))
            rezzed.append(work(index))
    time.sleep(max(start + WINDOW_SECONDS - time.perf_counter(), 0))
    figures = region.figures()
    if figures['objects{collision="failed"}']:
        raise SystemExit("bench: an object's collision failed")
    figures["new"] = figures['objects{collision="ready"}'] - STATIC - DYNAMIC
    region.await_shapes()
    for object_id in rezzed:
        region.ask(f"/session/objects/{object_id}", method="DELETE")
    return figures


def one_round(region: Region, meshes: Iterator[tuple[bytes, str]]) -> dict[str, dict[str, float]]:
    def rez(index: int, upload: Document) -> str:
        return region.rez(itemId=upload["itemId"], position=[20 + index % 10 * 23, 20 + index // 10 * 23, 2])

    files = list(itertools.islice(meshes, 3 * NEW))
    uploads = [region.upload(*file) for file in files[NEW:]]
    for upload in uploads:
        region.await_conversion(upload)
    return {
        "Nothing is rezzed": window(region),
        "Rezzed over 9 s": window(region, lambda index: rez(index, uploads[index]), 9),
        "Rezzed at once": window(region, lambda index: rez(index, uploads[NEW + index])),
        "Uploaded and converted too": window(region, lambda index: rez(index, region.upload(*files[index])), 9),
    }


def run() -> None:
    meshes = new_meshes()
    # In the build folder, since the usual temporary one may be in memory.
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder, ExitStack() as stack:
        url, store = embedded(stack, Path(folder))
        region = Region(url, printed_by("ticket", *store, "--user", "bench"))
        populate(region)
        rounds = [one_round(region, meshes) for _ in range(ROUNDS)]

    def milliseconds(case: str, quantile: str) -> list[float]:
        return [1000 * one[case][f'step_seconds{{quantile="{quantile}"}}'] for one in rounds]

    def row(case: str) -> tuple[object, ...]:
        quiet = milliseconds("Nothing is rezzed", "0.99")
        rises = [busy - before for busy, before in zip(milliseconds(case, "0.99"), quiet, strict=True)]
        steps = (f"{median(milliseconds(case, quantile)):.2f}" for quantile in ("0.5", "0.99"))
        counts = (f"{min(one[case][name] for one in rounds):.0f}" for name in ("awake_bodies", "new"))
        return case, *steps, f"{median(rises):.2f}", f"{max(rises):.2f}", *counts

    print("## Scene\n")
    heading = ("100 new meshes", "Median step, ms", "99th percentile, ms", "Its rise, ms", "Worst rise, ms")
    print_table((*heading, "Awake", "New shapes ready"), map(row, rounds[0]))
