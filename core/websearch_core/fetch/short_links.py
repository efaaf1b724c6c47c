"""Links as a model reads them: relative to their page, or as a code such as `#to=k3f7a` that can still be followed."""

import base64
import contextlib
import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote, urljoin

from ..text.markdown import rewrite_targets, targets

# A model may leave the page's own fragment before a code, or the link's bracket after it.
_CODE = re.compile(r"(?i)(?:.*#)?(to=[a-z2-7]{5})[\s).,>]*")
_CODE_CHARS = len("#to=abcde")
# Link targets become codes until their share of the text falls to `_KEPT_SHARE` of what it was, or to `_SMALL_SHARE`.
_KEPT_SHARE, _SMALL_SHARE = 0.45, 0.08
_ORIGIN_AND_FOLDER = re.compile(r"(https?://[^/?#]+)(/(?:[^?#]*/)?)?")


def shorten_links(text: str, page_url: str) -> str:
    """Write targets relative to the page. If they still crowd out the words, the longest become `#to=` codes."""
    if "](" not in text:
        return text
    uses = Counter[str]()

    def count_and_drop(url: str) -> str:
        uses[url] += 1
        return ""

    words = len(rewrite_targets(text, count_and_drop))
    short = {url: _relative(url, page_url) for url in uses}
    share = max(_KEPT_SHARE * (1 - words / len(text)), _SMALL_SHARE)
    excess = sum(len(short[url]) * count for url, count in uses.items()) - words * share / (1 - share)
    for url in sorted(uses, key=lambda url: -len(short[url])):
        if excess > 0 and len(short[url]) > _CODE_CHARS and url.startswith("http"):
            excess -= (len(short[url]) - _CODE_CHARS) * uses[url]
            short[url] = f"#{_code(url)}"
    return rewrite_targets(text, short.__getitem__)


def short_forms(url: str, page_url: str) -> tuple[str, str]:
    """The two ways in which `shorten_links` may write an address."""
    return _relative(url, page_url), f"#{_code(url)}"


def code_in(fragment: str) -> str:
    """The `to=` code that a fragment holds, or empty."""
    return match[1].lower() if (match := _CODE.fullmatch(unquote(fragment).strip())) else ""


def urls_with_code(code: str, text: str, others: Iterable[str]) -> list[str]:
    """The links that a code stands for: those in the text, or else among `others`. There is seldom more than one."""
    for urls in (targets(text), others):
        if found := {unquote(url): url for url in dict.fromkeys(urls) if _code(url) == code}:
            return [re.sub(r"\\([()])", r"\1", url) for url in found.values()][:3]
    return []


def _code(url: str) -> str:
    """A link's `to=` code. It depends on the address alone, so a changed page cannot make it lead elsewhere."""
    digest = hashlib.blake2s(unquote(url).encode(errors="replace"), digest_size=5).digest()
    return f"to={base64.b32encode(digest)[:5].decode().lower()}"


def _relative(url: str, page_url: str) -> str:
    """The shortest of `#fragment`, `name` and `/path` that leads from the page to the same address."""
    if not (base := _ORIGIN_AND_FOLDER.match(page_url)) or not url.startswith(f"{base[1]}/"):
        return url
    forms = [url.removeprefix(page_url)] if url.startswith(f"{page_url}#") else []
    forms += [url.removeprefix(prefix) for prefix in (base[0], base[1]) if url.startswith(prefix)]
    for form in filter(None, forms):
        with contextlib.suppress(ValueError):
            if urljoin(page_url, form) == url:
                return form
    return url
