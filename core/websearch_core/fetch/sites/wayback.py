"""The Internet Archive's Wayback Machine: the latest copy of a page that is gone or down."""

import contextlib
import re
from dataclasses import dataclass, replace

import httpx

from ...errors import FetchError
from ...formats.document import Download
from ...net import secrets
from ...net.errors import NetError
from ...net.proxies import origin
from ...text.typed import dig, load_json
from ..context import Gate, PageContext
from ..download import GONE, BadStatus, Declined, Visit
from ..readers import Loaded, converted, unread
from ..urls import parse_url, shown, without_fragment
from .base import SiteReader

# `id_` asks for the bytes as the site sent them, without the archive's toolbar or rewritten links.
_COPY = re.compile(r"/web/(?P<time>\d{1,14})id_/(?P<original>.+)")
_LATEST = "2"  # the archive fills a short timestamp up to the end of its period, and redirects to the nearest copy
# What makes a link that is shared with a few people unguessable.
_TOKEN_IN_PATH = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=[a-z0-9]*[A-Z])(?=[A-Z0-9]*[a-z])[A-Za-z0-9]{20}")


@dataclass(frozen=True)
class _ArchiveGate(Gate):
    """The archive replays a site's redirects. Each must stay in the archive, and lead to a page that may be read."""

    archive: httpx.URL

    def enter(self, url: httpx.URL, context: PageContext) -> contextlib.AbstractAsyncContextManager[object]:
        if origin(url) != origin(self.archive):
            raise FetchError("it redirects out of the archive")
        if copy := _COPY.search(str(url)):
            context.sender.policy.check(parse_url(copy["original"]))
        return super().enter(url, context)


class WaybackReader(SiteReader):
    """For `fallbacks=`: the Wayback Machine's latest copy of a page that is gone or down, unless it may be private.

    Args:
        base_url: Another address for the archive. `WEBSEARCH_WAYBACK_URL` by default.
        timeout: The most seconds to wait for it.
    """

    name = "wayback"
    url = "https://web.archive.org"
    path = "/web"

    def __init__(self, *, base_url: str | None = None, timeout: float | None = None) -> None:
        super().__init__(base_url=base_url, timeout=timeout)

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        if not context.failure or context.sender.knows_host(url) or secrets.has_credentials(url):
            return False
        if _TOKEN_IN_PATH.search(str(url)) or secrets.redact(str(url)) != str(url):
            return False
        # A site that is up and turns us away, as a paywall does, is not to be got round.
        status, reason = context.failure.status or 0, context.failure.reason
        return reason in ("network", "timeout") or (reason == "status" and (status in GONE or status >= 500))

    async def _load(self, url: httpx.URL, context: PageContext) -> Loaded:
        url, policy = without_fragment(url), context.sender.policy
        try:
            await policy.check_by_lookup(url, context)
        except NetError:
            raise Declined from None
        if await policy.is_internal(url, context):
            raise Declined
        async with Visit(replace(context, gate=_ArchiveGate(self.address))) as visit:
            # The latest copy of a page that is gone is often its error page.
            download = await self._copy(url, _LATEST, visit)
            download = download or await self._copy(url, await self._last_success(url, visit), visit)
            if not (download and (copy := _COPY.search(download.url)) and len(time := copy["time"]) >= 8):
                raise FetchError("the archive has no usable copy")
            original = shown(parse_url(copy["original"]))
            note = (
                f"This is not the live page, but a copy that the Wayback Machine saved on {time[:4]}-{time[4:6]}-"
                f"{time[6:8]}: {download.url.replace('id_/', '/', 1)}"
            )
            page = unread(replace(download, url=original), context.options, self.name)
            page = await converted(replace(page, caveat=note), context)
        if page.document.refresh:
            raise FetchError("its copy only leads on to another page")
        return page

    async def _copy(self, url: httpx.URL, time: str, visit: Visit) -> Download | None:
        """The copy nearest to a time, or None if the site gave the archive an error then."""
        visit.hops.clear()
        try:
            download = await visit.get(httpx.URL(f"{self.endpoint(None)}/{time}id_/{url}"), optional=True)
        except BadStatus as error:
            if "memento-datetime" in visit.headers:
                return None
            problem = "has no copy" if error.status == 404 else f"answered HTTP {error.status}"
            raise FetchError(f"the archive {problem}") from None
        if "memento-datetime" not in visit.headers:  # the archive's own page, as for a site that it excludes
            raise FetchError("the archive shows no copy")
        return download

    async def _last_success(self, url: httpx.URL, visit: Visit) -> str:
        query = {"url": str(url), "filter": "statuscode:200", "fl": "timestamp", "limit": "-1", "output": "json"}
        rows = await visit.get(self.endpoint("/cdx/search/cdx").copy_merge_params(query), optional=True)
        if not (time := str(dig(load_json(rows.body), "1.0"))).isdecimal():
            raise FetchError("the archive has only copies of an error page")
        return time
