"""Short ways to make engines and their replies."""

from websearch_core.providers import Tavily
from websearch_core.testing import FakeEngine
from websearch_core.testing.loopback import Response

KEY = "tvly-secret/0123456789+abcdef"
SILENCE = None


def rows(*names):
    return [
        {"title": f"About {name}", "url": f"https://{name}.example/", "snippet": f"Text on {name}"} for name in names
    ]


def answer(*names, **fields):
    """A reply that both Tavily's adapter and SearXNG's can read."""
    found = [{**row, "content": row["snippet"], **fields} for row in rows(*names)]
    return Response({"results": found})


def status(code, **headers):
    return Response({"detail": "no"}, code, {name.replace("_", "-"): str(value) for name, value in headers.items()})


def fake(name, **options):
    return FakeEngine(options.pop("results", rows(name)), name=name, **options)


def outcomes(found):
    return [(attempt.provider, attempt.outcome) for attempt in found.attempts]


def tavily(server, **options):
    return Tavily(KEY, base_url=server.url, **options)
