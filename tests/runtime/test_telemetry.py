"""Spans and metrics, as OpenTelemetry's own SDK receives them."""

import subprocess
import sys

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from pdfs import make_pdf
from replies import KEY, answer, fake, status, tavily
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.testing.loopback import Response


@pytest.fixture
def spans(monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)  # the global one can be set only once
    return exporter.get_finished_spans


def lineage(spans):
    names = {span.context.span_id: span.name for span in spans}
    return sorted((span.name, names[span.parent.span_id]) for span in spans if span.parent)


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_search_its_attempts_and_its_pages_lie_under_the_callers_span(spans, serve, is_async):
    site = serve(Response(make_pdf(["Green tea"]), headers={"content-type": "application/pdf"}))
    engines = [tavily(serve(status(503))), fake("b", results=[{"title": "Tea", "url": site.url}])]
    web = WebSearch(engines, fetch=WebFetch(allow_networks="127.0.0.1/32"), include_content=True)
    with trace.get_tracer_provider().get_tracer("app").start_as_current_span("agent"):
        assert await web.asearch("tea") if is_async else web.search("tea")
    assert lineage(spans()) == [
        ("websearch.attempt", "websearch.search"),
        ("websearch.attempt", "websearch.search"),
        ("websearch.convert", "websearch.fetch"),
        ("websearch.fetch", "websearch.search"),
        ("websearch.search", "agent"),
    ]
    attempts = [span for span in spans() if span.name == "websearch.attempt"]
    assert [
        (s.attributes["websearch.engine"], s.attributes["websearch.outcome"], s.status.is_ok) for s in attempts
    ] == [
        ("tavily", "unavailable", False),
        ("b", "ok", True),
    ]


def test_each_span_has_its_attributes(spans, serve):
    site = serve("<p>Green tea likes water at 80 degrees.</p>")
    reply = {"results": [{"title": "Tea", "url": site.url}], "usage": {"credits": 1}, "request_id": "req-7"}
    web = WebSearch([tavily(serve(reply))], fetch=WebFetch(allow_networks="127.0.0.1/32"))
    web.search("tea", include_content=True, tool_call_id="call-1")
    found = {
        span.name: {name.removeprefix("websearch."): value for name, value in span.attributes.items()}
        for span in spans()
    }
    common = {"outcome": "ok", "engine": "tavily"}
    assert found["websearch.search"] == common | {"cached": False, "results": 1, "tool_call_id": "call-1"}
    assert found["websearch.attempt"] == common | {"role": "search", "requests": 1, "credits": 1, "request_id": "req-7"}
    assert set(found["websearch.fetch"]) == {"outcome", "host", "reader", "cached"}
    assert set(found["websearch.convert"]) == {"outcome", "format", "bytes", "worker"}


@pytest.mark.parametrize("opted_in", [False, True])
def test_queries_and_paths_are_recorded_only_on_request_and_keys_never(spans, serve, monkeypatch, opted_in):
    monkeypatch.setenv("WEBSEARCH_TRACE_CONTENT", str(opted_in))
    server = serve(Response({"detail": f"{KEY} may not ask about falcons"}, 401))
    with pytest.raises(SearchError):
        WebSearch([tavily(server)]).search(f"falcons {KEY}")
    with pytest.raises(FetchError):
        WebFetch(allow_networks="127.0.0.1/32").fetch(f"{server.url}/eagles?token=private-value")
    recorded = "".join(span.to_json() for span in spans())
    assert ("falcons" in recorded, "eagles" in recorded) == (opted_in, opted_in)
    assert KEY not in recorded
    assert "private-value" not in recorded


def test_metrics_give_time_and_outcome_by_engine(serve, monkeypatch):
    reader = InMemoryMetricReader()
    provider = MeterProvider([reader])
    monkeypatch.setattr(metrics, "get_meter_provider", lambda: provider)
    web = WebSearch([fake("a", fail="rejected"), tavily(serve(answer("a")))], cache=False)
    for _ in range(3):
        web.search("tea")
    [scope] = reader.get_metrics_data().resource_metrics[0].scope_metrics
    counts = {
        (metric.name, point.attributes["websearch.engine"], point.attributes["websearch.outcome"]): point.count
        for metric in scope.metrics
        for point in metric.data.data_points
    }
    assert counts == {
        ("websearch.attempt.duration", "a", "rejected"): 3,
        ("websearch.attempt.duration", "tavily", "ok"): 3,
        ("websearch.search.duration", "tavily", "ok"): 3,
    }


SET_UP_LATE = """
import sys
from websearch_core import WebSearch
from websearch_core.testing import FakeEngine
web = WebSearch([FakeEngine([{"title": "Tea", "url": "https://tea.example/"}])])
web.search("before")
assert "opentelemetry" not in sys.modules
from opentelemetry import trace
web.search("imported, with no one listening")
from opentelemetry.sdk.trace import TracerProvider, export
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter(formatter=lambda s: s.name + " ")))
web.search("after")
"""


def test_nothing_is_imported_until_the_application_sets_a_provider():
    printed = subprocess.check_output([sys.executable, "-c", SET_UP_LATE], text=True)
    assert printed.split() == ["websearch.attempt", "websearch.search"]
