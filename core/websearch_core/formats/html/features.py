"""Describes each line of a page, for `weights` to score."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log, log1p

from .blocks import INLINE, Block
from .survey import ASIDE, Survey, is_teaser

Features = dict[str, float]

_SMALL_PRINT = frozenset(
    {"©", "copyright", "reserved.", "cookie", "cookies", "privacy", "login", "log", "sign", "subscribe", "newsletter"}
    | {"javascript", "browser", "cart", "shipping", "email", "e-mail", "signing", "terms"}
)
_CHINESE_SMALL_PRINT = re.compile("版权|登录|注册|责任编辑|免责|来源|扫码|分享")
_COMMANDS = frozenset(
    {"read", "learn", "see", "view", "show", "shop", "get", "buy", "click", "share", "reply", "contact", "try", "add"}
    | {"start", "book", "explore", "download", "skip", "back", "close", "select", "quick"}
)
_CHINESE_COMMANDS = ("编辑", "收藏", "查看", "点击", "进入", "返回", "举报", "展开", "更多", "回复", "下载", "打开")
STOPS = frozenset('.!?。！？”"')
_LETTER = re.compile(r"[^\W\d_]")


def page_features(survey: Survey) -> Features:
    """Return the features that all the lines of a page share."""
    return {
        "always": 1,
        f"{survey.kind} page": 1,
        "log of the page's prose": log((survey.layout.root.prose + 1) / 3000),
    }


def line_features(survey: Survey) -> Iterator[tuple[list[str], Features]]:
    """Yield for each line the features that it has, and those that it has an amount of. Its labels come on top."""
    root, lines, kind, headline = survey.layout.root, survey.layout.lines, survey.kind, survey.headline
    prose, density = root.prose + 1, survey.content[root] / root.text
    in_items = sum(line.own_text for line in lines if survey.items[line] and survey.labels[line].isdisjoint(ASIDE))
    styles = [(line.tag, line.classes, line.parent and line.parent.classes) for line in lines]
    style_counts, text_counts = Counter(styles), Counter([line.line for line in lines])
    prose_before_headline = sum(line.own_prose for line in lines[: headline.start]) if headline else prose
    seen: set[str] = set()
    prose_before = 0.0
    for line, style, shared, flags in zip(lines, styles, _shared_with_headline(survey), _places(survey), strict=True):
        text, size, item = line.line, line.own_text, survey.items[line]
        _add_wording(flags, text, size)
        if line.tag in INLINE:
            flags.append("a control")
        if text_counts[text] > 2:
            flags.append("said three times")
        if text in seen:
            flags.append("said before, and long" if size > 40 else "said before")
        if shared.text < 0.8 * root.text:
            flags.append("in the headline's part of the page")
        if kind == "thread" and size < 40:
            flags.append("thread: under 40 bytes")
        near = line.around(max(150, 1.5 * size))
        far = near.around(max(1000, 3 * size))
        amounts = {
            "log of the lines styled alike": log(style_counts[style]),
            "share of prose nearby": near.prose / near.text,
            "log of the line length around": log(far.text / (far.end - far.start) / 40),
            "share of the prose before it": prose_before / prose,
            "prose in the block shared with the headline": shared.prose / prose,
        }
        if prose_before > prose_before_headline:
            name = "product page: log of the prose since" if kind == "product" else "log of the prose since"
            amounts[f"{name} the headline"] = log1p((prose_before - prose_before_headline) / 500)
        if line.own_links:
            amounts["listing: share in links" if kind == "listing" else "share in links"] = line.own_links / size
            amounts["share in links, by the page's density"] = line.own_links / size * density
        if item and item.parent:
            amounts["share of the page in its list"] = item.parent.text / root.text
            amounts["in an item, by the share of items"] = in_items / root.text
            if survey.one_text and line.start >= survey.flow_end and is_teaser(item):
                flags.append("teaser after the one text")
            if kind == "product" and item.links and item.images:
                flags.append("product page: teaser")
        if kind != "thread" and not survey.flow.start <= line.start < survey.flow_end:
            amounts["outside the flow, by the flow's share"] = survey.flow_share
        yield flags, amounts
        seen.add(text)
        prose_before += line.own_prose


def _add_wording(flags: list[str], text: str, size: int) -> None:
    if size < 20:
        flags.append("under 20 bytes")
        if not _LETTER.search(text):
            flags.append("no letters")
    if text[-1] in STOPS:
        flags.append("ends as a sentence does")
    if size < 300:
        words = text.lower().split()
        if not _SMALL_PRINT.isdisjoint(words) or (size > len(text) and _CHINESE_SMALL_PRINT.search(text)):
            flags.append("small print")
        if size < 40 and words and (words[0] in _COMMANDS or text.startswith(_CHINESE_COMMANDS)):
            flags.append("starts with a command")
        if text.isupper() and text.isascii():
            flags.append("all capitals")


def _places(survey: Survey) -> list[list[str]]:
    """Return for each line the features that come from where it stands."""
    root, lines = survey.layout.root, survey.layout.lines
    places: list[list[str]] = [[] for _ in lines]

    def add(name: str, start: int, end: int) -> None:
        for flags in places[start:end]:
            flags.append(name)

    add("in the region", survey.region.start, survey.region.end)
    if survey.headline:
        add("before the headline", 0, survey.headline.start)
    if survey.one_text:
        add("before the one text", 0, survey.flow.start)
        add("after the one text", survey.flow_end, len(lines))
    for frame, body in survey.posts:
        add("thread: in a post", frame.start, frame.end)
        add("thread: in a post's body", body.start, body.end)
    labelled = [survey.labels[line] for line in lines]
    has_main = any("<main>" in labels for labels in labelled)
    has_article = sum(line.own_prose for line in lines if "<article>" in survey.labels[line]) > 0.3 * root.prose
    for flags, labels in zip(places, labelled, strict=True):
        if has_main and "<main>" not in labels:
            flags.append("outside <main>")
        if has_article and "<article>" not in labels:
            flags.append("outside <article>")
        if not labels.isdisjoint(ASIDE):
            flags.append("in an aside")
            if survey.kind == "product" and "reviews" in labels:
                flags.append("product page: review")
            if survey.kind == "thread" and "comments" in labels:
                flags.append("thread: comment")
            if survey.has_article and "comments" in labels:
                flags.append("comment under an article")
    return places


def _shared_with_headline(survey: Survey) -> list[Block]:
    """Return for each line the smallest block that holds both it and the headline."""
    shared = [survey.layout.root] * len(survey.layout.lines)
    for block in reversed(list(survey.headline.path())) if survey.headline else ():
        shared[block.start : block.end] = [block] * (block.end - block.start)
    return shared
