"""Reduces a page to its main content."""

from itertools import compress

from turbohtml import Element

from . import manuals, scoring
from .blocks import Layout, keep_only, measured
from .kinds import Profile
from .own_text import has_more_elements
from .survey import Survey
from .threads import find_posts, keep_posts
from .visible import size_of

_FRAME = "nav, footer, [role=navigation], [role=contentinfo], [role=dialog]"
_MOST_ELEMENTS = 100_000
# Much is left out when that is a quarter of the visible text, and more than a small menu, or a long run of prose.
# Of a short page, half is much.
_MUCH_SHARE, _MUCH_PROSE, _MUCH_AT_LEAST = 0.25, 3000, 300


def keep_content(body: Element, profile: Profile) -> int:
    """Remove from the body what is not its content. Return how many characters that was if it was much, or else 0."""
    if has_more_elements(body, _MOST_ELEMENTS):
        return 0
    menus = 0 if profile.manual else drop_frame(body)
    with measured(body) as layout:
        if survey := survey_of(layout, profile):
            kept = scoring.choose(survey, scoring.chances(survey))
            keep_posts(layout, survey.posts, kept)
        else:
            kept = manuals.choose(layout)
            keep_only(layout, kept)
    shown = menus + sum(len(line.line) for line in layout.lines)
    left_out = shown - sum(len(line.line) for line in compress(layout.lines, kept))
    lost_prose = sum(line.own_prose for line, keep in zip(layout.lines, kept, strict=True) if not keep)
    much = left_out >= max(_MUCH_SHARE * shown, min(_MUCH_AT_LEAST, shown / 2)) or lost_prose >= _MUCH_PROSE
    return left_out if much else 0


def survey_of(layout: Layout, profile: Profile) -> Survey | None:
    """Survey the page for scoring, or return None for one that is read by the rules for manuals."""
    posts = find_posts(layout) if profile.kind == "thread" else []
    if not layout.lines or (profile.manual and not posts):
        return None
    survey = Survey(layout, profile, posts)
    if profile.kind == "other" and not survey.has_article:
        comments = sum(line.own_prose for line in layout.lines if "comments" in survey.labels[line])
        if comments > layout.root.prose / 2:
            return survey_of(layout, profile._replace(kind="thread"))
    return survey


def drop_frame(body: Element) -> int:
    """Remove, unmeasured, the menus that are most of a commercial page's elements. Return their characters."""
    size = 0
    for part in reversed(body.select(_FRAME)):
        # An unclosed `nav` takes in the rest of the page, and the footer of a post or a quotation names its author.
        marks = "main, article" if part.attr("role") == "dialog" else "main, article, h1"
        if not part.select_one(marks) and (part.tag != "footer" or not part.closest("article, blockquote")):
            size += size_of(part.extract())
    mains = body.select("main, [role=main]")
    if len(mains) == 1 and mains[0].find("h1") and len(mains[0].find_all("p", limit=5)) == 5:
        inner = mains[0]
        while inner != body and isinstance(outer := inner.parent, Element):
            beside = [node for node in outer if isinstance(node, Element) and node != inner and not node.find("p")]
            size += sum(size_of(node.extract()) for node in beside if node.tag != "p")
            inner = outer
    return size
