"""Stack Overflow and its sister sites: a question and its answers from the network's API, when the page is blocked."""

import html
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import httpx

from ...errors import FetchError
from ...formats.document import Document, joined
from ...runtime.workers import in_worker
from ...services.messages import Reply
from ...text.clean import one_line
from ...text.typed import dig, number
from ..context import PageContext
from ..readers import Loaded
from ..urls import host_name, shown
from .base import EVERY_METHOD, ApiReader

_SITE = re.compile(
    r"(?:(?:[a-z]{2}\.)?(?:meta\.)?stackoverflow|(?:meta\.)?(?:serverfault|superuser|askubuntu)|stackapps"
    r"|(?!api\.|chat\.|data\.)[\w-]+\.(?:meta\.)?stackexchange)\.com|(?:meta\.)?mathoverflow\.net"
)
_POST = re.compile(r"/(questions|q|a)/([0-9]{1,10})(?:/|$)")
_DAY = 86_400
_BAN_SECONDS = 60  # for a ban whose length is not given


class StackExchangeReader(ApiReader):
    name = "stackexchange"
    url = "https://api.stackexchange.com"
    path = "/2.3"
    key_variables = ("STACKEXCHANGE_API_KEY",)
    auth = ("?key", "{}")

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        blocked = context.failure and (context.failure.reason == "blocked" or context.failure.status in (403, 429))
        return bool(blocked and _SITE.fullmatch(_site(url)) and _POST.match(url.path))

    async def _load(self, url: httpx.URL, context: PageContext) -> Loaded:
        async def items(method: str, post: object, **params: str) -> list[Any]:
            reply = await self.get(method.format(post), {"site": _site(url), **params}, context, method)
            if not isinstance(found := reply.get("items"), list) or not found:
                raise FetchError("its API has no such post, which may have been deleted")
            return found

        kind, post = url.path.split("/")[1:3]
        if kind == "a":
            post = f"{number(dig(await items('/answers/{}', post), '0.question_id')) or 0:.0f}"
        question, answers = (await items("/questions/{}", post, filter="withbody"))[0], []
        if dig(question, "answer_count"):
            answers = await items("/questions/{}/answers", post, filter="withbody", sort="votes", pagesize="100")
        return Loaded(shown(url), self.name, await in_worker(_document, question, answers, shown(url)))

    def pauses(self, reply: Reply, method: str) -> Mapping[str, float]:
        pauses = {method: number(reply.get("backoff")) or 0}
        if reply.get("quota_remaining") == 0:  # it is renewed at midnight UTC
            pauses[EVERY_METHOD] = _DAY - reply.now.timestamp() % _DAY
        elif reply.get("error_name") == "throttle_violation" or reply.status in (429, 503):
            said = re.search(r"(\d{1,6}) seconds", str(reply.get("error_message")))
            pauses[EVERY_METHOD] = int(said[1]) if said else reply.retry_after or _BAN_SECONDS
        return pauses


def _site(url: httpx.URL) -> str:
    return host_name(url).removeprefix("www.")


def _document(question: dict[str, Any], answers: list[dict[str, Any]], url: str) -> Document:
    from ...formats.html import html_to_markdown

    def section(heading: str, post: dict[str, Any]) -> str:
        facts = [f"score {post['score']}", f"by {_author(post)}", _date(post["creation_date"])]
        facts += [f"edited {_date(post['last_edit_date'])}"] if "last_edit_date" in post else []
        facts += [f"closed as {_plain(post['closed_reason'])}"] if "closed_reason" in post else []
        # A post's own headings go below ours, so that none can pass for another answer.
        text = html_to_markdown(re.sub(r"(?i)(</?h)[12]\b", r"\g<1>3", post["body"]), url, whole_page=True)
        return f"## {heading}: {', '.join(facts)}\n\n{text}"

    try:
        title, total = _plain(question["title"]), question["answer_count"]
        about = f"# {title}\n\nTags: {_plain(', '.join(question['tags']))}. Answers: {total}."
        parts = {"question": f"{about}\n\n{section('Question', question)}"}
        for answer in sorted(answers, key=lambda answer: not answer["is_accepted"]):
            heading = f"{'Accepted answer' if answer['is_accepted'] else 'Answer'} {answer['answer_id']}"
            parts[str(answer["answer_id"])] = section(heading, answer)
        notes = ["This is the question and its answers from the Stack Exchange API, without their comments."]
        if total > len(answers):
            notes.append(f"Only the {len(answers)} answers with the highest scores are here, out of {total}.")
        document = joined(parts, tuple(notes))
        return replace(document, title=title, date=_date(question["creation_date"]), author=_author(question))
    except (LookupError, TypeError, ValueError, OverflowError, OSError):
        raise FetchError("the reply is not in the form that its API documents") from None


def _plain(text: object) -> str:
    return one_line(html.unescape(str(text)))


def _author(post: dict[str, Any]) -> str:
    return _plain(dig(post, "owner.display_name") or "an unknown user")


def _date(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}"
