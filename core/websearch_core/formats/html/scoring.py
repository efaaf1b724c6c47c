"""Scores each line of a page with a linear model, from its place among the page's landmarks, its labels and its words.

A term is a weight times a feature, and adds to the log odds that the line is content.
tests/benchmarks/fit_weights.py rewrites the weights in place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, takewhile
from math import log, log1p, tanh
from operator import itemgetter

from ...text.scripts import HAN, STOPS
from .blocks import HEADINGS, INLINE, NAME_LABELS, BlockTree, HtmlBlock, Labels
from .threads import Post

Terms = tuple[float, ...]

ASIDE = frozenset(
    {"navigation", "footer", "related", "signup", "consent", "overlay", "comments", "reviews", "sidebar"}
    | {"<nav>", "<aside>", "<footer>", "<dialog>", "other topic"}
)
_FAR_ASIDE = frozenset({"comments", "consent", "<dialog>", "<footer>"})
# On an element that holds most of the page, these say nothing about its parts.
_NOT_FOR_WRAPPERS = NAME_LABELS - {"body", "comments"} | {"<form>", "<header>", "<aside>", "<nav>", "other topic"}
_OTHER_TOPIC = re.compile(
    r"related|also (?:like|bought|viewed|love|enjoy)|(?:may|might) (?:also|like|be inter)|similar|recommend|recent"
    r"|popular|more (?:from|stories|like|article)|latest|trending|read (?:next|more)|newsletter|subscribe|sign up"
    r"|reviews|comments|leave a|customers? (?:are )?say|相关|推荐|热门|猜你|最新|评论"
)
_SMALL_PRINT = frozenset(
    {"©", "copyright", "reserved.", "cookie", "cookies", "privacy", "login", "log", "sign", "subscribe", "newsletter"}
    | {"javascript", "browser", "cart", "shipping", "email", "e-mail", "signing", "terms"}
)
_CHINESE_SMALL_PRINT = re.compile("版权|登录|注册|责任编辑|免责|来源|扫码|分享")
_COMMAND = re.compile(
    r"(?:read|learn|see|view|show|shop|get|buy|click|share|reply|contact|try|add|start|book|explore|download|skip|back"
    r"|close|select|quick)(?!\S)|编辑|收藏|查看|点击|进入|返回|举报|展开|更多|回复|下载|打开"
)
LAST_SIGNS = frozenset(STOPS + '”"')  # of a sentence
_ONE_PIECE = ("p", "ul", "ol", "table", "pre")
_LETTER = re.compile(r"[^\W\d_]")


class Landmarks:
    """Where a page's headline and its running text are."""

    def __init__(self, layout: BlockTree, kind: str, title: str, posts: list[Post]) -> None:
        self.layout, self.kind, self.posts = layout, kind, posts
        lines = layout.lines
        _inherit(layout)
        words, headlines = words_of(title), [line for line in lines if "<h1>" in line.context]
        self.headline = max(headlines, key=lambda line: len(words & words_of(line.line)), default=None)
        flows: defaultdict[HtmlBlock, float] = defaultdict(float)
        content = list(map(_content, lines))
        for line, amount in zip(lines, content, strict=True):
            flows[line if line.own_text > 300 and line.tag != "p" else line.around(line.text + 1)] += amount
        #: The element with the most content directly in it, and its share of all the content.
        self.flow, most = max(flows.items(), key=itemgetter(1))
        self.flow_share = most / (sum(content) + 1)
        # Comments and other asides may stand in the same element, after the text.
        asides = ASIDE - self.flow.context
        written = (at for at in range(self.flow.start, self.flow.end) if asides.isdisjoint(lines[at].context))
        self.flow_end = max(written, default=self.flow.end - 1) + 1
        #: Whether `flow` holds most of the content, as an article's body does.
        self.one_text = self.flow_share > 0.5 and most > 600 and kind != "thread"
        own = sum([line.own_prose for line in lines if line.context.isdisjoint(ASIDE)])
        #: Whether the page has a text of its own, so that comments are not its main content.
        self.has_article = kind != "thread" and own > (400 if "body" in self.flow.labels else 1000)
        before = [0, *accumulate(content)]
        large = (block for block in layout.blocks if before[block.end] - before[block.start] > 0.75 * before[-1])
        #: The smallest element with three quarters of the content, outside any one paragraph, list or table.
        self.region = [layout.root, *takewhile(lambda block: block.tag not in _ONE_PIECE, large)][-1]


def words_of(text: str) -> set[str]:
    return set(re.findall(rf"[{HAN}]|\w+", text.lower()))


def _inherit(layout: BlockTree) -> None:
    """Give each block its context, and its item: the nearest multi-line block around it with two look-alikes."""
    other_topics = {
        next((box for box in line.path() if box.text > line.text + 60 and box.start == line.start), line)
        for line in layout.lines
        if line.tag in HEADINGS and line.tag != "h1" and line.own_text < 60 and _OTHER_TOPIC.search(line.line.lower())
    }
    most = 0.6 * layout.root.prose
    for block in layout.blocks:
        parts = [each for each in block.children if each.children] if len(block.children) > 2 else ()
        looks = Counter([(each.tag, each.classes[:12]) for each in block.children]) if parts else None
        for child in block.children:
            labels = child.labels | {"other topic"} if child in other_topics else child.labels
            if labels and child.prose > most:
                labels -= _NOT_FOR_WRAPPERS
            child.context = block.context if labels <= block.context else block.context | labels
            is_item = looks and child.end - child.start > 1 and looks[child.tag, child.classes[:12]] > 2
            child.item = child if is_item else block.item


def _is_teaser(item: HtmlBlock | None) -> bool:
    return item is not None and item.links > 15 and item.text < 700


def _content(line: HtmlBlock) -> float:
    """Return the line's prose, counting little of what is in asides and teasers."""
    share = 1 if line.context.isdisjoint(ASIDE) else 0.1 if line.context.isdisjoint(_FAR_ASIDE) else 0.01
    return line.own_prose * share * (0.2 if _is_teaser(line.item) else 1)


def chances(page: Landmarks) -> list[float]:
    """Return, for each line, the chance that it is content."""
    by_context = {labels: sum(terms) for labels, terms in context_terms(page)}
    pairs = zip(page.layout.lines, line_terms(page), strict=True)
    return [0.5 + tanh(sum(terms, by_context[line.context]) / 2) / 2 for line, terms in pairs]  # the logistic function


def context_terms(page: Landmarks) -> Iterator[tuple[Labels, Terms]]:
    """Yield each set of labels that some line has, with the terms that depend only on it and on the page."""
    kind, prose, contexts = page.kind, page.layout.root.prose, {line.context for line in page.layout.lines}
    has_main = any("<main>" in labels for labels in contexts)
    in_article = sum([line.own_prose for line in page.layout.lines if "<article>" in line.context])
    for labels in contexts:
        terms = (
            1.26,
            -2.39 * (kind == "thread"),
            -1.30 * (kind == "article"),
            -0.95 * (kind == "product"),
            -0.51 * (kind == "listing"),
            -0.61 * log((prose + 1) / 3000),
            -1.58 * (has_main and "<main>" not in labels),
            -2.30 * (in_article > 0.3 * prose and "<article>" not in labels),
            -0.55 * (not labels.isdisjoint(ASIDE)),
            -3.33 * ("reviews" in labels and kind == "product"),
            0.48 * ("comments" in labels and kind == "thread"),
            -0.96 * ("comments" in labels and page.has_article),
            -2.60 * ("footer" in labels),
            -2.78 * ("related" in labels),
            -2.40 * ("references" in labels),
            -1.89 * ("overlay" in labels),
            -1.79 * ("navigation" in labels),
            -1.74 * ("<header>" in labels),
            -1.51 * ("<figure>" in labels),
            -1.36 * ("poster" in labels),
            -1.31 * ("<aside>" in labels),
            -1.19 * ("signup" in labels),
            -1.28 * ("<form>" in labels),
            -1.14 * ("filter" in labels),
            -0.93 * ("advert" in labels),
            -0.76 * ("<dialog>" in labels),
            -0.62 * ("consent" in labels),
            -0.68 * ("slider" in labels),
            -0.81 * ("trail" in labels),
            -0.54 * ("hidden" in labels),
            -0.49 * ("comments" in labels),
            -0.53 * ("share" in labels),
            -0.20 * ("<footer>" in labels),
            -0.16 * ("testimonial" in labels),
            -0.07 * ("cart" in labels),
            0.27 * ("description" in labels),
            0.35 * ("grid" in labels),
            0.44 * ("product" in labels),
            0.65 * ("<blockquote>" in labels),
            0.64 * ("body" in labels),
            0.91 * ("<heading>" in labels),
            0.86 * ("<p>" in labels),
        )
        yield labels, terms


def line_terms(page: Landmarks) -> Iterator[Terms]:
    """Yield for each line the terms of its place and its wording."""
    (root, _, lines), kind, headline = page.layout, page.kind, page.headline
    prose = root.prose + 1
    in_items = sum([line.own_text for line in lines if line.item and line.context.isdisjoint(ASIDE)]) / root.text
    styles = [(line.tag, line.classes, line.parent and line.parent.classes) for line in lines]
    style_counts, text_counts, seen = Counter(styles), Counter([line.line for line in lines]), set()
    prose_before = [0, *accumulate([line.own_prose for line in lines])]
    in_posts = {at for post in page.posts for at in range(post.container.start, post.container.end)}
    in_bodies = {at for post in page.posts for at in range(post.body.start, post.body.end)}
    for at, line in enumerate(lines):
        text, size, item, linked = line.line, line.own_text, line.item, line.own_links / line.own_text
        short = text.lower() if size < 300 else ""
        han = short if size > len(text) else ""
        near = line.around(max(150, 1.5 * size))
        far = near.around(max(1000, 3 * size))
        since_headline = log1p(max(prose_before[at] - prose_before[headline.start], 0) / 500) if headline else 0
        before_flow, after_flow = at < page.flow.start, at >= page.flow_end
        yield (
            -0.83 * (size < 20),
            -1.41 * (size < 20 and not _LETTER.search(text)),
            -0.94 * (size < 40 and kind == "thread"),
            -1.10 * (size < 40 and bool(_COMMAND.match(short))),
            -1.40 * (not _SMALL_PRINT.isdisjoint(short.split()) or bool(_CHINESE_SMALL_PRINT.search(han))),
            -0.88 * (size < 300 and text.isascii() and text.isupper()),
            0.79 * (text[-1] in LAST_SIGNS),
            -2.47 * (line.tag in INLINE),  # a control
            -1.01 * (text_counts[text] > 2),
            -0.68 * (text in seen and size <= 40),
            -2.13 * (text in seen and size > 40),
            0.78 * log(style_counts[styles[at]]),
            0.71 * near.prose / near.text,
            0.52 * log(far.text / (far.end - far.start) / 40),  # the length of the lines around it
            -1.11 * prose_before[at] / prose,
            -1.42 * (headline is not None and at < headline.start),
            -0.40 * since_headline * (kind != "product"),
            -0.61 * since_headline * (kind == "product"),
            -1.37 * linked * (kind != "listing"),
            -0.65 * linked * (kind == "listing"),
            0.65 * (item.parent.text / root.text if item and item.parent else 0),  # its list's share of the page
            -0.93 * (in_items if item else 0),
            -2.34 * (before_flow or after_flow) * page.flow_share * (kind != "thread"),
            -1.85 * (page.one_text and before_flow),
            -1.90 * (page.one_text and after_flow),
            -2.95 * (page.one_text and after_flow and _is_teaser(item)),
            0.54 * (page.region.start <= at < page.region.end),
            -0.80 * (at in in_posts),
            1.75 * (at in in_bodies),
        )
        seen.add(text)
