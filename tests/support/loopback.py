"""A loopback HTTP server that stands in for a service, and arXiv feeds for it to serve.

with Loopback(lambda request: Reply(b"hello")) as server:
    httpx.get(server.url + "/path")
    assert server.requests[0].path == "/path"
"""

import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape, quoteattr

CHALLENGE_PAGE = '<!doctype html><html><script id="anubis_challenge">{}</script><p>One moment.</p></html>'


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    params: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: bytes


@dataclass(frozen=True)
class Reply:
    body: bytes | str | Iterable[bytes] = b""  # an iterable is sent piece by piece, with no Content-Length
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0  # before the first byte; ends when the server stops


SILENCE = Reply(delay=3600)


def trickle(start=b""):
    """A body that never ends, and is never silent for long."""
    yield start
    while True:
        time.sleep(0.02)
        yield b" "


class Loopback:
    """Answers each request with `handler(request)`. An error in the handler fails the test on leaving the block."""

    host = "127.0.0.1"

    def __init__(self, handler):
        self.handler = handler
        self.requests = []
        self._errors = []
        self._stopping = threading.Event()
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):  # clients hang up on purpose
                    serve(self)

            do_POST = do_DELETE = do_GET  # noqa: N815

            def log_message(self, format, *args):
                pass

        self._server = ThreadingHTTPServer((self.host, 0), Handler)
        self.url = f"http://{self.host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _serve(self, http):
        url = urlsplit(http.path)
        headers = {name.lower(): value for name, value in http.headers.items()}
        body = http.rfile.read(n_bytes := int(headers.get("content-length", 0)))
        if len(body) < n_bytes:  # the client was killed as it sent
            return
        request = Request(http.command, url.path, dict(parse_qsl(url.query)), headers, body)
        self.requests.append(request)
        try:
            reply = self.handler(request)
        except Exception as error:
            self._errors.append(error)
            reply = Reply(status=500)
        if self._stopping.wait(reply.delay):
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        length = {"Content-Length": str(len(content))} if isinstance(content, bytes) else {}
        http.send_response_only(reply.status)
        for name, value in (length | reply.headers).items():
            http.send_header(name, value)
        http.end_headers()
        for piece in [content] if isinstance(content, bytes) else content:
            if self._stopping.is_set():
                return
            http.wfile.write(piece)


def in_turn(*steps):
    """A handler that takes one step per request and then repeats the last. A step is a reply or a handler."""
    waiting = list(steps)

    def handler(request):
        step = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return step(request) if callable(step) else step

    return handler


@dataclass(frozen=True)
class ArxivEntry:
    arxiv_id: str
    title: str
    authors: tuple[str, ...] = ()
    published: str = "2024-03-01"
    abstract: str = ""
    pdf_url: str | None = None  # no link unless given, so that no test downloads from arXiv
    doi: str | None = None
    journal_ref: str | None = None
    comment: str | None = None

    def xml(self):
        texts = {
            "id": f"http://arxiv.org/abs/{self.arxiv_id}v1",
            "title": self.title,
            "summary": self.abstract,
            "published": f"{self.published}T12:00:00Z",
            "arxiv:doi": self.doi,
            "arxiv:journal_ref": self.journal_ref,
            "arxiv:comment": self.comment,
        }
        parts = [f"<{tag}>{escape(text)}</{tag}>" for tag, text in texts.items() if text]
        parts += [f"<author><name>{escape(name)}</name></author>" for name in self.authors]
        if self.pdf_url:
            parts.append(f'<link title="pdf" type="application/pdf" href={quoteattr(self.pdf_url)}/>')
        return f"<entry>{''.join(parts)}</entry>"


def arxiv_feed(entries=(), total=None):
    return _feed("".join(entry.xml() for entry in entries), len(entries) if total is None else total)


def arxiv_error_feed(reason):
    entry = f"<id>https://arxiv.org/api/errors#x</id><title>Error</title><summary>{escape(reason)}</summary>"
    return _feed(f"<entry>{entry}</entry>", 1)


def arxiv_api(entries):
    """A handler that pages through `entries` and keeps to the date window. Every entry matches any words."""

    def handler(request):
        window = re.search(r"submittedDate:\[(\d{12}) TO (\d{12})\]", request.params["search_query"])
        hits = [e for e in entries if not window or window[1] <= e.published.replace("-", "") + "1200" <= window[2]]
        hits.sort(key=lambda entry: entry.published)
        start = int(request.params["start"])
        page = hits[start : start + int(request.params["max_results"])]
        return Reply(arxiv_feed(page, len(hits)), headers={"Content-Type": "application/atom+xml"})

    return handler


def _feed(entries, total):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" '
        'xmlns:arxiv="http://arxiv.org/schemas/atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
        f"<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    )
