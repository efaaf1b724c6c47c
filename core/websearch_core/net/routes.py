"""How an origin is reached: the proxy and the certificates that the environment names."""

import functools
import os
import ssl
import urllib.request
from typing import NamedTuple

import httpx

Origin = tuple[str, str, int]
_PROXY_VARIABLES = [case(f"{name}_proxy") for name in ("http", "https", "all", "no") for case in (str.lower, str.upper)]

#: Servers inside this process, which no proxy could reach.
IN_PROCESS: set[Origin] = set()


class Route(NamedTuple):
    origin: Origin
    proxy: str | None
    ca_file: str | None
    ca_folder: str | None


def origin(url: httpx.URL) -> Origin:
    return url.scheme, url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)


def route(url: httpx.URL) -> Route:
    target, get = origin(url), os.environ.get
    proxy = None if target in IN_PROCESS else _proxy(target, *map(get, _PROXY_VARIABLES))
    ca_file = get("SSL_CERT_FILE") or get("REQUESTS_CA_BUNDLE") or get("CURL_CA_BUNDLE")
    return Route(target, proxy, ca_file or None, get("SSL_CERT_DIR") or None)


@functools.lru_cache(1024)
def _proxy(target: Origin, *_variables: str | None) -> str | None:
    """The variables are only the cache key: urllib reads them itself, by a slow scan of the whole environment."""
    scheme, host, port = target
    proxies = urllib.request.getproxies()
    proxy = (proxies.get(scheme) or proxies.get("all") or "").strip()
    if not proxy or urllib.request.proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@functools.lru_cache(8)
def tls_context(ca_file: str | None, ca_folder: str | None) -> ssl.SSLContext:
    """Loading certificates takes tens of milliseconds, so all connections share the result."""
    if ca_file or ca_folder:
        return ssl.create_default_context(cafile=ca_file, capath=ca_folder)
    return httpx.create_ssl_context(trust_env=False)
