"""Finds the posts of a discussion, and sets each apart under its author, date and score."""

import re
from collections import Counter, defaultdict
from itertools import islice, pairwise
from typing import NamedTuple

from turbohtml import Element, Node, Text

from .blocks import INLINE, TEXT_TAGS, BlockTree, HtmlBlock, keep_only
from .parsing import size, text_of

# Selectors for the parts of a post's header, the most reliable first.
_AUTHOR = (
    "[itemprop=author] [itemprop=name], [itemprop=author] a, [itemprop=author]:not(:has(a, [itemprop])), [rel=author]",
    "[class*=username i], [class*=user-name], [class*=user_name], [class*=nickname], a[class*=author]",
    "a:is([href*='user'], [href*='member'], [href*='/u/'], [href*='/@'], [href*=profile], [href*=people], [href*=uid])",
    "dt > strong, :is([class*=author i], [class*=poster]):not([class*=title], [class*=rank])",
)
_SCORE = ("[itemprop=upvoteCount], [class*=vote-count], [class*=votecount i], [class~=score], [class~=points]",)
_TIME = ("time", "[class*=date i], [class*=time i], .age")
_COMMENT = "[itemprop=comment], [class*=comment]:not([class*=meta], [class*=author], [class*=head])"
_NAME = re.compile(r"\w\w")
_DATE = re.compile(r"(?:19|20)\d\d|\bago\b|\d\d?:\d\d|[天时钟月]前")
_POSTING = re.compile(r"\b(?:asked|answered|posted|wrote)\b|发表|发布", re.IGNORECASE)
_EDIT = re.compile(r"^(?:last )?edited\b|最后编辑", re.IGNORECASE)
_OTHER_EVENT = re.compile(rf"{_EDIT.pattern}|^(?:joined|registered|member since|注册)", re.IGNORECASE)
_NUMBER = re.compile(r"[-−+]?\d[\d.,]*k?")
_BODY_NAME = re.compile("content|body|message|prose|post", re.IGNORECASE)
_MAX_POSTS = 2000


class Post(NamedTuple):
    """What one person wrote (`body`), and the part of the page that belongs to it (`container`)."""

    container: HtmlBlock
    body: HtmlBlock


def find_posts(layout: BlockTree) -> list[Post]:
    """The bodies are the look-alike elements that hold the most prose and the least else."""
    alike: defaultdict[tuple[str, str], list[HtmlBlock]] = defaultdict(list)
    for block in layout.blocks:
        if block.classes and block.tag not in INLINE and (block.tag not in TEXT_TAGS or block.tag == "blockquote"):
            alike[block.tag, block.classes].append(block)
    groups = [group for group in alike.values() if 1 < len(group) <= _MAX_POSTS]
    groups = [group for group in groups if all(one.end <= other.start for one, other in pairwise(group))]
    bodies = max(groups, key=_fitness, default=[])
    if sum(body.prose for body in bodies) < layout.root.prose / 4:
        return []
    # A post's container is the largest block around its body that holds no other.
    ends, starts = [0, *(body.end for body in bodies)], [*(body.start for body in bodies[1:]), layout.root.end]
    return [
        Post([box for box in body.path() if end <= box.start and box.end <= start][-1], body)
        for end, body, start in zip(ends, bodies, starts, strict=False)
    ]


def _fitness(bodies: list[HtmlBlock]) -> float:
    prose, text = sum(body.prose for body in bodies), sum(body.text for body in bodies)
    # Two columns of a page look alike too, but one of them holds nearly everything.
    spread = prose - max(body.prose for body in bodies) / 2
    return spread * prose / text * (1.5 if _BODY_NAME.search(bodies[0].classes) else 1)


def keep_posts(layout: BlockTree, posts: list[Post], kept: list[bool]) -> None:
    """Reduce the page to its kept lines, and open each post with a rule and a line of its author, date and score."""
    shown = [post for post in posts if any(kept[post.body.start : post.body.end])]
    captions = [_captions(post, layout) for post in shown]
    counts, headers = Counter(words for found in captions for words in set(found.values())), []
    for post, found in zip(shown, captions, strict=True):
        author, date, score = _first(post, _AUTHOR, _NAME), _first(post, _TIME, _DATE), _first(post, _SCORE, _NUMBER)
        headers.append(_header(author, date, score))
        for at, words in found.items():
            # What comes with many posts, such as "3 likes", is the site's. Without an author found, it may be a name.
            standard = author and counts[words] > max(2, len(posts) / 4) and len(words) < 30
            if (standard and layout.lines[at].tag != "td") or _only_repeats(layout.lines[at], (author, date, score)):
                kept[at] = False
    keep_only(layout, kept)
    for (container, body), header in zip(shown, headers, strict=True):
        place = body if container.element.matches("tr, tbody, table, li, :has(h1)") else container
        place.element.insert(0, Element("div", None, [Element("hr"), header]))


def _captions(post: Post, layout: BlockTree) -> dict[int, str]:
    """Return by position, and without their numbers, the post's short lines that may not be its author's words."""
    container, body = post
    return {
        at: re.sub(r"[\d\s]+", "", line.line)
        for at, line in enumerate(layout.lines[container.start : container.end], container.start)
        if line.own_text < 150 and line.tag not in ("p", "pre", "li", "h1") and (at, at + 1) != (body.start, body.end)
    }


def _only_repeats(line: HtmlBlock, header: tuple[Element | None, ...]) -> bool:
    """Tell whether the line says nothing but what the header does."""
    whole = rest = "".join(line.line.split())
    for part in filter(None, header):
        rest = rest.replace("".join(part.text.split()), "")
    return rest != whole and size(rest) < 5


def _header(author: Element | None, date: Element | None, score: Element | None) -> Element:
    parts: list[Node] = [Text(" ".join(" ".join(part.strings).split())) for part in (author, date) if part]
    if author and (link := author.closest("a[href]") or author.select_one("a[href]")):
        parts[0] = Element("a", {"href": link.attr("href")}, [parts[0]])
    if score and (number := _NUMBER.search(score.text)):
        parts.append(Text(f"score {number[0]}"))
    return Element("p", None, [node for part in parts for node in (Text(" · "), part)][1:])


def _first(post: Post, selectors: tuple[str, ...], pattern: re.Pattern[str]) -> Element | None:
    """Return the first element with a short text that is about the post, and not about a quotation, reply or edit."""
    for element in (element for selector in selectors for element in post.container.element.select(selector)[:20]):
        if len(text := text_of(element)) < 50 and pattern.search(text) and not element.select_one("[class*=avatar]"):
            other = element.closest(f"blockquote, [class*=quote], {_COMMENT}")
            own = other in (None, post.body.element, *post.body.element.ancestors)
            if own and not _is_about(element, _OTHER_EVENT if pattern is _DATE else _EDIT):
                return element
    return None


def _is_about(element: Element, words: re.Pattern[str]) -> bool:
    """Tell whether the nearest words around the element that name any event name one of these."""
    for around in (element, *islice(element.ancestors, 3)):
        text = " ".join(around.text[:2000].split())
        if len(text) > 120 or _POSTING.search(text):
            break
        if words.search(text):
            return True
    return False
