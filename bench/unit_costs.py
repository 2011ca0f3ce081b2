"""What one upload costs to keep and to convert, over the corpus. docs/operators/scaling.md plans from it."""

import resource
import tempfile
from pathlib import Path

from grid_client import Store, convert_all, new_store, query
from measure import print_table
from upload import postgres

COPIES = 200
# The tables that grow with uploads, and their columns that differ from one upload to the next.
TABLES = {
    "assets": ("id", "blob_id"),
    "items": ("id", "asset_id"),
    "blobs": ("id", "sha256"),
    "conversions": ("asset_id",),
    "asset_renditions": ("asset_id", "rendition_id", "blob_id"),
    "mentions": ("holder", "named_id"),
}


def bytes_with_indexes(store: Store, table: str) -> float:
    """A few rows fill no page, so they are copied many times, under random ids of the same length."""
    fresh = ", ".join(f"'{name}', left(repeat(md5(t.{name} || n), 2), length(t.{name}))" for name in TABLES[table])
    [[size]] = query(
        store.database,
        f"""CREATE TEMP TABLE copies (LIKE {table} INCLUDING INDEXES);
        INSERT INTO copies SELECT copy.*
            FROM generate_series(1, {COPIES}) n, {table} t, jsonb_populate_record(t, jsonb_build_object({fresh})) copy;
        SELECT pg_total_relation_size('copies')""",
    )
    return int(size) / COPIES


def cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, postgres(Path(folder)) as server:
        store = new_store(server, Path(folder), "corpus")
        cpu_before = cpu_of_ended_children()
        convert_all(store, sorted((corpus / "glb").glob("*.glb")))
        cpu = cpu_of_ended_children() - cpu_before
        [[uploads, upload_bytes, middle]] = query(
            store.database,
            "SELECT COUNT(*), SUM(length), percentile_disc(0.5) WITHIN GROUP (ORDER BY length) "
            "FROM assets JOIN blobs b ON b.id = blob_id",
        )
        [[blobs, all_bytes]] = query(store.database, "SELECT COUNT(*), SUM(length) FROM blobs")
        [[failed]] = query(store.database, "SELECT COUNT(failed_by) FROM conversions")
        totals = {
            "Blobs": int(blobs),
            "Uploaded, kB": int(upload_bytes) / 1000,
            "Renditions, kB": (int(all_bytes) - int(upload_bytes)) / 1000,
            "Database with indexes, kB": sum(bytes_with_indexes(store, table) for table in TABLES) / 1000,
            "CPU of the grid and the worker, s": cpu,
        }
    print("## Unit costs\n")
    print(f"{uploads} uploads, of which {failed} failed to convert. The median has {int(middle) / 1000:,.0f} kB.\n")
    print_table(("For one upload", "Mean"), [(name, f"{total / int(uploads):,.1f}") for name, total in totals.items()])
