"""Whether a grid on PostgreSQL slows as it fills: a million assets and 100,000 jobs, against a thousand of each."""

import json
import random
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from grid_client import GridClient, Store, bundle, convert_all, head_of, new_store, query, start_grid
from measure import ROOT, print_table
from upload import postgres

SIZES = ((1000, 1000), (1_000_000, 100_000))
SAMPLES = 500
RACED_JOBS = 1000
RACERS = 8
PATROLLED = 30_000  # As far as the grid's patrol gets in five minutes.
CURRENT_WORKER = json.dumps({"generator": "meshsmith/9.0.0"}).encode()
OUTDATED_WORKER = json.dumps({"generator": "meshsmith/0.0.0"}).encode()

# Each copy has the real asset's rows, and one rendition: its mesh. Ids rise with `n`, so that indexes fill quickly.
COPY_THE_ASSET = """
SET session_replication_role = replica;
CREATE FUNCTION id(n bigint, tag int) RETURNS text IMMUTABLE
    RETURN lpad(to_hex(n * 4000), 8, '0') || '-000' || tag::text || '-4000-8000-000000000000';
CREATE TEMP VIEW series AS SELECT generate_series(1, {assets}) n;
CREATE TEMP TABLE a AS
    SELECT assets.*, length, sha256, manifest FROM assets JOIN blobs b ON b.id = blob_id, conversions;
CREATE TEMP TABLE r AS SELECT * FROM asset_renditions JOIN blobs b ON b.id = blob_id WHERE kind = 'sl-mesh';
ANALYZE a, r;
INSERT INTO blobs SELECT id(n, 1), length, sha256 FROM series, a;
INSERT INTO blobs SELECT id(n, 2), length, sha256 FROM series, r;
INSERT INTO assets SELECT id(n, 0), creator, type, options, policy_id, id(n, 1), facts, created_at FROM series, a;
INSERT INTO conversions SELECT id(n, 0), manifest, id(n, 3) FROM series, a;
INSERT INTO asset_renditions SELECT id(n, 0), kind, 0, id(n, 3), id(n, 2), generator, generated_at FROM series, r;
INSERT INTO mentions SELECT holder || id(n, 0), id(n, 3) FROM series, (VALUES (''), ('manifest:')) h (holder);
INSERT INTO jobs (asset_id, priority, queued_at, least_rank, attempts, lease_expires)
    SELECT id(n, 0), 2, n * 7919::bigint % 1000003, 1, 0, 0 FROM series WHERE n % ({assets} / {jobs}) = 0;
SET default_statistics_target = 20;
ANALYZE;
"""


def result_of_the_asset(store: Store) -> bytes:
    rows = query(store.database, "SELECT kind, rendition_id, blob_id FROM asset_renditions WHERE kind = 'sl-mesh'")
    manifest = json.loads(query(store.database, "SELECT manifest::jsonb FROM conversions")[0][0])
    head = {"manifest": manifest, "renditions": [{"kind": kind, "id": name} for kind, name, _ in rows]}
    return bundle(head, [store.blob_path(blob).read_bytes() for _, _, blob in rows])


def copy_id(number: int, tag: int) -> str:
    return f"{number * 4000:08x}-000{tag}-4000-8000-000000000000"


def fill(store: Store, assets: int, jobs: int) -> list[str]:
    """Returns the assets to fetch. Only the blobs that will be looked at get files."""
    [[upload, mesh]] = query(
        store.database, "SELECT a.blob_id, r.blob_id FROM assets a, asset_renditions r WHERE kind = 'sl-mesh'"
    )
    query(store.database, COPY_THE_ASSET.format(assets=assets, jobs=jobs))
    fetched = random.Random(1).sample(range(1, assets + 1), SAMPLES)
    claimed = query(
        store.database,
        f"SELECT blob_id FROM jobs JOIN assets ON id = asset_id ORDER BY queued_at LIMIT {SAMPLES + 2 * RACED_JOBS}",
    )
    links = {blob: upload for [blob] in claimed}
    links |= {copy_id(number, 2): mesh for number in (*fetched, *range(1, min(assets, PATROLLED) + 1))}
    for blob, original in links.items():
        store.blob_path(blob).parent.mkdir(exist_ok=True)
        store.blob_path(blob).hardlink_to(store.blob_path(original))
    return [copy_id(number, 0) for number in fetched]


def time_each_call(client: GridClient, asset: str, result: bytes) -> dict[str, float]:
    times = {}

    def timed(name: str, call: Callable[[], bytes]) -> bytes:
        start = time.perf_counter()
        reply = call()
        times[name] = 1000 * (time.perf_counter() - start)
        return reply

    timed("Fetch a mesh", lambda: client.expect(200, f"/region/viewer-assets/sl-mesh/{asset}"))
    lease = head_of(timed("Claim a job", lambda: client.expect(200, "/worker/leases", CURRENT_WORKER)))["lease"]
    timed("Deliver its result", lambda: client.expect(204, f"/worker/leases/{lease}/result", result))
    timed("Find no job to claim", lambda: client.expect(204, "/worker/leases", OUTDATED_WORKER))
    timed("`/metrics`", lambda: client.expect(200, "/metrics"))
    return times


def race(urls: list[str], store: Store, result: bytes) -> Counter[str]:
    """Counts each asset's accepted results. Every result is sent to both grids at once."""

    def work(racer: int) -> list[str]:
        clients = [GridClient(url, store) for url in urls]
        accepted = []
        with ThreadPoolExecutor(len(clients)) as senders:
            for _ in range(RACED_JOBS // RACERS):
                job = head_of(clients[racer % len(clients)].expect(200, "/worker/leases", CURRENT_WORKER))
                path = f"/worker/leases/{job['lease']}/result"
                sent = [senders.submit(client.send, path, result) for client in clients]
                accepted += [job["assetId"] for one in sent if one.result()[0] == 204]
        return accepted

    with ThreadPoolExecutor(RACERS) as racers:
        return Counter(asset for accepted in racers.map(work, range(RACERS)) for asset in accepted)


def whole_scans(store: Store) -> Counter[str]:
    """Of the large tables. A connection reports its counts by the time that it closes."""
    rows = query(store.database, "SELECT relname, seq_scan FROM pg_stat_user_tables WHERE n_tup_ins > 10000")
    return Counter({table: int(scans) for table, scans in rows})


def compare(stores: list[Store], fetched: list[list[str]], result: bytes) -> None:
    large = stores[-1]
    scans_before = whole_scans(large)
    with ExitStack() as stack:
        urls = [start_grid(stack, store) for store in stores]
        clients = [GridClient(url, store) for url, store in zip(urls, stores, strict=True)]
        samples: list[list[dict[str, float]]] = [[], []]
        for index in range(SAMPLES):
            # By turns, and each first as often as the other, since the machine's other work comes and goes.
            for size in (index % 2, 1 - index % 2):
                samples[size].append(time_each_call(clients[size], fetched[size][index], result))
        completions = race([urls[-1], start_grid(stack, large)], large, result)

    def row(name: str) -> tuple[str, ...]:
        few, many = ([one[name] for one in of_size] for of_size in samples)
        figures = (
            median(few),
            median(many),
            median(many) / median(few),
            quantiles(few, n=10)[-1],
            quantiles(many, n=10)[-1],
        )
        return name, *(f"{figure:.2f}" for figure in figures)

    heading = ("Call", "A thousand, ms", "A million, ms", "Ratio", "90th percentile: a thousand", "A million")
    print_table(heading, map(row, samples[0][0]))
    twice = sum(count > 1 for count in completions.values())
    print(f"{RACERS} workers on two grids claimed {RACED_JOBS:,} jobs: {len(completions):,} completed, {twice} twice.")
    print(f"Scans of whole large tables: {dict(whole_scans(large) - scans_before) or 'none'}.")
    print(
        f"The database: {query(large.database, 'SELECT pg_size_pretty(pg_database_size(current_database()))')[0][0]}.\n"
    )
    if twice or len(completions) != RACED_JOBS:
        raise SystemExit("bench: a job did not complete exactly once")


def run() -> None:
    print("## A full grid\n")
    if shutil.disk_usage(tempfile.gettempdir()).free < 10e9:
        print("Skipped: it needs 10 GB in the temporary folder.\n")
        return
    with tempfile.TemporaryDirectory() as folder, postgres(Path(folder)) as server:
        stores = [new_store(server, Path(folder), f"assets_{assets}") for assets, _ in SIZES]
        for store in stores:
            convert_all(store, [ROOT / "examples/gatehouse.glb"])
        result = result_of_the_asset(stores[0])
        fetched = [fill(store, *size) for store, size in zip(stores, SIZES, strict=True)]
        query(server, "CHECKPOINT")
        compare(stores, fetched, result)
