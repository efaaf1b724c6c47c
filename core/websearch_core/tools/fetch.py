"""The `fetch_url` tool."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from ..errors import FetchError
from ..fetch.client import WebFetch
from ..fetch.page import Page
from ..runtime.loop import Listener
from .base import MAX_OUTPUT_CHARS, Argument, Request, Source, Tool, ToolResult

_NOTICE_CHARS = 5000  # kept free for the lines above the text, so that a cut never hides part of a window


class FetchTool(Tool):
    """Lets a model read a page through a `WebFetch`."""

    name = "fetch_url"
    description = (
        "Read a web page or PDF as Markdown. Long pages come in parts; use find to get only the relevant passages."
    )

    def __init__(self, client: WebFetch | None = None, *, raise_errors: bool = False) -> None:
        super().__init__(raise_errors)
        self.client = client or WebFetch()

    def _arguments(self) -> dict[str, Argument]:
        return {
            "url": (str, Field(description="An http or https address")),
            "find": (str, Field("", description="Words or a question to find passages for; empty to read in order")),
            "start": (int, Field(0, description="The character offset to read from, default 0")),
        }

    def _keywords(self, request: Request) -> dict[str, Any]:
        most = min(self.client.defaults.max_chars, MAX_OUTPUT_CHARS - _NOTICE_CHARS)
        return {"url": request.subject, "max_chars": most, **request.values}

    def _send(self, keywords: dict[str, Any], call_id: str | None, on_event: Listener | None) -> Page:
        return self.client.fetch(**keywords, tool_call_id=call_id, on_event=on_event)

    async def _asend(self, keywords: dict[str, Any], call_id: str | None, on_event: Listener | None) -> Page:
        return await self.client.afetch(**keywords, tool_call_id=call_id, on_event=on_event)

    def _result(self, request: Request, answer: Page) -> ToolResult:
        page = replace(answer, notes=(*answer.notes, *request.notes))
        text = page.to_text()
        return ToolResult(text, page.to_artifact(), sources=[Source(page.title or page.url, page.url, [text])])

    def _explain(self, subject: str, error: Exception) -> tuple[str, dict[str, Any]]:
        failure = error if isinstance(error, FetchError) else FetchError(str(error), "invalid")
        if failure.reason == "invalid":
            advice = "Correct it and call again."
        else:
            advice = (
                "Trying again may help." if failure.retryable else "Trying again will not help; use another source."
            )
        return f"{failure} {advice}", failure.to_artifact()
