"""What a page declares about itself, in `<meta>` elements, in JSON-LD and in the byline at its title.

Nothing is guessed from the address, a copyright line or dates in the running text.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from turbohtml import Document as Tree
from turbohtml import Element, Node, Text

from ...text.clean import one_line, strip_html
from ...text.dates import iso_date
from ...text.typed import dig, load_json, number
from ...text.urls import clean_link
from .parsing import elements, names_of, size, size_of, text_of

Thing = dict[str, Any]  # of schema.org

# Names of <meta> elements, best first, in lower case and without punctuation.
_PUBLISHED = [
    *("articlepublishedtime", "ogpublishedtime", "ogarticlepublishedtime", "datepublished", "citationpublicationdate"),
    *("citationdate", "citationonlinedate", "dctermsissued", "dcdateissued", "parselypubdate", "sailthrudate"),
    *("pubdate", "publishdate", "publishtime", "publisheddate", "publishedtime", "publishedat", "publicationdate"),
    *("firstpublishedtime", "ogreleasedate", "ogpubdate", "bytedancepublishedtime", "dctermscreated", "dcdatecreated"),
    *("datecreated", "dcdate", "dctermsdate", "date"),
]
_MODIFIED = ["articlemodifiedtime", "datemodified", "ogupdatedtime", "dctermsmodified", "msdate", "lastmodified"]
_AUTHOR = ["citationauthor", "parselyauthor", "author", "articleauthor", "dccreator", "dctermscreator", "byl"]
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8}){0,3})\b(?![-_])", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=T|$|\d{6}$)")
_WEEKDAY_OR_ORDINAL = re.compile(r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)\b")
_BY = re.compile(
    r"(?i)^(?:(?:written|posted|published) )?(?:by|von|par|por)\b:? |^(?:authors?|作者|文|记者) ?[:：/|] ?"
)
_NO_NAME = re.compile(r"(?i)://|^www\.|\S@\S+\.|[{}<>]|^(?:\W*|\d+|admin\w*|author|unknown|null|none|undefined|佚名)$")
_MAX_NAME_CHARS, _MAX_AUTHORS = 80, 10
_WORK = re.compile(r"Article|Posting|Report|Recipe|HowTo|Question|Review|Episode|Thesis|Dataset|Course|CreativeWork")
_COMMENT_COUNT = re.compile(
    r"(?i)[\d,]++\s*+(?:comments?|replies|responses|条?(?:评论|回复))|(?:comments|评论)\W++\d++"
)
_COMMENT_LABELS = ":is(a, h2, h3, h4, span, div):is([href*=comment i], [class*=comment i], [id*=comment i])"
_COMMENTS = (
    ":is([class*=comment i], [id*=comment i], [class*=reply i], [class*=answer i], [itemprop$=Answer],"
    "[itemprop=comment], [slot=comment]):not(html, body, main, pre *, form *, :has(h1, form))"
)

# What has dates and authors of its own.
_ELSEWHERE = re.compile(
    r"(?i)(?:^|[-_ ])(?:comments?|related|recent|latest|popular|recommend\w*|reviews?|testimonials?|teaser)(?:[-_ ]|$)"
)
_MONTH, _DAY = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?", r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"(?<![\d-])(?:(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH}),? \d{{4}})"
_DATE_IN_LINE = re.compile(_DATE, re.IGNORECASE)
_CHANGED = re.compile(r"(?i)updated|modified|edited|revised|reviewed|更新|修改|编辑于")
_OTHER_DAY = re.compile(
    r"(?i)joined|since|until|deadline|ends|starts|due|when|expir|deliver|\d ?[–-] ?\d\d?,? [a-z]|注册|截止|[至到]"
)
_BYLINE = re.compile(
    r"(?i)(?:^|[|·•—–] ?|\s(?=作者|记者))(?:(?:(?:written|posted|started|published|words) )?by\b:?|authors?(?::|$)"
    r"|(?:本文)?(?:作者|记者|撰文)(?: ?[:：]|$| )|文 ?[/|｜：])\s*(.*)"
)
_AUTHOR_CLASS = re.compile(r"(?i)author(?:s|[-_]*name|[-_]*link)?(?:$| |__[a-z\d]{5}$)|username")
_AUTHOR_LINK = re.compile(r"/(?:authors?|members?|users?|u|staff)[/-](?!log|sign|regist)[^/]|(?:view|action=)profile")
_AFTER_NAME = re.compile(rf"(?i)\s*(?:[|·•—–»]| - | on | in |来源|时间|日期|发布|编辑|浏览|阅读|点击|{_DATE}).*")
_SENTENCE_BYTES = 160


class Declarations:
    """What one page says about itself. Ask before the page's tree is changed."""

    def __init__(self, page: Tree) -> None:
        self._page = page
        self._meta: defaultdict[str, list[str]] = defaultdict(list)
        for meta in page.select("meta[content]:is(head *, [name], [property])"):
            name = next(filter(None, map(meta.attr, ("property", "name", "itemprop", "http-equiv"))), "")
            self._meta[re.sub("[^a-z]", "", name.lower())].append(meta.attr("content") or "")
        things = json_ld(page)
        self._names = {str(thing["@id"]): thing["name"] for thing in things if "@id" in thing and "name" in thing}
        # Comments, reviews and the entries of a list have dates and authors of their own.
        works = [each for each in things if _WORK.search(kind := str(each.get("@type"))) and kind != "Question"]
        is_list = len({str(dig(work, "headline", "name")) for work in works}) > 3
        questions = [each for each in things if each.get("@type") == "Question"]
        pages = [each for each in things if "Page" in str(each.get("@type"))]
        #: The article, post or other work that the page is, and then its description as a page.
        self._subjects = [*(() if is_list else works), *(questions if len(questions) == 1 else ()), *pages]

    def fields(self, url: str) -> dict[str, Any]:
        """Return the fields of a `Document`. The date is that of publication, or failing that, of the last change."""
        root = self._page.find("html")
        languages = [
            root and (root.attr("lang") or root.attr("xml:lang")),
            *self._first_values(["contentlanguage", "dclanguage", "citationlanguage", "oglocale"]),
            *(subject.get("inLanguage") for subject in self._subjects),
        ]
        robots = ",".join(self._meta["robots"] + self._meta["websearchtools"]).lower()
        rules = re.findall(r"[\w-]++(?: *: *[\w-]+)?", robots)  # in `max-image-preview: none`, the last word is no rule
        return {
            "date": next(filter(None, map(_date, self._dates())), ""),
            "author": next(filter(None, map(_joined_names, self._authors())), ""),
            "language": next(filter(None, map(_language, languages)), ""),
            "canonical": _canonical(self._page, url),
            "robots": frozenset(rule for rule in ("noindex", "nofollow") if rule in rules or "none" in rules),
        }

    def comments(self) -> int:
        """Return how many comments or answers the page says that it has."""
        counts = [dig(subject, "commentCount", "answerCount") for subject in self._subjects]
        for counter in (each for subject in self._subjects for each in records(subject.get("interactionStatistic"))):
            counts += [counter.get("userInteractionCount")] if "Comment" in str(counter.get("interactionType")) else []
        for element in self._page.select("[itemprop=commentCount], [comment-count], meta[property$=comment_count]")[:1]:
            counts.append(element.attr("comment-count") or element.attr("content") or element.text)
        labels = (label.text[:200].strip() for label in self._page.select(_COMMENT_LABELS)[:50])
        written = {re.sub(r"\D", "", label) for label in labels if _COMMENT_COUNT.fullmatch(label.strip("()（）:."))}
        counts += written if len(written) == 1 else ()  # a list of articles has many
        return next((int(total) for count in counts if (total := number(str(count).replace(",", "")))), 0)

    def article(self, shown: str) -> str:
        """Return as HTML the longest `articleBody`, under its headline unless that is in `shown`."""
        written = [(body, each) for each in self._subjects if isinstance(body := dig(each, "articleBody", "text"), str)]
        body, subject = max(written, key=lambda pair: len(pair[0]), default=("", {}))
        headline = subject.get("headline")
        body = html.unescape(body) if body.startswith("&lt;") else body
        if not re.search(r"(?i)<(?:p|div|br|h[1-6]|ul|ol|section|table|pre)[\s>/]", body):
            body = "".join(f"<p>{html.escape(html.unescape(line))}</p>" for line in body.splitlines())
        is_titled = not isinstance(headline, str) or headline in shown or "<h1" in body
        return body if is_titled else f"<h1>{html.escape(html.unescape(str(headline)))}</h1>{body}"

    def _first_values(self, names: list[str]) -> list[str]:
        return [value for name in names for value in self._meta[name][:1]]

    def _dates(self) -> Iterator[object]:
        yield from (subject.get(name) for subject in self._subjects for name in ("datePublished", "dateCreated"))
        yield from self._first_values(_PUBLISHED)
        if element := self._marked("[itemprop~=datePublished], time[pubdate], .dt-published"):
            yield element.attr("content") or element.attr("datetime") or element.text
        yield from self._datelines(changed=False)
        if len(times := self._page.select("time[datetime]:is(article *, main *)")) == 1 and not _is_elsewhere(times[0]):
            yield times[0].attr("datetime")
        yield from (subject.get("dateModified") for subject in self._subjects)
        yield from self._first_values(_MODIFIED)
        yield from self._datelines(changed=True)

    def _datelines(self, changed: bool) -> Iterator[object]:
        """Yield the byline's dates of publication, or with `changed`, those that are labelled as of a change."""
        label = ""
        for text, element in self._byline:
            found, exact = _DATE_IN_LINE.search(text), (element.closest("time") or element).attr("datetime")
            words = f"{label} {text[: found.start()] if found else text}"
            is_dateline = exact or (found and size(text) - size(found[0]) < 80)
            if is_dateline and bool(_CHANGED.search(words)) == changed and not _OTHER_DAY.search(words):
                yield from (exact, found and found[0])
            label = text if len(text) < 20 and not found else ""

    def _authors(self) -> Iterator[list[str]]:
        """Many sites declare themselves the author of every page, so their own name comes last."""
        site, declared = [*self._meta["ogsitename"]], []
        for subject in self._subjects:
            declared.append(self._people(dig(subject, "author", "creator")))
            is_company = "Organization" in str(dig(subject, "author.@type", "author.0.@type"))
            site += self._people(subject.get("publisher")) + declared[-1] * is_company
        declared += [self._meta[name] for name in _AUTHOR]
        yield from (names for names in declared if set(map(str.casefold, names)) - set(map(str.casefold, site)))
        announced = False
        for text, element in self._byline:
            by = _BYLINE.search(text)
            name = _AFTER_NAME.sub("", by[1] if by else text)
            if (by or announced or _is_author(element)) and _is_name(name):
                yield [name]
            announced = bool(by and not by[1])
        if marked := self._marked("[itemprop~=author], a[rel~=author]"):
            marked = marked.select_one("[itemprop=name]") or marked
            yield [marked.attr("content") or next(marked.stripped_strings, "")]
        yield from declared

    def _people(self, given: object) -> list[str]:
        """Return names, also of people who are described elsewhere and only referred to."""
        people = given[:20] if isinstance(given, list) else [given]
        names = (dig(each, "name") or self._names.get(str(dig(each, "@id")), each) for each in people)
        return [name for name in names if isinstance(name, str)]

    def _marked(self, selector: str) -> Element | None:
        """Return the first match, unless it is one in a list of articles."""
        found = next((element for element in self._page.select(selector)[:3] if not _is_elsewhere(element)), None)
        return None if found and found.closest("article:has(:is(h2, h3) a):not(:has(h1))") else found

    @cached_property
    def _byline(self) -> list[tuple[str, Element]]:
        """The lines after the page's title, up to where its text or its first section begins, and a few before it."""
        if (title := _title(self._page)) is None:
            return []
        before = list(islice(_nearby_lines(title.preceding, title.text), 4))
        return [*islice(_nearby_lines(title.following, title.text), 25), ("", title), *reversed(before)]


def json_ld(page: Tree) -> list[Thing]:
    things: list[Thing] = []
    for text in (script.text for script in page.select("script[type*='ld+json' i]")[:30]):
        stack = [load_json(text) or load_json(text[text.find("{") : text.rfind("}") + 1])]  # as inside a comment
        while stack:
            if isinstance(value := stack.pop(), list):
                stack += reversed(value)
            elif isinstance(value, dict):
                things.append(value)
                stack += (value.get("@graph"), value.get("mainEntity"))
    return things


def records(value: object) -> list[Thing]:
    """Return the objects of a JSON-LD property, which may be one or a list."""
    return [each for each in (value[:200] if isinstance(value, list) else [value]) if isinstance(each, dict)]


def holds_comments(body: Element) -> bool:
    """Tell whether the page has any comment's text, as opposed to a count, a form or a place for a script to fill."""
    others = "a, button, h2, h3, script, style, noscript, template"
    return any(size_of(part) - sum(map(size_of, part.select(others))) > 40 for part in body.select(_COMMENTS)[-200:])


def _canonical(page: Tree, url: str) -> str:
    link = page.select_one("head link[rel~=canonical i][href]")
    href = (link and link.attr("href")) or ""
    try:
        return clean_link(urljoin(page.base_url(url), href.strip())) if href.strip() else ""
    except ValueError:
        return ""


def _date(value: object) -> str:
    """Only a date with its year counts: "2 days ago" may have been written long before."""
    text = _WEEKDAY_OR_ORDINAL.sub("", one_line(value[:200])) if isinstance(value, str) else ""
    text = _COMPACT_DATE.sub(r"\1-\2-\3", text)
    day = iso_date(text, datetime.now(UTC)) if re.search(r"(?<!\d)(?:19[5-9]|20\d)\d(?!\d)", text) else ""
    return "" if day in ("1970-01-01", "1969-12-31") else day  # an unset timestamp


def _joined_names(given: list[str]) -> str:
    names = (_BY.sub("", one_line(strip_html(html.unescape(name[:300])))).strip(" ,|·-") for name in given[:100])
    kept = list(dict.fromkeys(name for name in names if len(name) <= _MAX_NAME_CHARS and not _NO_NAME.search(name)))
    separator = "; " if any("," in name for name in kept) else ", "
    return separator.join(kept[:_MAX_AUTHORS]) + (" et al." if len(kept) > _MAX_AUTHORS else "")


def _language(value: object) -> str:
    """Return a tag in its usual spelling, such as `zh-Hant-TW`."""
    if not (tag := _LANGUAGE_TAG.match(value.strip().lower()) if isinstance(value, str) else None) or tag[1] == "und":
        return ""
    rest = re.split("[-_]", tag[2])[1:]
    return "-".join([tag[1], *({2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest)])


def _title(page: Tree) -> Element | None:
    """Return the heading that the <title> repeats, or else the first of the highest rank."""
    declared = text_of(page.select_one("title") or Text(""))[:300]
    for heading in (heading for selector in ("h1", "h2, h3, [class*=title]") for heading in page.select(selector)[:30]):
        if size(text := text_of(heading)) >= 12 and 3 * len(text) > len(declared) and text in declared:
            return heading
    return page.select_one("main h1, article h1") or page.select_one("h1")


def _nearby_lines(nodes: Iterator[Node], title: str) -> Iterator[tuple[str, Element]]:
    """One sentence may be a subtitle, and so may one heading that comes at once."""
    sentences = 0
    texts = ((text_of(node), node.parent) for node in islice(nodes, 500) if type(node) is Text and node.data.strip())
    for count, (text, holder) in enumerate((text, holder) for text, holder in texts if isinstance(holder, Element)):
        sentences += size(text) > _SENTENCE_BYTES and holder.tag not in ("script", "style")
        # After a link to another headline, the lines are about that entry of a list.
        is_linked = size(text) > 20 and text not in title and holder.closest("a[href]:not([href^='#'])")
        is_entry = is_linked and (size(text) > 45 or holder.closest("h2, h3, h4"))
        if is_entry or sentences > 1 or (count > 1 and holder.closest("h1, h2")):
            return
        if size(text) <= _SENTENCE_BYTES and not holder.closest("script, style, nav, select"):
            yield text, holder


def _is_elsewhere(element: Element) -> bool:
    boxes = [box for box in elements(element.ancestors, 6) if box.tag not in ("body", "html", "article", "main")]
    is_marked = element.closest("[itemtype$=Comment], [itemtype$=Answer], [itemtype$=Review]")
    return bool(is_marked) or any(map(_ELSEWHERE.search, map(names_of, boxes)))


def _is_author(element: Element) -> bool:
    holders = filter(None, (element, element.closest("a"), *elements(element.ancestors, 1)))
    return any(_AUTHOR_CLASS.search(names_of(each)) or _AUTHOR_LINK.search(each.attr("href") or "") for each in holders)


def _is_name(text: str) -> bool:
    """Several words in lower case are a phrase, as in "By signing up you agree"."""
    if len(words := text.split()) == 1:
        return size(text) > 2 and not re.search("[，。：:]", text)
    return 0 < len(text.partition(",")[0].split()) <= 6 and 2 * sum(word.islower() for word in words) < len(words)
