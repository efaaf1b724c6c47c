"""Chooses the content of a page that mixes it with much else: a shop, a news site, a forum."""

import re
from functools import lru_cache
from math import exp
from operator import mul

from .blocks import HEADINGS, INLINE, SENTENCE, TEXT_TAGS, Block, is_button, mark
from .features import STOPS, Features, line_features, page_features
from .labels import Labels
from .survey import ASIDE, Survey
from .weights import LABEL_WEIGHTS, WEIGHTS

# A lost sentence costs more than a kept menu, so a line stays well below even odds.
_ENOUGH = 0.35
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOT_TEXT = frozenset({"<nav>", "<dialog>", "<form>", "<footer>"})
_NOT_WRITTEN = _NOT_TEXT | {"poster", "button", "navigation", "share", "<blockquote>"}
_UNWRITTEN_TAGS = INLINE | {"div"}
_CONTROL_WORDS = frozenset({"advertisement", "sponsored", "share", "广告", "编辑", "收藏", "分享", "播报", "举报"})


def chances(survey: Survey) -> list[float]:
    """Return, for each line, the chance that it is content."""
    base = _score(page_features(survey))
    return [
        _chance(base + sum(map(WEIGHTS.__getitem__, flags)) + _score(amounts) + _score_labels(survey.labels[line]))
        for line, (flags, amounts) in zip(survey.layout.lines, line_features(survey), strict=True)
    ]


def _chance(score: float) -> float:
    return 1 / (1 + exp(-score)) if score > -50 else 0


def _score(features: Features) -> float:
    total: float = sum(map(mul, map(WEIGHTS.__getitem__, features), features.values()))
    return total


@lru_cache(maxsize=4096)
def _score_labels(labels: Labels) -> float:
    return sum(LABEL_WEIGHTS.get(label, 0) for label in sorted(labels))


def choose(survey: Survey, odds: list[float]) -> list[bool]:
    """Keep the likely lines, and then whatever they need in order to read as a whole."""
    root, lines = survey.layout.root, survey.layout.lines
    # Where nothing is likely, the best there is counts.
    enough = _ENOUGH * max(odds)
    kept = [chance > enough for chance in odds]
    for unit in root.find(_is_unit):
        gain = sum((odds[at] - enough) * lines[at].own_text for at in range(unit.start, unit.end))
        mark(kept, unit, gain > 0)
    if survey.has_article and survey.one_text and "comments" not in survey.labels[survey.flow]:
        for at in range(survey.flow_end, len(lines)):
            kept[at] = kept[at] and "comments" not in survey.labels[lines[at]]
    for post in survey.posts:
        if any(kept[post.body.start : post.body.end]) or survey.labels[post.body].isdisjoint(_NOT_TEXT):
            _fill_post(post.body, kept)
    _fill_texts(survey, kept)
    _fill_lead(survey, kept)
    _drop_controls(survey, kept)
    if survey.kind == "article" and survey.flow_share > 0.5:
        _drop_teasers(survey, kept)
    _fill_headings(lines, kept, [chance > enough / 4 for chance in odds])
    return kept


def _drop_controls(survey: Survey, kept: list[bool]) -> None:
    """Drop the labels of the share buttons, advertisements and editing links that a site sets in a text."""
    for at, line in enumerate(survey.layout.lines):
        if kept[at] and line.own_text < 40 and line.tag in _UNWRITTEN_TAGS:
            labels = survey.labels[line]
            is_control = "share" in labels or line.line.lower() in _CONTROL_WORDS
            kept[at] = not is_control or "<table>" in labels or "<li>" in labels


def _drop_teasers(survey: Survey, kept: list[bool]) -> None:
    """Drop the cards for other pages that follow an article, under a heading such as "Latest news"."""
    lines = survey.layout.lines
    after = range(survey.flow_end, len(lines))
    heading = next((at for at in after if lines[at].tag in HEADINGS and "other topic" in survey.labels[lines[at]]), 0)
    for line in lines[heading:] if heading else ():
        card = survey.items[line] if line.tag in HEADINGS and line.own_links == line.own_text else None
        if card and card.start >= heading and card.text < 10 * SENTENCE:
            mark(kept, card, False)


def _fill_headings(lines: list[Block], kept: list[bool], possible: list[bool]) -> None:
    """Keep a heading or a question with the line under it, but not the buttons in a heading."""
    for at in reversed(range(len(lines) - 1)):
        if kept[at + 1] and not kept[at]:
            asks = lines[at].line.endswith(("?", "？")) and not lines[at].own_links and lines[at + 1].own_prose > 0
            kept[at] = asks or (lines[at].tag in HEADINGS and possible[at])
    for at, line in enumerate(lines):
        if line.parent and line.parent.tag in HEADINGS and is_button(line):
            kept[at] = False


def _is_unit(block: Block) -> bool:
    """Tell whether the block is a table of data or a plain list, which would mislead if part of it were missing."""
    if block.tag in ("ul", "ol", "dl"):
        return block.end - block.start == len(block.children)
    if block.tag != "table":
        return False
    cells = block.find(lambda b: b.tag in ("td", "th"))
    return block.end - block.start <= 2 * len(cells) and all(c.end - c.start < 6 and c.text < 1000 for c in cells)


def _fill_post(body: Block, kept: list[bool]) -> None:
    """Keep all that a person wrote, however short, but leave signatures and quotations to their scores."""
    if body.end - body.start == 1:
        mark(kept, body)
    for part in body.find(lambda b: b.tag in TEXT_TAGS or not b.labels.isdisjoint(_NOT_WRITTEN)):
        if part.labels.isdisjoint(_NOT_WRITTEN) and not part.element.find("button"):
            mark(kept, part)


def _fill_texts(survey: Survey, kept: list[bool]) -> None:
    """Close the gaps in running text, so that neither a name nor an odd look removes a part of it."""
    lines = survey.layout.lines
    before = [0.0]
    for line, keep in zip(lines, kept, strict=True):
        before.append(before[-1] + keep * line.own_prose)
    for block in survey.layout.blocks:
        if len(block.children) < 2 or before[block.end] - before[block.start] < 2 * SENTENCE:
            continue
        solid = [c for c in block.children if before[c.end] - before[c.start] > max(c.prose / 2, SENTENCE / 3)]
        paragraphs = sum(child.prose for child in solid if child.tag in TEXT_TAGS)
        if "comments" in survey.labels[block] and survey.has_article:
            continue
        sections = survey.kind != "product" and sum(map(_is_section, solid)) > 1
        if paragraphs < 2 * SENTENCE and not sections:
            continue
        for child in block.children:
            inside = solid[0].start <= child.start < solid[-1].end
            if (inside and _reads_as_text(child, lines)) or _is_code_or_data(child) or _is_sentence(child):
                mark(kept, child)


def _is_section(block: Block) -> bool:
    return len(block.children) > 1 and block.children[0].tag in HEADINGS and block.children[1].tag in TEXT_TAGS


def _reads_as_text(block: Block, lines: list[Block]) -> bool:
    """Tell whether a block in the middle of a text is part of it, and not a teaser, a form or an advertisement."""
    if block.tag in TEXT_TAGS or block.tag == "figure":
        return True
    if block.tag in INLINE or not block.labels.isdisjoint(_NOT_TEXT) or block.links > block.text / 3:
        return False
    if block.links and not block.labels.isdisjoint({"comments", "share"}):
        return False
    worded = block.prose > SENTENCE / 10 or any(line.line[-1] in STOPS for line in lines[block.start : block.end])
    return (worded or _is_section(block)) and not block.element.select_one("form, img, button:not([aria-expanded])")


def _is_sentence(block: Block) -> bool:
    return block.tag == "p" and block.line[-1:] in STOPS and block.links < block.text / 2 and block.labels == {"<p>"}


def _is_code_or_data(block: Block) -> bool:
    return block.tag in ("pre", "table") or (block.labels.isdisjoint(ASIDE) and block.element.find("pre") is not None)


def _fill_lead(survey: Survey, kept: list[bool]) -> None:
    """Keep the headline, and the few lines of plain text between it and the content."""
    lines, headline = survey.layout.lines, survey.headline
    if headline is None or not survey.labels[headline].isdisjoint(_NOT_TEXT):
        return
    mark(kept, headline)
    for at in range(headline.end, min(headline.end + 4, len(lines))):
        line = lines[at]
        dated = line.own_text < 40 and _YEAR.search(line.line)
        if (line.tag == "p" or dated) and line.own_links < line.own_text / 2:
            kept[at] = True
