"""A grid on PostgreSQL, and its routes as regions and workers use them."""

import http.client
import json
import struct
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from upload import ANY_PORT, printed_by, service


def bundle(head: object, files: list[bytes]) -> bytes:
    pieces = [json.dumps(head).encode(), *files]
    return struct.pack(f"<I{len(pieces)}Q", len(pieces), *map(len, pieces)) + b"".join(pieces)


def head_of(body: bytes) -> Any:
    count, length = struct.unpack_from("<IQ", body)
    return json.loads(body[4 + 8 * count :][:length])


def query(database: str, statements: str) -> list[list[str]]:
    words = ("psql", database, "--no-psqlrc", "--quiet", "-At", "-F", "\t", "-v", "ON_ERROR_STOP=1")
    return [line.split("\t") for line in subprocess.check_output(words, input=statements, text=True).splitlines()]


@dataclass(frozen=True)
class Store:
    data: Path
    database: str
    credentials: dict[str, str]
    ticket: str

    def blob_path(self, blob: str) -> Path:
        return self.data / "blobs" / blob[:2] / blob


def new_store(server: str, folder: Path, name: str) -> Store:
    query(server, f"CREATE DATABASE {name}")
    database = server.replace("/postgres?", f"/{name}?")
    flags = ("--data", folder / name, "--database", database)
    credentials = {
        role: printed_by("admin", "credential", *flags, "--role", role, "--name", "local")
        for role in ("region", "worker")
    }
    return Store(folder / name, database, credentials, printed_by("ticket", *flags, "--user", "bench"))


def start_grid(stack: ExitStack, store: Store) -> str:
    return stack.enter_context(service("grid", "--data", store.data, "--database", store.database, *ANY_PORT))


class GridClient:
    def __init__(self, url: str, store: Store) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self.store = store

    def send(self, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        credential = self.store.credentials.get(path.split("/")[1], "none")
        headers = {"Authorization": f"Bearer {credential}", "Meshsmith-Ticket": self.store.ticket}
        self.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def expect(self, status: int, path: str, body: bytes | None = None) -> bytes:
        found, reply = self.send(path, body)
        if found != status:
            raise SystemExit(f"bench: the grid answered {path} with {found}: {reply[:300]!r}")
        return reply


def convert_all(store: Store, models: list[Path]) -> None:
    """Uploads them, and waits for a real worker. Those that the gate refuses are left out."""
    with ExitStack() as stack:
        url = start_grid(stack, store)
        client = GridClient(url, store)
        for model in models:
            client.send("/region/uploads", bundle({"type": "model", "name": model.stem}, [model.read_bytes()]))
        with service("worker", "--grid", url, "--credential", store.credentials["worker"], "--workers", "1"):
            while b"\nmeshsmith_jobs 0\n" not in client.expect(200, "/metrics"):
                time.sleep(0.5)
