"""What a crawl takes from a page, a sitemap and a robots.txt. A site decides how long that takes, so workers run it."""

import functools
import gzip
import heapq
import io
import re
import zlib
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, Self
from urllib.parse import urljoin
from xml.parsers import expat

from protego import Protego

from ...formats.document import Document, Download
from ...passages.structure import Outline, outline_of
from ...text.markdown import targets, without_targets
from ...text.urls import MAX_URL_CHARS
from .scope import Address, Scope, is_action, page_name

MAX_SITEMAPS = 100  # an index can name other indexes without end
MAX_SITEMAP_BYTES = 50 * 1024 * 1024  # the sitemap protocol's own limit
MAX_ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB
#: A longer delay in robots.txt counts as this long, since it may be too large a number for a float.
MAX_DELAY = 86_400

_SENTENCE = re.compile(r"[^\n.。!！?？]{4,}")
_SAMPLE_SIZE = 16
_SHORT_TEXT = 200  # it has too few sentences to compare
#: The share of their sentences that two pages of one name must have in common to be one page.
_SIMILARITY_WITH_SAME_TITLE, _SIMILARITY_WITH_OTHER_TITLE = 0.5, 0.9


class Fingerprint(NamedTuple):
    """A MinHash of a page's sentences, so that a crawl need not keep its text."""

    title: int
    sample: tuple[int, ...]  # the lowest hashes
    is_short: bool

    @classmethod
    def of(cls, document: Document) -> Self:
        text = without_targets(document.text)  # a copy at another path has other targets
        hashes = {zlib.crc32(sentence.encode()) for sentence in _SENTENCE.findall(text)}
        sample = tuple(heapq.nsmallest(_SAMPLE_SIZE, hashes))
        return cls(zlib.crc32(document.title.encode()), sample, len(text) < _SHORT_TEXT)

    def resembles(self, other: "Fingerprint") -> bool:
        """False if the two clearly differ, as when a site names its home page as the canonical address of all."""
        lowest = heapq.nsmallest(_SAMPLE_SIZE, {*self.sample, *other.sample})
        shared = sum(number in self.sample and number in other.sample for number in lowest)
        if self.title != other.title:
            return shared >= _SIMILARITY_WITH_OTHER_TITLE * len(lowest)
        return (self.is_short and other.is_short) or shared >= _SIMILARITY_WITH_SAME_TITLE * len(lowest)


class PageScan(NamedTuple):
    """All that a crawl needs to know of a page's text and links."""

    scope: Scope
    outline: Outline
    links: list[Address]
    #: The links in the scope that are not to be followed, and why.
    unfollowed: list[tuple[Address, str]]
    #: The `page_name` of its own address, and of its canonical one if that differs.
    names: list[str]
    #: The key of its canonical address, if that is another one within the crawl.
    canonical: str
    fingerprint: Fingerprint


def scan_page(document: Document, url: str, scope: Scope, is_start: bool, max_links: int) -> PageScan:
    # A hosted reader's Markdown, or a file such as llms.txt, has its links only in its text.
    links = [link.url for link in document.links] or [
        _joined(url, re.sub(r"\\([()])", r"\1", target)) for target in targets(document.text, relative=True)
    ]
    scope = scope.landing_at(url, links) if is_start else scope
    allowed = [] if "nofollow" in document.robots else [link for link in links if link not in document.nofollow]
    followed = list(islice((each for each in scope.addresses(allowed) if not is_action(each.url)), max_links))
    keys = {address.key for address in followed}
    unfollowed = [
        (address, "it is an action, not a page" if is_action(address.url) else "the link to it is marked nofollow")
        for address in islice(scope.addresses(links), max_links)
        if address.key not in keys
    ]
    names = [*dict.fromkeys(map(page_name, filter(None, [url, document.canonical])))]
    canonical = next((address.key for address in scope.addresses([document.canonical]) if len(names) > 1), "")
    outline = outline_of(document.text, document.syntax)
    return PageScan(scope, outline, followed, unfollowed, names, canonical, Fingerprint.of(document))


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link) if len(link) <= 2 * MAX_URL_CHARS else ""
    except ValueError:
        return ""


def _sitemap_urls(base: str, links: Iterable[str]) -> list[str]:
    """One more than a crawl reads, so that it can tell that some were left."""
    return list(islice(dict.fromkeys(filter(None, (_joined(base, link) for link in links))), MAX_SITEMAPS + 1))


_ROOTS = {"urlset", "sitemapindex", "rss", "rdf", "feed"}
# The elements that hold an address, with their parents. An image has a `loc` too, and a feed a `link` of its own.
_ADDRESS_ELEMENTS = {("url", "loc"), ("sitemap", "loc"), ("urlset", "loc"), ("item", "link"), ("entry", "link")}
# Many sitemaps leave the `&` of a query unescaped. CDATA is matched too, so that it is passed over.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_URL_LINE = re.compile(r"(?im)^[ \t]*(https?://\S+)")


class Sitemap(NamedTuple):
    links: list[Address]
    sitemaps: list[str]
    #: Why it was read only in part or not at all, or empty.
    problem: str


NOT_A_SITEMAP = "It is not a sitemap, a feed or a list of URLs."
_CUT_OR_DAMAGED = "The sitemap is cut short or damaged ({}), so pages may be missing."


def parse_sitemap(body: bytes, url: str, is_partial: bool, scope: Scope, max_links: int) -> Sitemap:
    """Read XML, RSS, Atom or plain text, gzipped or not. Of a damaged file, the addresses before the damage count."""
    body, problem = _gunzip(body) if body.startswith(b"\x1f\x8b") else (body, "")
    problem = _CUT_OR_DAMAGED.format("HTTP 206") if is_partial else problem
    text = Download("", "", body).text().lstrip()
    if text.startswith("<"):
        root, links, error = _parse_xml(text)
    else:
        root, links = "", _URL_LINE.findall(text.rpartition("\n")[0] if problem else text)
        error = "" if links else NOT_A_SITEMAP
    if root == "sitemapindex":
        return Sitemap([], _sitemap_urls(url, links), problem or error)
    absolute = (link if link.startswith(("https://", "http://")) else _joined(url, link) for link in links)
    return Sitemap(list(islice(scope.addresses(absolute), max_links)), [], problem or error)


def _gunzip(body: bytes) -> tuple[bytes, str]:
    """What can be unpacked, and why that is not all."""
    file, unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)), io.BytesIO()
    try:
        while unpacked.tell() <= MAX_SITEMAP_BYTES:
            if not unpacked.write(file.read1()):
                return unpacked.getvalue(), ""
        problem = f"The sitemap unpacks to more than {MAX_SITEMAP_BYTES >> 20} MB, and the rest was not read."
    except (OSError, EOFError, zlib.error):
        problem = _CUT_OR_DAMAGED.format("bad gzip data")
    return unpacked.getvalue(), problem


def _parse_xml(text: str) -> tuple[str, list[str], str]:
    """The root's name, the addresses, and why not all was read. Unlike a tree parser, expat allows unbound prefixes."""
    root, path, pieces, links, error = "", list[str](), list[str](), list[str](), ""

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal root
        path.append(name.rpartition(":")[2].lower())
        root, is_page = path[0], attributes.get("rel", "alternate") == "alternate"
        pieces[:] = [attributes.get("href", "")] if root == "feed" and is_page else []

    def end(name: str) -> None:
        if tuple(path[-2:]) in _ADDRESS_ELEMENTS and (link := "".join(pieces).strip()):
            links.append(link)
        path.pop()

    def refuse_entity(*_: object) -> None:
        raise expat.ExpatError("it declares entities")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = pieces.append, refuse_entity
    try:
        parser.Parse(_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text), True)
    except expat.ExpatError as cause:
        error = _CUT_OR_DAMAGED.format(cause)
    return root, links, error if root in _ROOTS else NOT_A_SITEMAP


# The spellings that Protego accepts.
_AGENT_LINE = re.compile(r"(?i)\s*user(?:-|\s*)agent(?:\s*:|\s)([^#]*)")


class RobotsTxt(NamedTuple):
    #: The file, rewritten so that `*` stands for us.
    rules: str = ""
    delay: float = 0
    sitemaps: tuple[str, ...] = ()


def parse_robots(body: bytes, url: str, robot_name: str) -> RobotsTxt:
    """Protego copies each rule for each agent of its group, which is quadratic. So it is shown only two agents."""
    lines = body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", "replace").splitlines()
    if len(body) > MAX_ROBOTS_BYTES:
        lines.pop()  # half of a rule is another rule
    agents = {at: match[1].strip().lower() for at, line in enumerate(lines) if (match := _AGENT_LINE.match(line))}
    agents = {at: agent.replace("*", "") or agent[:1] for at, agent in agents.items()}
    named = (agent for agent in dict.fromkeys(agents.values()) if _names_us(agent, robot_name))
    ours = max(named, key=len, default="*")
    for at, agent in agents.items():
        lines[at] = "User-agent: *" if agent == ours else "User-agent: other"
    parsed = Protego.parse(rules := "\n".join(lines))
    rate = parsed.request_rate("*")
    delay = max(parsed.crawl_delay("*") or 0, Fraction(rate.seconds, rate.requests) if rate and rate.requests else 0)
    return RobotsTxt(rules, float(min(delay, MAX_DELAY)), tuple(_sitemap_urls(url, parsed.sitemaps)))


def _names_us(agent: str, robot_name: str) -> bool:
    return (
        agent != "*"
        and agent in robot_name.lower()
        and not Protego.parse(f"User-agent: {agent}\nDisallow: /").can_fetch("/", robot_name)
    )


_parsed_rules = functools.lru_cache(8)(Protego.parse)


def robots_allow(rules: str, url: str) -> bool:
    return bool(_parsed_rules(rules).can_fetch(url, "*"))
