"""Settings for vcrpy that make a recording safe to commit and certain to replay."""

import json
from collections.abc import Callable
from email.utils import formatdate
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

from ..fetch.download import ACCEPT
from ..net import secrets
from ..net.tape import Tape, volatile
from ..store.names import digest
from ..text.data import load_json

_KEPT_REQUEST_HEADERS = ("accept", "content-type")
_LONG_ENOUGH_FOR_A_KEY = 16


def vcr_config(**overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `vcr.use_cassette` or `vcr.VCR`, or the value of pytest-recording's `vcr_config` fixture.

    While such a cassette is open, hedging, caches, pauses and shared requests are off, so each call makes the same
    requests whatever ran before it. `overrides` takes any setting of vcrpy; hooks and patches are added to ours.
    """
    secrets.redact_logs("vcr.request", "vcr.stubs.httpx_stubs")  # these log each URL before it is scrubbed
    added = {
        "before_record_request": _scrub_request,
        "before_record_response": _scrub_response,
        "custom_patches": (Tape, "current", Tape),
    }
    config: dict[str, Any] = {
        "match_on": ("method", "scheme", "host", "port", "path", "query", "body"),
        "decode_compressed_response": True,
        **overrides,
    }
    for name, ours in added.items():
        theirs = overrides.get(name) or ()
        config[name] = (*([theirs] if callable(theirs) else theirs), ours)
    return config


def _steady(name: str, value: Any) -> Any:
    """A field's value with secrets, ids and clocks replaced, at any depth."""
    if stand_in := (volatile.get() or {}).get(name):
        return stand_in
    if isinstance(value, dict):
        return {key: _steady(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_steady(name, inner) for inner in value]
    return secrets.MASK if isinstance(value, str) and secrets.is_secret_name(name) else value


def _hashed(name: str, value: str) -> str:
    """In a page's address, a parameter such as `key` may be a secret, or may be what tells one page from another."""
    hide = secrets.is_secret_name(name) and not secrets.redact(value).startswith(secrets.MASK)
    return f"{secrets.MASK}-{digest(value)[:12]}" if hide else value


def _steady_form(form: str, rule: Callable[[str, str], str] = _steady) -> str:
    pairs = parse_qsl(form, keep_blank_values=True)
    steady = [(name, rule(name, value)) for name, value in pairs]
    return form if steady == pairs else urlencode(steady)


def _redact_bytes(data: bytes) -> bytes:
    return secrets.redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _scrub_request(request: Any) -> Any:
    for name, value in request.headers.items():  # other clients' keys too, such as the chat model's
        token = str(value).rpartition(" ")[2]
        if secrets.is_secret_name(name) and "cookie" not in name.lower() and len(token) >= _LONG_ENOUGH_FOR_A_KEY:
            secrets.remember(token)
    request.headers = {name: value for name, value in request.headers.items() if name.lower() in _KEPT_REQUEST_HEADERS}
    url, rule = urlsplit(request.uri), _hashed if request.headers.get("accept") == ACCEPT else _steady
    request.uri = secrets.redact(
        urlunsplit(url._replace(netloc=url.netloc.rpartition("@")[2], query=_steady_form(url.query, rule)))
    )
    if isinstance(body := request.body, bytes) and body:
        if "x-www-form-urlencoded" in request.headers.get("content-type", ""):
            body = _steady_form(body.decode(errors="replace")).encode()
        elif isinstance(fields := load_json(body), dict) and (steady := _steady("", fields)) != fields:
            body = json.dumps(steady).encode()
        request.body = _redact_bytes(body)
    return request


def _scrub_response(response: dict[str, Any]) -> dict[str, Any]:
    headers = {
        name: [secrets.redact(value) for value in values]
        for name, values in response["headers"].items()
        if not secrets.is_secret_name(name)
    }
    if not any(name.lower() == "date" for name in headers):
        headers["date"] = [formatdate(usegmt=True)]  # relative dates in results count from it
    response["headers"] = headers
    if isinstance(body := response["body"]["string"], bytes) and (scrubbed := _redact_bytes(body)) != body:
        response["body"]["string"] = scrubbed
        response["headers"] = {name: values for name, values in headers.items() if name.lower() != "content-length"}
    return response
