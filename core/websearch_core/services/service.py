"""A remote service's address, keys and headers: what search engines and hosted readers have in common."""

import functools
import ipaddress
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic import SecretStr

from ..net import secrets
from ..runtime import loop
from ..runtime.context import is_fatal
from ..text.typed import is_unset, items, number_above_zero, unquote, variable, word
from .messages import Failure, Outcome, Reply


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


K = TypeVar("K")
T = TypeVar("T")
KeyFunction = Callable[[], str | Awaitable[str | None] | None]
Key = str | KeyFunction
ApiKey = str | SecretStr | Iterable[str | SecretStr] | KeyFunction
#: Failures that belong to one key. Another key may still work.
KEY_FAILURES: frozenset[Outcome] = frozenset({"auth", "quota", "rate_limited"})


def _plain(key: object) -> object:
    if isinstance(key, bytes):  # as Redis and secret stores give it
        return key.decode(errors="replace")
    return key.get_secret_value() if isinstance(key, SecretStr) else key


def _clean(key: object) -> str:
    """Empty if it could not travel in a header."""
    text = re.sub(r"(?i)^bearer[ +]+", "", unquote(_plain(key) or ""))
    return text if re.fullmatch(r"[!-~]+", text) else ""


def read_keys(given: ApiKey) -> list[Key]:
    if callable(given):
        return [given]
    several = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    return [_clean(key) for key in items([_plain(key) for key in several])]


async def resolve(key: Key) -> str:
    """The key as text. A function that gives none is an `auth` failure."""
    if isinstance(key, str):
        return key
    try:
        token = _clean(await loop.call(key))
    except Exception as error:  # the user's sign-in code; its message may hold a secret
        if is_fatal(error):
            raise
        raise Failure("auth", f"the token function raised {type(error).__name__}; sign in again") from None
    if not token:
        raise Failure("auth", "the token function gave no token; sign in again")
    return token


async def try_keys(keys: Iterable[K], use: Callable[[K], Awaitable[T]]) -> T:
    """Use each key in turn, for as long as the failures belong to the key. `skipped` is our own limit for one."""
    failures: list[Failure] = []
    for key in keys:
        try:
            return await use(key)
        except Failure as failure:
            if failure.outcome not in KEY_FAILURES and failure.outcome != "skipped":
                raise
            failures.append(failure)
    # If one key is refused and another only rate-limited, report the rate limit, since a retry can cure it.
    raise max(reversed(failures), key=lambda failure: failure.outcome not in ("auth", "quota"))


_STATUSES: dict[int, Outcome] = {401: "auth", 402: "quota", 403: "auth", 408: "unavailable", 429: "rate_limited"}
_STATUSES |= dict.fromkeys((400, 413, 414, 422), "rejected")


class Service:
    """What engines and hosted readers have in common: an address, keys, and ways to fail.

    Args:
        api_key: A key, several to rotate, or a function, sync or async, that is asked for each call.
        base_url: Another address, with or without the endpoint's path. By default `WEBSEARCH_<NAME>_URL`.
        headers: Added to every request.
        params: Fields of the service's own API, added to every request.
        timeout: The most seconds for one attempt.

    Attributes:
        name: Lower-case letters, digits and `_`.
        label: The name that people see.
        url: The vendor's address.
        path: The usual endpoint below it.
        other_hosts: Other hosts of the vendor's own.
        key_variables: Variables that may hold the key, best first. Empty if there is no key.
        key_optional: It works without a key too.
        url_variables: More variables that may hold the address.
        other_variables: Variables that hold any other setting.
        auth: The header for the key, or `?name` for a URL parameter; and the key's spelling there.
        statuses: HTTP statuses that have an unusual outcome here.
        error_paths: Where a reply's JSON names its error.
        error_words: The `Failure` that each of some words in that name stands for, whatever the status.
        advice: Your own words for an outcome.
        volatile: Request fields that hold an id or a clock, which cassettes must not match on.
    """

    name: str
    label: str
    url = ""
    path = ""
    other_hosts: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    key_optional = False
    url_variables: tuple[str, ...] = ()
    other_variables: tuple[str, ...] = ()
    auth = ("Authorization", "Bearer {}")
    statuses: Mapping[int, Outcome] = {}
    error_paths: tuple[str, ...] = ()
    error_words: Mapping[str, Failure] = {}
    advice: Mapping[Outcome, str] = {}
    volatile: tuple[str, ...] = ()

    def __init__(
        self,
        api_key: ApiKey | None = None,
        *,
        base_url: str | None = None,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
    ) -> None:
        self.label = getattr(self, "label", self.name)
        self.original_name = self.name  # stays the same when a second engine of one kind is renamed
        self.headers, self.params = dict(headers or {}), dict(params or {})
        self.timeout = number_above_zero("timeout", timeout)
        self._keys = read_keys(variable(*self.key_variables) if api_key is None else api_key)
        urls = (base_url or "", *map(variable, (self.url_variable, *self.url_variables)))
        self._given_url = next((unquote(url) for url in urls if not is_unset(url)), "")
        self._address = parse_address(self._given_url or self.url)
        if self._address and self.at_vendor and not self._address.port and self.url.startswith("https:"):
            # The vendor's own hosts never get plain HTTP, and a bare one stands for the usual address on it.
            path = self._address.path if self._address.path.strip("/") else httpx.URL(self.url).path
            self._address = self._address.copy_with(scheme="https", path=path)
        secrets.remember(*self.secrets)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        secrets.remember(*self.secrets)

    @functools.cached_property
    def secrets(self) -> list[str]:
        # Its keys, and the secrets in its address, headers and fields.
        fields = {**self.headers, **self.params, **(self._address.params if self._address else {})}
        hidden = [str(value) for name, value in fields.items() if secrets.is_secret_name(name)]
        hidden += secrets.in_credentials(self._address) if self._address else []
        return [*(key for key in self._keys if isinstance(key, str)), *(value.rpartition(" ")[2] for value in hidden)]

    @property
    def identity(self) -> list[object]:
        # Everything that can change the service's answers, apart from its keys. It may hold secrets.
        settings = {name: value for name, value in vars(self).items() if isinstance(value, str) and name[0] != "_"}
        return [self.name, type(self).__qualname__, str(self._address), self.headers, self.params, settings]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, host={self._address.host if self._address else None!r})"

    @property
    def url_variable(self) -> str:
        return f"WEBSEARCH_{self.original_name.upper()}_URL"

    @property
    def keys(self) -> Sequence[Key]:
        # At least one entry; the empty string stands for sending no key.
        return self._keys or [""]

    @property
    def address(self) -> httpx.URL:
        if self._address is None:
            raise Failure("misconfigured", self.problem)
        return self._address

    @property
    def configured(self) -> bool:
        # Whether the user has chosen this service, even if something is still wrong with its settings.
        needs_key = self.key_variables and not self.key_optional
        return bool(self._keys or self._key_in_url or (self._given_url and not needs_key))

    @property
    def vendor_host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def at_vendor(self) -> bool:
        hosts = (self.vendor_host, *self.other_hosts)
        return not self._given_url or (self._address is not None and self._address.host in hosts)

    @property
    def _key_in_url(self) -> bool:
        return self._address is not None and self.auth[0].startswith("?") and self.auth[0][1:] in self._address.params

    @property
    def problem(self) -> str:
        # Why the service cannot be used, or empty if it can.
        if self._address is None:
            name = (*self.url_variables, self.url_variable)[0]
            return f"its address is not an http(s) URL; check {name}" if self._given_url else f"set {name}"
        if "" in self._keys:
            return "its key holds a space or a character outside ASCII; copy it again"
        if self.key_variables and not (self._keys or self.key_optional or self._key_in_url):
            return f"set {self.key_variables[0]}"
        return ""

    def endpoint(self, path: str | None) -> httpx.URL:
        # The URL for a call's `path`.
        return endpoint(self.address, self.path, self.path if path is None else path)

    def failure(self, reply: Reply) -> Failure | None:
        """Name what went wrong in `reply`, if anything did. Override it where the status alone does not tell."""
        said = str(reply.get(*self.error_paths)).lower()
        if known := next((failure for words, failure in self.error_words.items() if words.lower() in said), None):
            return known
        if reply.status < 400 and reply.status not in self.statuses:
            return None
        usual: Outcome = "unavailable" if reply.status >= 500 else _STATUSES.get(reply.status, "misconfigured")
        if reply.status == 403 and not self.key_variables:
            usual = "blocked"
        return Failure(self.statuses.get(reply.status, usual))

    def explain(self, outcome: Outcome) -> str:
        # What happened, and what the developer can do about it.
        usual: dict[Outcome, str] = {
            "auth": "access was refused; check the address and its credentials",
            "quota": "the free allowance is spent; configure another engine",
            "rate_limited": "too many requests; slow down with rate_limit= or configure another engine",
            "blocked": "blocked as a robot, and rewording changes nothing; configure another engine",
            "rejected": "the query or one of its options was refused; shorten or simplify it",
            "unavailable": "the service has a fault; check its status",
            "bad_reply": "the reply is not in the form that the service documents; check its address",
            "misconfigured": f"the address does not serve this API; check base_url= or {self.url_variable}",
            "timeout": "no answer in time; check the network, or raise timeout=",
        }
        if self.key_variables:
            usual["auth"] = f"the key was refused; check {self.key_variables[0]} or api_key="
            usual["quota"] = "the account's allowance is spent; check its billing"
        return self.advice.get(outcome) or usual.get(outcome, "")


_KIMI_REGIONS = {"cn": "https://api.moonshot.cn/v1", "global": "https://api.moonshot.ai/v1"}


class KimiPlatform(Service):
    """The account that Moonshot's search and its page reader share.

    Args:
        region: `cn` (moonshot.cn, the default) or `global` (moonshot.ai). Their accounts are separate.
    """

    url = _KIMI_REGIONS["cn"]
    other_hosts = ("api.moonshot.ai",)
    key_variables = ("MOONSHOT_API_KEY",)
    advice = {
        "auth": "the key was refused; check MOONSHOT_API_KEY. An account on moonshot.ai, not moonshot.cn, needs "
        f'region="global" or WEBSEARCH_KIMI_URL={_KIMI_REGIONS["global"]}'
    }

    def __init__(self, *args: Any, region: str | None = None, **kwargs: Any) -> None:
        if not is_unset(region) and word(region) not in _KIMI_REGIONS:
            raise ValueError(f"region must be 'cn' or 'global', not {region!r}")
        kwargs["base_url"] = kwargs.get("base_url") or _KIMI_REGIONS.get(word(region))
        super().__init__(*args, **kwargs)


class KimiSubscription(Service):
    """The account that Kimi Code's search and its page reader share."""

    url = "https://api.kimi.com/coding/v1"
    other_hosts = ("api.kimi.ai",)
    advice = {
        "auth": "Kimi Code refused access; sign in again with /login in Kimi Code and pass the new token, "
        "or check the subscription key"
    }
