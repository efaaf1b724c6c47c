"""The `fetch_url` tool."""

import math
import re
from dataclasses import replace
from typing import Any

from pydantic import Field

from ..errors import FetchError
from ..fetch.advice import explain
from ..fetch.client import WebFetch, with_settings
from ..fetch.page import Page
from ..fetch.short_links import code_in
from ..fetch.urls import parse_url, split_url
from ..formats.images import NEEDS_PILLOW, has_pillow
from ..text.clean import shorten
from ..text.typed import flag, number_above_zero, word
from ..text.urls import clean_link, is_route, site_of, source_id
from .base import MAX_OUTPUT_CHARS, Argument, Citable, Tool, ToolInput, ToolResult
from .known_urls import Admitted
from .sources import Record

_NOTICE_CHARS = 8000  # kept free for the lines above the text, so that a cut never hides part of a window

_OFFSET = re.compile(r"(?i)\s*\[?(?:start\s*=\s*)?(\d+|\d{1,3}(?:,\d{3})+)\]?\s*")


class FetchTool(Tool):
    """Lets a model read a page through a `WebFetch`."""

    name = "fetch_url"
    description = "Read a web page, PDF or data file as Markdown. Long ones come in parts; find gets what is relevant."

    def __init__(self, client: WebFetch | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.client = with_settings(client or WebFetch(), reranker=self.settings.reranker)
        if self.settings.images and not has_pillow():
            raise ValueError(NEEDS_PILLOW)
        self._max_chars = min(self.client.defaults.max_chars, MAX_OUTPUT_CHARS - _NOTICE_CHARS)

    def refuses(self, arguments: object, record: Record | None) -> bool:
        return self._known_urls.objection(self._read(arguments, None, None, record).subject, record) == "refused"

    def _arguments(self) -> dict[str, Argument]:
        url = "Only a URL from the user or a tool" if self._known_urls.mode is True else "An http or https address"
        find = 'Words or a question. "Quoted" "phrases" must all be in one row or passage, in any case, and are counted'
        operators = 'Also "a" OR "b" -"c"'
        image = (bool, Field(False, description="See a PDF's #page=N or #page=N-M as pictures; default false"))
        return {
            "url": (str, Field(description=f"{url}; add #heading or #page=N to read just that part")),
            "find": (str, Field("", description=f"{find}. {operators}")),
            "start": (int, Field(0, description="Offset from [start=N] or the last result; default 0")),
            "whole_page": (bool, Field(False, description="Keep menus and sidebars; default false")),
            "max_chars": (int, Field(0, description=f"Fewer than the default of {self._max_chars}")),
        } | ({"image": image} if self.settings.images else {})

    def _is_unset(self, name: str, value: object) -> bool:
        """Models write null or None for no value. In capitals or in quotes, it is a word to find."""
        if name == "find" and isinstance(value, str):
            return value.strip() in ("null", "none", "None")
        return super()._is_unset(name, value)

    def _keywords(self, asked: ToolInput) -> dict[str, Any]:
        keywords = dict(asked.values)
        if self._no_pictures and flag("image", keywords.get("image")):
            raise FetchError(self._no_pictures, "unreadable")
        most = None if word(keywords.get("max_chars")) == "0" else keywords.get("max_chars")
        keywords["max_chars"] = math.ceil(min(number_above_zero("max_chars", most) or math.inf, self._max_chars))
        if offset := _OFFSET.fullmatch(str(keywords.get("start"))):
            keywords["start"] = offset[1].replace(",", "")
        return keywords

    def _run(self, asked: ToolInput) -> ToolResult:
        admitted = self._known_urls.admit(asked.subject, asked.record)
        return self._result(asked, admitted, self._client_for(admitted).fetch(admitted.url, **self._for_client(asked)))

    async def _arun(self, asked: ToolInput) -> ToolResult:
        admitted = self._known_urls.admit(asked.subject, asked.record)
        page = await self._client_for(admitted).afetch(admitted.url, **self._for_client(asked))
        return self._result(asked, admitted, page)

    def _client_for(self, admitted: Admitted) -> WebFetch:
        can_see = self.settings.images and not self._no_pictures
        return with_settings(self.client, gate=admitted.confined_to, pictures="pages" if can_see else "none")

    def _result(self, asked: ToolInput, admitted: Admitted, page: Page) -> ToolResult:
        url, confined_to = admitted
        if confined_to:  # the gate does not see the redirects of a cached page, or those that another reader followed
            confined_to.check(parse_url(page.url))
        notes, style = [*page.notes, *asked.notes], self.settings.style
        if (requested := _redirected_from(url, page)) and style == "ids":
            notes.append(
                f"The address redirected here, so [{source_id(requested)}] is the same source."
                if site_of(requested) == site_of(clean_link(page.url))
                else f"The address redirected to another site, so cite this text only as [{page.id}]."
            )
        if figures := page.figures:
            where = f"page{'s' * (len(figures) > 1)} {shorten(', '.join(map(str, figures)), 150)}"
            how = f"To see one, call again with image=true and the URL ending in #page={figures[0]}."
            notes.append(f"Figures or scans are on {where}. {how}")
        page = replace(page, notes=tuple(notes))
        text, artifact = page.to_text(show_id=style == "ids"), page.to_artifact()
        if requested:
            artifact |= {"requested_id": source_id(requested), "requested_url": requested}
        is_citable = self.settings.citations and not page.images  # Anthropic refuses a result that mixes the two
        citable = [Citable(page.title or page.url, page.url, [text])] if is_citable else []
        return ToolResult(text, artifact, citable=citable, hides_ids=style == "links", images=page.images)

    def _explain(self, asked: ToolInput, error: Exception, opening: str) -> tuple[str, dict[str, Any]]:
        failure = error if isinstance(error, FetchError) else FetchError(str(error), "invalid")
        if self._no_pictures and "images=True" in str(failure):  # which is set already
            failure = FetchError(f"The page is a picture. {self._no_pictures}", "unreadable")
        artifact = failure.to_artifact()
        # A site may build a suggestion from an address that the model chose. On a trusted site it can be read anyway,
        # and making it known would let its redirects leave.
        if "suggestions" in artifact:
            artifact["suggestions"] = [url for url in failure.suggestions if not self._known_urls.trusts(url)]
        return explain(failure, str(asked.subject or ""), opening, asked.notes), artifact


def _redirected_from(url: object, page: Page) -> str:
    """The address that was asked for, if it led to a page with another id."""
    address, fragment = split_url(url)
    if code_in(fragment):  # a short link, whose address is that of the page that holds it
        return ""
    link = clean_link(f"{address}#{fragment}" if is_route(fragment) else str(address))
    return link if link and source_id(link) != page.id else ""
