"""Test doubles: an engine in memory, a scripted chat server, and a sandbox that stands in for the web."""

import json
import re
import sqlite3
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import httpx

from ..fetch.client import WebFetch
from ..net.proxies import IN_PROCESS
from ..providers import Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.engine import ALL_FILTERS
from ..services.messages import Outcome
from ..text.clean import one_line, strip_html
from ..text.scripts import HAN
from .loopback import LoopbackServer, ReceivedRequest, Response

Rows = Sequence[Mapping[str, str]]
_FAILURES = [outcome for outcome in get_args(Outcome) if outcome != "ok"]


class FakeEngine(Provider):
    """An engine in memory, whose rows go through the real chain and cleaning.

    Args:
        results: Rows with `title`, `url` and optionally `snippet`, `date`, `site_name` and `content`; or a dict of
            such rows for each query.
        name: The engine's name.
        fail: An outcome to fail with, such as "rate_limited". It is never retried.
        delay: Seconds that each search takes.

    Attributes:
        queries: What it has been asked.
    """

    url = "https://fake.invalid"
    filters = ALL_FILTERS
    sends_content = True

    def __init__(
        self,
        results: Rows | Mapping[str, Rows] = (),
        *,
        name: str = "fake",
        fail: Outcome | None = None,
        delay: float = 0,
    ) -> None:
        self.name, self.label = name, f"Fake engine {name}"
        super().__init__()
        self.results, self.fail, self.delay = results, fail, delay
        self.queries: list[Query] = []

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        self.queries.append(query)
        await wire.context.clock.sleep(self.delay)
        if self.fail:
            if self.fail not in _FAILURES:
                raise ValueError(f"fail must be one of {', '.join(_FAILURES)}, not {self.fail!r}")
            raise Failure(self.fail, permanent=True)
        rows = self.results.get(query.text, []) if isinstance(self.results, Mapping) else self.results
        return Reply(200, httpx.Headers(), json.dumps({"rows": [dict(row) for row in rows]}).encode())

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return (Hit(**row) for row in reply.rows("rows"))


ToolCall = tuple[str, dict[str, Any]]
Turn = str | ToolCall | list[ToolCall]


class ScriptedModel(LoopbackServer):
    """A `LoopbackServer` that answers chat requests in OpenAI's format from a script.

    Args:
        *turns: A conversation's replies, of which the last repeats. Each is a text, a `(tool, arguments)` pair, a list
            of such pairs, or a function from the messages so far to one of those.
        port: Fix it if a cassette will record the server. By default, any free one.

    Attributes:
        base_url: The address to give an OpenAI-style client.
    """

    def __init__(self, *turns: Turn | Callable[[Sequence[dict[str, Any]]], Turn], port: int = 0) -> None:
        if not turns:
            raise ValueError("A script needs at least one turn")
        self._turns = turns
        super().__init__(self._respond, port)
        self.base_url = f"{self.url}/v1"

    def _respond(self, request: ReceivedRequest) -> Response:
        messages = request.json["messages"]
        step = sum(message["role"] == "assistant" for message in messages)
        turn = self._turns[min(step, len(self._turns) - 1)]
        turn = turn(messages) if callable(turn) else turn
        message: dict[str, Any] = {"role": "assistant", "content": turn if isinstance(turn, str) else None}
        if not isinstance(turn, str):
            message["tool_calls"] = [
                {
                    "index": n,
                    "id": f"call_{step}_{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for n, (name, arguments) in enumerate(turn if isinstance(turn, list) else [turn])
            ]
        reply = {"id": f"scripted_{step}", "created": 0, "model": "scripted"}
        choice = {"index": 0, "finish_reason": "stop" if isinstance(turn, str) else "tool_calls"}
        if not request.json.get("stream"):
            return Response({**reply, "object": "chat.completion", "choices": [{**choice, "message": message}]})
        # As OpenAI does, send each call in a chunk of its own: some clients read only a chunk's first.
        deltas = [{**message, "tool_calls": [call]} for call in message.get("tool_calls", ())] or [message]
        choices = [{**choice, "delta": delta, "finish_reason": None} for delta in deltas] + [{**choice, "delta": {}}]
        chunks = [json.dumps({**reply, "object": "chat.completion.chunk", "choices": [each]}) for each in choices]
        events = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
        return Response(events, headers={"content-type": "text/event-stream"})


# The sandbox: a few pages on loopback, a full-text index over them, and switches for faults.


class _SandboxPage(NamedTuple):
    slug: str
    language: str
    date: str
    title: str
    html: str


_PAGES = [
    _SandboxPage(slug, **fields)
    for slug, fields in tomllib.loads(Path(__file__).with_name("sandbox.toml").read_text("utf-8")).items()
]
Fault = Literal["rate_limited", "unavailable", "blocked", "auth", "quota", "junk", "empty", "slow", "silent"]
_FAULTS = {
    "rate_limited": Response({"error": "Too many requests"}, 429, {"Retry-After": "30"}),
    "unavailable": Response({"error": "Down"}, 503),
    "blocked": Response("<form id='captcha'>Are you a person?</form>", 202),
    "auth": Response({"error": "Who are you?"}, 401),
    "quota": Response({"error": "Spent"}, 402),
    "junk": Response("<p>This is not JSON.</p>"),
    "empty": Response({"results": []}),
}
_SLOW_SECONDS = 3


def _tokens(text: str) -> list[str]:
    """Words, and for Chinese each pair of neighbouring characters, since SQLite would take a whole run as one word."""
    return re.findall(r"[a-z0-9]+", text.lower()) + re.findall(rf"(?=([{HAN}]{{2}}))", text)


class _SandboxEngine(Provider):
    path = "/search"
    statuses = {202: "blocked"}
    filters = frozenset({"language"})
    usual_seconds = 0.1

    def __init__(self, name: str, url: str) -> None:
        self.name, self.label = name, "Sandbox" if name == "sandbox" else f"Sandbox engine {name}"
        super().__init__(base_url=f"{url}/{name}")

    def build(self, query: Query) -> Call:
        return Call(params={"q": query.text, "count": query.count, "language": query.lang})

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return (Hit.of(row, snippet="snippet", date="date", site_name="site") for row in reply.rows("results"))


class Sandbox(LoopbackServer):
    """A `LoopbackServer` that stands in for the web, with six pages in English and Chinese and a full-text index.

    Args:
        port: Fix it if a cassette will record the server. By default, any free one.
    """

    def __init__(self, port: int = 0) -> None:
        self._faults: dict[str, Fault | None] = {}
        self._lock = threading.Lock()
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE pages USING fts5(title, body, tokenize=porter)")
        rows = [(n, " ".join(_tokens(p.title)), " ".join(_tokens(strip_html(p.html)))) for n, p in enumerate(_PAGES)]
        self._index.executemany("INSERT INTO pages(rowid, title, body) VALUES (?, ?, ?)", rows)
        super().__init__(self._respond, port)
        IN_PROCESS.add(("http", "127.0.0.1", self.port))

    def engine(self, name: str = "sandbox", fault: Fault | None = None) -> Provider:
        """Return an engine over the index, for `WebSearch`.

        Args:
            name: The engine's name.
            fault: How it fails, as in `set_fault`.
        """
        self.set_fault(name, fault)
        return _SandboxEngine(name, self.url)

    def set_fault(self, name: str, fault: Fault | None) -> None:
        """Make an engine fail from now on, or work again.

        Args:
            name: The engine's name.
            fault: `rate_limited`, `unavailable`, `blocked`, `auth`, `quota`, `junk`, `empty`, `slow`, `silent` or None.
        """
        if fault is not None and fault not in get_args(Fault):
            raise ValueError(f"fault must be one of {', '.join(get_args(Fault))}")
        self._faults[name] = fault

    def fetcher(self) -> WebFetch:
        """Return a `WebFetch` that reads the sandbox's pages, and nothing else."""
        return WebFetch(allow_networks=["127.0.0.1/32"], allow=[f"{self.url}/*"], fetchers=[])

    def close(self) -> None:
        super().close()
        IN_PROCESS.discard(("http", "127.0.0.1", self.port))
        with self._lock:
            self._index.close()

    def _respond(self, request: ReceivedRequest) -> Response:
        first, _, rest = request.path[1:].partition("/")
        if page := next((page for page in _PAGES if (first, rest) == ("pages", page.slug)), None):
            head = f"<!doctype html><html lang={page.language}><title>{page.title}</title><nav>Sandbox</nav>"
            return Response(f"{head}<main><h1>{page.title}</h1>{page.html}</main><footer>A sandbox page.</footer>")
        if rest != "search":
            return Response("There is no such page in the sandbox.", 404)
        fault = self._faults.get(first)
        if fault in ("slow", "silent") and self.closed.wait(_SLOW_SECONDS if fault == "slow" else None):
            return _FAULTS["unavailable"]
        return _FAULTS.get(fault or "") or self._search(request.query)

    def _search(self, fields: dict[str, str]) -> Response:
        words = " OR ".join(f'"{token}"' for token in _tokens(fields.get("q", ""))) or '""'
        with self._lock:
            rows = self._index.execute("SELECT rowid FROM pages(?) ORDER BY bm25(pages, 5, 1)", [words]).fetchall()
        results = [
            {
                "title": page.title,
                "url": f"{self.url}/pages/{page.slug}",
                "snippet": one_line(strip_html(page.html.partition("</p>")[0])),
                "date": page.date,
                "site": "Sandbox",
            }
            for page in (_PAGES[number] for (number,) in rows)
            if fields.get("language", page.language) == page.language
        ]
        return Response({"results": results[: int(fields.get("count", 10))]})
