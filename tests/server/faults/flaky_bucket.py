"""As much of S3 as a grid uses, in memory and on loopback, failing a seeded share of its calls."""

from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Lock, Thread
from urllib.parse import parse_qs, urlsplit

# A call that is "unanswered" is carried out, and one that is "ignored" is not. The client waits for both in vain.
FAULTS = ("ignored", "unanswered", "error", "wrong bytes", "cut short")


class FlakyBucket(ThreadingHTTPServer):
    def __init__(self, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), _Call)
        self.url = f"http://127.0.0.1:{self.server_port}/flaky"
        self.objects: dict[str, bytes] = {}
        self.failing_share = 0.0
        self.faults: Counter[str] = Counter()
        self.random = Random(f"bucket {seed}")
        self.lock = Lock()
        Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def next_fault(self, reads_a_blob: bool) -> str | None:
        with self.lock:
            if self.random.random() >= self.failing_share:
                return None
            fault = self.random.choice(FAULTS if reads_a_blob else FAULTS[:3])
            self.faults[fault] += 1
            return fault

    def carry_out(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        parts = urlsplit(target)
        key = parts.path.removeprefix("/flaky").removeprefix("/")
        with self.lock:
            if not key:
                return 200, self._listing(parse_qs(parts.query)["prefix"][0])
            if method == "PUT":
                self.objects[key] = body
                return 200, b""
            if key not in self.objects:
                return 404, b"<Error><Code>NoSuchKey</Code></Error>"
            if method == "DELETE":
                del self.objects[key]
                return 200, b""
            return 200, self.objects[key]

    def _listing(self, prefix: str) -> bytes:
        long_ago = "<LastModified>2020-01-01T00:00:00Z</LastModified>"
        entries = (f"<Contents><Key>{key}</Key>{long_ago}</Contents>" for key in self.objects if key.startswith(prefix))
        return f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode()


class _Call(BaseHTTPRequestHandler):
    server: FlakyBucket
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def answer(self) -> None:
        length = int(self.headers.get("Content-Length", "0"))
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise ConnectionAbortedError
        fault = self.server.next_fault(self.command == "GET" and "/blobs/" in self.path)
        status, body = 500, b"<Error><Code>InternalError</Code></Error>"
        if fault not in ("ignored", "error"):
            status, body = self.server.carry_out(self.command, self.path, sent)
        if fault in ("ignored", "unanswered"):
            self.rfile.read()  # Until the client gives up.
            raise ConnectionAbortedError
        if fault == "wrong bytes" and status == 200:
            body = body[:-1] + bytes([body[-1] ^ 1])
        self.send_response(status)
        self.send_header("ETag", '"tag"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault == "cut short":
            self.wfile.write(body[: len(body) // 2])
            raise ConnectionAbortedError
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_DELETE = answer

    def log_message(self, *_: object, **__: object) -> None:
        """A line for each call would bury a failure's report."""
