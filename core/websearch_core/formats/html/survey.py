"""Finds the landmarks of a page by which its lines are judged: the headline, the running text, the lists of items."""

import re
from collections import defaultdict
from operator import itemgetter

from .blocks import HEADINGS, Block, Layout
from .kinds import Profile
from .labels import NAME_LABELS, Labels
from .threads import Post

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
_WORD = re.compile(r"[\u3400-\u9fff]|\w+")


class Survey:
    """Where a page's headline and its running text are, and what surrounds each block."""

    def __init__(self, layout: Layout, profile: Profile, posts: list[Post]) -> None:
        self.layout, self.kind, self.posts = layout, profile.kind, posts
        #: The labels of each block and of its ancestors.
        self.labels: dict[Block, Labels] = {}
        #: For each block, the nearest one around it that is one of three or more look-alikes.
        self.items: dict[Block, Block | None] = {}
        self._inherit()
        self.headline = self._find_headline(profile.title)
        #: The prose of each block, counting little of what is in asides and teasers.
        self.content = dict.fromkeys(layout.blocks, 0.0)
        flows: defaultdict[Block, float] = defaultdict(float)
        for line in layout.lines:
            labels = self.labels[line]
            share = (1 if labels.isdisjoint(ASIDE) else 0.1 if labels.isdisjoint(_FAR_ASIDE) else 0.01) * (
                0.2 if is_teaser(self.items[line]) else 1
            )
            self.content[line] = line.own_prose * share
            flows[line if line.own_text > 300 and line.tag != "p" else line.around(line.text + 1)] += self.content[line]
        for block in reversed(layout.blocks):
            if block.parent:
                self.content[block.parent] += self.content[block]
        #: The element with the most prose directly in it, and its share of all the content.
        self.flow, prose = max(flows.items(), key=itemgetter(1))
        # Comments and other asides may stand in the same element, after the text.
        asides = ASIDE - self.labels[self.flow]
        written = (
            at for at in range(self.flow.start, self.flow.end) if asides.isdisjoint(self.labels[layout.lines[at]])
        )
        self.flow_end = max(written, default=self.flow.end - 1) + 1
        self.flow_share = prose / (self.content[layout.root] + 1)
        self.one_text = self.flow_share > 0.5 and prose > 600 and self.kind != "thread"
        #: The page has a text of its own, so that comments are not its point.
        own = sum(line.own_prose for line in layout.lines if self.labels[line].isdisjoint(ASIDE))
        self.has_article = self.kind != "thread" and own > (400 if "body" in self.flow.labels else 1000)
        #: The smallest element with three quarters of the content.
        self.region = layout.root
        while self.region.children:
            child = max(self.region.children, key=self.content.__getitem__)
            if self.content[child] <= 0.75 * self.content[layout.root] or child.tag in (
                "p",
                "ul",
                "ol",
                "table",
                "pre",
            ):
                break
            self.region = child

    def _inherit(self) -> None:
        root = self.layout.root
        titled = set()
        for line in self.layout.lines:
            if (
                line.tag in HEADINGS
                and line.tag != "h1"
                and line.own_text < 60
                and _OTHER_TOPIC.search(line.line.lower())
            ):
                titled.add(next((b for b in line.path() if b.text > line.text + 60 and b.start == line.start), line))
        self.labels[root], self.items[root] = root.labels, None
        inherited, items, most = self.labels, self.items, 0.6 * root.prose
        for block in self.layout.blocks:
            above, item = inherited[block], items[block]
            alike = _look_alikes(block.children) if len(block.children) > 2 else ()
            for child in block.children:
                labels = child.labels | {"other topic"} if child in titled else child.labels
                if labels and child.prose > most:
                    labels -= _NOT_FOR_WRAPPERS
                inherited[child] = above if labels <= above else above | labels
                items[child] = child if child in alike else item

    def _find_headline(self, title: str) -> Block | None:
        words = set(_WORD.findall(title.lower()))
        found = [line for line in self.layout.lines if "<h1>" in self.labels[line]]
        return max(found, key=lambda line: len(words.intersection(_WORD.findall(line.line.lower()))), default=None)


def is_teaser(item: Block | None) -> bool:
    return item is not None and item.links > 15 and item.text < 700


def _look_alikes(siblings: list[Block]) -> set[Block]:
    """Return those of several lines that have two or more siblings with the same tag and much the same class."""
    groups: defaultdict[tuple[str, str], list[Block]] = defaultdict(list)
    for block in siblings:
        groups[block.tag, block.classes[:12]].append(block)
    return {block for group in groups.values() if len(group) > 2 for block in group if block.end - block.start > 1}
