"""Chooses the content of a manual or a plain document: everything stays that is not shown to be boilerplate."""

import re
from itertools import takewhile

from .blocks import HEADINGS, SENTENCE, BlockTree, HtmlBlock, is_button, mark, named

_MENU = frozenset({"<nav>", "navigation", "logo"})
_CONTROLS = frozenset({"trail", "share", "advert", "<dialog>"})  # these go even from the middle of a text
_ENDING = _CONTROLS | _MENU | {"footer", "<footer>", "comments"}
_SIDE = _MENU | {"<aside>", "sidebar", "<dialog>"}
_BOILERPLATE = _ENDING | _SIDE | {"<form>", "<header>", "related", "signup", "consent", "overlay"}
# These are parts of a text whatever their names say.
_ALWAYS_TEXT = HEADINGS | {"pre", "details", "dl", "dt", "dd", "tbody", "thead", "tr", "td", "th", "blockquote"}
_PAGER = "a:is([rel~=next], [rel~=prev], [rel~=previous], [rel~=up], [accesskey=n], [accesskey=p], [accesskey=u])"
_STEP = r"(?:prev|previous|next)(?: page| chapter)?|[上下]一[页章节]"
_PAGER_WORDS = re.compile(rf"\W*(?:{_STEP})(?:\W+(?:{_STEP}|up|home|(?:table of )?contents))*\W*", re.IGNORECASE)


def choose_manual_lines(layout: BlockTree) -> list[bool]:
    """Return, for each line, whether it is content."""
    root, _, lines = layout
    main = _find_main(root)
    kept = _in_main(layout, main)
    candidates = root.find(lambda block: _may_be_boilerplate(block, main))
    for block in candidates:
        mark(kept, block, False)
    if not (text := [at for at in range(main.start, main.end) if kept[at]]):
        return [True] * len(lines)
    first = next((at for at in text if _is_heading(lines[at]) or lines[at].own_prose > SENTENCE / 5), text[0])
    # The title may come after the first line of text, when that is a notice or a link with the site's name.
    titles = (at for at in text[:15] if _is_heading(lines[at]) and lines[at].own_links < lines[at].own_text / 2)
    title = next(titles, first)
    title = title if lines[title].tag == "h1" or "title" in lines[title].classes else first
    is_short = sum(lines[at].own_text for at in text) < 2 * SENTENCE
    # Each candidate is judged by where it stands: before the text, in it, or after it.
    for block in (block for block in candidates if main.start <= block.start < main.end):
        if block.start <= first or (block.start <= max(title, text[0] + 1) and _is_small_menu(block)):
            is_titled = block.element.select_one("h2, h3, time") is not None
            mark(kept, block, "<header>" in block.labels and is_titled and block.links < block.text / 2)
        elif block.end <= text[-1]:
            mark(kept, block, block.labels.isdisjoint(_CONTROLS) or block.tag in ("p", "li") or _has_sentence(block))
        else:  # a table of contents can be all that there is under a headline
            is_contents = is_short and "<nav>" in block.labels and len(block.element.select("li")) >= 5
            mark(kept, block, is_contents or _ends_the_text(block, main))
    if main is root:
        _drop_bare_menus(layout, kept, title, first)
    _drop_site_menus(layout, kept)
    _drop_pagers(lines, kept)
    for button in root.find(is_button):  # in the middle of the text, one is usually the name of a tab
        copies = re.search("copy|clipboard|复制", f"{button.line} {button.classes}".lower())
        if copies or (button.parent and button.parent.tag in HEADINGS) or not first < button.start < text[-1]:
            mark(kept, button, False)
    return kept


def _find_main(root: HtmlBlock) -> HtmlBlock:
    """Return the one element that the page marks as its content, if it has the title or its share of the prose."""
    mains = root.find(lambda block: "<main>" in block.labels)
    if len(mains) == 1 and (mains[0].prose >= root.prose / 10 or mains[0].element.select_one("h1, h2")):
        return mains[0]
    articles = root.find(lambda block: "<article>" in block.labels)
    if len(articles) != 1 or articles[0].prose <= 0.8 * root.prose:
        return root
    # An article among plain sections is only one part of the text.
    around = (box for box in articles[0].path() if any(part.tag == "section" for part in box.children))
    return next((box for box in around if box is not articles[0]), articles[0])


def _in_main(layout: BlockTree, main: HtmlBlock) -> list[bool]:
    """Keep the marked content, from its title on if that stands before it, and any long sentence; but no pager."""
    titles = [] if main.element.find("h1") else [line for line in layout.lines[: main.start] if line.tag == "h1"]
    own = [h1.start for h1 in titles if all(box.labels.isdisjoint(_SIDE) for box in h1.path())]
    inside = range(max(own, default=main.start), main.end)
    # A short list of links is measured as one line.
    pagers = {around for link in layout.root.element.select(_PAGER) for around in (link.parent, link.closest("ul"))}
    return [
        not (line.element in pagers and line.own_text - line.own_links < 50 and line.tag not in HEADINGS)
        and (at in inside or line.own_prose > 0.6 * SENTENCE)
        for at, line in enumerate(layout.lines)
    ]


def _is_heading(line: HtmlBlock) -> bool:
    return line.tag in HEADINGS or "title" in line.classes.split()


def _is_small_menu(block: HtmlBlock) -> bool:
    """Tell whether the block is a few links to other pages. A page's own table of contents is part of it."""
    return block.text / 2 < block.links and block.text < SENTENCE and block.element.attr("role") != "doc-toc"


def _has_sentence(block: HtmlBlock) -> bool:
    has_stop = block.find(lambda part: part.line.endswith((".", "。")) and part.own_links < part.own_text)
    return block.prose > SENTENCE / 5 or bool(has_stop or block.element.find("pre"))


def _may_be_boilerplate(block: HtmlBlock, main: HtmlBlock) -> bool:
    """Tell whether the block is marked or named as boilerplate, and is not a wrapper around the content."""
    if not (signs := block.labels & _BOILERPLATE) or block.tag in _ALWAYS_TEXT or "note" in block.labels:
        return False
    is_wrapper = block.start <= main.start and main.end <= block.end
    is_remark = signs == {"comments"} and block.end - block.start == 1 and block.parent is not main
    if is_wrapper or is_remark or (signs.isdisjoint(_MENU) and block.element.find("h1")):
        return False
    # An id such as `method-skip` may be made from the words that the block opens with.
    opening = block.element.text.strip()[:80].lower()
    subject = named(" ".join(word for word in re.findall("[a-z]+", block.element.attr("id") or "") if word in opening))
    if signs <= subject - named(block.classes) - {"comments"} and block.links < block.text / 2:
        return False
    is_bulk = main.start <= block.start < main.end and block.prose > max(main.prose / 2, 5 * SENTENCE)
    return not is_bulk or ("comments" in signs and main.prose - block.prose > 2 * SENTENCE)


def _ends_the_text(block: HtmlBlock, main: HtmlBlock) -> bool:
    """Tell whether possible boilerplate after the last line of the text is that text's end, and not a footer."""
    parent = block.parent or main
    if parent.text < main.text / 2 and parent.start < block.start and _has_sentence(block):
        return True
    is_aside, has_parts = not block.labels.isdisjoint(_SIDE), len(block.children) > 1
    is_titled = has_parts and _is_heading(block.children[0]) and not is_aside
    follows_text = parent.element.matches(":not(body):has(> p)") and (has_parts or not is_aside)
    in_text = follows_text or "section" in parent.labels
    is_text = block.tag == "p" or ((is_titled or in_text) and block.prose > block.links)
    return is_text and block.labels.isdisjoint(_ENDING)


def _drop_bare_menus(layout: BlockTree, kept: list[bool], title: int, first: int) -> None:
    """Drop the links above the title, and the same links where they come again at the foot."""
    root, _, lines = layout
    above = root.find(lambda block: block.end <= title or block.start >= title)
    menus = [block for block in above if block.end <= title and block.start <= first and block.links > block.text / 2]
    if not _is_heading(lines[title]):
        menus = [block for block in menus if block.start == 0 and block.text < SENTENCE]
    for block in menus:
        mark(kept, block, False)
    texts, sizes = {block.element.text.strip() for block in menus}, {block.text for block in menus}
    for block in root.find(lambda block: block.start > title and block.text in sizes) if menus else ():
        after = lines[block.end : block.end + SENTENCE]
        if sum(line.own_text for line in after) < SENTENCE / 2 and block.element.text.strip() in texts:
            kept[block.start :] = [kept[at] and lines[at].tag == "p" for at in range(block.start, len(lines))]


def _drop_site_menus(layout: BlockTree, kept: list[bool]) -> None:
    """Before the first sentence, drop a table of contents that folds away, and any long list in the page's header."""
    root, blocks, lines = layout
    opening = next((line.start for line in lines if line.tag == "p" and line.own_prose > SENTENCE / 5), len(lines))
    for block in takewhile(lambda block: block.start < opening, blocks):
        if block.links > block.text / 2 and block.end <= opening and not block.element.select_one("h1, p, pre"):
            in_header = block.element.closest("header") and len(block.element.select("a")) >= 10
            if (in_header or block.element.matches("details:is(#toc, .toc)")) and block.text < root.text:
                mark(kept, block, False)


def _drop_pagers(lines: list[HtmlBlock], kept: list[bool]) -> None:
    """Drop the links that say "previous" and "next" near either end of the text, with the titles inside them."""
    text = [at for at, keep in enumerate(kept) if keep]
    for at in {*text[:4], *text[-4:]}:
        line, link = lines[at], lines[at].element.closest("a")
        # In a list, a table, a heading or code, `next` is more likely the name of a function.
        is_plain = line.element.matches(":is(div, p, body):not(li *, td *, dl *, p:has(code))")
        if is_plain and line.own_links == line.own_text and _PAGER_WORDS.fullmatch(line.line):
            for near in range(max(at - 1, 0), min(at + 2, len(kept))):
                kept[near] &= near != at and not (link and lines[near].element.closest("a") == link)
