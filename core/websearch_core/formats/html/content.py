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

_MOST_ELEMENTS = 100_000
# Much is left out when that is a quarter of the visible text, or a long text in itself, and more than a small menu.
_MUCH_SHARE, _MUCH_ALWAYS, _MUCH_AT_LEAST = 0.25, 5000, 300


def keep_content(body: Element, profile: Profile) -> int:
    """Remove from the body what is not its content. Return how many characters that was if it was much, or else 0."""
    if has_more_elements(body, _MOST_ELEMENTS):
        return 0
    menus = 0 if profile.manual else drop_menus(body)
    with measured(body) as layout:
        if survey := survey_of(layout, profile):
            kept = scoring.choose(survey, scoring.chances(survey))
            keep_posts(layout, survey.posts, kept)
        else:
            kept = manuals.choose(layout)
            keep_only(layout, kept)
    shown = menus + sum(len(line.line) for line in layout.lines)
    left_out = shown - sum(len(line.line) for line in compress(layout.lines, kept))
    return left_out if left_out >= max(min(_MUCH_SHARE * shown, _MUCH_ALWAYS), _MUCH_AT_LEAST) else 0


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


def drop_menus(body: Element) -> int:
    """Remove the menus, which are most of a commercial page's elements, unmeasured. Return their characters."""
    size = 0
    for menu in reversed(body.select("nav, footer, [role=navigation], [role=contentinfo], [role=dialog]")):
        # An unclosed `nav` takes in the rest of the page, and the footer of a post or a quotation names its author.
        marks = "main, article" if menu.attr("role") == "dialog" else "main, article, h1"
        if not menu.select_one(marks) and (menu.tag != "footer" or not menu.closest("article, blockquote")):
            size += size_of(menu.extract())
    return size
