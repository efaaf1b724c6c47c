"""Spans and metrics through OpenTelemetry's API. It is never imported here: an application that listens has done so."""

import contextlib
import functools
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

from ..net.secrets import redact
from ..text.typed import variable
from ..version import __version__

_SCOPE = "websearch_tools"
#: The attributes that have few values, and so can label a metric.
_LABELS = ("engine", "reader", "format", "role", "cached", "outcome")
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 10, 20, 60)
_NOT_ERRORS = ("ok", "empty", "skipped", "cancelled")


def span(
    name: str, private: Mapping[str, str] | None = None, **attributes: Any
) -> AbstractContextManager[dict[str, Any]]:
    """Trace and time a step. Yields its attributes, to which the step may add, above all its `outcome`.

    `private` holds a query or a URL's path, which is recorded only with WEBSEARCH_TRACE_CONTENT=1.
    """
    if "opentelemetry" in sys.modules:
        tracers, meters = _provider("trace", "get_tracer_provider"), _provider("metrics", "get_meter_provider")
        if tracers or meters:
            return _traced(name, private or {}, attributes, *_instruments(name, tracers, meters))
    return contextlib.nullcontext(attributes)


@contextlib.contextmanager
def _traced(
    name: str, private: Mapping[str, str], attributes: dict[str, Any], tracer: Any, durations: Any
) -> Iterator[dict[str, Any]]:
    # An error's message may quote the query, so only its kind is recorded.
    options = {"record_exception": False, "set_status_on_exception": False}
    with tracer.start_as_current_span(f"websearch.{name}", **options) if tracer else contextlib.nullcontext() as own:
        began = time.perf_counter()
        try:
            yield attributes
        except BaseException as error:
            attributes.setdefault("outcome", _outcome(error))
            raise
        finally:
            attributes.setdefault("outcome", "ok")
            if durations:
                labels = {label: attributes[label] for label in _LABELS if label in attributes}
                durations.record(time.perf_counter() - began, _named(labels))
            if own:
                _describe(own, attributes, private)


def _outcome(error: BaseException) -> str:
    if not isinstance(error, Exception):
        return "cancelled"
    kind = getattr(error, "reason", None) or getattr(error, "outcome", None)
    return kind if isinstance(kind, str) and type(error).__module__.startswith("websearch_core") else "error"


def _describe(own: Any, attributes: dict[str, Any], private: Mapping[str, str]) -> None:
    opted_in = variable("WEBSEARCH_TRACE_CONTENT").lower() in ("1", "true", "yes", "on")
    own.set_attributes(_named(attributes | {name: redact(text) for name, text in private.items() if opted_in}))
    if attributes["outcome"] not in _NOT_ERRORS:
        own.set_attribute("error.type", attributes["outcome"])
        own.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


def _named(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {f"websearch.{name}": value for name, value in attributes.items() if value not in (None, "")}


def _provider(signal: str, getter: str) -> Any:
    """The provider that the application has set up, if any. Until then, the API hands out one of its own proxies."""
    get = getattr(sys.modules.get(f"opentelemetry.{signal}"), getter, None)
    provider = get and get()
    return None if type(provider).__module__.startswith(f"opentelemetry.{signal}") else provider


@functools.lru_cache(16)
def _instruments(name: str, tracers: Any, meters: Any) -> tuple[Any, Any]:
    """A step's tracer and its histogram of seconds. Each is None without its provider."""
    durations = meters and meters.get_meter(_SCOPE, __version__).create_histogram(
        f"websearch.{name}.duration", "s", f"The time of each {name}", explicit_bucket_boundaries_advisory=_BUCKETS
    )
    return tracers and tracers.get_tracer(_SCOPE, __version__), durations
