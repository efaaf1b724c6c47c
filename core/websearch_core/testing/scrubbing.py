"""Keeps secrets out of a cassette, and values that change from run to run, such as ids and times.

vcrpy runs these functions on loaded entries too, so each must leave its own output as it is.
"""

import json
from collections.abc import Callable, Mapping
from email.utils import formatdate
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

import httpx

from ..net import secrets
from ..store.base import digest
from ..text.typed import load_json

#: The key of our own fields, such as the timing, in vcrpy's response. Cassettes of 0.1.0 lack it.
METADATA = "websearch"
_KEPT_REQUEST_HEADERS = ("accept", "content-type")
_OAUTH_FIELDS = ("access_token", "refresh_token", "id_token")
_LEFT_OUT = object()

#: Gives a field's stored value from its name and value.
Rule = Callable[[str, Any], Any]


def as_vcr_request(request: httpx.Request, is_page: bool) -> Any:
    """One of our requests as vcrpy's, with a fixed placeholder in each volatile field. An empty one drops the field."""
    from vcr.request import Request

    stored = Request(request.method, str(request.url), request.content, _kept_headers(request.headers))
    if is_page:
        _rewrite_query(stored, _hashed)
    if volatile := request.extensions.get("volatile"):
        placeholders = {name: text or _LEFT_OUT for name, text in volatile.items()}
        _rewrite_query(stored, placeholders.get)
        _rewrite_body(stored, placeholders.get)
    return stored


def scrub_request(request: Any) -> Any:
    secrets.remember(*secrets.in_headers(request.headers))  # other clients' keys, such as the chat model's
    request.headers = _kept_headers(request.headers)
    _rewrite_query(request, _masked)
    _rewrite_query(request, _hashed_if_long)
    _rewrite_body(request, _masked)
    url = urlsplit(request.uri)
    request.uri = secrets.redact(urlunsplit(url._replace(netloc=url.netloc.rpartition("@")[2])))
    if isinstance(request.body, bytes):
        request.body = _redact_bytes(request.body)
    return request


def scrub_response(response: dict[str, Any]) -> dict[str, Any]:
    headers = {
        name: [secrets.redact(value) for value in values]
        for name, values in response["headers"].items()
        if not secrets.is_secret_name(name)
    }
    if not any(name.lower() == "date" for name in headers):
        headers["date"] = [formatdate(usegmt=True)]  # relative dates in results count from it
    response["headers"] = headers
    if isinstance(body := response["body"]["string"], bytes):
        scrubbed = _redact_bytes(body if METADATA in response else _without_oauth_tokens(body))
        if scrubbed != body:
            response["body"] = {"string": scrubbed}
            response["headers"] = {name: values for name, values in headers.items() if name.lower() != "content-length"}
    return response


def _kept_headers(headers: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in headers.items() if name.lower() in _KEPT_REQUEST_HEADERS}


def _is_secret(name: str, value: Any) -> bool:
    return isinstance(value, str) and secrets.is_secret_name(name) and not value.startswith(secrets.MASK)


def _masked(name: str, value: Any) -> Any:
    return secrets.MASK if _is_secret(name, value) else value


def _hashed(name: str, value: str) -> str:
    """In a page's address, a parameter such as `key` may be a secret, or may be what tells one page from another."""
    return f"{secrets.MASK}-{digest(value)[:12]}" if _is_secret(name, secrets.redact(value)) else value


def _hashed_if_long(name: str, value: str) -> str:
    """A long value of a parameter such as `jwt` or `code` is taken for a credential."""
    is_credential = len(value) >= secrets.MIN_KEY_CHARS and secrets.may_be_credential(name)
    return _hashed("key", value) if is_credential else value


def _rewrite_query(request: Any, rule: Rule) -> None:
    url = urlsplit(request.uri)
    request.uri = urlunsplit(url._replace(query=_rewritten_form(url.query, rule)))


def _rewrite_body(request: Any, rule: Rule) -> None:
    if not isinstance(body := request.body, bytes):
        return
    if "x-www-form-urlencoded" in request.headers.get("content-type", ""):
        request.body = _rewritten_form(body.decode(errors="replace"), rule).encode()
    elif isinstance(fields := load_json(body), dict) and (rewritten := _rewritten("", fields, rule)) != fields:
        request.body = json.dumps(rewritten).encode()


def _rewritten_form(form: str, rule: Rule) -> str:
    pairs = parse_qsl(form, keep_blank_values=True)
    rewritten = [(name, new) for name, value in pairs if (new := rule(name, value)) is not _LEFT_OUT]
    return form if rewritten == pairs else urlencode(rewritten)


def _rewritten(name: str, value: Any, rule: Rule) -> Any:
    """Apply the rule at every depth."""
    value = rule(name, value)
    if isinstance(value, dict):
        return {key: new for key, inner in value.items() if (new := _rewritten(key, inner, rule)) is not _LEFT_OUT}
    return [_rewritten(name, inner, rule) for inner in value] if isinstance(value, list) else value


def _without_oauth_tokens(body: bytes) -> bytes:
    fields = load_json(body) if b'"access_token"' in body else None
    if not isinstance(fields, dict):
        return body
    masked = {name: secrets.MASK if name in _OAUTH_FIELDS else value for name, value in fields.items()}
    return body if masked == fields else json.dumps(masked).encode()


def _redact_bytes(data: bytes) -> bytes:
    return secrets.redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
