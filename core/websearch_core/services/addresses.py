"""A service's address, as people write it."""

import functools
import ipaddress
import re

import httpx


def parse_address(text: str) -> httpx.URL | None:
    try:
        if "://" not in text:
            text = f"{'http' if _is_local(httpx.URL(f'//{text}').host) else 'https'}://{text}"
        url = httpx.URL(text)
        return url if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536 else None
    except (httpx.InvalidURL, ValueError):
        return None


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host


@functools.lru_cache(256)
def endpoint(address: httpx.URL, usual: str, path: str) -> httpx.URL:
    """The URL of `path`, where the address may end anywhere along the `usual` endpoint's path."""
    base = address.path.rstrip("/")
    steps = list(re.finditer(r"/[^/]+", usual))
    if overlap := next((usual[: step.end()] for step in reversed(steps) if base.endswith(usual[: step.end()])), ""):
        whole = base.removesuffix(overlap) + path
    elif not path or (path == usual and steps and base.endswith(steps[-1][0])):
        whole = address.path  # the whole endpoint, by a gateway's own path
    else:
        whole = base + path
    return address.copy_with(path=whole, userinfo=b"", fragment=None)
